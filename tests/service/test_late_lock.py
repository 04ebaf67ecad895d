"""A mail that thinks for long holds up neither the inbox nor other games, and still runs once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pbem.rules import engine
from pbem.service import sweep
from pbem.service.incoming import intake
from pbem.service.records.proof import verify_game
from pbem.service.transaction import transaction
from pbem.store.tables import Mail
from tests.support.world import position


@pytest.fixture
def thinking(game, monkeypatch):
    """Ada's mail in friday is inside the engine, in another thread, until this is called."""
    game.create("other", position=position())
    entered, go_on, submit = threading.Event(), threading.Event(), engine.submit

    def slowly(*arguments):
        if not entered.is_set():
            entered.set()
            assert go_on.wait(60)
        return submit(*arguments)

    monkeypatch.setattr(engine, "submit", slowly)
    game.receive(game.last("Ada", "friday").reply("place 1 Ukraine"))
    with ThreadPoolExecutor(1) as thread:
        applied = thread.submit(intake.apply_next_mail, game.server)
        assert entered.wait(60)
        yield lambda: (go_on.set(), applied.result(60))
        go_on.set()


def armies(game, name):
    return game.show(name)["territories"]["Ukraine"]["armies"]


def test_another_game_is_played_meanwhile_and_the_same_game_waits_its_turn(game, thinking):
    game.receive(game.last("Ada", "friday").reply("place all Ukraine"))
    game.receive(game.last("Ada", "other").reply("place 5 Ukraine"))
    assert intake.apply_next_mail(game.server) and not intake.apply_next_mail(game.server)
    assert not sweep.sweep_next(game.server)
    assert (armies(game, "friday"), armies(game, "other")) == (30, 35)
    thinking()
    game.run()
    assert [event["armies"] for event in game.history("place")] == [1, 7]


@pytest.mark.databases("sqlite")
def test_it_starts_again_if_the_host_has_changed_the_game_meanwhile(game, thinking):
    with transaction(game.server) as work:
        work.lock_game_named("friday").players[1].missed = 1
    thinking()
    assert (armies(game, "friday"), game.rows(Mail)[0].status) == (30, "waiting")
    game.run()
    assert (armies(game, "friday"), game.show()["players"][1]["missed"]) == (31, 1)


@pytest.mark.databases("sqlite")
def test_it_does_not_run_twice_if_a_command_has_applied_it_meanwhile(game, thinking):
    intake.apply_waiting_mail(game.server, game.rows(Mail)[0].game_id)
    thinking()
    game.run()
    assert armies(game, "friday") == 31 and verify_game(game.server, "friday").ok

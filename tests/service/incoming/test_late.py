"""The answer to board orders that came after their turn."""

import re

import pytest

from tests.support.desk import desk  # noqa: F401
from tests.support.world import World, position

# ruff: noqa: F811
pytestmark = pytest.mark.databases("sqlite")

ORDERS = "place 8 Ukraine\nattack Ural from Ukraine\nend"


def says_late(answer, *words):
    for expected in (*words, "dispute"):
        assert answer.says(expected), answer.text
    for wrong in ("cost you nothing", "not your turn", "still your turn", "already in"):
        assert not answer.says(wrong), answer.text


def placings(world, kind="place", player="Ada"):
    found = [
        f"{e['armies']} on {e['territory']}" for e in world.history(kind) if e["player"] == player
    ]
    assert found
    return found


def test_it_says_by_how_much_and_what_was_played(game):
    letter = game.last("Ada")
    game.wait("26h30m")
    answer = game.ask("Ada", ORDERS, to=letter)
    says_late(answer, "came 2 hours 30 minutes late", "turn 1 was Tue 12:00 UTC", *placings(game))
    says_late(answer, "1 hour of grace", "a missed turn", "now waits for Bob")
    assert game.history("roll") == []


def test_it_is_timed_against_a_deadline_that_moved_and_after_the_next_turn_began(game, desk):
    letter = game.last("Ada")
    desk.rule("game extend friday 12h")
    game.wait("38h")
    game.send("Bob", "place all Ural\nend")
    game.send("Cy", "place all Peru\nend")
    says_late(game.ask("Ada", ORDERS, to=letter), "came 2 hours late", "It is your move again")


def test_sentences_and_a_yes_can_be_late_too(game):
    letter, offer = game.last("Ada"), game.ask("Ada", "place 8 Ukrane\nend")
    game.wait("26h")
    says_late(game.ask("Ada", "yes", to=offer), "2 hours late")
    says_late(game.ask("Ada", "I'll put everything on Ukraine.", to=letter), "2 hours late")


def test_a_turn_that_was_half_played_or_skipped(game, desk):
    letter = game.ask("Ada", "place 8 Ukraine")
    game.wait("26h")
    answer = game.ask("Ada", "attack Ural from Ukraine", to=letter)
    says_late(answer, "ended your turn")
    assert not answer.says("missed turn") and not answer.says("8 on Ukraine, and")
    letter = game.last("Bob")
    desk.rule("game skip friday")
    game.wait("10m")
    answer = game.ask("Bob", "place all Ural", to=letter)
    says_late(answer, "10 minutes after turn 2 was played", "The host had it played")


def test_a_pause_does_not_hide_it_and_a_rollback_forgives_it(game, desk):
    letter = game.last("Ada")
    game.wait("26h")
    assert game.ask("Ada", ORDERS).says("If these orders were for turn 1, they came 2 hours late")
    desk.rule("game pause friday")
    says_late(game.ask("Ada", ORDERS, to=letter), "2 hours late", "paused")
    desk.rule("game resume friday")
    desk.rule("game rollback friday --to-turn 1")
    assert not game.ask("Ada", ORDERS, to=letter).says("hours late")


def test_orders_after_a_turn_that_was_played_are_not_late(game):
    letter = game.last("Ada")
    game.send("Ada", "place 8 Ukraine\nend")
    answer = game.ask("Ada", ORDERS, to=letter)
    assert answer.says("It is not your turn") and answer.says("cost you nothing")


def test_in_the_set_up(world):
    world.create()
    letter = world.last("Ada")
    mine = next(n for n, held in world.show()["territories"].items() if held["owner"] == "Ada")
    world.wait("26h")
    answer = world.ask("Ada", f"place all {mine}", to=letter)
    most = max(placings(world, "plan"), key=lambda text: int(text.split()[0]))
    says_late(answer, "2 hours late", "for the set-up", most)
    assert not answer.says("missed turn")


def test_in_the_draft(world):
    world.create(rules="draft")
    letter = world.last("Ada")
    world.wait("26h")
    first = next(e["territory"] for e in world.history("claim") if e["player"] == "Ada")
    says_late(world.ask("Ada", "claim Peru, Brazil", to=letter), "2 hours late", f"picked {first}")


def test_with_turns_together(world):
    world.create(position=position(), house_rules={"turns": "together"})
    ada, bob = world.last("Ada"), world.last("Bob")
    world.send("Bob", "place all Ural")
    world.wait("26h")
    answer = world.ask("Ada", ORDERS, to=ada)
    says_late(answer, "2 hours late", "round 1", "no plan in yet", *placings(world))
    answer = world.ask("Bob", "place all China", to=bob)
    says_late(answer, "1 hour after round 1 was played", "The plan that stood")


@pytest.mark.parametrize("turns", [{}, {"turns": "together"}])
def test_in_fog_it_tells_nothing_of_hidden_land(tmp_path, turns):
    answers = []
    for armies in (1, 40):
        (folder := tmp_path / str(armies)).mkdir()
        world = World(folder, f"sqlite:///{folder / 'pbem.db'}")
        board = position(Eastern_Australia=("Bob", armies))
        world.create(position=board, house_rules={"fog": True} | turns)
        letter = world.last("Ada")
        world.wait("26h")
        answer = world.ask("Ada", ORDERS, to=letter)
        says_late(answer, "2 hours late", *placings(world))
        answers.append(re.sub("[0-9a-f]{64}", "", answer.text))
        world.server.close()
    assert answers[0] == answers[1]

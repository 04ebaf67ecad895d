from datetime import timedelta

import pytest

from pbem.store.tables import Game, Letter
from tests.support.world import kinds, position

# test_hearing.py makes each ruling on both databases.
pytestmark = pytest.mark.databases("sqlite")


def test_extend_is_exact_and_the_turn_lasts_that_long(game, desk):
    game.wait("22h")
    game.outage("1h")
    old = game.deadline()
    desk.rule("game extend friday 2d")
    assert game.deadline() == old + timedelta(days=2)
    assert kinds(game.wait(game.deadline())) == {"ada": "reminder"}
    game.wait("61m")
    assert game.show()["turn"] == 2
    assert "no time" in desk.refuses("game extend friday 0s")
    desk("game extend friday soon --reason x", status=2)


def test_extend_counts_from_the_deadline_that_quiet_hours_gave(world, desk):
    world.create(position=position(), quiet="10:00-14:00")
    assert world.deadline().hour == 15
    desk.rule("game extend friday 2h")
    assert world.deadline().hour == 17
    desk.rule("game extend friday 18h")
    assert world.deadline().hour == 15 and "quiet hours" in desk.out


def test_invitations_can_be_extended_and_the_game_cancelled(world, desk):
    world.create(invite=True)
    world.send("Ada", "join")
    old = world.rows(Game)[0].deadline
    assert kinds(desk.rule("game extend friday 3d")) == {"ada": "ruling"}
    assert world.rows(Game)[0].deadline == old + timedelta(days=3)
    assert "no board" in desk.refuses("game pause friday")
    assert "not started" in desk.refuses("game end friday --draw")
    (letter,) = desk.rule("game end friday")
    assert letter.says("called the game off") and world.show()["status"] == "finished"


def test_a_hosts_pause_costs_no_time_and_only_the_host_ends_it(game, desk):
    assert "not paused" in desk.refuses("game resume friday")
    game.wait("10h")
    desk.rule("game pause friday")
    assert "already" in desk.refuses("game pause friday")
    assert game.wait("30d") == [] and game.ask("Ada", "resume").kind == "rejected"
    desk.rule("game extend friday 1h")
    desk.rule("game resume friday")
    assert game.deadline() == game.now + timedelta(hours=15)
    assert [letter.calls_to_move for letter in game.rows(Letter)[-3:]] == [True, False, False]
    assert game.ask("Ada", "place 8 Ukraine").kind == "result"


def test_resume_ends_a_votes_pause(game, desk):
    for name in ("Ada", "Bob", "Cy"):
        game.send(name, "vote pause")
    desk.rule("game resume friday")
    assert game.show()["status"] == "playing"


def test_resume_wakes_a_game_at_rest(game, desk):
    game.wait("8d")
    assert game.show()["paused_by"] == "rest"
    desk.rule("game resume friday")
    assert game.deadline() == game.now + timedelta(days=1)


def test_a_skipped_turn_is_not_a_missed_one(game, desk):
    desk.rule("game skip friday")
    shown = game.show()
    assert (shown["to_move"], shown["players"][0]["missed"]) == (["Bob"], 0)
    assert "Ada placed" in desk.out


def test_one_player_can_be_skipped_in_set_up(world, desk):
    world.create()
    desk.rule("game skip friday Bob")
    assert world.show()["to_move"] == ["Ada", "Cy"] and "placed" not in desk.out


@pytest.mark.parametrize(
    ("flag", "winners"), [("--winner bob", ["Bob"]), ("--draw", ["Ada", "Bob", "Cy"]), ("", [])]
)
@pytest.mark.parametrize("rules", ["dealt", "draft"])
def test_end(world, desk, flag, winners, rules):
    world.create(rules=rules)
    letters = desk.rule(f"game end friday {flag}")
    assert kinds(letters) == dict.fromkeys(("ada", "bob", "cy"), "game-over")
    assert (world.show()["winners"], world.show()["ending"]) == (winners, "ruling")
    assert "is finished" in desk.refuses("game extend friday 1d")

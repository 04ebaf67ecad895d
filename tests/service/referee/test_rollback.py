from datetime import timedelta

import pytest

from pbem.store.tables import Game, Seat
from tests.support.world import kinds, position

# test_hearing.py makes each ruling on both databases.
pytestmark = pytest.mark.databases("sqlite")

ATTACK = "place 8 Ukraine\nattack Ural from Ukraine\nend"
CLEAN_SWEEP = {name: ("Ada", 1) for name in position()["territories"] if name != "Ukraine"}


def board(world):
    shown = world.show()
    return [shown[key] for key in ("turn", "to_move", "to_place", "territories", "players")]


def test_it_restores_the_board_with_fresh_dice_deck_and_deadline(game, desk):
    start, first_letter = board(game), game.last("Ada")
    game.send("Cy", "queue\nplace all Peru\nend")
    game.send("Ada", ATTACK)
    game.send("Bob", "defend 1")
    game.wait("5h")
    (old,), rolls = game.rows(Game), game.history("roll")
    letters = desk.rule("game rollback friday --to-turn 1")
    assert board(game) == start and game.deadline() == game.now + timedelta(days=1)
    for roll in rolls:
        dice = "-".join("".join(map(str, roll[side])) for side in ("attack", "defence"))
        assert dice in desk.out and all(letter.says(dice) for letter in letters)
    assert all(roll["undone"] for roll in game.history("roll"))
    (new,) = game.rows(Game)
    assert not set(old.keys["turn"].values()) & set(new.keys["turn"].values())
    assert set(old.keys["turn"].values()) <= {event["key"] for event in game.history("reveal")}
    assert new.keys["game"][-1] not in old.keys["game"]
    assert not any(key in letter.text for key in new.keys["game"] for letter in letters)
    assert game.last("Cy").says("queued orders are dropped")
    assert game.last("Bob").says("You defend everywhere with 1 die")
    fresh = game.last("Ada")
    assert game.ask("Ada", ATTACK, to=first_letter).kind == "rejected"
    game.send("Ada", ATTACK, to=fresh)
    assert game.show()["to_move"] == ["Bob"]


def test_a_rollback_can_be_undone_and_so_can_that(game, desk):
    assert "no rollback" in desk.refuses("game rollback friday --undo")
    assert "Its turns are 1 to 1" in desk.refuses("game rollback friday --to-turn 2")
    start = board(game)
    game.send("Ada", "place 8 Ukraine\nattack Ural from Ukraine")
    middle = board(game)
    desk.rule("game rollback friday --to-turn 1")
    assert desk.rule("game rollback friday --undo")[0].says("undone the last rollback")
    assert board(game) == middle and "undone" not in game.history("roll")[0]
    desk.rule("game rollback friday --undo")
    assert board(game) == start
    desk.rule("game rollback friday --undo")
    game.wait("26h")
    assert game.history("timeout")[0]["missed"] is False


def test_it_reopens_a_finished_game_for_everyone(world, desk):
    world.create(position=position(**CLEAN_SWEEP | {"Ural": ("Bob", 1), "Siberia": ("Cy", 1)}))
    world.send("Ada", "place all Ukraine\nattack Ukraine -> Ural -> Siberia")
    shown = {event["key"] for event in world.history("unseal")}
    assert world.show()["winner"] == "Ada" and shown
    letters = desk.rule("game rollback friday --to-turn 1")
    assert kinds(letters) == dict.fromkeys(("ada", "bob", "cy"), "ruling")
    (stored,) = world.rows(Game)
    assert (stored.status, stored.finished_at) == ("playing", None)
    assert not shown & set(stored.keys["game"]) and "Bob is back in the game" in desk.out
    assert kinds(world.send("Ada", "place all Ukraine\nend"))["bob"] == "your-turn"
    letters = desk.rule("game rollback friday --undo")
    assert kinds(letters) == dict.fromkeys(("ada", "bob", "cy"), "game-over")
    assert (world.show()["status"], world.show()["winner"]) == ("finished", "Ada")


def test_it_reopens_a_game_that_the_host_ended(game, desk):
    desk.rule("game end friday --draw")
    desk.rule("game rollback friday --to-turn 1")
    assert game.show()["status"] == "playing"
    desk.rule("game rollback friday --undo")
    assert game.show()["winners"] == ["Ada", "Bob", "Cy"]


def test_it_refunds_missed_turns_and_sends_the_stand_in_away(game, desk):
    for _ in range(2):
        game.wait("26h")
        game.send("Bob", "place all China\nend")
        game.send("Cy", "place all Peru\nend")
    assert game.show()["players"][0]["role"] == "stand-in"
    desk.rule("game rollback friday --to-turn 4")
    ada = game.rows(Seat)[0]
    assert (ada.role, ada.missed, ada.missed_in_row) == ("player", 1, 1)
    assert game.show()["to_move"] == ["Ada"]
    desk.rule("game rollback friday --to-turn 1")
    assert game.rows(Seat)[0].missed == 0
    desk.rule("game rollback friday --undo")
    assert game.rows(Seat)[0].missed == 1


def test_bots_play_again_with_new_keys(world, desk):
    world.create(players=["Ada"], bots=["Bob", "Cy"], position=position(Ural=("Bob", 60)))
    world.send("Ada", "place 8 Ukraine\nend")
    first = world.history("roll")
    desk.rule("game rollback friday --to-turn 2")
    assert "plays for Bob at once" in desk.out and world.show()["turn"] == 4
    again = world.history("roll")[len(first) :]
    assert [roll["attack"] for roll in again[:8]] != [roll["attack"] for roll in first[:8]]


def test_it_returns_to_the_set_up(world, desk):
    world.create(rules="draft")
    for name in ("Ada", "Bob", "Cy"):
        world.send(name, "claim Siam, any")
    desk.rule("game rollback friday --to-turn 0")
    assert (world.show()["phase"], len(world.show()["to_move"])) == ("claim", 3)
    assert world.ask("Ada", "claim any").kind == "result"

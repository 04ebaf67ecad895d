"""The limit on rolls: in a mail, in a plan, and in the turns that need no mail."""

import pytest

from pbem.rules import engine, moves, play, round, turn
from pbem.rules.audit import script
from pbem.rules.events import Amended
from pbem.service.games import flow, lines
from pbem.service.incoming import intake
from pbem.service.records.proof import verify_game
from pbem.service.transaction import transaction
from tests.support.world import position

pytestmark = pytest.mark.databases("sqlite")
HUGE = position(Ukraine=("Ada", 1_000_000), Ural=("Bob", 1_000_000))
ATTACK = "attack Ural from Ukraine"
TOGETHER = {"turns": "together"}


@pytest.fixture
def few_rolls(monkeypatch):
    for module in (play, turn, round, flow, lines):
        monkeypatch.setattr(module, "MOST_ROLLS", 50)
    monkeypatch.setattr(script, "_ROLLS_IN_A_PLAN", 50)


def rolls(world):
    return len(world.history("roll"))


def verifies(world):
    return verify_game(world.server, "friday").ok


def test_a_battle_at_the_army_limit_stops_at_5000_rolls_with_a_small_letter(world):
    world.create(position=HUGE)
    answer = world.ask("Ada", f"place 8 Ukraine\n{ATTACK}\nend")
    assert answer.says("stopped at the limit of 5,000 rolls") and answer.says("still your turn")
    shown = world.show()
    left = sum(shown["territories"][name]["armies"] for name in ("Ukraine", "Ural"))
    assert (shown["to_move"], left) == (["Ada"], 2_000_008 - 2 * 5000)
    assert all(len(letter.text) < 10_000 for letter in [answer, *world.send("Ada", "end")])
    assert world.last("Bob").says("record")


@pytest.mark.parametrize(
    "orders",
    [
        f"{ATTACK}\nend",
        f"{ATTACK} leave 9\nfortify 1 from Ukraine to Iceland",
        f"{ATTACK}\nauto",
        f"{ATTACK} 30 rolls\n{ATTACK} 30 rolls\nattack Afghanistan from Ukraine\nend",
        f"{ATTACK} 50 rolls\n{ATTACK}\nend",
        "attack Ukraine -> Afghanistan -> Ural -> Siberia\nend",
    ],
)
def test_nothing_runs_after_the_limit_and_the_next_mail_fights_on(few_rolls, world, orders):
    world.create(position=HUGE)
    assert world.ask("Ada", f"place 8 Ukraine\n{orders}").says("stopped at the limit")
    assert (rolls(world), world.show()["to_move"], world.history("fortify")) == (50, ["Ada"], [])
    world.send("Ada", "attack Ural once" if "->" in orders else f"{ATTACK} once")
    assert rolls(world) == 51
    world.send("Ada", "end")
    assert world.show()["to_move"] == ["Bob"] and verifies(world)


def test_a_mail_that_needs_just_the_limit_runs_whole(few_rolls, world):
    world.create(position=HUGE)
    world.send("Ada", f"place 8 Ukraine\n{ATTACK} 50 rolls\nend")
    assert world.show()["to_move"] == ["Bob"]


def test_auto_shares_the_limit_and_leaves_the_turn_open(few_rolls, world):
    weaker = dict.fromkeys(("Ural", "Afghanistan", "Middle_East"), ("Bob", 400))
    world.create(position=position(Ukraine=("Ada", 5000), **weaker))
    assert world.ask("Ada", f"place 8 Ukraine\n{ATTACK} 30 rolls\nauto").says("at the limit")
    assert (rolls(world), world.show()["to_move"]) == (50, ["Ada"])


def test_a_queued_turn_has_its_own_limit_and_stays_open(few_rolls, world):
    world.create(position=HUGE)
    world.send("Bob", "queue\nplace all Ural\nattack Ukraine from Ural\nend")
    world.send("Ada", f"place 8 Ukraine\n{ATTACK} 40 rolls\nend")
    assert (rolls(world), world.show()["to_move"]) == (90, ["Bob"])
    assert world.last("Bob").says("stopped at the limit")


def test_guards_count_as_rolls(few_rolls, world, monkeypatch):
    asked = []
    monkeypatch.setattr(moves, "attack_odds", lambda *args: asked.append(args) or [0.0])
    world.create(position=position(Ural=("Bob", 20)))
    answer = world.ask("Ada", "place 8 Ukraine\n" + f"{ATTACK} if 99%\n" * 10)
    assert len(asked) == 2 and answer.says("stopped at the limit")


@pytest.mark.parametrize("fog", [False, True])
def test_each_plan_has_its_own_limit(few_rolls, world, fog):
    board = position(Ukraine=("Ada", 9000), Ural=("Bob", 9000), Peru=("Cy", 9), Egypt=("Cy", 99))
    board["territories"]["Middle East"]["armies"] = 30
    world.create(position=board, house_rules=TOGETHER | {"fog": fog})
    plan = "attack Ukraine -> Ural -> Siberia leave 9\nattack Afghanistan from Ukraine leave 5"
    world.send("Ada", f"place 8 Ukraine\n{plan}\nfortify 1 from Ukraine to Iceland")
    world.send("Bob", "place all Ural\nattack Ukraine from Ural")
    world.send("Cy", "place all Egypt\nattack Middle East from Egypt if 10%")
    drops = [drop["code"] for drop in world.history("drop") if drop["planned"].get("leave")]
    assert drops == ["roll-limit", "chain-ended", "roll-limit"]
    assert rolls(world) == 50 + 50 + (50 - 30)
    assert len(world.history("fortify")) == 1 and world.show()["turn"] == 2
    assert world.last("Ada").says("limit of 50 rolls")
    assert verifies(world)


@pytest.mark.parametrize("played_with", [49, 51])
def test_the_audit_holds_a_plan_to_the_limit(few_rolls, world, monkeypatch, played_with):
    monkeypatch.setattr(round, "MOST_ROLLS", played_with)
    world.create(position=HUGE, house_rules=TOGETHER)
    world.send("Ada", f"place 8 Ukraine\n{ATTACK}")
    world.send("Bob", "place all Ural")
    world.send("Cy", "place all Peru")
    assert not verifies(world)


def test_a_longer_battle_from_before_the_limit_verifies(world, monkeypatch):
    monkeypatch.setattr(play, "MOST_ROLLS", 5001)
    world.create(position=HUGE)
    world.send("Ada", f"place 8 Ukraine\n{ATTACK} 5001 rolls\nend")
    assert verify_game(world.server, "friday").rolls == 5001 and verifies(world)


def large_everywhere():
    board = position(Ural=("Bob", 90_000), Egypt=("Cy", 90_000))
    for held in board["territories"].values():
        held["armies"] = max(held["armies"], 500)
    return board


def test_computer_players_end_their_turns_at_the_limit_one_transaction_each(few_rolls, world):
    world.create(players=["Ada"], bots=["Bob", "Cy"], position=large_everywhere())
    world.receive(world.last("Ada").reply("place 8 Ukraine\nend"))
    intake.apply_next_mail(world.server)
    assert (rolls(world), world.show()["to_move"]) == (50, ["Cy"])
    world.run()
    assert (rolls(world), world.show()["to_move"]) == (100, ["Ada"])
    assert world.last("Ada").kind == "your-turn" and verifies(world)


def test_a_game_that_only_computers_play_on_is_bounded_by_rolls(few_rolls, world, monkeypatch):
    monkeypatch.setattr(flow, "ROLLS_UNATTENDED", 200)
    board = large_everywhere()
    for held in board["territories"].values():
        held["owner"] = held["owner"].replace("Ada", "Cy")
    board["territories"]["Japan"] = {"owner": "Ada", "armies": 1}
    teams = {"Red": ["Ada", "Cy"], "Blue": ["Bob"]}
    world.create(players=["Ada"], bots=["Bob", "Cy"], position=board, teams=teams)
    with transaction(world.server) as work:
        game = work.lock_game_named("friday")
        ada, bob = (game.seat_named(name).number for name in ("Ada", "Bob"))
        game.play.add(Amended, "Japan", bob, 1)
        engine.play_for(game.play, ada)
    assert world.show()["status"] == "finished" and 200 <= rolls(world) < 250

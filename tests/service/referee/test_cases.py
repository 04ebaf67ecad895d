"""Raising a case, its evidence, and closing it."""

from datetime import timedelta

from tests.support.letters import compose
from tests.support.world import SENT, Verdict, kinds, position

DAY = timedelta(days=1)


def test_a_case_holds_the_clock_until_it_is_resolved(game, desk):
    old = game.deadline()
    letters = game.send("Bob", "dispute The dice are rigged\ndispute And the cards")
    assert set(kinds(letters)) == {"ada", "bob", "cy", "host"}
    assert game.deadline() == old + 2 * DAY
    (case,) = desk("dispute list --json")
    assert (case["case"], case["text"]) == (1, "The dice are rigged\nAnd the cards")
    assert "The dice are rigged" in desk("dispute list --game friday")
    game.wait("5h")
    assert all(letter.says("closed case 1") for letter in desk.rule("dispute resolve 1"))
    assert game.deadline() == old + timedelta(hours=5)
    assert desk("dispute list --json") == [] and "closed" in desk("dispute list --all")
    assert "was closed" in desk.refuses("dispute resolve 1")
    assert "no case" in desk(f"dispute show {10**30}", status=1)


def test_closing_one_case_leaves_anothers_hold(game, desk):
    old = game.deadline()
    game.send("Bob", "dispute One")
    game.wait("10h")
    game.send("Cy", "dispute Two")
    assert game.deadline() == old + timedelta(hours=58)
    desk.rule("dispute resolve 2")
    assert game.deadline() == old + 2 * DAY and "Another case holds" in desk.out


def test_a_player_has_two_holds(game):
    old = game.deadline()
    for _ in range(3):
        answer = game.ask("Ada", "dispute Again")
        game.wait("48h" if game.deadline() - game.now > 2 * DAY else "1m")
    assert answer.says("not held") and game.deadline() == old + 4 * DAY


def test_an_eliminated_player_hears_the_answer(world, desk):
    bobs = [name for name, held in position()["territories"].items() if held["owner"] == "Bob"]
    world.create(position=position(**{name: ("Cy", 1) for name in bobs if name != "Ural"}))
    world.send("Ada", "place all Ukraine\nattack Ural from Ukraine\nend")
    world.send("Bob", "dispute Not fair")
    assert "Battle: Ada, Ukraine -> Ural" in desk("dispute show 1")
    assert kinds(desk.rule("dispute resolve 1"))["bob"] == "ruling"


def test_the_evidence_fits_one_screen(game, desk):
    letter = game.last("Ada")
    game.deliver(compose("place 8 Ukraine\nend", From="ada@players.test"))
    game.wait("24h30m")
    game.send("Ada", "place 8 ukr\natack Ural from Ukraine", to=letter)
    game.relay = lambda p: Verdict("recipient", "452 full") if "cy@" in p.recipient else SENT
    game.wait("2h30m")
    game.send("Ada", "place 8 Ukraine\nend", to=letter)
    game.send("Bob", "place all Ural\nattack Ukraine from Ural once")
    game.send("Ada", "dispute I sent my orders in time")
    out = desk("dispute show 1")
    for words in (
        "in-1 from Ada, arrived 2027-01-04 12:00:00: no-token",
        "in time, 30m after the deadline and within the grace",
        "line 1: place 8 ukr = place 8 Ukraine [did not run]",
        "line 2: atack Ural from Ukraine [error: misspelt-order]",
        "LATE, 3h after the deadline and 2h after the grace",
        "Time ran out for Ada",
        "Battle: Bob, Ural -> Ukraine",
        "Ural: Bob 1 -> Bob",
        "your-turn to Ada: the relay took it",
        "to Cy: not yet with the relay",
    ):
        assert words in out, out
    assert len(out.splitlines()) <= 40 and out.count("in-3 from") == 1
    (turn,) = desk("dispute show 1 --turn 2 --json")["turns"]
    assert [roll["attack"] for roll in turn["rolls"]] == [game.history("roll")[0]["attack"]]
    assert "no turn 9" in desk("dispute show 1 --turn 9", status=1)
    desk.rule("game rollback friday --to-turn 1")
    assert "(undone) Bob, Ural -> Ukraine" in desk("dispute show 1")


def test_a_case_from_the_set_up_shows_no_placings(world, desk):
    world.create()
    mine = next(n for n, held in world.show()["territories"].items() if held["owner"] == "Ada")
    world.send("Ada", f"place all {mine}")
    world.send("Bob", "dispute A bad deal")
    assert "place all" not in desk("dispute show 1")
    assert "place all" in desk("dispute show 1 --secrets")

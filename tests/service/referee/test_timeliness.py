"""`dispute show` times each mail against the deadline that stood when it came."""

import pytest
from sqlmodel import update

from pbem.store.tables import Mail
from tests.support.letters import compose
from tests.support.world import position

pytestmark = pytest.mark.databases("sqlite")

ORDERS, FAULTY = "place 8 Ukraine\nend", "place 8 Peru"


def timings(desk, turn=1):
    (shown,) = desk(f"dispute show 1 --turn {turn} --json")["turns"]
    return [mail["timing"] for mail in shown["mails"]]


@pytest.mark.databases("sqlite", "postgres")
def test_later_extensions_pauses_and_holds_change_no_timing(game, desk):
    game.wait("20h")
    game.send("Ada", FAULTY)
    game.wait("4h30m")
    game.send("Ada", FAULTY)
    desk.rule("game extend friday 12h")
    desk("mail resend out-1")
    game.run()
    game.send("Ada", FAULTY)
    desk.rule("game pause friday")
    game.wait("2h")
    game.send("Ada", ORDERS)
    desk.rule("game resume friday")
    game.wait("1h")
    game.send("Ada", FAULTY)
    game.send("Ada", "dispute Why?")
    assert timings(desk) == [
        "in time, 4h before the deadline",
        "in time, 30m after the deadline and within the grace",
        "in time, 11h30m before the deadline",
        "no deadline stood, as the game was paused or over",
        "in time, 10h30m before the deadline",
        None,
    ]
    out = desk("dispute show 1")
    assert "began 2027-01-04 12:00:00, deadline 2027-01-05 12:00:00" in out
    assert "From 2027-01-05 12:30:00, the deadline was 2027-01-06 00:00:00" in out


def test_time_that_was_given_back(game, desk):
    game.wait("10h")
    game.send("Ada", FAULTY)
    game.outage("5h")
    game.wait("12h")
    game.send("Ada", ORDERS, to=game.to("Ada")[0])
    game.send("Ada", "dispute Was I late?")
    assert timings(desk) == ["in time, 14h before the deadline", "in time, 2h before the deadline"]


def test_only_board_orders_are_stamped_late(game, desk):
    letter = game.last("Ada")
    game.wait("26h")
    for text in ("dispute I was in time", "status", "say Sorry", f"queue\n{ORDERS}", ORDERS):
        game.send("Ada", text, to=letter)
    late = "LATE, 2h after the deadline and 1h after the grace"
    assert timings(desk) == [None, None, None, None, late]
    assert timings(desk, turn=2)[-1] == f"{late} (for turn 1)"


def test_each_playing_of_a_turn_has_its_own_deadline(game, desk):
    letter = game.last("Ada")
    game.wait("26h")
    game.send("Ada", ORDERS, to=letter)
    desk.rule("game rollback friday --to-turn 1")
    game.wait("3h")
    game.send("Ada", ORDERS)
    game.wait("1h")
    game.send("Ada", "dispute Twice")
    late, timely = timings(desk)
    assert late.startswith("LATE, 2h after") and timely == "in time, 21h before the deadline"
    desk.rule("game rollback friday --to-turn 1")
    assert timings(desk)[:2] == [late, timely]
    assert ": ran, and undone by a rollback" in desk("dispute show 1 --turn 1")


def test_a_skipped_turn_makes_nobody_late(game, desk):
    letter = game.last("Ada")
    desk.rule("game skip friday")
    game.wait("1h")
    game.send("Ada", ORDERS, to=letter)
    game.send("Ada", "dispute Skipped")
    assert timings(desk) == ["1h after the host skipped the turn"]


def test_with_turns_together(world, desk):
    world.create(position=position(), house_rules={"turns": "together"})
    ada, bob = world.last("Ada"), world.last("Bob")
    world.send("Bob", "place all Ural")
    world.wait("26h")
    world.send("Bob", "place all China", to=bob)
    world.send("Ada", ORDERS, to=ada)
    world.send("Ada", "dispute Late?", to=ada)
    assert [timing and timing[:14] for timing in timings(desk)] == [
        "in time, 1d be",
        "after the turn",
        "LATE, 2h after",
        None,
    ]


@pytest.mark.parametrize("kept", ["each line", "as the first release did"])
def test_orders_that_the_host_accepted_are_shown_as_run(game, desk, kept):
    letter = game.last("Ada")
    game.wait("26h")
    game.send("Ada", f"{ORDERS}\nsay Sorry", to=letter)
    game.send("Ada", "dispute I was in time")
    reading = game.rows(Mail)[0].reading
    desk.rule("game orders friday --mail in-1")
    if kept != "each line":
        with game.server.database.write() as session:
            session.exec(update(Mail).where(Mail.id == 1).values(reading=reading))
    for out in (desk("dispute show 1 --secrets"), desk("mail show in-1 --secrets")):
        assert "line 1: place 8 Ukraine [ran, by the host's ruling]" in out
        assert "line 2: end [ran, by the host's ruling]" in out and "Sorry [did not run]" in out
    assert timings(desk)[0].startswith("LATE, 2h after")


def test_so_is_an_accepted_mail_that_answered_no_letter(game, desk):
    game.wait("26h")
    game.deliver(compose(ORDERS, From="ada@players.test"))
    game.send("Ada", "dispute Lost", to=game.to("Ada")[0])
    desk.rule("game orders friday --mail in-1 --player Ada")
    out = desk("dispute show 1")
    assert "place 8 Ukraine [ran, by the host's ruling]" in out and out.count("LATE") == 1

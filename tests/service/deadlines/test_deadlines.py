"""Reminders, missed turns, and time that is given back."""

from datetime import timedelta

import pytest
from sqlmodel import delete

from pbem.mail.verdict import Verdict
from pbem.service import sweep
from pbem.service.deadlines import uptime
from pbem.service.incoming import answering
from pbem.service.incoming.mailbox import Desk
from pbem.store.tables import Mark
from tests.support.letters import address_of
from tests.support.world import HOST, MONDAY, SENT, kinds, position

DUE = MONDAY + timedelta(hours=24)
IMAP = {"host": "127.0.0.1", "username": "risk", "password": "x"}


def test_a_reminder_goes_once_at_four_fifths_of_the_time(game):
    assert game.wait("19h11m") == []
    assert kinds(game.wait("1m")) == {"ada": "reminder"}
    assert game.wait("5h47m") == []


def test_after_the_grace_the_server_defends_and_tells_everyone(world):
    world.create(position=position(North_Africa=("Cy", 20)))
    assert world.deadline() == DUE
    world.wait("24h59m59s")
    assert world.show()["turn"] == 1
    assert kinds(world.wait("1s")) == {"ada": "status", "bob": "your-turn", "cy": "status"}
    assert {event["territory"] for event in world.history("place")} == {
        "Western Europe",
        "Southern Europe",
    }
    assert not world.history("roll")
    assert [(p["cards"], p["missed"]) for p in world.show()["players"]] == [
        ([], 1),
        ([], 0),
        ([], 0),
    ]


def test_a_turn_left_open_is_not_missed_and_earns_its_card(game):
    game.send("Ada", "place 8 Ukraine; attack Ural")
    game.wait("25h")
    ada = game.show()["players"][0]
    assert (game.show()["turn"], ada["missed"], len(ada["cards"])) == (2, 0, 1)


def test_set_up_has_deadlines_too(world):
    world.create(rules="draft", deadline="10s")
    world.send("Ada", "claim Peru, any")
    assert set(kinds(world.wait("11s")[-3:]).values()) == {"your-turn"}
    assert world.show()["territories"]["Peru"]["owner"] == "Ada"
    world.send("Ada", "place 5 Peru")
    world.wait("11s")
    shown = world.show()
    assert shown["turn"] == 1 and shown["territories"]["Peru"]["armies"] >= 6
    assert sum(held["armies"] for held in shown["territories"].values()) == 3 * 35


def test_an_outage_is_given_back_and_announced(game):
    game.wait("10h")
    letters = game.outage("3d")  # the old deadline has passed, so the game is due
    assert kinds(letters) == {"ada": "info", "bob": "info", "cy": "info"}
    assert game.deadline() == DUE + timedelta(days=3)
    assert game.last("Ada").says("The deadline is now Fri 12:00")
    assert game.ask("Ada", "place all Ukraine; end").kind == "status"


def test_a_quick_restart_is_given_back_without_a_letter(game):
    assert game.outage("5s") == []
    assert game.deadline() == DUE + timedelta(seconds=5)


def test_no_turn_expires_before_a_jump_of_the_clock_is_accounted_for(game):
    game.now += timedelta(days=2)
    assert sweep.sweep_next(game.server)
    assert game.show()["turn"] == 1


def test_relay_trouble_is_given_back_and_overlaps_count_once(world):
    world.relay = lambda parcel: Verdict("relay", "cannot connect")
    world.create(position=position())
    world.wait("2h")
    world.outage("3h")
    world.wait("40h")
    assert world.show()["turn"] == 1
    world.relay = lambda parcel: SENT
    world.run()
    assert world.deadline() == DUE + timedelta(hours=45)
    assert world.to("Ada")[0].kind == "your-turn"
    assert world.last("Ada").says("The deadline is now")
    assert world.to(HOST)[0].says("relay is not taking letters")


@pytest.mark.parametrize("refusal", ["recipient", "policy", "bad-mailbox"])
def test_a_refusal_of_that_one_recipient_earns_no_time(world, refusal):
    refused = Verdict(refusal, "no")
    world.relay = lambda parcel: refused if parcel.recipient == address_of("Ada") else SENT
    world.create(position=position())
    world.wait("25h")
    assert world.show()["turn"] == 2


def test_no_turn_expires_while_a_timely_mail_is_parked(game, monkeypatch):
    game.tolerates_parking = True
    monkeypatch.setattr(answering, "answer", lambda *_: 1 / 0)
    assert kinds(game.send("Ada", "place all Ukraine; end")) == {"host": "alert", "ada": "info"}
    game.wait("30h")
    assert game.show()["turn"] == 1


def test_with_a_mailbox_no_turn_expires_before_a_later_poll(game):
    game.restart(imap=IMAP)
    desk = Desk(game.server)
    game.wait("24h59m")
    desk.polled(game.now)
    game.wait("2m")
    assert game.show()["turn"] == 1
    desk.polled(game.now)
    game.wait("20s")
    assert game.show()["turn"] == 2


def test_time_in_which_the_mailbox_could_not_be_read_is_given_back(game):
    game.restart(imap=IMAP)
    desk = Desk(game.server)
    desk.polled(game.now)
    game.wait("1m")
    desk.failed("no route")
    game.wait("29h59m")
    desk.polled(game.now)
    game.run()
    assert (game.show()["turn"], game.deadline()) == (1, DUE + timedelta(hours=30))


def test_a_holiday_moves_the_deadline_and_back_saves_the_rest(game):
    assert set(kinds(game.send("Ada", "away 5 days"))) == {"ada", "bob", "cy"}
    assert game.deadline() == DUE + timedelta(days=5)
    game.wait("2d")
    assert game.ask("Ada", "back").says("12 days of holiday left")
    assert game.deadline() == DUE + timedelta(days=2)
    assert game.ask("Ada", "away 13 days").kind == "rejected"
    game.send("Ada", "away 12 days")
    assert game.deadline() == DUE + timedelta(days=14)


def test_a_turn_that_comes_in_a_holiday_starts_when_it_ends(game):
    game.send("Bob", "set timezone Europe/Paris\naway until 2027-01-10")
    game.send("Ada", "place all Ukraine; end")
    assert f"{game.deadline():%d %H:%M}" == "10 23:00"
    assert game.last("Bob").says("Mon 11 Jan 00:00 CET")


def test_a_pause_needs_everyone_and_anyone_ends_it(game):
    game.send("Ada", "vote pause")
    game.send("Bob", "vote pause")
    assert game.show()["status"] == "playing"
    game.send("Cy", "vote pause")
    game.wait("3d")
    assert game.ask("Ada", "place all Ukraine").says("paused")
    assert kinds(game.send("Cy", "resume"))["ada"] == "your-turn"
    assert game.deadline() == DUE + timedelta(days=3)


def test_a_pause_ends_by_itself_after_fourteen_days(game):
    for name in ("Ada", "Bob", "Cy"):
        game.send(name, "vote pause")
    game.wait("14d")
    assert game.deadline() == DUE + timedelta(days=14)


def test_a_dispute_holds_the_clock_twice_for_each_player(game):
    assert set(kinds(game.send("Bob", "dispute the dice are odd"))) == {"ada", "bob", "cy", "host"}
    assert game.deadline() == DUE + timedelta(hours=48)
    game.wait("1h")
    game.send("Bob", "dispute again")
    assert game.deadline() == DUE + timedelta(hours=49)
    game.wait("1h")
    assert game.ask("Bob", "dispute and again").says("not held")
    assert game.deadline() == DUE + timedelta(hours=49)


def test_the_time_before_the_very_first_daemon_is_given_back(game):
    with game.server.database.write() as session:
        session.exec(delete(Mark))
    game.outage("3d")
    assert (game.show()["turn"], game.deadline()) == (1, DUE + timedelta(days=3))


def test_time_in_which_mail_was_turned_away_is_given_back_once(game):
    game.wait("1h")
    uptime.give_back_refusal(game.server, timedelta(seconds=5))
    game.wait("10s")
    uptime.give_back_refusal(game.server, timedelta(seconds=5))
    assert game.deadline() == DUE + timedelta(seconds=5 + 10 + 30)


@pytest.mark.databases("sqlite")
def test_a_listener_that_is_kept_full_gives_back_an_hour_a_day(game):
    for _ in range(20):
        game.wait("10m")
        uptime.give_back_refusal(game.server, timedelta(minutes=10))
    assert game.deadline() == DUE + timedelta(hours=1)
    game.wait("1d")
    assert game.show()["turn"] == 2

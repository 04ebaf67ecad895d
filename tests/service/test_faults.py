"""One broken mail, game or letter holds up nothing else, and costs nobody their time."""

from datetime import timedelta

import pytest
from sqlalchemy import delete, event, update
from sqlalchemy.exc import IntegrityError
from sqlmodel import col

from pbem.mail.verdict import Verdict
from pbem.service import sweep
from pbem.service.core.tokens import Holder
from pbem.service.deadlines import uptime
from pbem.service.delivery import outbox
from pbem.service.incoming import answering, inbox, intake
from pbem.service.incoming.mailbox import Desk
from pbem.store.database import PASSING_FAULTS
from pbem.store.marks import set_mark
from pbem.store.tables import Game, Letter, Mail, Part, Person, Seat
from tests.support.world import HOST, MONDAY, SENT, kinds, position

TURN = "place 8 Ukraine\nend"
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def change(world, statement):
    with world.server.database.write() as session:
        session.exec(statement)


def raising(*_):
    raise RuntimeError("bad \0")


def queue_a_turn(game):
    game.receive(game.last("Ada").reply(TURN))
    intake.apply_waiting_mail(game.server)


def test_a_game_that_cannot_be_loaded_stops_no_other_mail(game):
    game.create("other", position=position())
    game.tolerates_parking = True
    change(game, update(Game).where(Game.name == "friday").values(state="{"))
    for name in ("friday", "other"):
        game.receive(game.last("Ada", name).reply(TURN))
    game.run()
    assert [mail.status for mail in game.rows(Mail)] == ["parked", "done"]
    assert game.show("other")["to_move"] == ["Bob"]
    assert game.last(HOST).says("is parked")


def test_the_time_that_a_mail_was_parked_is_given_back(game, monkeypatch):
    game.tolerates_parking = True
    with monkeypatch.context() as patch:
        patch.setattr(answering, "answer", raising)
        game.send("Ada", "place 8 Ukraien")
    game.wait("3d")
    change(game, update(Mail).values(status="waiting"))
    game.run()
    assert game.history("timeout") == []
    assert game.deadline() == MONDAY + 4 * DAY


def test_a_mail_that_another_daemon_has_run_meanwhile_is_not_parked(game):
    game.send("Ada", TURN)
    intake._park(game.server, game.rows(Mail)[0].id, "RuntimeError")
    assert [mail.status for mail in game.rows(Mail)] == ["done"]


def test_only_a_second_copy_counts_as_a_duplicate(game, monkeypatch):
    mail = game.last("Ada").reply(TURN)
    assert [game.receive(mail), game.receive(mail)] == [True, False]
    gone = Holder(Person(id=999), Seat(id=999, game_id=999))
    monkeypatch.setattr(inbox, "tag_of", lambda *_: inbox.Tag(holder=gone))
    with pytest.raises(IntegrityError):
        game.receive(mail)


def test_a_mail_fetched_after_the_deadline_goes_before_the_sweep(game):
    game.restart(imap={"host": "127.0.0.1"})
    game.wait("26h")
    game.receive(game.to("Ada")[0].reply(TURN))
    Desk(game.server).polled(game.now)
    change(game, update(Game).values(wake_at=game.now))
    assert sweep.sweep_next(game.server)
    game.run()
    assert (game.history("timeout"), game.show()["to_move"]) == ([], ["Bob"])


@pytest.mark.parametrize("damage", [delete(Part), update(Part).values(data=b"\x1f\x8b" * 20)])
def test_a_letter_without_its_text_is_reported_and_the_rest_go(game, damage):
    queue_a_turn(game)
    for_ada = game.rows(Letter)[-3]
    change(game, damage.where(Part.key == for_ada.ref))
    assert kinds(game.run()) == {"bob": "your-turn", "cy": "status", "host": "alert"}
    assert game.last(HOST).says(f"out-{for_ada.id} is missing")
    assert game.ask("Ada", "status").game == "friday"


def test_letters_whose_snapshot_is_missing_are_reported(game):
    queue_a_turn(game)
    change(game, delete(Part).where(col(Part.key).contains(".s")))
    assert kinds(game.run() + game.run()) == {"host": "alert"}
    assert game.ask("Bob", "status").game == "friday"


def test_a_letter_erased_while_it_was_out_does_not_stop_the_others(game):
    queue_a_turn(game)
    parcels = outbox.exchange(game.server, "test", [], 10)
    change(game, delete(Letter).where(Letter.id == parcels[0].letter_id))
    outbox.exchange(game.server, "test", [(parcel, SENT) for parcel in parcels], 0)
    assert {letter.status for letter in game.rows(Letter)} == {"sent"}


def test_a_delivery_that_is_recorded_twice_counts_once(game):
    queue_a_turn(game)
    (parcel,) = outbox.exchange(game.server, "test", [], 1)
    for _ in range(2):
        outbox.exchange(game.server, "test", [(parcel, Verdict("bad-mailbox", "550 5.1.1"))], 0)
    assert sum(person.bounces for person in game.rows(Person)) == 1


def test_a_long_outage_does_not_use_up_a_letters_tries(game):
    queue_a_turn(game)
    game.relay = lambda parcel: Verdict("recipient", "450 greylisted")
    game.outage("6d")
    assert "failed" not in {letter.status for letter in game.rows(Letter)}


def test_a_slow_relay_that_refuses_nothing_is_given_back(game):
    queue_a_turn(game)
    parcels = outbox.exchange(game.server, "test", [], 10)
    game.wait("30h")
    outbox.exchange(game.server, "test", [(parcel, SENT) for parcel in parcels], 0)
    game.run()
    assert (game.history("timeout"), game.deadline()) == ([], MONDAY + 30 * HOUR + DAY)


@pytest.mark.parametrize("outcomes", [("relay", "recipient"), ("recipient", "relay")])
def test_the_relays_share_of_a_wait_is_given_back_and_the_recipients_is_not(game, outcomes):
    queue_a_turn(game)
    for outcome in outcomes:
        game.relay = lambda parcel, outcome=outcome: Verdict(outcome, "450 not now")
        game.run()
        game.wait("10h")
    game.relay = lambda parcel: SENT
    game.wait("1h")
    # The change from one to the other is seen at the next try, an hour later at most.
    assert abs(game.deadline() - (MONDAY + DAY + 10 * HOUR)) <= HOUR


def test_a_clock_that_ran_ahead_does_not_hold_games_up_afterwards(game):
    game.now += 365 * DAY
    uptime.beat(game.server, "test")
    game.create("other", position=position())
    assert game.deadline() == game.deadline("other") == MONDAY + 366 * DAY
    game.now = MONDAY + HOUR
    uptime.beat(game.server, "test")
    game.run()
    assert game.deadline() == game.deadline("other") == MONDAY + HOUR + DAY


def test_letters_of_a_daemon_that_died_before_the_clock_went_back_are_freed(game):
    queue_a_turn(game)
    uptime.beat(game.server, "dead")
    assert len(outbox.exchange(game.server, "dead", [], 10)) == 3
    game.now -= HOUR
    game.restart()
    assert "your-turn" in [letter.kind for letter in game.run()]


@pytest.mark.databases("sqlite")
def test_a_disk_with_room_for_heartbeats_but_not_for_mail_is_an_outage(game):
    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    heart, pages = uptime.Heartbeat(game.server, "test"), 1  # which means the present size
    event.listen(game.server.database.engine, "checkout", limit)
    heart.beat()
    heart.refused(100_000)
    for _ in range(2):
        game.now += HOUR
        with pytest.raises(PASSING_FAULTS, match="full"):
            heart.beat()
    with game.server.database.write() as session:
        set_mark(session, "small writes still work", game.now)
    pages = 10**6
    heart.beat()
    game.run()
    assert game.deadline() == MONDAY + DAY + 2 * HOUR

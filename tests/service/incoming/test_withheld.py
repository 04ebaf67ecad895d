"""Mail that the IMAP server lists but will not hand over: a real game, reader and Dovecot."""

import threading
from datetime import timedelta

import pytest

from pbem.mail import mailbox
from pbem.service.incoming.mailbox import Desk
from pbem.store.tables import Mail, Mark
from tests.support.dovecot import Dovecot
from tests.support.faulty_imap import FAULTS, FaultyImap
from tests.support.letters import compose
from tests.support.world import HOST, MONDAY

DUE = MONDAY + timedelta(hours=24)
sqlite = pytest.mark.databases("sqlite")


class Mailbox:
    def __init__(self, game, proxy):
        self.game, self.proxy, self.faults = game, proxy, proxy.faults
        self.counts, self.failures = {}, []
        game.restart(imap=proxy.settings(poll_seconds=500))

    def put(self, raw, folder="INBOX", fault=None):
        uid = self.counts[folder] = self.counts.get(folder, 0) + 1
        if fault:
            self.faults[folder, uid] = fault
        self.proxy.dovecot.deliver(raw, folder)

    def reply(self, text, name="Ada", **how):
        self.put(self.game.last(name, "friday").reply(text), **how)

    def read(self, polls=1):
        """Start a new reader, as a restart does, and stop it after so many polls."""
        desk, done = Desk(self.game.server), []
        reader = mailbox.MailboxReader(self.game.server.settings.imap, desk, self.game.server.now)

        def counted(method):
            def call(fact):
                method(fact)
                done.append(fact)
                reader.stop() if len(done) == polls else reader.poke()

            return call

        desk.polled, desk.failed = counted(desk.polled), counted(desk.failed)
        backstop = threading.Timer(30, reader.stop)
        backstop.start()
        reader.run()
        backstop.cancel()
        assert len(done) == polls
        self.failures += [fact for fact in done if isinstance(fact, str)]
        return self.game.run()

    def turn_after(self, time):
        self.game.wait(time)
        self.read()
        self.game.wait("10m")
        return self.game.show()["turn"]

    def remembered(self):
        return [mark for mark in self.game.rows(Mark) if mark.name.startswith("withheld")]


@pytest.fixture
def box(game):
    with Dovecot() as dovecot, FaultyImap(dovecot) as proxy:
        yield Mailbox(game, proxy)


def spam():
    return compose("Buy now", From="shop@example.test")


def iceland(game):
    return game.show()["territories"]["Iceland"]["armies"]


@sqlite
@pytest.mark.parametrize(("folder", "step"), [("INBOX", "header"), ("Junk", "body")])
def test_every_fault_is_passed_reported_once_and_made_good(game, box, folder, step):
    for fault in FAULTS:
        box.reply(f"say {fault}", folder=folder, fault=(step, fault))
    box.reply("say later", folder=folder)
    assert box.read() and not game.to(HOST)
    assert len(game.rows(Mail)) == 1
    box.read(polls=4)
    box.read(polls=4)
    (alert,) = game.to(HOST)
    assert all(alert.says(f"UID {uid},") for uid in range(1, len(FAULTS) + 1))
    assert alert.says(f"a mail in {folder}") and alert.says("[UNAVAILABLE]")
    assert alert.says("is from ada@") == (step == "body")
    told = [letter for letter in game.to("Ada") if letter.says("cannot be opened yet")]
    assert len(told) == (step == "body")
    box.faults.clear()
    box.read()
    box.read()
    assert len(game.rows(Mail)) == len(FAULTS) + 1
    assert box.proxy.dovecot.seen(folder) == [True] * (len(FAULTS) + 1)
    assert (box.failures, box.remembered()) == ([], [])


@sqlite
def test_a_flag_that_cannot_be_set_holds_up_nothing(game, box):
    for fault in ("drop", "unavailable"):
        box.reply("place 1 Iceland", fault=("store", fault))
    box.reply("place 1 Iceland")
    before = iceland(game)
    box.read(polls=2)
    assert (iceland(game), box.failures) == (before + 3, [])


@sqlite
def test_it_is_tried_again_without_a_poll_falling_due(game, box, monkeypatch):
    monkeypatch.setattr(mailbox, "FIRST_RETRY_SECONDS", 0.01)
    box.reply("status", fault=("body", "no data"))
    desk = Desk(game.server, on_mail=lambda: reader.stop())
    desk.report_withheld = lambda mails: box.faults.clear()
    reader = mailbox.MailboxReader(game.server.settings.imap, desk)
    backstop = threading.Timer(30, reader.stop)
    backstop.start()
    reader.run()
    backstop.cancel()
    assert len(game.rows(Mail)) == 1


@sqlite
@pytest.mark.parametrize("step", ["header", "body"])
def test_deadlines_go_on_past_other_mail(game, box, step):
    game.wait("2h")
    box.put(spam(), "Junk", (step, "unavailable"))
    box.reply("status", "Bob", fault=(step, "no data"))
    box.read()
    assert box.turn_after("23h") == 2


@sqlite
def test_a_mail_without_a_header_is_waited_for_briefly_and_a_late_one_not_at_all(game, box):
    game.wait("25h")
    box.put(spam(), "Junk", ("header", "no data"))
    assert box.turn_after("1s") == 1
    box.put(spam(), "Junk", ("header", "no data"))
    assert box.turn_after("4m") == 2


def test_timely_orders_that_come_late_run_and_earn_their_time_back(game, box):
    before = iceland(game)
    game.wait("23h")
    box.reply("place 1 Iceland", fault=("body", "unavailable"))
    box.read()
    assert box.turn_after("4h50m") == 1
    box.faults.clear()
    box.read()
    assert (iceland(game), game.deadline()) == (before + 1, DUE + timedelta(hours=5))


@sqlite
def test_a_turn_waits_a_day_at_most_and_its_orders_do_not_run_in_the_next(game, box):
    game.wait("23h")
    box.reply("place 1 Iceland", fault=("body", "drop"))
    box.read()
    assert (box.turn_after("23h40m"), box.turn_after("10m")) == (1, 2)
    before = iceland(game), game.deadline()
    box.faults.clear()
    assert [letter.kind for letter in box.read()] == ["rejected"]
    assert (iceland(game), game.deadline()) == before


@sqlite
def test_orders_that_were_sent_again_run_once_but_a_question_is_answered(game, box):
    before = iceland(game)
    for fault in (("body", "no data"), None):
        box.reply("place 1 Iceland", fault=fault)
        box.reply("status", fault=fault)
        box.read()
        game.wait("1h")
    box.faults.clear()
    box.read()
    assert (iceland(game), len(game.rows(Mail)), box.remembered()) == (before + 1, 3, [])


@sqlite
def test_a_server_that_hands_nothing_over_is_down(game, box):
    box.put(spam())
    box.read()
    box.faults["INBOX", 1] = ("header", "unavailable")
    box.reply("place 1 Iceland", fault=("header", "unavailable"))
    assert box.turn_after("1h") == box.turn_after("30h") == 1
    assert "hands none of it over" in box.failures[0]
    box.faults.clear()
    box.read()
    assert (game.show()["turn"], len(game.rows(Mail))) == (1, 1)


@sqlite
def test_it_is_forgotten_when_deleted_and_found_again_when_renumbered(game, box):
    box.put(spam(), fault=("header", "no data"))
    box.reply("status", fault=("body", "no data"))
    box.read()
    with box.proxy.dovecot.client() as client:
        client.select_folder("INBOX")
        client.delete_messages([1])
        client.expunge()
    box.read()
    assert len(box.remembered()) == 1
    box.proxy.dovecot.change_uidvalidity()
    box.faults.clear()
    box.read()
    assert (len(game.rows(Mail)), box.remembered()) == (1, [])


def test_many_make_one_short_letter(game, box):
    for _ in range(23):
        box.put(spam(), "Junk", ("header", "no data"))
    (alert,) = box.read(polls=4)
    assert alert.says("3 more mails")

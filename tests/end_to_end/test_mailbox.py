"""Games through an ordinary mailbox on a real Dovecot."""

import json
from contextlib import ExitStack
from datetime import datetime
from email.utils import parsedate_to_datetime

import pytest

from pbem.service.incoming.mailbox import MAILBOX_READ
from pbem.store.marks import marked_at
from tests.support.by_mail import (
    assert_won_by_mail,
    create,
    daemon,
    history,
    letters_in,
    play_to_the_end,
    show,
    table_at,
)
from tests.support.dovecot import Dovecot
from tests.support.letters import SERVER, address_of, compose
from tests.support.programs import wait_until
from tests.support.sink import Sink
from tests.support.world import position


@pytest.fixture
def dovecot():
    with Dovecot() as dovecot:
        yield dovecot


@pytest.fixture
def sink():
    with Sink() as sink:
        yield sink


def deliver(dovecot, reply, folder="INBOX"):
    dovecot.deliver(reply.raw, folder, reply.sender, reply.recipient)


def last_poll(server):
    with server.database.read() as session:
        return marked_at(session, MAILBOX_READ)


def test_to_the_end_by_idle(dovecot, sink, database_url):
    imap = dovecot.settings(poll_seconds=3600)
    with daemon(database_url, imap=imap, relay=sink.settings()) as (server, _):
        create(server, players=("Ada", "Bob"), rules="dealt")
        table = play_to_the_end(sink, lambda reply: deliver(dovecot, reply))
        assert_won_by_mail(table, show(server), history(server))
        wait_until(lambda: dovecot.seen() == [True] * len(table.replies))


def test_to_the_end_in_a_shared_mailbox_through_every_upset(dovecot, sink, database_url):
    private = [
        compose("Your bill is attached", From="shop@example.test"),
        compose("Yes", From=address_of("Ada"), Subject="Re: Dinner?"),
    ]
    imap = dovecot.settings(poll_seconds=0.2)
    settings = {"imap": imap, "relay": sink.settings(), "plus_addressing": False}
    with ExitStack() as running:
        server, _ = running.enter_context(daemon(database_url, **settings))
        create(server)

        def send(reply):
            nonlocal server
            number = len(table.replies)
            if number == 4:
                for raw in private:
                    dovecot.deliver(raw)
            if number == 7:
                dovecot.change_uidvalidity()
            if number == 8:
                running.close()
            deliver(dovecot, reply, dovecot.junk if number in (2, 5) else "INBOX")
            if number == 8:
                dovecot.change_uidvalidity()
                server, _ = running.enter_context(daemon(database_url, **settings))

        table = table_at(sink, send)
        letters = list(table.play())
        assert_won_by_mail(table, show(server), history(server))
    assert len(table.replies) > 8
    assert {letter.reply_to for letter in letters} == {SERVER}
    assert len(sink.messages) == len(letters)
    with dovecot.client() as client:
        client.select_folder("INBOX", readonly=True)
        unseen = client.fetch(client.search("UNSEEN"), "BODY.PEEK[]").values()
    assert sorted(mail[b"BODY[]"] for mail in unseen) == sorted(private)


def test_a_deadline_waits_for_a_later_poll(dovecot, sink, database_url, tmp_path):
    """IDLE does not watch the junk folder, so only the poll at the deadline can find this reply."""
    board = tmp_path / "position.json"
    board.write_text(json.dumps(position()))
    imap = dovecot.settings(poll_seconds=3600)
    with daemon(database_url, imap=imap, relay=sink.settings()) as (server, _):
        wait_until(lambda: last_poll(server))
        for name in ("timely", "silent"):
            create(server, name, invite=False, position=board, map="world", deadline="10s")
        due = {n: datetime.fromisoformat(show(server, n)["deadline"]) for n in ("timely", "silent")}

        def letter_where(fits):
            return wait_until(lambda: next(filter(fits, letters_in(sink)), None), 60)

        call = letter_where(lambda n: (n.kind, n.header("X-PBEM-Game")) == ("your-turn", "timely"))
        reply = call.reply("place all Iceland\nend")
        deliver(dovecot, reply, dovecot.junk)
        answer = letter_where(lambda letter: letter.in_reply_to == reply.message_id)
        wait_until(lambda: show(server, "silent")["turn"] > 1, 60)
        assert last_poll(server) > due["silent"]
        timely, silent = show(server, "timely"), show(server, "silent")
    assert parsedate_to_datetime(answer.header("Date")) >= due["timely"]
    assert (timely["players"][0]["missed"], timely["territories"]["Iceland"]["armies"]) == (0, 9)
    assert silent["players"][0]["missed"] == 1

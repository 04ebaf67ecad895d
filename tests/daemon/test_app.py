"""The real daemon, on a clock that the test moves."""

import smtplib
from datetime import timedelta

import pytest

from pbem.daemon.background import in_background
from pbem.errors import UserError
from pbem.mail import admission
from pbem.service.deadlines import uptime
from pbem.store.dialects import lock_name
from pbem.store.marks import set_mark
from pbem.store.tables import Letter, Mark
from tests.support.letters import Received
from tests.support.sink import Sink

pytestmark = pytest.mark.databases("sqlite", "postgres")


@pytest.fixture
def sink(game):
    with Sink() as sink:
        game.restart(relay=sink.settings(), listen={"port": 0})
        yield sink


def call_to_move(sink):
    def find(messages):
        return next((n for m in messages if (n := Received(*m)).kind == "your-turn"), None)

    return sink.wait_for(find, timeout=60)


def test_a_mail_becomes_letters_and_a_clean_stop_leaves_no_claim(game, sink):
    letter = game.last("Ada")
    with in_background(game.server) as port:
        with smtplib.SMTP("127.0.0.1", port, "players.test") as client:
            client.sendmail(letter.recipient, letter.reply_to, letter.reply("place 8 Ukraine\nend"))
        assert call_to_move(sink).recipient == "bob@players.test"
    assert {letter.claimed_by for letter in game.rows(Letter)} == {None}
    assert {m.name for m in game.rows(Mark) if m.name.startswith("daemon ")} <= {"daemon test"}


@pytest.mark.databases("sqlite")
def test_a_421_for_want_of_room_gives_time_back(game, sink, monkeypatch):
    monkeypatch.setattr(admission, "MOST_WAITING", 0)
    monkeypatch.setattr(admission, "TO_SAY_HELLO", 60)
    game.restart(listen={"port": 0, "max_connections": 1})
    due = game.deadline()
    with (
        in_background(game.server) as port,
        smtplib.SMTP("127.0.0.1", port, "players.test"),
        pytest.raises(smtplib.SMTPConnectError, match="421"),
    ):
        smtplib.SMTP("127.0.0.1", port, "players.test")
    assert game.deadline() == due + uptime.AFTER_A_REFUSAL


def test_a_tick_enforces_a_deadline(game, sink):
    with in_background(game.server):
        with game.server.database.write() as session:
            lock_name(session, uptime.ALIVE)  # or a heartbeat would take this for an outage
            game.now += timedelta(hours=26)
            set_mark(session, uptime.ALIVE, game.now)
        assert call_to_move(sink).recipient == "bob@players.test"
    assert len(game.history("timeout")) == 1


@pytest.mark.databases("sqlite")
def test_sqlite_takes_one_daemon_at_a_time(game, sink):
    with (
        in_background(game.server),
        pytest.raises(UserError, match="A daemon is running"),
        in_background(game.server),
    ):
        pass

import contextlib
import logging
import threading
from datetime import UTC, datetime

import pytest

from pbem.mail import imap
from pbem.mail.mailbox import MailboxReader
from tests.support.dovecot import Dovecot
from tests.support.programs import wait_until


def mail(word, to="risk+token@example.org"):
    return f"To: {to}\r\nSubject: orders\r\n\r\n{word}\r\n".encode()


class Handler:
    def __init__(self):
        self.positions, self.arrivals, self.polls, self.failures = {}, [], [], []
        self.position = self.positions.get
        self.polled, self.failed = self.polls.append, self.failures.append
        self.before_keep = lambda arrival: None
        self.places = set()
        self.note_withheld = lambda mail: self.places.add(mail.place)
        self.withheld = lambda folder: [place for place in self.places if place.folder == folder]
        self.forget_withheld = self.places.discard

    @property
    def words(self):
        return [arrival.raw.split()[-1].decode() for arrival in self.arrivals]

    def save_position(self, folder, uidvalidity, uid):
        self.positions[folder] = (uidvalidity, uid)

    def wants(self, headers):
        return b"risk+" in headers

    def keep(self, arrival):
        self.before_keep(arrival)
        self.arrivals.append(arrival)
        return b"stranger" not in arrival.raw


@pytest.fixture
def handler():
    return Handler()


@pytest.fixture
def dovecot():
    with Dovecot() as dovecot:
        yield dovecot


@contextlib.contextmanager
def reading(dovecot, handler, now=lambda: datetime.now(UTC), **settings):
    """Unless a test says otherwise, no poll falls due: only IDLE or a poke finds new mail."""
    reader = MailboxReader(dovecot.settings(**{"poll_seconds": 500} | settings), handler, now)
    thread = threading.Thread(target=reader.run, daemon=True)
    before = len(handler.polls) + len(handler.failures)
    thread.start()
    try:
        wait_until(lambda: len(handler.polls) + len(handler.failures) > before, explain=dovecot.log)
        yield reader
    finally:
        reader.stop()
        thread.join(10)
    assert not thread.is_alive()


def test_only_our_mail_is_touched_and_nothing_secret_is_logged(dovecot, handler, caplog):
    dovecot.deliver(mail("private", to="me@example.org"))
    dovecot.deliver(mail("one"), sender="ada@players.test", recipient="risk+token@example.org")
    dovecot.deliver(mail("stranger"))
    dovecot.deliver(mail("junked"), "Junk", sender="")
    caplog.set_level(logging.DEBUG)
    then = datetime(2027, 1, 1, tzinfo=UTC)
    with reading(dovecot, handler, lambda: then):
        assert handler.words == ["one", "stranger", "junked"]
    assert "FETCH" not in caplog.text
    assert [(arrival.sender, arrival.recipients) for arrival in handler.arrivals] == [
        ("ada@players.test", ("risk+token@example.org",)),
        (None, ()),
        ("", ()),
    ]
    assert (dovecot.seen(), dovecot.seen("Junk")) == ([False, True, False], [True])
    assert (handler.polls, handler.failures) == ([then], [])
    with reading(dovecot, handler):
        assert len(handler.arrivals) == 3


@pytest.mark.parametrize("security", ["tls", "starttls", "none"])
def test_idle_finds_mail_and_a_poke_finds_junk(dovecot, handler, security):
    with reading(dovecot, handler, security=security) as reader:
        dovecot.deliver(mail("one"))
        wait_until(lambda: handler.words == ["one"] and len(handler.polls) >= 2)
        dovecot.deliver(mail("two"), "Junk")
        reader.poke()
        wait_until(lambda: handler.words == ["one", "two"])
    assert handler.failures == []
    assert len(handler.polls) <= 4


def test_mail_that_comes_during_a_poll_does_not_wait_for_the_next(dovecot, handler):
    dovecot.deliver(mail("one"))
    handler.before_keep = lambda arrival: handler.arrivals or dovecot.deliver(mail("two"))
    with reading(dovecot, handler):
        wait_until(lambda: handler.words == ["one", "two"])


def test_idle_ends_for_mail_that_came_just_before_it(dovecot):
    with contextlib.closing(imap.ImapConnection(dovecot.settings())) as connection:
        connection.open("INBOX")
        dovecot.deliver(mail("one"))
        backstop = threading.Timer(30, (gave_up := threading.Event()).set)
        backstop.start()
        connection.idle(500, gave_up)
        backstop.cancel()
    assert not gave_up.is_set()


def test_mail_deleted_during_a_poll_is_passed_over(dovecot, handler):
    def delete_the_second(arrival):
        with dovecot.client() as client:
            client.select_folder("INBOX")
            client.delete_messages([2])
            client.expunge()

    for word in ("one", "two", "three"):
        dovecot.deliver(mail(word))
    handler.before_keep = delete_the_second
    with reading(dovecot, handler):
        wait_until(lambda: handler.words == ["one", "three"] and not handler.places)


def test_a_plain_server_is_polled_and_its_junk_known_by_name(handler):
    with (
        Dovecot(password="sécret", junk="Spam", flagged=False, idle=False) as dovecot,
        reading(dovecot, handler, poll_seconds=0.1),
    ):
        dovecot.deliver(mail("one"), "Spam")
        wait_until(lambda: handler.words == ["one"])


@pytest.mark.parametrize(("flagged", "setting"), [(True, None), (False, "Unerwünscht")])
def test_junk_by_flag_or_setting(handler, flagged, setting):
    with Dovecot(junk="Unerwünscht", flagged=flagged) as dovecot:
        dovecot.deliver(mail("one"), dovecot.junk)
        with reading(dovecot, handler, junk_folder=setting):
            assert handler.words == ["one"]


def test_an_outage_is_reported_and_a_new_uidvalidity_reread(dovecot, handler):
    dovecot.deliver(mail("one"))
    with reading(dovecot, handler) as reader:
        before = handler.positions["INBOX"]
        dovecot.stop()
        wait_until(lambda: handler.failures or reader.poke())
        dovecot.change_uidvalidity()
        dovecot.deliver(mail("two"))
        wait_until(lambda: handler.words == ["one", "one", "two"])
    assert handler.positions["INBOX"][0] != before[0]


def test_a_failing_handler_skips_nothing(dovecot, handler):
    def fail_on_two(arrival):
        if b"two" in arrival.raw:
            raise OSError("disk full\nwith the mail")

    for word in ("one", "two", "three"):
        dovecot.deliver(mail(word))
    handler.before_keep = fail_on_two
    with reading(dovecot, handler):
        assert (handler.failures[0], handler.polls) == ("disk full", [])
        assert dovecot.seen() == [True, False, False]
        handler.before_keep = lambda arrival: None
        wait_until(lambda: handler.polls)
    assert handler.words == ["one", "two", "three"]


def test_only_the_start_of_an_oversize_mail_is_fetched(dovecot, handler, monkeypatch):
    monkeypatch.setattr(imap, "LARGEST_MAIL", 1000)
    monkeypatch.setattr(imap, "OVERSIZE_PREFIX", len(mail("one")) + 10)
    dovecot.deliver(mail("one") + b"photo\r\n" * 1000)
    with reading(dovecot, handler):
        assert handler.arrivals[0].raw == mail("one") + b"photo\r\n"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"password": "hush-hush"}, "login was refused"),
        ({"ca_file": None}, "CERTIFICATE_VERIFY_FAILED"),
        ({"ca_file": None, "security": "starttls"}, "CERTIFICATE_VERIFY_FAILED"),
        ({"junk_folder": "Jnuk"}, "Did you mean Junk?"),
    ],
)
def test_failures_are_explained(dovecot, handler, settings, words):
    with reading(dovecot, handler, **settings):
        assert words in handler.failures[0]
    assert "hush" not in handler.failures[0]
    assert handler.polls == []


def test_xoauth2_takes_a_fresh_token_for_each_login(dovecot, handler, tmp_path):
    file = tmp_path / "token"
    file.write_text(dovecot.token(lifetime=-300))
    with reading(dovecot, handler, password=None, token_command=f"cat {file}"):
        assert "login was refused" in handler.failures[0]
        file.write_text(dovecot.token())
        wait_until(lambda: handler.polls, explain=dovecot.log)
    wait_until(lambda: "Login: user=<risk@example.org>, method=XOAUTH2" in dovecot.log())

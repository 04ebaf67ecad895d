import asyncio
import contextlib
import json
import re
import shutil
import smtplib
from datetime import UTC, datetime

import pytest

from pbem.daemon.doctor.checks import run_checks
from pbem.letters.samples import sample_letters
from pbem.resources import TEMPLATES
from pbem.store.database import Database
from pbem.store.tables import Mail
from tests.support.certificates import Certificates
from tests.support.dovecot import Dovecot
from tests.support.listening import Listening
from tests.support.postfix import Postfix
from tests.support.programs import free_port
from tests.support.sink import Sink

PLACES = ("plus-address", "Message-ID", "References")


class Forwarder(Sink):
    """A relay that passes each letter to `deliver(sender, recipient, raw)`."""

    def __init__(self, deliver):
        super().__init__()
        self.deliver = deliver

    async def handle_DATA(self, server, session, envelope):
        letter = envelope.mail_from, envelope.rcpt_tos[0], envelope.content
        await asyncio.to_thread(self.deliver, *letter)
        return "250 OK"


def send(port, sender, recipient, raw):
    with smtplib.SMTP("127.0.0.1", port, "relay.test", timeout=20) as client:
        client.sendmail(sender, [recipient], raw)


def without(raw, *names):
    return re.sub(rf"(?m)^({'|'.join(names)}):.*\n".encode(), b"", raw) if names else raw


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def doctor(tmp_path, port):
    """Writes a settings file, and gives the worst finding of each check."""

    def run(relay, wait=20, top="", mode=0o600, **tables):
        if "imap" not in tables:
            tables.setdefault("listen", {"port": port})
        lines = ['address = "risk@example.org"', 'host_address = "host@example.org"', top]
        for name, table in {"relay": relay, **tables}.items():
            lines.append(f"[{name}]")
            for key, value in dict(table).items():
                if value is not None:
                    value = value.get_secret_value() if key == "password" else value
                    lines.append(f"{key} = {json.dumps(value, default=str)}")
        path = tmp_path / "pbem.toml"
        path.write_text("\n".join(lines))
        path.chmod(mode)

        async def collect():
            return [finding async for finding in run_checks(path, wait)]

        findings = sorted(asyncio.run(collect()), key=lambda finding: finding.status != "ok")
        return {finding.check: finding for finding in findings}

    return run


def faults(findings):
    return {check: found.status for check, found in findings.items() if found.status != "ok"}


def test_all_is_well_behind_postfix(doctor, port):
    with Sink() as sink, Postfix(port, sink.port) as postfix:
        relay = sink.settings(port=postfix.port)
        findings = doctor(relay, listen={"port": port, "protocol": "lmtp"})
    assert faults(findings) == {}
    assert {"settings", "database", "relay", "listener", "test letter", *PLACES} <= set(findings)


@pytest.mark.parametrize(
    ("removed", "expected"),
    [
        (["Reply-To"], {"plus-address": "warning"}),
        (["Message-ID"], {"Message-ID": "warning"}),
        (["References"], {"References": "warning"}),
        (
            ["Reply-To", "Message-ID", "References"],
            {"test letter": "failed"} | dict.fromkeys(PLACES, "warning"),
        ),
    ],
)
def test_each_lost_place_is_named(doctor, port, removed, expected):
    with Forwarder(lambda sender, to, raw: send(port, sender, to, without(raw, *removed))) as relay:
        assert faults(doctor(relay.settings())) == expected


def test_a_players_mail_is_deferred_while_the_doctor_listens(doctor, port):
    codes = []

    def deliver(sender, recipient, raw):
        try:
            send(port, "ada@players.test", "risk+token@example.org", b"\r\nend\r\n")
        except smtplib.SMTPDataError as error:
            codes.append(error.smtp_code)
        send(port, sender, recipient, raw)

    with Forwarder(deliver) as relay:
        assert faults(doctor(relay.settings())) == {}
    assert codes == [451]


def test_a_running_listener_is_watched_through_the_inbox(doctor, port, tmp_path):
    database = Database(f"sqlite:///{tmp_path}/pbem.db")

    async def keep(arrival):
        with database.write() as session:
            session.add(Mail(key=b"1", received_at=datetime.now(UTC), raw=arrival.raw))

    with (
        contextlib.closing(database),
        Listening(keep, port=port),
        Forwarder(lambda *letter: send(port, *letter)) as relay,
    ):
        findings = doctor(relay.settings())
    assert faults(findings) == {}
    assert "the daemon answers" in findings["listener"].detail


def test_a_bounce_is_not_taken_for_the_letter(doctor, port):
    with Forwarder(lambda sender, to, raw: send(port, "", sender, b"\r\n" + raw)) as relay:
        assert doctor(relay.settings())["test letter"].detail == "it bounced"


@pytest.mark.parametrize(
    ("reply", "words"), [(None, "raise --wait"), ("550 5.1.1 No", "plus_addressing = false")]
)
def test_a_letter_that_is_lost_or_refused(doctor, reply, words):
    with Sink(hook=lambda stage, address: reply if stage == "RCPT" else None) as sink:
        findings = doctor(sink.settings(), wait=0.2)
    assert faults(findings) == {"test letter": "failed"}
    assert words in findings["test letter"].fix


@pytest.mark.parametrize(
    ("name", "expected"), [("mx.test", {}), ("other.test", {"trusted_authserv": "warning"})]
)
def test_the_trusted_server_is_looked_for(doctor, port, name, expected):
    verdict = f"Authentication-Results: {name}; dmarc=pass\r\n".encode()
    with Forwarder(lambda sender, to, raw: send(port, sender, to, verdict + raw)) as relay:
        assert faults(doctor(relay.settings(), top='trusted_authserv = "mx.test"')) == expected


def test_microsofts_verdict_is_known_without_its_name(doctor, port):
    verdict = b"Authentication-Results: dkim=none (message not signed)\r\n header.d=none;\r\n"
    with Forwarder(lambda sender, to, raw: send(port, sender, to, verdict + raw)) as relay:
        wrong = doctor(relay.settings(), top='trusted_authserv = "mx.test"')["trusted_authserv"]
        advised = 'trusted_authserv = "mx.microsoft.com"'
        assert advised in wrong.fix
        assert faults(doctor(relay.settings(), top=advised)) == {}


@pytest.mark.parametrize(
    ("folder", "top", "expected"),
    [
        ("INBOX", "", {}),
        ("INBOX", "plus_addressing = false", {"plus-address": "skipped"}),
        ("Junk", "", {"test letter": "warning"}),
    ],
)
def test_through_a_mailbox(doctor, folder, top, expected):
    with (
        Dovecot() as dovecot,
        Forwarder(lambda sender, to, raw: dovecot.deliver(raw, folder, sender, to)) as relay,
    ):
        dovecot.deliver(b"Subject: private\r\n\r\n", folder)
        assert faults(doctor(relay.settings(), top=top, imap=dovecot.settings())) == expected
        assert dovecot.seen(folder) == [False, True]


def test_a_mailbox_that_cannot_be_read(doctor):
    with Dovecot() as dovecot, Sink() as sink:
        for changes, words in [
            ({"password": "hush-hush"}, "app password"),
            ({"ca_file": None}, "ca_file"),
            ({"folder": "Games"}, "correct folder"),
            ({"port": dovecot.starttls_port}, "Port 993"),
        ]:
            findings = doctor(sink.settings(), imap=dovecot.settings(**changes))
            assert faults(findings) == {"mailbox": "failed", "test letter": "skipped"}
            assert words in findings["mailbox"].fix
            assert "hush" not in str(findings)


def test_a_relay_that_cannot_be_used(doctor, tmp_path):
    with Sink(security="starttls", certificates=Certificates(tmp_path), login=("a", "b")) as sink:
        for changes, words in [
            ({"password": "hush-hush"}, "app password"),
            ({"ca_file": None}, "ca_file"),
            ({"security": "tls"}, "starts in plain text"),
            ({"security": "none"}, "offers no login"),
            ({"port": free_port()}, "Nothing listens"),
        ]:
            findings = doctor(sink.settings(**changes))
            assert faults(findings) == {"relay": "failed", "test letter": "skipped"}
            assert words in findings["relay"].fix
            assert "hush" not in str(findings)


def test_another_program_on_our_port(doctor):
    with Sink() as sink, Sink() as other:
        findings = doctor(sink.settings(), wait=None, listen={"port": other.port})
    assert faults(findings) == {"listener": "failed"}
    assert "sink.test" in findings["listener"].detail


def test_faults_in_files(doctor, tmp_path):
    (tmp_path / "pbem.db").write_text("not a database " * 100)
    (tmp_path / "pbem.db").chmod(0o600)
    with Sink(login=("a", "b")) as sink:
        findings = doctor(sink.settings(), wait=None, mode=0o644, dkim={"key_file": "none.pem"})
    assert faults(findings) == {"secrets": "warning", "database": "failed", "DKIM key": "failed"}
    assert findings["secrets"].fix == f"Run: chmod 600 {tmp_path / 'pbem.toml'}"


def test_bad_settings_end_the_examination(doctor):
    findings = doctor({"hots": "127.0.0.1"})
    assert list(findings) == ["settings"]
    assert "Did you mean host?" in findings["settings"].detail


def test_a_postfix_that_takes_only_the_plain_sender(doctor, port):
    rule = "smtpd_sender_restrictions = check_sender_access regexp:{ {/[+]/ REJECT not yours} }"
    with Sink() as sink, Postfix(port, sink.port, settings=rule) as postfix:
        listen = {"port": port, "protocol": "lmtp"}
        findings = doctor(sink.settings(port=postfix.port), listen=listen)
        assert faults(doctor(sink.settings(port=postfix.port), None, listen=listen)) == faults(
            findings
        )
        mended = doctor(sink.settings(port=postfix.port, plus_sender=False), None, listen=listen)
    assert faults(findings) == {"envelope sender": "warning"}
    assert "plus_sender = false" in findings["envelope sender"].fix
    assert faults(mended) == {}


def test_a_relay_that_refuses_the_plain_sender_too(doctor):
    with Sink(hook=lambda stage, address: "553 Not yours" if stage == "MAIL" else None) as sink:
        findings = doctor(sink.settings())
    assert faults(findings) == {"envelope sender": "failed", "test letter": "skipped"}
    assert "refuses risk@example.org" in findings["envelope sender"].detail


def test_a_relay_without_starttls_and_one_that_needs_tls(doctor, tmp_path):
    with Sink() as sink:
        assert "offers no STARTTLS" in doctor(sink.settings(security="starttls"))["relay"].fix
    with Sink(security="tls", certificates=Certificates(tmp_path)) as sink:
        relay = sink.settings(security="starttls", timeout_seconds=0.2)
        assert 'may need security = "tls"' in doctor(relay)["relay"].fix


def test_a_relay_that_is_our_own_listener(doctor, port):
    async def keep(arrival):
        raise AssertionError("nothing may be sent")

    relay = {"host": "127.0.0.1", "port": port, "security": "none"}
    assert "where pbem itself listens" in doctor(relay)["settings"].detail
    with Listening(keep, port=port):  # as through a forwarded port, which the settings do not show
        findings = doctor(relay, listen={"port": free_port()})
    assert faults(findings) == {"relay": "failed", "test letter": "skipped"}
    assert "not the [listen] port" in findings["relay"].fix


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("letters/info.html", "{% macro body(letter) %}{% if %}{% endmacro %}", "line 1"),
        ("letters/info.html", "{% macro subjcet(letter) %}Hi{% endmacro %}", "mean subject?"),
        ("notices/own.txt", "{% macro welcom_back() %}Hi{% endmacro %}", "mean welcome_back?"),
        (
            "letters/info.html",
            "{% macro body(l) %}{{ board.standngs(l) }}{% endmacro %}",
            "standngs",
        ),
        ("replay/page.jinja", "{% for %}", "page.jinja, line 1"),
    ],
)
def test_a_broken_template_fails(doctor, tmp_path, monkeypatch, name, source, words):
    infos = {key: letter for key, letter in sample_letters().items() if letter.kind == "info"}
    monkeypatch.setattr("pbem.letters.trial.sample_letters", lambda: infos)
    (tmp_path / "mine" / name).parent.mkdir(parents=True)
    (tmp_path / "mine" / name).write_text(source)
    with Sink() as sink:
        findings = doctor(sink.settings(), wait=None, top='templates = "mine"')
    assert faults(findings) == {"templates": "failed"}
    assert words in findings["templates"].detail


def test_copies_of_the_shipped_templates_pass(doctor, tmp_path):
    shutil.copytree(TEMPLATES, tmp_path / "mine", ignore=shutil.ignore_patterns("host"))
    with Sink() as sink:
        assert faults(doctor(sink.settings(), wait=None, top='templates = "mine"')) == {}

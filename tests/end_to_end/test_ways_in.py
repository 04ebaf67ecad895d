"""From invitation to victory over sockets. test_as_a_host.py plays the classic rules."""

import smtplib

import dkim
import pytest

from pbem.mail.dkim import Signer, generate_key
from pbem.mail.records import dkim_record
from pbem.settings import Dkim, Listen, Relay
from tests.support.by_mail import assert_won_by_mail, create, daemon, history, play_to_the_end, show
from tests.support.certificates import Certificates
from tests.support.postfix import Postfix
from tests.support.programs import free_port
from tests.support.sink import Sink
from tests.support.world import PLAYERS


@pytest.mark.parametrize(("rules", "players"), [("draft", PLAYERS), ("dealt", PLAYERS[:2])])
def test_by_plain_smtp(database_url, rules, players):
    with (
        Sink() as sink,
        daemon(database_url, listen=Listen(port=0), relay=sink.settings()) as (server, port),
    ):
        create(server, players=players, rules=rules)
        table = play_to_the_end(sink, lambda reply: reply.send(port))
        assert_won_by_mail(table, show(server), history(server))
    phases = {letter.report["phase"] for letter in table.letters if letter.report}
    assert phases & {"claim", "deploy"} == ({"claim", "deploy"} if rules == "draft" else set())


def test_with_starttls_in_and_tls_login_and_dkim_out(tmp_path, database_url):
    certificates = Certificates(tmp_path)
    signing = Dkim(key_file=tmp_path / "dkim.pem")
    signing.key_file.write_bytes(generate_key())
    listen = Listen(port=0, certificate=certificates.certificate, key=certificates.key)
    with (
        Sink(security="tls", certificates=certificates, login=("risk", "secret")) as sink,
        daemon(database_url, listen=listen, relay=sink.settings(), dkim=signing) as (server, port),
    ):

        def send(reply):
            with smtplib.SMTP("127.0.0.1", port, "players.test", timeout=30) as client:
                client.starttls(context=certificates.client_context())
                client.sendmail(reply.sender, [reply.recipient], reply.raw)

        create(server, players=PLAYERS[:2], rules="dealt")
        table = play_to_the_end(sink, send)
        game, events = show(server), history(server)
    assert_won_by_mail(table, game, events)
    assert len(sink.logins) == sink.connections > 0
    record = dkim_record(Signer(signing, "example.org"))
    zone = {f"{record.name}.".encode(): record.value.encode()}
    for letter in table.letters:
        assert dkim.verify(letter.raw, dnsfunc=lambda name, timeout=5: zone[name])


def test_behind_postfix(database_url):
    listen = Listen(port=free_port(), protocol="lmtp")
    with Sink() as sink, Postfix(listen.port, sink.port) as postfix:
        relay = Relay(host="127.0.0.1", port=postfix.port, security="none")
        with daemon(database_url, listen=listen, relay=relay) as (server, _):
            create(server)
            table = play_to_the_end(sink, lambda reply: reply.send(postfix.port))
            assert_won_by_mail(table, show(server), history(server))
        log = postfix.log()
    assert all(b"postfix.test" in letter.raw for letter in table.letters)
    assert "postfix/lmtp" in log
    assert "status=deferred" not in log and "status=bounced" not in log

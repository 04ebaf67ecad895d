"""A player whose address is not ASCII, and mail to postmaster, over sockets."""

import re
import smtplib

import dkim
import pytest

from pbem.mail.dkim import Signer, generate_key
from pbem.mail.records import dkim_record
from pbem.service.games.creation import Entrant, create_game, make_terms
from pbem.service.privacy.erasing import erase_person
from pbem.service.transaction import transaction
from pbem.settings import Dkim, Listen
from tests.support.by_mail import daemon
from tests.support.letters import Received, compose
from tests.support.sink import Sink
from tests.support.world import HOST

pytestmark = pytest.mark.databases("sqlite")

TYPED, STORED = "Jörg@straße.test", "jörg@xn--strae-oqa.test"


def invite(server):
    with transaction(server) as work:
        entrants = [Entrant("Jörg", TYPED), Entrant("Bob", "bob@players.test")]
        create_game(
            work, "friday", make_terms({"map": "isle", "rules": "dealt"}), entrants, invite=True
        )


def letter_to(sink, address, number=1):
    def theirs(messages):
        return [message for message in messages if message.recipient == address][number - 1 :]

    return Received(*sink.wait_for(theirs)[0])


def test_they_are_invited_heard_answered_and_erased(tmp_path, database_url):
    signing = Dkim(key_file=tmp_path / "dkim.pem")
    signing.key_file.write_bytes(generate_key())
    settings = {"listen": Listen(port=0), "dkim": signing}
    with Sink() as sink, daemon(database_url, relay=sink.settings(), **settings) as (server, port):
        sink.smtputf8 = True
        invite(server)
        invitation = letter_to(sink, STORED)
        raw = f"From: Jörg <{TYPED}>\r\nMessage-ID: <ü@straße.test>\r\n\r\njoin\r\n".encode()
        with smtplib.SMTP("127.0.0.1", port, "players.test", timeout=30) as client:
            client.sendmail(TYPED, [invitation.reply_to], raw, ["SMTPUTF8"])
        answer = letter_to(sink, STORED, 2)
        with server.database.read() as session:
            row = session.connection().exec_driver_sql("SELECT * FROM mail").one()
        erase_person(server, TYPED)
    assert (row.envelope_from, row.sender, row.outcome) == (TYPED, STORED, "ran")
    assert re.match(rb"Received: from players.test [^;]+UTF8SMTP;", row.raw)
    assert f"<{STORED}>".encode() in answer.raw.partition(b"\r\n\r\n")[0]
    key = dkim_record(Signer(signing, "example.org")).value.encode()
    assert dkim.verify(answer.raw, dnsfunc=lambda *_, **__: key)


def test_the_host_hears_of_a_relay_without_smtputf8_and_of_postmaster_mail(database_url):
    settings = {"listen": Listen(port=0), "host_address": HOST}
    with Sink() as sink, daemon(database_url, relay=sink.settings(), **settings) as (server, port):
        invite(server)
        alert = letter_to(sink, HOST)
        assert alert.says(STORED) and alert.says("lacks SMTPUTF8")
        assert letter_to(sink, "bob@players.test").kind == "invitation"
        with smtplib.SMTP("127.0.0.1", port, "players.test", timeout=30) as client:
            for number, name in enumerate(("Postmaster", "POSTMASTER@Example.org"), 2):
                client.sendmail("", [name], compose(f"Word {number}", From="eve@elsewhere.test"))
                assert letter_to(sink, HOST, number).says(f"Word {number}")
            with pytest.raises(smtplib.SMTPRecipientsRefused, match="550"):
                client.sendmail("", ["postmaster@elsewhere.test"], compose("Hello"))

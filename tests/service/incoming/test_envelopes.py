"""Addresses outside ASCII, postmaster, and the Received field."""

import hashlib

import dkim
import pytest

from pbem.mail.arrival import Arrival
from pbem.mail.dkim import Signer, generate_key
from pbem.mail.reading import read_headers
from pbem.mail.records import dkim_record
from pbem.service.core.people import may_organise
from pbem.service.incoming import inbox
from pbem.service.incoming.postmaster import ALERTS_A_DAY
from pbem.service.privacy.redaction import Redactor
from pbem.settings import Dkim
from pbem.store.tables import Mail
from tests.support.letters import SERVER, compose
from tests.support.world import HOST, position

pytestmark = pytest.mark.databases("sqlite")

EVE, POSTMASTER = "eve@elsewhere.test", "postmaster@example.org"
HOP = "from mx.players.test ([192.0.2.1]) by example.org (pbem) with ESMTP"


def test_our_own_domain_and_organisers_in_either_spelling(world):
    world.restart(address="risk@straße.test", organisers=["*@Straße.test", "Jörg@bücher.test"])
    for name in ("risk", "risk+x", "POSTMASTER"):
        assert inbox.accepts(world.server, f"{name}@straße.test")
        assert inbox.accepts(world.server, f"{name}@XN--strae-oqa.test")
        assert not inbox.accepts(world.server, f"{name}@strasse.test")
    assert may_organise(world.server, "ada@xn--strae-oqa.test")
    assert may_organise(world.server, "jörg@xn--bcher-kva.test")
    assert not may_organise(world.server, "ada@strasse.test")


def test_erasing_finds_an_address_as_its_owner_writes_it():
    redactor = Redactor(["jörg@xn--strae-oqa.test"], [], [])
    assert redactor.is_in("Cc: Jörg@straße.test\r\n\r\nend\r\n".encode())
    assert not redactor.is_in("Cc: jörg@strasse.test\r\n\r\nend\r\n".encode())


@pytest.mark.parametrize("headers", [{}, {"Auto_Submitted": "auto-generated"}])
def test_postmaster_mail_reaches_the_host_alone_and_once(world, headers):
    raw = compose("Your server is misbehaving.", From=EVE, Subject="Abuse", **headers)
    (alert,) = world.deliver(raw, recipient=POSTMASTER)
    assert alert.recipient == HOST
    assert all(map(alert.says, (EVE, "Abuse", "is misbehaving", "pbem mail show in-1")))
    assert world.deliver(raw, recipient="Postmaster") == []


def test_a_flood_to_postmaster_is_kept_but_not_passed_on(world):
    for number in range(ALERTS_A_DAY + 4):
        world.deliver(compose(f"help {number}", From=f"{number}{EVE}"), recipient=POSTMASTER)
    assert [letter.recipient for letter in world.letters] == [HOST] * (ALERTS_A_DAY + 1)
    assert world.letters[-1].says("More mail to postmaster")
    assert [mail.outcome for mail in world.rows(Mail)] == ["postmaster"] * (ALERTS_A_DAY + 4)


def test_a_host_whose_address_leads_back_to_postmaster_makes_no_loop(world):
    (alert,) = world.deliver(compose("Hello", From=EVE), recipient=POSTMASTER)
    assert world.deliver(alert.raw, alert.sender, POSTMASTER) == []


def test_orders_run_only_if_the_game_is_among_the_recipients(world):
    world.create(position=position())
    letter = world.last("Ada")
    raw = letter.reply("place 8 Ukraine", Cc=POSTMASTER)
    assert [new.recipient for new in world.deliver(raw, recipient=POSTMASTER)] == [HOST]
    both = Arrival(letter.reply("place 8 Ukraine"), letter.recipient, (POSTMASTER, letter.reply_to))
    assert [inbox.keep(world.server, both) for _ in range(2)] == [True, False]
    world.run()
    assert [mail.outcome for mail in world.rows(Mail)] == ["postmaster", "postmaster", "ran"]


def test_the_game_may_be_at_postmaster(world):
    world.restart(address=POSTMASTER)
    assert [n.recipient for n in world.deliver(compose("help", From=EVE, To=POSTMASTER))] == [EVE]


@pytest.mark.parametrize("has_id", [True, False])
def test_received_changes_neither_identity_nor_salt_nor_signature(world, tmp_path, has_id):
    world.create(position=position())
    letter, text = world.last("Ada"), "place 8 Ukraine\nattack Ural"
    (tmp_path / "key.pem").write_bytes(generate_key())
    signer = Signer(Dkim(key_file=tmp_path / "key.pem"), "players.test")
    message_id = "<1@players.test>" if has_id else None
    raw = signer.sign(letter.reply(text, Message_ID=message_id))
    assert inbox.keep(world.server, Arrival(raw, letter.recipient, (letter.reply_to,), HOP))
    world.wait("1m")
    assert not inbox.keep(
        world.server, Arrival(raw, letter.recipient, (letter.reply_to,), HOP + "S")
    )
    (mail,) = world.rows(Mail)
    added = " ".join(mail.raw.removesuffix(raw).decode().split())
    assert added == f"Received: {HOP}; Mon, 04 Jan 2027 12:00:00 +0000"
    assert dkim.verify(mail.raw, dnsfunc=lambda *_, **__: dkim_record(signer).value.encode())
    salt = hashlib.sha256((message_id or text).encode()).hexdigest()[:16]
    assert {roll["salt"] for roll in world.history("roll")} == {salt}


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"From eve Mon Jan  4 12:00:00 2027\n"])
def test_received_hides_no_field(world, start):
    raw = start + f"From: {EVE}\r\n\r\nhelp\r\n".encode()
    inbox.keep(world.server, Arrival(raw, EVE, (SERVER,), HOP))
    assert read_headers(world.rows(Mail)[0].raw).sender == EVE

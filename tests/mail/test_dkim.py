import dkim
import dns.zone
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbem.errors import UserError
from pbem.mail.compose import assemble, encode_body, encode_headers, encode_part
from pbem.mail.dkim import Signer, generate_key
from pbem.mail.records import dkim_record, dmarc_record, mx_record, spf_record
from pbem.settings import Dkim


@pytest.fixture(scope="module")
def key():
    return generate_key()


@pytest.fixture(scope="module")
def signer(key, tmp_path_factory):
    file = tmp_path_factory.mktemp("dkim") / "key.pem"
    file.write_bytes(key)
    return Signer(Dkim(key_file=file), "example.org")


def letter(text="Your turn"):
    headers = [
        ("From", "Risk <risk@example.org>"),
        ("To", "ada@players.test"),
        ("Reply-To", "risk+token@example.org"),
        ("Subject", text),
        ("List-Unsubscribe", "<mailto:risk+stop@example.org>"),
        ("X-PBEM-Game", "friday"),
    ]
    picture = encode_part(bytes(500), "image/png", "map.png", "map")
    return assemble(encode_headers(headers), encode_body(text, text), [picture], [])


def verifies(signer, message):
    record = dkim_record(signer)
    zone = {f"{record.name}.".encode(): record.value.encode()}
    return dkim.verify(message, dnsfunc=lambda name, timeout=5: zone[name])


@given(st.text())
def test_letters_verify(signer, text):
    assert verifies(signer, signer.sign(letter(text)))


@pytest.mark.parametrize("body", [b"", b"\r\n\r\n", b"a \t b \r\n\r\n\r\n", b"no line end"])
def test_odd_headers_and_bodies_verify(signer, body):
    head = b"FROM:  a@example.org \r\nList-Id: one\r\nList-Id:\r\n\t two\r\n\r\n"
    assert verifies(signer, signer.sign(head + body))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"+token", b"+other"),
        (b"+stop", b"+go"),
        (b"friday", b"monday"),
        (b"AAAAAAAA\r\n", b"AAAAAAAB\r\n"),
        (b"From: Risk", b"Reply-To: eve@example.org\r\nFrom: Risk"),
    ],
)
def test_a_change_breaks_the_signature(signer, old, new):
    assert not verifies(signer, signer.sign(letter()).replace(old, new))


def test_the_records_load_as_a_zone(signer):
    domain = "example.org"
    records = [dkim_record(signer), spf_record(domain, "::1"), dmarc_record(domain)]
    text = "\n".join(["$TTL 60", *(record.zone_line for record in [*records, mx_record(domain)])])
    zone = dns.zone.from_text(text, domain, check_origin=False)
    (published,) = zone.get_rdataset("pbem._domainkey", "TXT")
    assert len(published.strings) == 2
    assert b"".join(published.strings).decode() == records[0].value


def test_a_key_saved_by_another_editor_loads_and_rubbish_does_not(signer, key, tmp_path):
    file = tmp_path / "key.pem"
    file.write_text(key.decode().replace("\n", " \r\n"), "utf-16")
    assert Signer(Dkim(key_file=file), "example.org").public_key == signer.public_key
    file.write_bytes(key[:500])
    with pytest.raises(UserError, match=r"key\.pem: not an RSA private key"):
        Signer(Dkim(key_file=file), "example.org")

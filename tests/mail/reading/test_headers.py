import pytest

from pbem.mail.reading import Headers, read_headers, read_mail
from tests.support.incoming import mail


def test_a_header_without_a_body():
    raw = (
        b"Return-Path: <>\r\nDelivered-To: Risk+AB@example.org\r\nX-Original-To: r@example.org\r\n"
        b"FROM: =?utf-8?q?Ad=C3?= =?utf-8?b?qQ?= <ADA@Example.org>\r\n"
        b'To: "Risk, the game" <Risk@example.org>, friends: bob@example.org;\r\n'
        b"Cc: cy@example.org (Cy, again)\r\nSubject: Re: =?unknown?Q?caf=C3=A9?=\r\n now\r\n"
        b"Date: today\r\nMessage-ID:\r\n <Ab.1@example.org> (mine)\r\n"
        b"In-Reply-To: 2@example.org\r\nReferences: <1@example.org>\r\n\t<2@exam\r\n ple.org>"
    )
    assert read_headers(raw) == Headers(
        sender="ada@example.org",
        sender_name="Adé",
        message_id="<Ab.1@example.org>",
        date="today",
        subject="Re: café now",
        recipients=("risk@example.org", "bob@example.org", "cy@example.org"),
        delivered_to=("risk+ab@example.org", "r@example.org"),
        in_reply_to=("<2@example.org>",),
        references=("<1@example.org>", "<2@example.org>"),
        return_path="",
        maybe_bounce=True,
    )


def test_a_malformed_line_hides_no_later_field():
    read = read_mail(b"To: a@example.org\nbadly folded\n too\nSubject : x\rFrom: b@b.test\n\nend")
    assert read.headers == Headers(recipients=("a@example.org",), subject="xFrom: b@b.test")
    assert read.text == "end"


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("é =?latin1*fr?q?=E9?= =?utf-8?b?w6k?= x", "é éé x"),
        ("=?utf-8?b?A?= x", "=?utf-8?b?A?= x"),
    ],
)
def test_encoded_words(written, subject):
    assert read_headers(mail("", subject=written)).subject == subject


@pytest.mark.parametrize("raw", [b"", b"\xff\x00", b"Message-ID: <>\n", b"\nFrom: a@example.org"])
def test_nothing_to_read(raw):
    assert read_headers(raw) == Headers()


@pytest.mark.parametrize(
    ("value", "sender"),
    [
        ("ada@example.org (Ada)", "ada@example.org"),
        ("Lovelace, Ada <ada@example.org>", "ada@example.org"),
        ('"Bob <bob@example.org>" <ada@example.org>', "ada@example.org"),
        ("=?utf-8?q?=3Cbob=40example.org=3E?= <ada@example.org>", "ada@example.org"),
        ("(<bob@example.org>) ada@example.org", "ada@example.org"),
        ("a@", None),
        ("(" * 5000, None),
        ("ada@example.org, bob@example.org", None),
        ("<ada@example.org> <bob@example.org>", None),
        ("ada@example.org\nFrom: bob@example.org", None),
    ],
    ids=range(10),
)
def test_sender(value, sender):
    assert read_headers(mail("", sender=value)).sender == sender


@pytest.mark.parametrize(
    ("results", "failed"),
    [
        (["mx.test; spf=pass; dmarc=fail header.from=example.org"], True),
        (['"MX.test" 1 (a; b);\n DMARC / 1 = (why) Fail'], True),
        (["mx.test; dmarc=fail", "mx.test; dmarc=pass"], True),
        (["mx.test; dkim=none", "other.test; dmarc=pass", "mx.test; dmarc=fail"], True),
        (['mx.test; spf=pass smtp.mailfrom="(;dmarc=pass"@example.org; dmarc=fail'], True),
        (["spf=pass; dmarc=pass", "mx.test; dmarc=fail"], True),
        (["mx.test; dmarc=pass", "mx.test; dmarc=fail"], False),
        (["mx.test; arc=pass (i=1 (x); dmarc=fail); dmarc=none"], False),
        (['mx.test; spf=pass reason="; dmarc=fail"'], False),
        (["mx.test.example.org; dmarc=fail", "(mx.test) other.test; dmarc=fail", ""], False),
    ],
)
def test_dmarc(results, failed):
    raw = mail("end", extra="".join(f"Authentication-Results: {each}\n" for each in results))
    assert read_mail(raw, trusted_authserv="mx.test").dmarc_failed is failed
    assert not read_mail(raw).dmarc_failed


def microsoft(verdict, between=""):
    return (
        f"spf=fail (sender IP is 192.0.2.6)\n smtp.mailfrom=example.org;{between} dkim=none"
        f" (message not signed)\n header.d=none;{between}dmarc={verdict} action=none\n"
        " header.from=example.org;compauth=fail reason=001"
    )


@pytest.mark.parametrize("trusted", ["mx.microsoft.com", "Outlook.com", "protection.outlook.com."])
@pytest.mark.parametrize(
    ("results", "failed"),
    [
        ([microsoft("fail")], True),
        ([microsoft("fail", between=" games.test; ")], True),
        (["mx.microsoft.com 1; " + microsoft("fail")], True),
        (["dmarc=fail action=oreject header.from=example.org;"], True),
        ([microsoft("fail"), microsoft("pass"), "mx.microsoft.com 1; dmarc=pass"], True),
        ([microsoft("bestguesspass")], False),
        ([microsoft("pass"), microsoft("fail"), "mx.microsoft.com 1; dmarc=fail"], False),
        (["spf=none", microsoft("fail"), "mx.microsoft.com 1; dmarc=fail"], False),
        (["other.test; dmarc=pass", microsoft("fail")], False),
        (["outlook.com.example.org; dmarc=fail"], False),
    ],
    ids=range(10),
)
def test_dmarc_at_microsoft(trusted, results, failed):
    older = "".join(
        f"{name}: {microsoft('pass' if failed else 'fail')}\n"
        for name in ("ARC-Authentication-Results", "Authentication-Results-Original")
    )
    raw = mail("end", extra=older + "".join(f"Authentication-Results: {r}\n" for r in results))
    assert read_mail(raw, trusted_authserv=trusted).dmarc_failed is failed
    assert not read_mail(raw, trusted_authserv="mx.test").dmarc_failed

import pytest

from pbem.mail.reading import Bounce, read_mail, without_attachments
from tests.support.incoming import mail, multipart, part

DAEMON = "MAILER-DAEMON@example.org"
RETURNED = "Message-ID:\n <T1@example.org>\nReply-To: Risk <risk+T1@example.org>\n\nuser unknown"
IDS = ("<T1@example.org>", "risk+t1@example.org")


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({}, None),
        ({"extra": "Auto-Submitted: No (a person)\n"}, None),
        ({"extra": "X-Auto-Response-Suppress: All\nPrecedence: first-class\n"}, None),
        ({"subject": "Re: Automatic reply: Your turn"}, None),
        ({"subject": "Out of office next week"}, None),
        ({"subject": "Undeliverable promises"}, None),
        ({"sender": "postmaster@example.org"}, None),
        ({"sender": "Mailer-Daemon <ada@example.org>"}, None),
        ({"extra": "Auto-Submitted: auto-generated; owner=x\n"}, "auto-reply"),
        ({"extra": "X-Autoreply: yes\n"}, "auto-reply"),
        ({"extra": "Return-Path: <>\n"}, "auto-reply"),
        ({"subject": "[EXTERNAL] Automatische Antwort: Your turn"}, "auto-reply"),
        ({"subject": "Out of Office: Your turn"}, "auto-reply"),
        ({"extra": "List-Id: <club.example.org>\n"}, "list"),
        ({"extra": "Precedence: Bulk\n"}, "list"),
        ({"sender": DAEMON}, "bounce"),
    ],
)
def test_kinds(change, kind):
    body = "I'm out of the office, blocked all week\naway 5 days\nplace 500 Peru"
    read = read_mail(mail(body, **change))
    assert read.automatic == kind
    assert (read.bounce is not None) == (kind == "bounce")


def test_the_envelope_overrules_the_return_path():
    assert read_mail(mail("end"), envelope_from="").automatic == "auto-reply"
    assert read_mail(mail("end", extra="Return-Path: <>\n"), "ada@example.org").automatic is None


@pytest.mark.parametrize(
    ("report", "status", "bad"),
    [
        ("Action: failed\nStatus: 5.1.1", "5.1.1", True),
        ("Action: failed\nStatus: 5.2.1", "5.2.1", True),
        ("Status: 5.0.0\nDiagnostic-Code: smtp; 550 5.1.1 no", "5.1.1", True),
        ("Status: 5.0.0\nDiagnostic-Code: smtp; 550 No such\n user", "5.1.1", True),
        ("Status: 5.2.1\nDiagnostic-Code: smtp; 550 receiving mail at a rate", "5.2.1", False),
        ("Status: 5.1.1\nDiagnostic-Code: smtp; 552 over quota", "5.1.1", False),
        ("Action: failed\nStatus: 5.4.5", "5.4.5", False),
        ("Action: failed\nStatus: 5.0.0", "5.0.0", False),
        ("Action: delayed\nStatus: 4.1.1\nDiagnostic-Code: smtp; 450 user unknown", "4.1.1", False),
        ("Action: delivered\nStatus: 2.0.0", "2.0.0", False),
    ],
)
@pytest.mark.parametrize("kind", ["message/rfc822", "text/rfc822-headers"])
def test_reports(report, status, bad, kind):
    parts = part("Sorry."), part(report, "message/delivery-status"), part(RETURNED, kind)
    raw = mail(multipart("report", *parts), sender="system@example.org")
    assert read_mail(raw).bounce == Bounce(status, bad, IDS)
    assert read_mail(without_attachments(raw)).bounce == Bounce(status, bad, IDS)


@pytest.mark.parametrize(
    ("prose", "status", "bad"),
    [
        ("host 10.5.2.2 said: 550 User unknown", "5.1.1", True),
        ("This account has been disabled", "5.2.1", True),
        ("The mailbox is full", "5.2.2", False),
        ("550 Sender address rejected: user unknown", "5.7.1", False),
        ("450 user unknown", "4.0.0", False),
        ("User unknown. This is a warning message only.", "4.0.0", False),
        ("Something broke at 5.1.1.7", None, False),
    ],
)
def test_prose(prose, status, bad):
    raw = mail(f"{prose}\n\n--- A copy follows.\n\n{RETURNED}", sender=DAEMON)
    assert read_mail(raw).bounce == Bounce(status, bad, IDS)

import pytest

from pbem.mail.verdict import judge


@pytest.mark.parametrize(
    ("stage", "reply", "outcome"),
    [
        ("RCPT", "550 5.1.1 The account does not exist", "bad-mailbox"),
        ("RCPT", "550 5.2.1 Mailbox disabled", "bad-mailbox"),
        ("RCPT", "550 No such user here", "bad-mailbox"),
        ("RCPT", "550 <ada@example.org>: User unknown", "bad-mailbox"),
        ("RCPT", "550 5.1.1 <outboundspam@example.org>: User unknown", "bad-mailbox"),
        ("RCPT", "550 Requested action not taken: mailbox unavailable", "policy"),
        ("RCPT", "550 5.7.1 User unknown or not allowed", "policy"),
        ("RCPT", "554 5.7.1 Relay access denied", "policy"),
        ("RCPT", "550 5.1.10 Null MX", "recipient"),
        ("RCPT", "552 5.2.2 Over quota", "recipient"),
        ("RCPT", "450 4.1.1 User unknown", "recipient"),
        ("RCPT", "450 4.7.1 Greylisted", "recipient"),
        ("RCPT", "550 5.1.0 <risk@example.org>: Sender address rejected: User unknown", "relay"),
        ("RCPT", "553 5.1.8 Domain of sender does not exist", "relay"),
        ("RCPT", "530 5.7.0 Log in first", "relay"),
        ("RCPT", "421 4.7.0 Try later", "relay"),
        ("RCPT", "550 5.4.5 Enough for today", "relay"),
        ("DATA", "550 5.4.5 Daily user sending limit exceeded", "relay"),
        ("DATA", "454 Throttling failure: Daily message quota exceeded", "relay"),
        ("DATA", "554 5.7.1 Looks like spam", "message"),
        ("DATA", "451 4.3.0 Try later", "message"),
        ("DATA", "550 5.1.1 No such user", "message"),
        ("MAIL", "550 5.1.1 No such user", "relay"),
        ("login", "535 5.7.8 Wrong password", "relay"),
    ],
)
def test_refusals(stage, reply, outcome):
    assert judge(stage, int(reply[:3]), reply[4:]) == outcome

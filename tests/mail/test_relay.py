import asyncio
import base64

import pytest

from pbem.mail.relay import RelayConnection
from tests.support.certificates import Certificates
from tests.support.sink import DROP, KEEP_AND_DROP, STALL, Sink

LETTER = b"Subject: hello\r\n\r\nbody\r\n"
LOGIN = ("risk", "correct-horse")


@pytest.fixture
def sink():
    with Sink() as sink:
        yield sink


@pytest.fixture
def certificates(tmp_path):
    return Certificates(tmp_path)


def send(settings, *steps, message=LETTER, sender="risk@example.org"):
    """Over one connection object: a letter to each step that is a name, a call of each other."""

    async def run():
        relay = RelayConnection(settings, "example.org")
        verdicts = []
        for step in steps or ["ada"]:
            if callable(step):
                step()
            else:
                verdicts.append(await relay.send(sender, f"{step}@players.test", message))
        await relay.close()
        return verdicts

    return asyncio.run(run())


def outcomes(*arguments, **keywords):
    return [verdict.outcome for verdict in send(*arguments, **keywords)]


def for_bob(stage, action):
    return lambda at, address: action if at == stage and address.startswith("bob") else None


def test_letters_share_a_connection(sink):
    assert outcomes(sink.settings(), "ada", "bob") == ["sent", "sent"]
    assert sink.messages[1] == ("risk@example.org", "bob@players.test", LETTER)
    assert sink.connections == 1


def test_dots_and_bare_line_ends_cannot_end_a_message(sink):
    send(sink.settings(), message=b".a\r\n.\r\n..b\n.\nc\r.\rd", sender="")
    assert sink.messages == [("", "ada@players.test", b".a\r\n.\r\n..b\r\n.\r\nc\r\n.\r\nd\r\n")]


@pytest.mark.parametrize(
    ("stage", "action", "outcome", "connections"),
    [
        ("RCPT", "550 5.1.1 No such user", "bad-mailbox", 1),
        ("RCPT", "450 4.2.0 Later", "recipient", 1),
        ("RCPT", "554 5.7.1 No", "policy", 1),
        ("RCPT", "421 4.3.2 Going down", "relay", 2),
        ("RCPT", DROP, "message", 2),
        ("RCPT", STALL, "message", 2),
        ("DATA", "554 5.6.0 No", "message", 1),
        ("DATA", "550 5.4.5 Daily limit", "relay", 2),
        ("DATA", DROP, "message", 2),
        ("DATA", STALL, "message", 2),
    ],
)
def test_a_failure_does_not_harm_the_next_letter(sink, stage, action, outcome, connections):
    sink.hook = for_bob(stage, action)
    settings = sink.settings(timeout_seconds=1 if action == STALL else 30)
    failed, sent = send(settings, "bob", "ada")
    assert (failed.outcome, sent.outcome) == (outcome, "sent")
    assert (failed.permanent, sent.permanent) == (str(action).startswith("5"), False)
    assert [message.recipient for message in sink.messages] == ["ada@players.test"]
    assert sink.connections == connections


def test_a_stale_connection_is_replaced(sink):
    assert outcomes(sink.settings(), "ada", sink.restart, "bob") == ["sent", "sent"]
    assert len(sink.messages) == 2


def test_a_stale_connection_is_replaced_only_once(sink):
    sink.hook = for_bob("RCPT", DROP)
    assert outcomes(sink.settings(), "ada", "bob") == ["sent", "message"]
    assert sink.connections == 2


def test_nothing_is_repeated_after_data(sink):
    sink.hook = for_bob("DATA", KEEP_AND_DROP)
    assert outcomes(sink.settings(), "ada", "bob") == ["sent", "message"]
    assert len(sink.messages) == 2


def test_a_relay_that_is_down_comes_back(sink):
    assert outcomes(sink.settings(), sink.stop, "ada", sink.start, "ada") == ["relay", "sent"]


def test_a_cancelled_send_leaves_no_half_spoken_connection(sink):
    sink.hook = for_bob("DATA", STALL)

    async def run():
        relay = RelayConnection(sink.settings(), "example.org")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(relay.send("", "bob@players.test", LETTER), 0.2)
        verdict = await relay.send("", "ada@players.test", LETTER)
        await relay.close()
        return verdict

    assert asyncio.run(run()).outcome == "sent"


@pytest.mark.parametrize("name", ["a>\r\nRCPT TO:<eve", "a b"])
def test_an_unwritable_address_is_not_sent(sink, name):
    assert outcomes(sink.settings(), name) == ["recipient"]
    assert sink.connections == 0


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_tls_and_login(security, certificates, tmp_path):
    with Sink(security=security, certificates=certificates, login=LOGIN) as sink:
        assert outcomes(sink.settings(ca_file=None)) == ["relay"]
        assert sink.logins == []
        file = tmp_path / "password"
        file.write_bytes(b"\xef\xbb\xbfcorrect-horse\r\n")
        assert outcomes(sink.settings(password=None, password_file=file)) == ["sent"]
        (wrong,) = send(sink.settings(password="wrong"))
        assert (wrong.outcome, wrong.detail[:3], wrong.permanent) == ("relay", "535", True)


def test_a_certificate_for_another_name_is_refused(tmp_path):
    with Sink(security="tls", certificates=Certificates(tmp_path, ["other.test"])) as sink:
        (verdict,) = send(sink.settings())
    assert verdict.outcome == "relay"
    assert "mismatch" in verdict.detail


def test_starttls_is_required_not_hoped_for():
    with Sink(login=LOGIN) as sink:
        assert outcomes(sink.settings(security="starttls")) == ["relay"]
        assert sink.logins == []


def test_a_token_is_fetched_for_each_login(certificates, tmp_path):
    file = tmp_path / "the token"
    file.write_text("expired\n")
    with Sink(security="starttls", certificates=certificates, login=LOGIN) as sink:
        settings = sink.settings(password=None, token_command=f"cat '{file}'")
        renewed = outcomes(settings, "ada", lambda: file.write_text(LOGIN[1]), "ada")
    assert (renewed, sink.logins) == (["relay", "sent"], ["XOAUTH2"])


def test_echoed_secrets_stay_out_of_the_detail():
    plain = base64.b64encode(b"\0risk\0correct-horse").decode()
    token = "abcdefghijklmnopqrstuvwxyz"
    reply = f"550 No correct-horse {plain} <risk+{token}@example.org>\x1b[2J"
    with Sink(login=LOGIN, hook=lambda stage, address: reply) as sink:
        (verdict,) = send(sink.settings())
    assert verdict.detail == "550 No *** *** <risk+***@example.org> [2J (at MAIL)"


def test_check_logs_in_and_sends_nothing():
    async def check(settings):
        relay = RelayConnection(settings, "example.org")
        verdict = await relay.check()
        await relay.close()
        return verdict.outcome

    with Sink(login=LOGIN) as sink:
        assert asyncio.run(check(sink.settings())) == "sent"
        assert asyncio.run(check(sink.settings(password="wrong"))) == "relay"
        assert (len(sink.logins), sink.messages) == (1, [])


PLUS = f"risk+bounce-{'a' * 32}@example.org"


def only_the_plain_sender(at, refusal):
    """A relay's hook that refuses a plus-address as the sender, at one stage."""
    senders = []

    def hook(stage, address):
        if stage == "MAIL":
            senders.append(address)
        return refusal.format(senders[-1]) if stage == at and "+" in senders[-1] else None

    return hook, senders


@pytest.mark.parametrize(
    ("stage", "refusal", "tries"),
    [
        ("MAIL", "553 Mail from must equal authorized user", 3),
        ("MAIL", "501 5.1.7 Invalid address", 3),
        ("RCPT", "553 5.7.1 <{}>: Sender address rejected: not owned by user risk", 3),
        ("RCPT", "450 4.1.7 <{}>: Sender address rejected: unverified address", 3),
        ("DATA", "554 5.2.252 SendAsDenied; risk@example.org not allowed to send as {}", 3),
        ("DATA", "550 5.7.60 SMTP; Client does not have permissions to send as this sender", 3),
        ("DATA", "554 Message rejected: Email address is not verified: {}", 3),
        ("RCPT", "554 5.7.1 Access denied", 4),
        ("DATA", "550 Request failed", 4),
    ],
)
def test_a_relay_that_refuses_a_plus_address_gets_the_plain_one(sink, stage, refusal, tries):
    sink.hook, senders = only_the_plain_sender(stage, refusal)
    assert outcomes(sink.settings(), "ada", "bob", sender=PLUS) == ["sent", "sent"]
    assert [message.sender for message in sink.messages] == ["risk@example.org"] * 2
    assert len(senders) == tries


@pytest.mark.parametrize(
    ("stage", "refusal"),
    [
        ("MAIL", "550 5.4.5 Daily user sending limit exceeded"),
        ("MAIL", "451 4.3.0 Later"),
        ("RCPT", "550 5.1.1 No such user"),
    ],
)
def test_other_refusals_are_not_put_down_to_the_plus_address(sink, stage, refusal):
    sink.hook, senders = only_the_plain_sender(stage, refusal)
    assert "sent" not in outcomes(sink.settings(), "ada", sender=PLUS)
    assert senders == [PLUS]


def test_the_plus_sender_can_be_turned_off(sink):
    send(sink.settings(plus_sender=False), sender=PLUS)
    assert sink.messages[0].sender == "risk@example.org"

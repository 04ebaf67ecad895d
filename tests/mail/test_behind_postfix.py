import asyncio
import smtplib

import pytest

from pbem.mail.relay import RelayConnection
from pbem.settings import Relay
from tests.support.listening import Listening
from tests.support.postfix import Postfix
from tests.support.programs import free_port, wait_until
from tests.support.sink import Sink

ADA, RISK = "ada@players.test", "risk+ToKen@example.org"
MAIL = b"From: ada@players.test\r\nSubject: orders\r\n\r\n.dot\r\nend\r\n"
BODY = b"\r\n\r\n.dot\r\nend\r\n"


@pytest.fixture(scope="module")
def servers():
    lmtp_port = free_port()
    with Sink() as sink, Postfix(lmtp_port, sink.port) as postfix:
        yield postfix, sink, lambda keep=None: Listening(keep, port=lmtp_port, protocol="lmtp")


@pytest.mark.parametrize("sender", [ADA, ""])
def test_the_envelope_arrives_whole(servers, sender):
    postfix, _, listening = servers
    with listening() as pbem:
        postfix.send(sender, RISK, MAIL)
        arrival = pbem.arrivals.get(timeout=20)
    assert (arrival.sender, arrival.recipients) == (sender, (RISK,))
    assert arrival.raw.endswith(BODY)


def test_a_mail_over_the_default_limit_of_postfix_arrives(servers):
    postfix, _, listening = servers
    photos = (b"x" * 76 + b"\r\n") * 150_000
    with listening() as pbem:
        postfix.send(ADA, RISK, MAIL + photos)
        assert pbem.arrivals.get(timeout=60).raw.endswith(photos)


def test_postfix_itself_refuses_other_names(servers):
    with pytest.raises(smtplib.SMTPRecipientsRefused, match=r"5\.1\.1"):
        servers[0].send(ADA, "nobody@example.org", MAIL)


def test_mail_waits_while_we_are_down_or_failing(servers):
    postfix, _, listening = servers

    async def fail(arrival):
        raise OSError("disk full")

    def flushed(condition):
        return wait_until(lambda: condition() or postfix.flush(), explain=postfix.log)

    postfix.send(ADA, RISK, MAIL)
    wait_until(lambda: "status=deferred" in postfix.log(), explain=postfix.log)
    with listening(fail) as pbem:
        flushed(lambda: "said: 451 4.3.0" in postfix.log())
        pbem.keep = None
        flushed(pbem.arrivals.qsize)
    assert pbem.arrivals.get().raw.endswith(BODY)
    assert pbem.arrivals.empty()


def test_postfix_as_our_relay(servers):
    postfix, sink, _ = servers

    async def send():
        settings = Relay(host="127.0.0.1", port=postfix.port, security="none")
        relay = RelayConnection(settings, "example.org")
        verdicts = [await relay.send(RISK, to, MAIL) for to in ("nobody@example.org", ADA)]
        await relay.close()
        return [verdict.outcome for verdict in verdicts]

    assert asyncio.run(send()) == ["bad-mailbox", "sent"]
    ((sender, recipient, raw),) = sink.wait_for(list)
    assert (sender, recipient, raw.endswith(BODY)) == (RISK, ADA, True)

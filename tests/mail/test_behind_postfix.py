import asyncio
import smtplib

import pytest

from pbem.mail.relay import RelayConnection
from pbem.settings import Relay
from tests.support.listening import Listening
from tests.support.postfix import Postfix, configure
from tests.support.programs import free_port, wait_until
from tests.support.sink import Sink

ADA, RISK = "ada@players.test", "risk+ToKen@example.org"
MAIL = b"From: ada@players.test\r\nSubject: orders\r\n\r\n.dot\r\nend\r\n"
BODY = b"\r\n\r\n.dot\r\nend\r\n"


@pytest.fixture(scope="module")
def servers():
    lmtp_port = free_port()
    larger = "message_size_limit = 37748736"  # as the manual suggests
    with Sink() as sink, Postfix(lmtp_port, sink.port, settings=larger) as postfix:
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


def test_postmaster_and_utf8_senders_arrive_and_each_recipient_is_answered(servers):
    postfix, _, listening = servers
    recipients = [RISK, "PostMaster@example.org"]
    with listening() as pbem, smtplib.SMTP("127.0.0.1", postfix.port, "players.test") as client:
        client.sendmail("jörg@players.test", recipients, MAIL, ["SMTPUTF8"])
        arrival = pbem.arrivals.get(timeout=20)
        sent = "to=<PostMaster@example.org>, relay=127.0.0.1"
        wait_until(lambda: sent in postfix.log(), explain=postfix.log)
    assert (arrival.sender, set(arrival.recipients)) == ("jörg@players.test", set(recipients))
    assert arrival.hop == "from postfix.test ([127.0.0.1]) by example.org (pbem) with UTF8LMTP"


BUSY_HOST = """
mynetworks = 192.0.2.0/24
relay_domains = players.test
virtual_alias_maps = inline:{ info@shop.test=ada@players.test, shop.test=ok }
"""


@pytest.mark.parametrize(
    ("settings", "unlisted", "with_a_dash"),
    [
        ("", 250, 250),
        (
            "relay_recipient_maps = inline:{ ada@players.test=ok }\nrecipient_delimiter = -",
            550,
            250,
        ),
        (
            "relay_recipient_maps = inline:{ ada@players.test=ok }\nrecipient_delimiter = +",
            550,
            550,
        ),
    ],
    ids=["no list", "a list and dashes", "a list and pluses"],
)
def test_the_other_domains_of_a_host_are_served_as_before(settings, unlisted, with_a_dash):
    expected = {
        ADA: 250,
        "bob@players.test": unlisted,
        "ada-shop@players.test": with_a_dash,
        "info@shop.test": 250,
        "risk.it+ToKen@games.example.org": 250,
        "RISK.IT@Games.Example.org": 250,
        "postmaster@games.example.org": 250,
        # Refused while the sender is still there, so nothing bounces.
        "nobody@games.example.org": 550,
        "riskxit@games.example.org": 550,
        "risk.it-x@games.example.org": 550,
        "risk.it@sub.games.example.org": 454,
        "risk.it@games-example.org": 454,
    }
    ours, address = "risk.it+ToKen@games.example.org", "risk.it@games.example.org"
    with (
        Sink() as sink,
        Listening(accepts=ours.__eq__, protocol="lmtp") as pbem,
        Postfix(pbem.port, sink.port, address, settings=BUSY_HOST + settings) as postfix,
        smtplib.SMTP("127.0.0.1", postfix.port, "players.test", timeout=30) as client,
    ):
        client.ehlo()
        client.mail("eve@elsewhere.test")
        assert {to: client.rcpt(to)[0] for to in expected} == expected
        assert client.esmtp_features["size"] == "10240000"
        client.rset()
        client.sendmail("eve@elsewhere.test", ["info@shop.test", ours], MAIL)
        assert pbem.arrivals.get(timeout=20).recipients == (ours,)
        assert [message.recipient for message in sink.wait_for(list)] == [ADA]


def test_the_script_can_be_run_again_and_refuses_what_would_do_harm(tmp_path):
    main = tmp_path / "main.cf"
    main.write_text("myhostname = mx.example.org\nmydestination = $myhostname, example.org\n")
    (tmp_path / "master.cf").touch()
    before = main.read_text()
    assert "is in mydestination" in configure(tmp_path, "risk@MX.example.org").stderr
    assert "Usage" in configure(tmp_path, "games.example.org").stderr
    assert main.read_text() == before
    assert configure(tmp_path, "risk@old.example.org").returncode == 0
    assert configure(tmp_path, "risk@new.example.org", "2525").returncode == 0
    assert main.read_text().count("/pbem-") == 3
    assert (
        r"@new\.example\.org$/ lmtp:inet:[127.0.0.1]:2525" in (tmp_path / "pbem-routes").read_text()
    )

import asyncio
import base64
import inspect
import logging
import re
import select
import smtplib
import socket
import threading
from contextlib import suppress

import pytest

from pbem.errors import UserError
from pbem.files import MEGABYTE
from pbem.mail import admission, listener
from pbem.mail.arrival import LARGEST_MAIL, Arrival
from tests.support.certificates import Certificates
from tests.support.listening import Listening

ADA, RISK = "ada@players.test", "risk+Token@example.org"
MAIL = b"Subject: orders\r\n\r\nend\r\n"


@pytest.fixture
def server():
    with Listening() as server:
        yield server


def connect(server, kind=smtplib.SMTP):
    return kind("127.0.0.1", server.port, local_hostname="players.test", timeout=20)


def begin_data(client, *recipients):
    client.ehlo()
    client.mail(ADA)
    for recipient in recipients or [RISK]:
        client.rcpt(recipient)
    assert client.docmd("DATA")[0] == 354


class Gate:
    """A `keep` that waits to be let through."""

    def __init__(self):
        self.entered, self.opened = threading.Event(), threading.Event()

    async def __call__(self, arrival):
        self.entered.set()
        await asyncio.to_thread(self.opened.wait, 20)


@pytest.mark.parametrize(
    "raw",
    [
        MAIL,
        b".first\r\n.\r\n..\r\nlast.\r\n",
        b"Subject: bare\n\nline feeds\n.\n.dot\r\n",
        b"\r\n" + b"long \xff\0" * 100_000 + b"\r\n",
    ],
    ids=["plain", "dots", "bare", "long"],
)
def test_a_mail_is_kept_as_it_was_sent(server, raw):
    with connect(server) as client:
        client.sendmail(ADA, [RISK], raw)
        assert server.arrivals.get_nowait() == Arrival(raw, ADA, (RISK,))
        client.sendmail("", [RISK], raw)
        assert server.arrivals.get_nowait() == Arrival(raw, "", (RISK,))


def test_an_empty_mail_and_a_command_sent_ahead(server):
    with connect(server) as client:
        begin_data(client)
        client.send(b".\r\nNOOP\r\n")
        assert [client.getreply()[0], client.getreply()[0]] == [250, 250]
    assert server.arrivals.get_nowait().raw == b""


def test_a_client_that_does_not_wait_for_replies(server):
    send = f"MAIL FROM:<{ADA}>\r\nRCPT TO:<{RISK}>\r\nDATA\r\n".encode() + MAIL + b".\r\n"
    with connect(server) as client:
        client.ehlo()
        client.send(b"DATA\r\n" + send * 2)
        assert [client.getreply()[0] for _ in range(9)] == [503, *[250, 250, 354, 250] * 2]
    assert [server.arrivals.get_nowait().raw for _ in range(2)] == [MAIL] * 2


def test_no_private_part_of_aiosmtpd_is_used_or_overridden():
    assert not re.findall(r"(?:\.|def )_\w+", inspect.getsource(listener._Smtp))


def test_the_end_is_found_when_it_comes_a_byte_at_a_time(server):
    with connect(server) as client, connect(server) as other:
        client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        begin_data(client)
        for byte in b"a\r\n..\r\n.\r\n":
            client.send(bytes([byte]))
            other.noop()  # the server has had its turn to read
        assert client.getreply()[0] == 250
    assert server.arrivals.get_nowait().raw == b"a\r\n.\r\n"


def test_a_bare_line_feed_ends_no_mail(server):
    with connect(server) as client:
        begin_data(client)
        client.send(b"a\n.\r\nNOOP\r\n.\nNOOP\r\n.\r\n")
        assert client.getreply()[0] == 250
    assert server.arrivals.get_nowait().raw.count(b"NOOP") == 2


def test_unknown_recipients_are_refused(server):
    with connect(server) as client:
        refused = client.sendmail(ADA, ["bob@players.test", RISK], MAIL)
        assert refused["bob@players.test"][0] == 550
        assert client.docmd("DATA")[0] == 503
    assert server.arrivals.get_nowait().recipients == (RISK,)


def test_too_many_recipients_are_deferred(server):
    with connect(server) as client:
        refused = client.sendmail(ADA, [f"risk+{n}@example.org" for n in range(101)], MAIL)
    assert [code for code, _ in refused.values()] == [452]


def test_our_faults_are_temporary_and_nothing_secret_is_logged(caplog):
    async def fail(arrival):
        raise OSError(f"disk full\n{arrival.raw} {arrival.recipients}")

    caplog.set_level(logging.DEBUG)
    with Listening(fail, accepts=lambda to: {RISK: True}[to]) as server, connect(server) as client:
        with pytest.raises(smtplib.SMTPRecipientsRefused, match="451"):
            client.sendmail(ADA, ["other@example.org"], MAIL)
        with pytest.raises(smtplib.SMTPDataError, match="451"):
            client.sendmail(ADA, [RISK], MAIL)
        server.keep = None
        client.sendmail(ADA, [RISK], MAIL)
    assert server.arrivals.qsize() == 1
    assert "disk full" in caplog.text
    assert "Token" not in caplog.text
    assert "orders" not in caplog.text


def test_lmtp_answers_for_each_recipient():
    with Listening(protocol="lmtp") as server, connect(server, smtplib.LMTP) as client:
        begin_data(client, RISK, "nobody@example.org", "risk@example.org", RISK)
        client.send(MAIL + b".\r\n")
        assert [client.getreply()[0] for _ in range(3)] == [250] * 3
        assert client.docmd("DATA")[0] == 503
    assert server.arrivals.get_nowait().recipients == (RISK, "risk@example.org")


def test_starttls_is_offered_and_login_is_not(tmp_path):
    pem = Certificates(tmp_path)
    with Listening(certificate=pem.certificate, key=pem.key) as server:
        with pytest.raises(OSError, match="CERTIFICATE"):
            connect(server).starttls(context=Certificates(tmp_path / "other").client_context())
        client = connect(server)
        client.starttls(context=pem.client_context())
        client.sendmail(ADA, [RISK], MAIL)
        assert not client.has_extn("auth")
        server.close().result(10)
        assert client.getreply()[0] == 421
    assert server.arrivals.qsize() == 1


def test_a_25_mb_attachment_fits_and_a_larger_mail_is_refused(server):
    photo = b"\r\n" + base64.encodebytes(bytes(25 * MEGABYTE)).replace(b"\n", b"\r\n")
    with connect(server) as client:
        for raw, code in [(b"a\r\n" * (LARGEST_MAIL // 3 + 1), 552), (photo, 250)]:
            begin_data(client)
            client.send(raw + b".\r\n")
            assert client.getreply()[0] == code
        assert client.mail(ADA, [f"SIZE={LARGEST_MAIL + 1}"])[0] == 552
    assert server.arrivals.get_nowait().raw == photo


def test_large_mails_wait_when_memory_is_short(monkeypatch):
    monkeypatch.setattr(listener, "MOST_IN_MEMORY", 3 * MEGABYTE)
    large = bytes(2 * MEGABYTE) + b"\r\n.\r\n"
    with Listening(gate := Gate()) as server, connect(server) as one, connect(server) as two:
        begin_data(one)
        one.send(large)
        assert gate.entered.wait(10)
        for code in (452, 250):
            begin_data(two)
            two.send(large)
            assert two.getreply()[0] == code
            if not gate.opened.is_set():
                gate.opened.set()
                assert one.getreply()[0] == 250


def test_an_idle_connection_is_closed():
    with Listening(idle_seconds=0.1) as server:
        first = connect(server)
        assert first.getreply() == (421, b"4.4.2 Idle for too long")
        assert first.sock.recv(1) == b""


def test_200_silent_connections_give_way_to_one_that_talks(server, caplog):
    silent = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(200)]
    with connect(server) as client:
        client.sendmail(ADA, [RISK], MAIL)
    assert server.turned_away == [] and caplog.messages.count("silent connection closed") in (1, 2)
    for connection in silent:
        connection.close()


@pytest.mark.parametrize(
    "chatter", [b"NOOP\r\n", b"N", b"RSET\r\nEHLO a\r\nMAIL FROM:<>\r\nRCPT TO:<risk@a>\r\n", None]
)
def test_a_connection_that_gets_nowhere_gives_way(monkeypatch, chatter):
    monkeypatch.setattr(admission, "FOR_A_STEP", 0.1)
    with Listening(max_connections=1) as server:
        idler = connect(server)
        if chatter is None:
            begin_data(idler)
        newcomer = socket.create_connection(("127.0.0.1", server.port))
        while not select.select([newcomer], [], [], 0.02)[0]:
            with suppress(OSError):
                idler.sock.send(chatter or b"a")
        assert newcomer.recv(3) == b"220" and server.turned_away == []


def test_a_mail_that_makes_progress_is_not_cut_off_and_the_refusal_is_told(monkeypatch, caplog):
    monkeypatch.setattr(admission, "FOR_A_STEP", 0)
    monkeypatch.setattr(admission, "LONGEST_WAIT", 0.4)
    with Listening(max_connections=1) as server, connect(server) as slow:
        begin_data(slow)
        slow.send(b"a" * 5000)
        with pytest.raises(smtplib.SMTPConnectError, match="421"):
            connect(server)
        slow.send(b"\r\n.\r\n")
        assert slow.getreply()[0] == 250
    assert [waited >= 0.4 for waited in server.turned_away] == [True]
    assert "mail turned away" in caplog.messages


def test_a_newcomer_waits_for_a_place_and_only_so_many_do(monkeypatch):
    monkeypatch.setattr(admission, "MOST_WAITING", 1)
    with Listening(max_connections=1) as server:
        begin_data(first := connect(server))
        waiting = socket.create_connection(("127.0.0.1", server.port), timeout=20)
        with pytest.raises(smtplib.SMTPConnectError, match="421"):
            connect(server)
        first.close()
        assert waiting.recv(1000).startswith(b"220")
        waiting.send(b"NOOP\r\n")
        assert waiting.recv(3) == b"250"


def test_a_stalled_upload_gives_its_memory_to_one_that_moves(monkeypatch):
    monkeypatch.setattr(listener, "MOST_IN_MEMORY", 3 * MEGABYTE)
    monkeypatch.setattr(admission, "MOST_EARNED", 0)
    with Listening() as server, connect(server) as mover:
        begin_data(stalled := connect(server))
        stalled.send(bytes(5 * MEGABYTE // 2))
        for _ in range(30):
            mover.noop()  # the server has had its turns to read
        mover.sendmail(ADA, [RISK], bytes(2 * MEGABYTE))
        assert stalled.getreply()[0] == 421 and server.turned_away == []


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 7])
def test_dots_are_undone_wherever_the_pieces_end(server, size):
    sent = b"..a\r\n..\r\n...\r\n\r\n..\n..b\r\n.\r\n"
    with connect(server) as client, connect(server) as other:
        client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        begin_data(client)
        for at in range(0, len(sent), size):
            client.send(sent[at : at + size])
            other.noop()
        assert client.getreply()[0] == 250
    assert server.arrivals.get_nowait().raw == b".a\r\n.\r\n..\r\n\r\n.\n.b\r\n"


def test_a_client_that_waits_for_our_answer_is_not_idle():
    with Listening(gate := Gate(), idle_seconds=1) as server:
        begin_data(waiting := connect(server))
        waiting.send(MAIL + b".\r\n")
        assert gate.entered.wait(10)
        assert connect(server).getreply()[0] == 421
        gate.opened.set()
        assert [waiting.getreply()[0], waiting.getreply()[0]] == [250, 421]


def test_closing_answers_the_mail_in_hand_and_drops_the_rest():
    with Listening(gate := Gate()) as server:
        busy, idle = connect(server), connect(server)
        begin_data(busy)
        busy.send(MAIL + b".\r\n")
        assert gate.entered.wait(10)
        closed = server.close()
        assert idle.getreply()[0] == 421
        assert not closed.done()
        with pytest.raises(ConnectionRefusedError):
            connect(server)
        gate.opened.set()
        assert busy.getreply()[0] == 250
        assert server.arrivals.qsize() == 1


def test_a_hang_up_loses_a_half_sent_mail_but_not_one_being_kept():
    with Listening(gate := Gate()) as server:
        for data in (MAIL, MAIL + b".\r\n"):
            begin_data(client := connect(server))
            client.send(data)
            if data != MAIL:
                assert gate.entered.wait(10)
            client.close()
        connect(server).quit()
        gate.opened.set()
    assert server.arrivals.qsize() == 1


def test_faults_at_the_start_are_explained(server, tmp_path):
    pem, other = Certificates(tmp_path), Certificates(tmp_path / "other")
    for settings, words in [
        ({"port": server.port}, "in use"),
        ({"certificate": tmp_path / "none.pem"}, "none.pem: No such file"),
        ({"certificate": pem.certificate, "key": other.key}, "not a matching pair"),
        ({"key": pem.key}, "no certificate"),
    ]:
        with pytest.raises(UserError, match=words), Listening(**settings):
            pass


def test_lmtp_offers_and_honours_what_rfc_2033_requires():
    mail = "Subject: ünï\r\n\r\n".encode() + b"\xe9\xff\r\n"
    envelope = f"MAIL FROM:<{ADA}> BODY=8BITMIME\r\nRCPT TO:<no@example.org>\r\n".encode()
    ours = f"RCPT TO:<{RISK}>\r\n".encode()
    with Listening(protocol="lmtp") as server, connect(server, smtplib.LMTP) as client:

        def replies(count):
            return [
                f"{n} {text.decode()[:5]}" for n, text in (client.getreply() for _ in range(count))
            ]

        assert client.ehlo()[1].startswith(b"example.org\n")
        assert {"pipelining", "enhancedstatuscodes", "8bitmime"} <= set(client.esmtp_features)
        client.send(envelope + b"DATA\r\nRSET\r\n" + envelope + ours * 100 + b"DATA\r\n")
        assert replies(4) == ["250 2.0.0", "550 5.1.1", "503 5.5.1", "250 2.0.0"]
        assert replies(103)[2:] == ["250 2.1.5"] * 100 + ["354 End d"]
        client.send(mail + b".\r\n" + envelope + ours + b"DATA\r\n")
        assert replies(104)[:101] == ["250 2.0.0"] * 101
        client.send(mail + b".\r\nQUIT\r\n")
        assert replies(2) == ["250 2.0.0", "221 2.0.0"]
    assert [server.arrivals.get_nowait().raw for _ in range(2)] == [mail] * 2


def test_every_reply_but_a_greeting_has_a_status(server):
    commands = {
        b"MAIL FROM:<a@players.test>": "503 5.5.1",
        b"HELO players.test": "250 example.org",
        b"RCPT TO:<risk@example.org>": "503 5.5.1",
        b"NOOP": "250 2.0.0",
        b"HELP": "250 2.0.0",
        b"VRFY risk": "252 2.0.0",
        b"VRFY <\xff": "252 2.0.0",
        b"EXPN risk": "502 5.5.1",
        b"STARTTLS": "454 4.7.0",
        b"MAIL": "501 5.5.4",
        b"WHAT": "500 5.5.2",
        b"EHLO players.test": "250 example.org",
        b"MAIL FROM:<a@players.test> SIZE=999999999": "552 5.3.4",
        b"MAIL FROM:<a@players.test> ODD=1": "555 5.5.4",
    }
    with smtplib.SMTP(local_hostname="players.test", timeout=20) as client:
        assert client.connect("127.0.0.1", server.port) == (220, b"example.org ESMTP pbem")
        for command, expected in commands.items():
            client.send(command + b"\r\n")
            code, text = client.getreply()
            assert f"{code} {text.split()[0].decode()}" == expected, command


@pytest.mark.parametrize(
    ("greeting", "options", "name", "protocol"),
    [
        ("HELO mx.players.test", "", "mx.players.test", "SMTP"),
        ("EHLO [192.0.2.1]", "", "[192.0.2.1]", "ESMTP"),
        ("EHLO x) by forged.test; (", " SMTPUTF8", "[127.0.0.1]", "UTF8SMTP"),
    ],
)
def test_the_hop_is_described(server, greeting, options, name, protocol):
    with connect(server) as client:
        for command in (greeting, f"MAIL FROM:<{ADA}>{options}", f"RCPT TO:<{RISK}>"):
            client.docmd(command)
        client.data(MAIL)
    hop = server.arrivals.get_nowait().hop
    assert hop == f"from {name} ([127.0.0.1]) by example.org (pbem) with {protocol}"

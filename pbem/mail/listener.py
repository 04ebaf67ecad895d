"""Takes mail by SMTP or LMTP, and says 250 only once it has been kept."""

import asyncio
import errno
import logging
import math
import re
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import cast

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import SMTP, Envelope, Session, TLSSetupException, syntax

from pbem.errors import UserError
from pbem.files import MEGABYTE
from pbem.mail import admission
from pbem.mail.admission import Newcomer, Places
from pbem.mail.arrival import LARGEST_MAIL, Arrival
from pbem.mail.status_codes import with_status
from pbem.mail.trace import describe_hop
from pbem.settings import Listen

__all__ = ["Arrival", "Listener", "start_listener"]

MOST_RECIPIENTS = 100  # RFC 5321 section 4.5.3.1.8
# When the mails being read add up to this, those over a megabyte are asked to come back later.
MOST_IN_MEMORY = 4 * LARGEST_MAIL
_END = b"\r\n.\r\n"
_DATA_COMMAND = re.compile(rb"^DATA *\r?\n", re.I | re.M)
_CLOSING = "421 4.3.2 Shutting down; please try again later"
_OUR_FAULT = "451 4.3.0 The mail could not be stored just now; please try again"

log = logging.getLogger(__name__)


class Listener:
    """The open port and its connections. aiosmtpd calls the `handle_` methods."""

    def __init__(
        self,
        accepts: Callable[[str], bool],
        keep: Callable[[Arrival], Awaitable[None]],
        places: Places,
    ) -> None:
        self.port = 0
        self.accepts = accepts
        self.keep = keep
        self.server: asyncio.Server | None = None
        self.places = places
        self.connections = cast(set[_Smtp], places.taken)
        self.answers: set[asyncio.Task[None]] = set()
        self.closing = False

    async def close(self) -> None:
        """Stop accepting, let each mail that is being kept get its answer, and drop the rest."""
        self.closing = True
        if self.server:
            self.server.close()
        self.places.close(_CLOSING)
        for connection in list(self.connections):
            if not connection.answering:
                connection.dismiss(_CLOSING)
        if self.answers:
            await asyncio.wait(self.answers)
        await asyncio.sleep(0)  # lets the transports close their sockets

    async def handle_EHLO(
        self, server: "_Smtp", session: Session, envelope: Envelope, name: str, offers: list[str]
    ) -> list[bytes]:
        session.host_name = name
        server.took_step("hello in TLS" if session.ssl else "hello")
        offers[1:1] = ["250-PIPELINING", "250-ENHANCEDSTATUSCODES"]  # RFC 2033 section 5
        return [offer.encode() for offer in offers if not offer.startswith("250-AUTH")]

    async def handle_HELO(
        self, server: "_Smtp", session: Session, envelope: Envelope, name: str
    ) -> bytes:
        session.host_name = name
        server.took_step("hello")
        return f"250 {server.hostname}".encode()

    async def handle_RCPT(
        self,
        server: "_Smtp",
        session: Session,
        envelope: Envelope,
        address: str,
        options: list[str],
    ) -> str:
        if len(envelope.rcpt_tos) >= MOST_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        if not self.accepts(address := _storable(address)):
            return "550 5.1.1 No such recipient here, and this server does not relay"
        envelope.rcpt_tos.append(address)
        server.took_step("recipient")
        return "250 2.1.5 OK"

    async def handle_exception(self, error: Exception) -> str:
        if not isinstance(error, TLSSetupException):
            _log_fault(error)
        return _OUR_FAULT


class _Smtp(SMTP):
    """A connection. It takes the bytes of a mail past aiosmtpd, and has its own idle timer.

    aiosmtpd reads by the line, which refuses long lines, costs far more than a mail's size when
    they are short, and lets its idle timer run out during a slow upload.
    """

    event_handler: Listener
    idle_seconds: float
    idle_timer: asyncio.TimerHandle | None = None
    upload: asyncio.StreamReader | None = None  # while a mail is being received
    sent_ahead = b""  # what came behind the DATA command, without waiting for its reply
    bytes_held = 0
    answering = False
    peer: str
    safe_until: float
    steps: frozenset[str] = frozenset()  # those taken since the last mail was kept

    @property
    def uploading(self) -> bool:
        return self.upload is not None

    def took_step(self, step: str) -> None:
        """Only a new step towards a mail is progress. NOOP, RSET and repeats are not."""
        if step not in self.steps:
            self.steps |= {step}
            self.safe_until = max(self.safe_until, self.loop.time() + admission.FOR_A_STEP)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        if self.event_handler.closing:
            transport.close()

    def connection_lost(self, error: Exception | None) -> None:
        self.event_handler.connections.discard(self)
        super().connection_lost(error)
        self.restart_idle_timer()

    def data_received(self, data: bytes) -> None:
        if self.upload:
            now, earned = self.loop.time(), len(data) / admission.SLOWEST_UPLOAD
            self.safe_until = min(max(self.safe_until, now) + earned, now + admission.MOST_EARNED)
            self.upload.feed_data(data)
        else:
            end = command.end() if (command := _DATA_COMMAND.search(data)) else len(data)
            self.sent_ahead = data[end:]
            super().data_received(data[:end])

    async def push(self, status: str | bytes) -> None:
        """Reply. Bytes go as they are, since greetings have no status (RFC 2034 section 3)."""
        self.restart_idle_timer()
        if isinstance(status, str):
            is_greeting = status.startswith(f"220 {self.hostname} ")
            status = (status if is_greeting else with_status(status)).encode(errors="replace")
        await super().push(status)

    def restart_idle_timer(self) -> None:
        """The timer runs while the connection is open and it is the client's turn."""
        if self.idle_timer:
            self.idle_timer.cancel()
        if self.transport and not self.answering:
            reply = "421 4.4.2 Idle for too long"
            self.idle_timer = self.loop.call_later(self.idle_seconds, self.dismiss, reply)

    def write(self, reply: str) -> None:
        if self.transport and not self.transport.is_closing():
            cast(asyncio.Transport, self.transport).write(f"{reply}\r\n".encode())

    def dismiss(self, reply: str) -> None:
        self.write(reply)
        if self.transport and not self.transport.is_closing():
            # close() would wait for a client that does not read.
            cast(asyncio.Transport, self.transport).abort()

    def replies_owed(self, recipients: int) -> int:
        return 1

    def hop(self, envelope: Envelope) -> str:
        """How a mail came, with the protocol named as in RFC 3848 and RFC 6531 section 4.3."""
        session = self.session
        assert session and session.peer
        protocol = "LMTP" if isinstance(self, LMTP) else "SMTP"
        if envelope.smtp_utf8:
            protocol = f"UTF8{protocol}"
        elif protocol == "SMTP" and session.extended_smtp:
            protocol = "ESMTP"
        if session.ssl and session.extended_smtp:
            protocol += "S"
        return describe_hop(session.host_name or "", session.peer[0], self.hostname, protocol)

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        envelope = self.envelope
        if envelope is None or not envelope.rcpt_tos:
            self.data_received(self.sent_ahead)
            await self.push("503 5.5.1 Send MAIL and RCPT first")
            return
        self.envelope = Envelope()
        owed, hop = self.replies_owed(len(envelope.rcpt_tos)), self.hop(envelope)
        try:
            mail = await self.read_mail()
            if isinstance(mail, str):
                await self.push("\r\n".join([mail] * owed))
            elif not self.event_handler.closing:
                sender = "" if envelope.mail_from == "<>" else _storable(envelope.mail_from or "")
                arrival = Arrival(b"", sender, tuple(dict.fromkeys(envelope.rcpt_tos)), hop)
                self.answering = True
                self.restart_idle_timer()
                answer = asyncio.create_task(self.keep_and_answer(arrival, mail, owed))
                self.event_handler.answers.add(answer)
                answer.add_done_callback(self.event_handler.answers.discard)
                # A client that hangs up must not interrupt the keeping.
                await asyncio.shield(answer)
        finally:
            self.bytes_held = 0

    async def read_mail(self) -> list[bytes] | str:
        """Ask for the mail, and return its pieces or the reply that refuses it.

        Only CRLF.CRLF ends it, so no second mail can be smuggled behind a bare line feed.
        """
        upload = self.upload = asyncio.StreamReader(limit=MEGABYTE)
        upload.set_transport(cast(asyncio.Transport, self.transport))
        upload.feed_data(self.sent_ahead)
        self.took_step("data")
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        # The mail is worked on a piece at a time, so that no step holds up the event loop.
        pieces: list[bytes] = []
        data = b"\r\n"  # the line end of the DATA command
        refusal, end, done = None, -1, 0
        while end < 0:
            data += await upload.read(LARGEST_MAIL)  # all that has come so far
            self.restart_idle_timer()
            end = data.find(_END)
            # Two bytes that are done with stay in front, to tell whether a dot starts a line.
            cut = max(2, len(data) - len(_END) + 1) if end < 0 else end + 2
            pieces.append(data[1:cut].replace(b"\n.", b"\n")[1:])  # RFC 5321 section 4.5.2
            self.bytes_held = done = done + cut - 2
            data = data[cut - 2 :] if end < 0 else data[end + len(_END) :]
            # The reply has to wait for the end (RFC 5321 section 4.2.5).
            if refusal := refusal or self.size_refusal():
                pieces, self.bytes_held = [], 0
        self.upload = None
        self.data_received(data)  # commands that were sent ahead
        return refusal or pieces

    def size_refusal(self) -> str | None:
        if self.bytes_held > LARGEST_MAIL:
            return (
                f"552 5.3.4 The mail is over {LARGEST_MAIL // MEGABYTE} MB; "
                "please send it again without attachments"
            )
        places, connections = self.event_handler.places, self.event_handler.connections
        while (
            self.bytes_held > MEGABYTE and sum(c.bytes_held for c in connections) > MOST_IN_MEMORY
        ):
            stalled = [c for c in connections - {self} if c.bytes_held and places.is_stalled(c)]
            if not stalled:
                places.note_refusal("452", self.peer)
                return "452 4.3.1 Too many large mails at once; please try again"
            places.give_way(max(stalled, key=lambda connection: connection.bytes_held))
        return None

    async def keep_and_answer(self, arrival: Arrival, pieces: list[bytes], owed: int) -> None:
        try:
            is_large = self.bytes_held > MEGABYTE
            raw = await asyncio.to_thread(b"".join, pieces) if is_large else b"".join(pieces)
            pieces.clear()
            await self.event_handler.keep(replace(arrival, raw=raw))
            reply = "250 2.0.0 OK"
        except Exception as error:
            _log_fault(error)
            reply = _OUR_FAULT
        finally:
            self.answering = False
        self.steps -= {"recipient", "data"}
        self.safe_until = self.loop.time() + admission.FOR_A_STEP
        self.write("\r\n".join([reply] * owed))
        self.restart_idle_timer()
        if self.transport and self.event_handler.closing:
            self.transport.close()


class _Lmtp(_Smtp, LMTP):
    def replies_owed(self, recipients: int) -> int:
        return recipients  # RFC 2033 section 4.2


async def start_listener(
    settings: Listen,
    hostname: str,
    accepts: Callable[[str], bool],
    keep: Callable[[Arrival], Awaitable[None]],
    turned_away: Callable[[float], None] = lambda waited: None,
) -> Listener:
    """Open the port. `accepts` is asked about each recipient, in the case in which it was sent.

    `turned_away` is told, at most once a second, of a 421 or 452 for want of room.
    """
    # aiosmtpd logs every command, and so every token, and at debug level every line of a mail.
    logging.getLogger("mail.log").disabled = True
    loop = asyncio.get_running_loop()
    listener = Listener(accepts, keep, Places(settings.max_connections, turned_away))
    tls_context = server_tls(settings)
    is_lmtp = settings.protocol == "lmtp"

    def connect(peer: str) -> asyncio.Protocol:
        connection = (_Lmtp if is_lmtp else _Smtp)(
            listener,
            hostname=hostname,
            ident="LMTP pbem" if is_lmtp else "ESMTP pbem",
            data_size_limit=LARGEST_MAIL,
            enable_SMTPUTF8=True,
            tls_context=tls_context,
            timeout=math.inf,
            auth_exclude_mechanism=("LOGIN", "PLAIN"),
            loop=loop,
        )
        connection.idle_seconds, connection.peer = settings.idle_seconds, peer
        connection.safe_until = loop.time() + admission.TO_SAY_HELLO
        listener.connections.add(connection)
        return connection

    try:
        listener.server = await loop.create_server(
            lambda: Newcomer(listener.places, connect), settings.host, settings.port
        )
    except (OSError, ValueError) as error:
        raise UserError(_cannot_listen(settings, error)) from None
    listener.port = listener.server.sockets[0].getsockname()[1]
    return listener


def server_tls(settings: Listen) -> ssl.SSLContext | None:
    if settings.certificate is None:
        if settings.key:
            raise UserError("[listen] has a key but no certificate. Add certificate.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no password at all, OpenSSL would ask the terminal for that of an encrypted key.
        context.load_cert_chain(settings.certificate, settings.key, password=b"")
    except OSError as error:
        files = " and ".join(str(path) for path in (settings.certificate, settings.key) if path)
        cause = "not a matching pair" if isinstance(error, ssl.SSLError) else error.strerror
        raise UserError(
            f"{files}: {cause}. Under [listen], certificate and key must name readable PEM "
            "files: the certificate chain, and its key without a passphrase."
        ) from None
    return context


def _cannot_listen(settings: Listen, error: Exception) -> str:
    code = error.errno if isinstance(error, OSError) else None
    if code == errno.EADDRINUSE:
        advice = "the port is in use. Is pbem running already? If not, change listen.port."
    elif code == errno.EACCES:
        advice = "a port below 1024 needs CAP_NET_BIND_SERVICE. Grant it, or change listen.port."
    else:
        advice = 'that is not an address of this machine. Set listen.host to one, or to "0.0.0.0".'
    return f"Cannot listen on {settings.host}:{settings.port}: {advice}"


def _storable(address: str) -> str:
    """The address without the surrogates that stand for bad UTF-8, which no database takes."""
    return address.encode("utf-8", "replace").decode()


def _log_fault(error: Exception) -> None:
    # A database error goes on to list the statement's values, which are the mail itself.
    summary = str(error).partition("\n")[0][:200]
    log.error("a mail was deferred with a 451: %s: %r", type(error).__name__, summary)

"""Takes mail by SMTP or LMTP, and says 250 only once it has been kept."""

import asyncio
import errno
import logging
import ssl
from collections.abc import Awaitable, Callable
from typing import Any, cast

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import SMTP, Envelope, Session, TLSSetupException, syntax

from pbem.errors import UserError
from pbem.files import MEGABYTE
from pbem.mail.arrival import LARGEST_MAIL, Arrival
from pbem.settings import Listen

__all__ = ["Arrival", "Listener", "start_listener"]

MOST_RECIPIENTS = 100  # RFC 5321 section 4.5.3.1.8
# When the mails being read add up to this, those over a megabyte are asked to come back later.
MOST_IN_MEMORY = 4 * LARGEST_MAIL
_END = b"\r\n.\r\n"
_OUR_FAULT = "451 4.3.0 The mail could not be stored just now; please try again"

log = logging.getLogger(__name__)


class Listener:
    """The open port and its connections. aiosmtpd calls the `handle_` methods."""

    def __init__(
        self, accepts: Callable[[str], bool], keep: Callable[[Arrival], Awaitable[None]]
    ) -> None:
        self.port = 0
        self._accepts = accepts
        self._keep = keep
        self._server: asyncio.Server | None = None
        self._connections: set[_Smtp] = set()
        self._answers: set[asyncio.Task[None]] = set()
        self._closing = False

    async def close(self) -> None:
        """Stop accepting, let each mail that is being kept get its answer, and drop the rest."""
        self._closing = True
        if self._server:
            self._server.close()
        for connection in list(self._connections):
            if not connection.answering:
                connection.dismiss("421 4.3.2 Shutting down; please try again later")
        if self._answers:
            await asyncio.wait(self._answers)
        await asyncio.sleep(0)  # lets the transports close their sockets

    async def handle_EHLO(
        self, server: SMTP, session: Session, envelope: Envelope, name: str, offers: list[str]
    ) -> list[str]:
        session.host_name = name
        return [offer for offer in offers if not offer.startswith("250-AUTH")]

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if len(envelope.rcpt_tos) >= MOST_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        if not self._accepts(address := _storable(address)):
            return "550 5.1.1 No such recipient here, and this server does not relay"
        envelope.rcpt_tos.append(address)
        return "250 2.1.5 OK"

    async def handle_exception(self, error: Exception) -> str:
        if not isinstance(error, TLSSetupException):
            _log_fault(error)
        return _OUR_FAULT


class _Smtp(SMTP):
    """A connection. It reads DATA itself, in blocks.

    aiosmtpd reads by the line, which refuses long lines, costs far more than a mail's size when
    they are short, and lets the idle timer run out during a slow upload.
    """

    event_handler: Listener
    answering = False
    held = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        if self.event_handler._closing:
            transport.close()

    def connection_lost(self, error: Exception | None) -> None:
        self.event_handler._connections.discard(self)
        super().connection_lost(error)

    def dismiss(self, reply: str) -> None:
        transport = cast(asyncio.Transport | None, self.transport)
        if transport is not None and not transport.is_closing():
            transport.write(f"{reply}\r\n".encode())
            transport.abort()  # close() would wait for a client that does not read

    def _timeout_cb(self) -> None:
        if self.answering:
            self._reset_timeout()
        else:
            self.dismiss("421 4.4.2 Idle for too long")

    def replies_owed(self, recipients: int) -> int:
        return 1

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        envelope = self.envelope
        if envelope is None or not envelope.rcpt_tos:
            await self.push("503 5.5.1 Send MAIL and RCPT first")
            return
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        self.envelope = Envelope()
        owed = self.replies_owed(len(envelope.rcpt_tos))
        try:
            mail = await self._read_mail()
            if isinstance(mail, str):
                await self.push("\r\n".join([mail] * owed))
            elif not self.event_handler._closing:
                sender = "" if envelope.mail_from == "<>" else _storable(envelope.mail_from or "")
                arrival = Arrival(mail, sender, tuple(dict.fromkeys(envelope.rcpt_tos)))
                self.answering = True
                answer = asyncio.create_task(self._answer(arrival, owed))
                self.event_handler._answers.add(answer)
                answer.add_done_callback(self.event_handler._answers.discard)
                # A client that hangs up must not interrupt the keeping.
                await asyncio.shield(answer)
        finally:
            self.held = 0

    async def _read_mail(self) -> bytes | str:
        """The mail, or the reply that refuses it.

        Only CRLF.CRLF ends it, so no second mail can be smuggled behind a bare line feed.
        """
        data = bytearray(b"\r\n")  # the line end of the DATA command
        refusal = None
        while True:
            searched = max(0, len(data) - len(_END) + 1)
            block = await self._reader.read(LARGEST_MAIL)  # all that has come so far
            if not block:
                raise asyncio.CancelledError
            data += block
            self._reset_timeout()
            end = data.find(_END, searched)
            self.held = len(data) if end < 0 else end
            refusal = refusal or self._refusal()
            if end >= 0:
                break
            if refusal:  # the reply has to wait for the end (RFC 5321 section 4.2.5)
                del data[: -len(_END)]
        self._reader.feed_data(data[end + len(_END) :])  # commands that were sent ahead
        if refusal:
            return refusal
        del data[end + 2 :]
        data = data.replace(b"\n.", b"\n")  # RFC 5321 section 4.5.2
        del data[:2]
        return bytes(data)

    def _refusal(self) -> str | None:
        if self.held > LARGEST_MAIL:
            return (
                f"552 5.3.4 The mail is over {LARGEST_MAIL // MEGABYTE} MB; "
                "please send it again without attachments"
            )
        others = self.event_handler._connections
        if self.held > MEGABYTE and sum(other.held for other in others) > MOST_IN_MEMORY:
            return "452 4.3.1 Too many large mails at once; please try again"
        return None

    async def _answer(self, arrival: Arrival, owed: int) -> None:
        try:
            await self.event_handler._keep(arrival)
            reply = "250 2.0.0 OK"
        except Exception as error:
            _log_fault(error)
            reply = _OUR_FAULT
        finally:
            self.answering = False
        if self.transport is not None and not self.transport.is_closing():
            self._writer.write(f"{reply}\r\n".encode() * owed)
            if self.event_handler._closing:
                self.transport.close()


class _Lmtp(_Smtp, LMTP):
    def replies_owed(self, recipients: int) -> int:
        return recipients  # RFC 2033 section 4.2


class _Busy(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        reply = b"421 4.3.2 Too many connections; please try again later\r\n"
        cast(asyncio.Transport, transport).write(reply)
        transport.close()


async def start_listener(
    settings: Listen,
    hostname: str,
    accepts: Callable[[str], bool],
    keep: Callable[[Arrival], Awaitable[None]],
) -> Listener:
    """`accepts` gets each recipient in the letter case in which it was sent."""
    # aiosmtpd logs every command, and so every token, and at debug level every line of a mail.
    logging.getLogger("mail.log").disabled = True
    loop = asyncio.get_running_loop()
    listener = Listener(accepts, keep)
    options: dict[str, Any] = {
        "hostname": hostname,
        "ident": "LMTP pbem" if settings.protocol == "lmtp" else "ESMTP pbem",
        "data_size_limit": LARGEST_MAIL,
        "enable_SMTPUTF8": True,
        "tls_context": server_tls(settings),
        "timeout": settings.idle_seconds,
        "auth_exclude_mechanism": ("LOGIN", "PLAIN"),
        "loop": loop,
    }

    def connect() -> asyncio.Protocol:
        if len(listener._connections) >= settings.max_connections:
            return _Busy()
        connection = (_Lmtp if settings.protocol == "lmtp" else _Smtp)(listener, **options)
        listener._connections.add(connection)
        return connection

    try:
        listener._server = await loop.create_server(connect, settings.host, settings.port)
    except (OSError, ValueError) as error:
        raise UserError(_cannot_listen(settings, error)) from None
    listener.port = listener._server.sockets[0].getsockname()[1]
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
    """Bytes that are not UTF-8 come as surrogates, which no database takes."""
    return address.encode("utf-8", "replace").decode()


def _log_fault(error: Exception) -> None:
    # A database error goes on to list the statement's values, which are the mail itself.
    summary = str(error).partition("\n")[0][:200]
    log.error("a mail was deferred with a 451: %s: %r", type(error).__name__, summary)

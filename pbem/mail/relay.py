"""Hands letters to the host's relay, over a connection that stays open."""

import asyncio
import contextlib
import logging
import re

from aiosmtplib import SMTP, SMTPException, SMTPResponseException, SMTPServerDisconnected

from pbem.errors import UserError
from pbem.log import log
from pbem.mail.compose import with_crlf
from pbem.mail.login import read_secret, tls_context, without_secret
from pbem.mail.verdict import Outcome, Stage, Verdict, blames_sender, judge
from pbem.settings import Relay

__all__ = ["Outcome", "RelayConnection", "Verdict"]

OWN_LISTENER = "that is pbem's own listener"
_OUR_GREETING = re.compile(r" (ESMTP|LMTP) pbem$")
_QUIT_SECONDS = 1
_LEADING_DOT = re.compile(rb"\.(?<=\n\.)")  # dots are rarer than line ends, so this is quick
_SENDABLE = re.compile(r"[^\s<>\0-\x1f\x7f-\x9f\ud800-\udfff]*")
_NO_UTF8 = "it lacks SMTPUTF8, which this address needs. Change the address, or the relay."
_PLUS_PART = re.compile(r"\+[^\s@+]{16,}@")


class RelayConnection:
    """One connection, which carries one letter at a time."""

    def __init__(self, settings: Relay, hostname: str) -> None:
        self._settings = settings
        self._hostname = hostname
        self._client: SMTP | None = None
        self._stage: Stage = "login"
        self._secret = ""
        self._lock = asyncio.Lock()
        self.plus_refusal: str | None = None
        """What the relay said of a plus-address as the sender, if it then took the plain one."""

    async def send(self, sender: str, recipient: str, message: bytes | None) -> Verdict:
        """Send one letter, connecting and logging in if need be. Never raises.

        Some relays let a login send only as its exact address, so a letter that is refused from
        a plus-address is tried from the plain one. With no message, only the envelope is tried.
        """
        plain = _PLUS_PART.sub("@", sender)
        if self.plus_refusal or not self._settings.plus_sender:
            sender = plain
        first = await self._send_as(sender, recipient, message)
        unexplained = first.permanent and first.outcome in (Outcome.POLICY, Outcome.MESSAGE)
        if sender == plain or not (first.blames_sender or unexplained):
            return first
        second = await self._send_as(plain, recipient, message)
        if second.outcome == Outcome.SENT and (first.blames_sender or message is None):
            self.plus_refusal = first.detail
            log("plus-address refused as sender", level=logging.WARNING, detail=first.detail)
        return second

    async def _send_as(self, sender: str, recipient: str, message: bytes | None) -> Verdict:
        if not (recipient and _SENDABLE.fullmatch(recipient)):
            return Verdict(Outcome.RECIPIENT, "the recipient's address cannot be written in SMTP")
        if not _SENDABLE.fullmatch(sender):
            return Verdict(Outcome.MESSAGE, "the sender's address cannot be written in SMTP")
        async with self._lock:
            while True:
                kept = self._client is not None and self._client.is_connected
                try:
                    return await self._transact(sender, recipient, message)
                except asyncio.CancelledError:
                    self._hang_up()
                    raise
                except Exception as error:
                    if not (kept and self._was_stale(error)):
                        return await self._recover(error, sender)
                    self._hang_up()

    async def check(self) -> Verdict:
        """Connect and log in afresh, and send nothing. The outcome is "sent" or "relay"."""
        async with self._lock:
            await self._quit()
            try:
                await self._connect()
            except Exception as error:
                return await self._recover(error)
        return Verdict(Outcome.SENT, "logged in" if self._settings.username else "connected")

    async def close(self) -> None:
        """Say goodbye, or cut off a letter that is under way. A later `send` connects again."""
        if self._lock.locked():
            self._stage = "DATA"  # so that the send does not take this for a stale line
            self._hang_up()
            return
        async with self._lock:
            await self._quit()

    async def _connect(self) -> SMTP:
        settings = self._settings
        self._stage = "login"
        context = None
        if settings.security != "none":
            context = await asyncio.to_thread(tls_context, settings)
        if settings.username:
            self._secret = await asyncio.to_thread(read_secret, settings)
        client = self._client = SMTP(
            hostname=settings.host,
            port=settings.real_port,
            local_hostname=self._hostname,
            timeout=settings.timeout_seconds,
            use_tls=settings.security == "tls",
            start_tls=settings.security == "starttls",
            tls_context=context,
        )
        greeting = await client.connect()
        if _OUR_GREETING.search(greeting.message):
            raise UserError(f"{OWN_LISTENER}, which passes no letter on")
        try:
            await client.ehlo()
        except SMTPResponseException:
            if settings.username or not client.is_connected:
                raise
            await client.helo()
        if settings.username and settings.token_command:
            await client.auth_xoauth2(settings.username, self._secret)
        elif settings.username:
            await client.login(settings.username, self._secret)
        return client

    async def _transact(self, sender: str, recipient: str, message: bytes | None) -> Verdict:
        client = self._client
        if client is None or not client.is_connected:
            client = await self._connect()
        utf8 = "" if (sender + recipient).isascii() else " BODY=8BITMIME SMTPUTF8"  # RFC 6531
        if utf8 and not client.supports_extension("smtputf8"):
            return Verdict(Outcome.POLICY, _NO_UTF8, permanent=True)
        await self._command(client, "MAIL", f"MAIL FROM:<{sender}>{utf8}", 250)
        await self._command(client, "RCPT", f"RCPT TO:<{recipient}>", 250, 251)
        if message is None:
            await client.rset()
            return Verdict(Outcome.SENT, "the envelope was accepted")
        await self._command(client, "DATA", "DATA", 354)
        if client.protocol is None:
            raise SMTPServerDisconnected("Connection lost")
        # SMTP.data() would do this with two regular expressions, at over ten times the cost.
        client.protocol.write(_dot_stuffed(message))
        reply = await client.protocol.read_response(timeout=self._settings.timeout_seconds)
        if reply.code != 250:
            raise SMTPResponseException(reply.code, reply.message)
        return Verdict(Outcome.SENT, self._without_secrets(f"{reply.code} {reply.message}"))

    async def _command(self, client: SMTP, stage: Stage, line: str, *good: int) -> None:
        self._stage = stage
        reply = await client.execute_command(line.encode())
        if reply.code not in good:
            raise SMTPResponseException(reply.code, reply.message)

    def _was_stale(self, error: Exception) -> bool:
        """Whether the relay had already ended the kept connection, as they do without a word."""
        if isinstance(error, SMTPResponseException):
            ended = error.code == 421
        else:
            ended = isinstance(error, ConnectionError)
        return self._stage == "MAIL" or (self._stage == "RCPT" and ended)

    async def _recover(self, error: Exception, sender: str = "") -> Verdict:
        """Judge a failure, and leave the connection either ready for a letter or closed."""
        stage = self._stage
        code = error.code if isinstance(error, SMTPResponseException) else 0
        refused, of_sender = code >= 400, False
        if isinstance(error, SMTPResponseException) and refused:
            outcome = judge(stage, code, error.message)
            of_sender = blames_sender(stage, code, error.message, sender)
            detail = f"{code} {error.message}"
        else:
            outcome = Outcome.MESSAGE if stage in ("RCPT", "DATA") else Outcome.RELAY
            detail = str(error) or type(error).__name__
        if stage != "login":
            detail = f"{detail} (at {stage})"
        client, reusable = self._client, False
        try:
            if client and refused and outcome != Outcome.RELAY:
                with contextlib.suppress(SMTPException, OSError):
                    await client.rset()
                    reusable = True
        finally:
            if not reusable:
                self._hang_up()
        return Verdict(outcome, self._without_secrets(detail), code >= 500, of_sender)

    def _without_secrets(self, text: str) -> str:
        # A relay may echo our bounce address, whose plus part is a token.
        return _PLUS_PART.sub("+***@", without_secret(text, self._secret))

    async def _quit(self) -> None:
        try:
            if self._client is not None and self._client.is_connected:
                with contextlib.suppress(SMTPException, OSError):
                    await self._client.execute_command(b"QUIT", timeout=_QUIT_SECONDS)
        finally:
            self._hang_up()

    def _hang_up(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            # close() alone would wait for a stalled relay to read what is still buffered.
            if isinstance(client.transport, asyncio.WriteTransport):
                client.transport.abort()
            client.close()


def _dot_stuffed(message: bytes) -> bytes:
    """The message as DATA carries it: leading dots doubled, and a dot at the end (RFC 5321)."""
    stuffed = _LEADING_DOT.sub(b"..", with_crlf(message))
    return b"".join((b"." if message.startswith(b".") else b"", stuffed, b".\r\n"))

"""One logged-in IMAP connection, and the few things we ask of it (RFC 3501)."""

import contextlib
import imaplib
import logging
import re
import select
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import LoginError

from pbem.errors import UserError
from pbem.files import MEGABYTE, suggest
from pbem.mail.arrival import LARGEST_MAIL, Arrival
from pbem.mail.login import read_secret, tls_context, without_secret
from pbem.mail.reading.fields import Fields
from pbem.settings import Imap

OVERSIZE_PREFIX = MEGABYTE  # what was typed comes before the attachments
_LONGEST_HEADERS = 128 * 1024
_SUMMARY = ["RFC822.SIZE", f"BODY.PEEK[HEADER]<0.{_LONGEST_HEADERS}>"]
_TIMEOUT = SocketTimeout(connect=15, read=60)
_WAKE_SECONDS = 0.2
_JUNK_NAMES = ("junk", "spam", "junk email", "junk e-mail", "junk mail", "bulk", "bulk mail")
# In place of a mail that it cannot convert, Exchange may hand over a note of its own.
_EXCHANGES_NOTE = re.compile(r"Retrieval using the IMAP4 protocol failed for .*:\s*(\d+)")
_ADDRESS = re.compile(r"(?<![^\s<>,;])[^\s<>,;@]+@[^\s<>,;@]+")


class LoginRefused(UserError):
    """The server refused the login. Trying again soon may get the account locked."""


class NotHandedOver(Exception):
    """The server did not send one mail. The connection can still be used."""


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder's state at the moment it was opened."""

    uidvalidity: int
    uidnext: int | None
    count: int


@dataclass(frozen=True, slots=True)
class Summary:
    """What is known of a mail before it is downloaded."""

    uid: int
    size: int
    headers: bytes


class ImapConnection:
    """Connects and logs in when it is made. Nothing but `mark_seen` changes the mailbox."""

    def __init__(self, settings: Imap) -> None:
        # At debug level this logger repeats the whole conversation.
        logging.getLogger("imapclient.imaplib").disabled = True
        self._settings = settings
        self._folder: tuple[str, int] | None = None
        self._is_interrupted = False
        self._connect()

    def _connect(self) -> None:
        settings = self._settings
        if not settings.username:
            raise LoginRefused("[imap] has no username. Add it, with a password or token_command.")
        context = None if settings.security == "none" else tls_context(settings)
        secret = read_secret(settings)
        self._client = IMAPClient(
            settings.host,
            settings.real_port,
            ssl=settings.security == "tls",
            ssl_context=context,
            timeout=_TIMEOUT,
        )
        try:
            if settings.security == "starttls":
                self._client.starttls(context)
            self._log_in(settings.username, secret)
        except BaseException:
            self.close()
            raise

    def _log_in(self, username: str, secret: str) -> None:
        try:
            if self._settings.token_command:
                self._client.oauth2_login(username, secret)
            elif (username + secret).isascii():
                self._client.login(username, secret)
            else:  # LOGIN carries only ASCII
                self._client.plain_login(username, secret)
        except LoginError as error:
            said = without_secret(str(error), secret)
            if isinstance(error.__context__, imaplib.IMAP4.abort):
                raise ConnectionError(said) from None
            raise LoginRefused(f"the login was refused: {said}") from None

    def junk_folder(self) -> str | None:
        """The junk folder: from the settings, else by its flag (RFC 6154), else by its name."""
        junk = self._settings.junk_folder
        if junk is None:
            flagged, named = [], []
            for flags, separator, name in self._client.list_folders():
                marks = {flag.lower() for flag in flags}
                *parents, last = name.lower().split(separator.decode() if separator else "/")
                if marks & {b"\\noselect", b"\\nonexistent"}:
                    continue
                if b"\\junk" in marks:
                    flagged.append(name)
                elif last in _JUNK_NAMES and parents in ([], ["inbox"], ["[gmail]"]):
                    named.append(name)
            junk = next(iter(flagged + named), None)
        return junk if junk and junk != self._settings.folder else None

    def open(self, name: str) -> Folder:
        try:
            state = self._client.select_folder(name)
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            names = [listed for _, _, listed in self._client.list_folders()]
            advice = str(error) if name in names else suggest(name, names)
            raise UserError(f"the folder {name!r} cannot be opened. {advice}") from None
        self._folder = name, state[b"UIDVALIDITY"]
        return Folder(state[b"UIDVALIDITY"], state.get(b"UIDNEXT"), state.get(b"EXISTS", 0))

    def uids_after(self, last: int) -> list[int]:
        # "n:*" always takes in the newest mail, even one below n (RFC 3501 section 6.4.8).
        return sorted(uid for uid in self._client.search(["UID", f"{last + 1}:*"]) if uid > last)

    def summaries(self, uids: Sequence[int]) -> dict[int, Summary]:
        """The size and header of each of these mails that the server sends when asked for all."""
        summaries = {}
        with contextlib.suppress(NotHandedOver):
            for uid, items in self._fetch(uids, _SUMMARY).items():
                with contextlib.suppress(NotHandedOver):
                    summaries[uid] = _summary(uid, items)
        return summaries

    def summary(self, uid: int) -> Summary:
        """One mail's size and header, or NotHandedOver."""
        return _summary(uid, self._fetch([uid], _SUMMARY).get(uid, {}))

    def download(self, summary: Summary) -> Arrival:
        """The mail, or only its first lines if it is oversize, or NotHandedOver."""
        limit = OVERSIZE_PREFIX if summary.size > LARGEST_MAIL else LARGEST_MAIL
        items = self._fetch([summary.uid], [f"BODY.PEEK[]<0.{limit}>"]).get(summary.uid, {})
        raw = _section(summary.uid, items, b"BODY[]")
        if len(raw) >= limit:
            raw = raw[: raw.rfind(b"\n") + 1]
        return Arrival(raw, *_envelope(summary.headers))

    def mark_seen(self, uid: int) -> None:
        # The flag is a courtesy; what has been read is known by its UID.
        with contextlib.suppress(NotHandedOver), self._outliving_failure():
            self._client.add_flags([uid], [b"\\Seen"], silent=True)

    def _fetch(self, uids: Sequence[int], items: list[str]) -> dict[int, dict[bytes, Any]]:
        with self._outliving_failure():
            return dict(self._client.fetch(list(uids), items))

    @contextlib.contextmanager
    def _outliving_failure(self) -> Iterator[None]:
        """Make a failed command NotHandedOver, and connect again if it cost the connection."""
        try:
            yield
        except (imaplib.IMAP4.error, OSError, ValueError) as error:
            # Only after a plain NO or BAD is it known where the next answer starts.
            if type(error) is not imaplib.IMAP4.error:
                self._reconnect()
            raise NotHandedOver(without_secret(str(error), "") or type(error).__name__) from None

    def _reconnect(self) -> None:
        assert self._folder
        name, uidvalidity = self._folder
        if not self._is_interrupted:
            self.close()
            self._connect()
        if self._is_interrupted or self.open(name).uidvalidity != uidvalidity:
            raise ConnectionError("the connection was lost")

    def can_idle(self) -> bool:
        return bool(self._client.has_capability("IDLE"))

    def idle(self, seconds: float, wake: threading.Event) -> None:
        """Wait until the open folder has new mail, the time is up or `wake` is set (RFC 2177)."""
        end = time.monotonic() + seconds
        # IMAPClient shows news that came in one packet with the start of IDLE only when IDLE ends.
        # That is likeliest just after a poll, so the first rounds are short.
        length = 1
        while not wake.is_set() and (now := time.monotonic()) < end:
            if self._idle_until(min(now + length, end), wake):
                return
            length *= 4

    def _idle_until(self, end: float, wake: threading.Event) -> bool:
        """One IDLE command. True if there may be new mail."""
        self._client.idle()
        has_news = False
        while not (has_news or wake.is_set()) and (left := end - time.monotonic()) > 0:
            if select.select([self._client.socket()], [], [], min(left, _WAKE_SECONDS))[0]:
                news = self._client.idle_check(0)
                # `idle_check` passes over a closed line in silence; `idle_done` raises.
                has_news = not news or any(b"EXISTS" in line for line in news)
        _, news = self._client.idle_done()
        return has_news or any(b"EXISTS" in line for line in news)

    def interrupt(self) -> None:
        """From another thread: make the call that is waiting for the server fail now."""
        self._is_interrupted = True
        with contextlib.suppress(OSError):
            # SSLSocket's own shutdown() would take the TLS state away under the reading thread.
            socket.socket.shutdown(self._client.socket(), socket.SHUT_RDWR)

    def close(self) -> None:
        # Never CLOSE, which would expunge mail that somebody else has flagged as deleted.
        with contextlib.suppress(OSError, imaplib.IMAP4.error):
            self._client.socket().settimeout(1)
            self._client.logout()
        with contextlib.suppress(OSError):
            self._client.shutdown()


def _summary(uid: int, items: dict[bytes, Any]) -> Summary:
    size = items.get(b"RFC822.SIZE")
    return Summary(uid, size if isinstance(size, int) else 0, _section(uid, items, b"BODY[HEADER]"))


def _section(uid: int, items: dict[bytes, Any], name: bytes) -> bytes:
    """The header or the whole mail, out of a FETCH response."""
    raw = next((value for key, value in items.items() if key.startswith(name)), None)
    if not isinstance(raw, bytes) or not (raw or items.get(b"RFC822.SIZE") == 0):
        raise NotHandedOver("the server answered OK, but sent no data")
    note = _EXCHANGES_NOTE.fullmatch(Fields(raw).first("subject")[:200])
    if note and int(note[1]) == uid:
        raise NotHandedOver(note[0])
    return raw


def _envelope(headers: bytes) -> tuple[str | None, tuple[str, ...]]:
    """What the delivering server noted of the envelope (RFC 5321 section 4.4, RFC 9228)."""
    fields = Fields(headers)
    path = fields.first("return-path")[:1000]
    sender = "" if "".join(path.split()) == "<>" else next(iter(_ADDRESS.findall(path)), None)
    recipients = (
        address
        for name in ("x-original-to", "delivered-to", "envelope-to", "x-delivered-to")
        for value in fields.all(name)[:10]
        for address in _ADDRESS.findall(value[:1000])
    )
    return sender, tuple(dict.fromkeys(recipients))

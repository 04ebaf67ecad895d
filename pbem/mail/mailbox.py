"""Keeps reading an ordinary mailbox, for a host with no domain and no open port."""

import contextlib
import imaplib
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

from pbem.mail.arrival import Arrival
from pbem.mail.imap import Folder, ImapConnection, LoginRefused, NotHandedOver, Summary
from pbem.mail.login import without_secret
from pbem.settings import Imap

FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 60
_LONGEST_PAUSE_AFTER_REFUSAL_SECONDS = 300
_LONGEST_IDLE_SECONDS = 9 * 60  # RFC 2177 allows 29 minutes; routers forget a line sooner
_IDLE_REFUSALS = 3
_BATCH = 100
FIRST_RETRY_SECONDS = 1.0
_LONGEST_RETRY_SECONDS = 300
_FAILURES_BEFORE_REPORT = 4

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Place:
    """Where a mail lies in the mailbox."""

    folder: str
    uidvalidity: int
    uid: int


@dataclass(frozen=True, slots=True)
class Withheld:
    """A mail that the server lists but has not handed over."""

    place: Place
    headers: bytes | None
    reason: str


@dataclass(frozen=True, slots=True)
class _Retry:
    mail: Withheld
    failures: int
    gap: float
    due: float  # by time.monotonic


class MailboxHandler(Protocol):
    """Stores the mail and the reader's place. If a method raises, that mail is tried again."""

    def position(self, folder: str) -> tuple[int, int] | None:
        """The folder's UIDVALIDITY and the last UID that is done."""

    def save_position(self, folder: str, uidvalidity: int, uid: int) -> None: ...

    def wants(self, headers: bytes) -> bool:
        """Whether a mail is worth downloading."""

    def keep(self, arrival: Arrival) -> bool:
        """Store a mail durably; it may be offered again. True if it was ours."""

    def withheld(self, folder: str) -> list[Place]:
        """The mails that were noted as withheld, and not yet forgotten."""

    def note_withheld(self, mail: Withheld) -> None:
        """Remember the mail durably, as the position is about to pass it."""

    def report_withheld(self, mails: list[Withheld]) -> None:
        """These have failed several times. They may have been reported before."""

    def keep_late(self, arrival: Arrival, place: Place) -> bool:
        """Like `keep`, for a mail that was withheld."""

    def forget_withheld(self, place: Place) -> None: ...

    def polled(self, started_at: datetime) -> None:
        """Every mail that was in the folders at that time has been offered, or is withheld."""

    def failed(self, reason: str) -> None: ...


class MailboxReader:
    """Polls a mailbox in `run`'s thread. `stop` and `poke` may be called from any other."""

    def __init__(
        self,
        settings: Imap,
        handler: MailboxHandler,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._settings = settings
        self._handler = handler
        self._now = now
        self._stopped = threading.Event()
        self._wake = threading.Event()
        self._connection: ImapConnection | None = None
        self._pause = FIRST_PAUSE_SECONDS
        self._idle_refusals = 0
        self._retries: dict[Place, _Retry] = {}
        self._hurry = threading.Event()
        self._last_header_failed = False

    def run(self) -> None:
        """Read mail until `stop`, connecting again after every failure."""
        while not self._stopped.is_set():
            self._wake.clear()
            refused = False
            try:
                self._read_while_connected()
            except Exception as error:
                refused = isinstance(error, LoginRefused)
                self._report(error)
                self._retries.clear()  # they may have failed for the same reason
            if self._stopped.is_set():
                break
            # A poke does not hurry a refused login: providers lock an account that keeps trying.
            (self._stopped if refused else self._wake).wait(self._pause)
            longest = _LONGEST_PAUSE_AFTER_REFUSAL_SECONDS if refused else _LONGEST_PAUSE_SECONDS
            self._pause = min(self._pause * 2, longest)

    def stop(self) -> None:
        """End `run`: at once, except while a connection is being opened."""
        self._stopped.set()
        self._wake.set()
        if connection := self._connection:
            connection.interrupt()

    def poke(self) -> None:
        """Poll now, and try every withheld mail again."""
        self._hurry.set()
        self._wake.set()

    def _read_while_connected(self) -> None:
        connection = self._connection = ImapConnection(self._settings)
        has_polled = False
        try:
            while True:
                self._wake.clear()
                if self._stopped.is_set():
                    return
                inbox = self._poll(connection)
                has_polled = True
                self._wait(connection, inbox)
                self._pause = FIRST_PAUSE_SECONDS
        except (ConnectionError, imaplib.IMAP4.abort):
            # Servers end sessions as a matter of course. It is a failure if the next one fails.
            if not has_polled:
                raise
        finally:
            self._connection = None
            connection.close()

    def _poll(self, connection: ImapConnection) -> Folder:
        started_at = self._now()
        if hurry := self._hurry.is_set():
            self._hurry.clear()
        folders = [self._settings.folder]
        inbox = self._read_folder(connection, self._settings.folder, hurry)
        if junk := connection.junk_folder():
            folders.append(junk)
            self._read_folder(connection, junk, hurry)
        self._retries = {at: retry for at, retry in self._retries.items() if at.folder in folders}
        if self._last_header_failed:
            self._check_other_mail_comes(connection)
        retries = self._retries.values()
        if lasting := [each.mail for each in retries if each.failures >= _FAILURES_BEFORE_REPORT]:
            self._handler.report_withheld(lasting)
        self._handler.polled(started_at)
        return inbox

    def _read_folder(self, connection: ImapConnection, name: str, hurry: bool) -> Folder:
        folder = connection.open(name)
        uidvalidity, last = self._handler.position(name) or (None, 0)
        if uidvalidity != folder.uidvalidity:  # the old UIDs mean nothing (RFC 3501 2.3.1.1)
            last = 0
        self._retry_withheld(connection, name, folder, hurry)
        uids = connection.uids_after(last) if folder.count else []
        for start in range(0, len(uids), _BATCH):
            batch = uids[start : start + _BATCH]
            summaries = connection.summaries(batch)
            for uid in batch:
                place = Place(name, folder.uidvalidity, uid)
                if isinstance(mail := self._fetch(connection, place, summaries.get(uid)), Withheld):
                    # Once more at once, so that a passing fault does not put mails out of order.
                    mail = self._fetch(connection, place, summaries.get(uid))
                if isinstance(mail, Withheld):
                    self._put_off(mail)
                if mail:
                    if isinstance(mail, Arrival) and self._handler.keep(mail):
                        connection.mark_seen(uid)
                    self._handler.save_position(name, folder.uidvalidity, last := uid)
            if last != batch[-1]:
                self._handler.save_position(name, folder.uidvalidity, batch[-1])
        return folder

    def _fetch(
        self, connection: ImapConnection, place: Place, summary: Summary | None = None
    ) -> Arrival | Withheld | None:
        """The mail, or why it did not come, or None if it is not wanted."""
        try:
            summary = summary or connection.summary(place.uid)
            return connection.download(summary) if self._handler.wants(summary.headers) else None
        except NotHandedOver as error:
            return Withheld(place, summary.headers if summary else None, str(error))
        finally:
            self._last_header_failed = summary is None

    def _put_off(self, mail: Withheld) -> None:
        self._handler.note_withheld(mail)
        failures, gap = 1, FIRST_RETRY_SECONDS
        if before := self._retries.get(mail.place):
            failures, gap = before.failures + 1, min(before.gap * 2, _LONGEST_RETRY_SECONDS)
        self._retries[mail.place] = _Retry(mail, failures, gap, time.monotonic() + gap)

    def _retry_withheld(
        self, connection: ImapConnection, name: str, folder: Folder, hurry: bool
    ) -> None:
        # Another daemon may have forgotten one that we still mean to try.
        ours = (place for place in self._retries if place.folder == name)
        places = sorted({*self._handler.withheld(name), *ours}, key=lambda place: place.uid)
        listed = set(connection.uids_after(places[0].uid - 1) if places and folder.count else ())
        for place in places:
            if place.uidvalidity == folder.uidvalidity and place.uid in listed:
                retry = self._retries.get(place)
                if retry and retry.due > time.monotonic() and not hurry:
                    continue
                if isinstance(mail := self._fetch(connection, place), Withheld):
                    self._put_off(mail)
                    continue
                if mail and self._handler.keep_late(mail, place):
                    connection.mark_seen(place.uid)
            self._handler.forget_withheld(place)
            self._retries.pop(place, None)

    def _check_other_mail_comes(self, connection: ImapConnection) -> None:
        """Fail if mail that was read before does not come either: then the mailbox is down."""
        name = self._settings.folder
        _, last = self._handler.position(name) or (None, 0)
        withheld = {place.uid for place in self._handler.withheld(name)}
        uids = connection.uids_after(max(0, last - _BATCH)) if connection.open(name).count else []
        earlier = [uid for uid in uids if uid <= last and uid not in withheld]
        for uid in earlier[-3:]:
            with contextlib.suppress(NotHandedOver):
                connection.summary(uid)
                break
        else:
            if earlier:
                raise ConnectionError("the server lists its mail, but hands none of it over")
        self._last_header_failed = False

    def _wait(self, connection: ImapConnection, inbox: Folder) -> None:
        retries = (retry.due - time.monotonic() for retry in self._retries.values())
        seconds = min([self._settings.poll_seconds, *retries])
        if self._idle_refusals >= _IDLE_REFUSALS or not connection.can_idle():
            self._wake.wait(seconds)
        # IDLE would not tell of mail that came during the poll.
        elif connection.open(self._settings.folder) == inbox:
            try:
                connection.idle(min(seconds, _LONGEST_IDLE_SECONDS), self._wake)
            except imaplib.IMAP4.abort:
                raise
            except imaplib.IMAP4.error as error:
                self._idle_refusals += 1
                raise ConnectionError("IDLE was refused") from error
            self._idle_refusals = 0

    def _report(self, error: Exception) -> None:
        if self._stopped.is_set():
            return
        # After its first line, a database error quotes the mail.
        reason = without_secret(str(error).partition("\n")[0], "") or type(error).__name__
        try:
            self._handler.failed(reason)
        except Exception as second:
            log.error("the mailbox failed: %s; noting it raised %s", reason, type(second).__name__)

"""Picks our mail out of an IMAP mailbox that may hold other mail too."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime

from sqlmodel import Session

from pbem.log import log
from pbem.mail.arrival import Arrival
from pbem.mail.mailbox import Place, Withheld
from pbem.mail.reading import Headers, read_headers, read_mail
from pbem.orders import read_orders
from pbem.orders.requests import Command, NewGame, Show
from pbem.service.core import tokens
from pbem.service.core.people import may_organise, person_at
from pbem.service.core.server import Server
from pbem.service.core.tokens import Purpose
from pbem.service.core.work import read_only
from pbem.service.deadlines.uptime import record_outage
from pbem.service.delivery.bounces import bounced_letter
from pbem.service.incoming import inbox, withheld
from pbem.service.outgoing.alerts import alert_host
from pbem.service.transaction import transaction
from pbem.store.marks import clear_mark, marked_at, set_mark
from pbem.store.tables import Mark

MAILBOX_READ = "mailbox read"
_MAILBOX_FAILED = "mailbox failed"
_PATIENCE = timedelta(minutes=15)
_RECENT = timedelta(days=2)


class Desk:
    """See pbem.mail.mailbox.MailboxHandler."""

    def __init__(self, server: Server, on_mail: Callable[[], None] = lambda: None) -> None:
        self._server, self._on_mail = server, on_mail

    def position(self, folder: str) -> tuple[int, int] | None:
        with self._server.database.read() as session:
            mark = session.get(Mark, self._folder_mark(folder))
        if mark is None:
            return None
        validity, uid = mark.value.split()
        return int(validity), int(uid)

    def save_position(self, folder: str, uidvalidity: int, uid: int) -> None:
        with self._server.database.write() as session:
            set_mark(session, self._folder_mark(folder), self._server.now(), f"{uidvalidity} {uid}")

    def _folder_mark(self, folder: str) -> str:
        imap = self._server.settings.imap
        assert imap
        return f"folder {imap.username} {imap.host} {folder}"

    def wants(self, headers: bytes) -> bool:
        read = read_headers(headers)
        with self._server.database.read() as session:
            return read.maybe_bounce or self._is_tagged(session, read) or self._knows(session, read)

    def keep(self, arrival: Arrival) -> bool:
        return self._keep(arrival, self._server.now())

    def _keep(self, arrival: Arrival, listed_at: datetime) -> bool:
        if not self._is_ours(arrival, listed_at):
            return False
        inbox.keep(self._server, arrival)
        self._on_mail()
        return True

    def withheld(self, folder: str) -> list[Place]:
        start = f"{withheld.PREFIX}{self._folder_mark(folder)}\t"
        with self._server.database.read() as session:
            numbers = [name.removeprefix(start).split() for name in withheld.names(session, start)]
        return [Place(folder, int(validity), int(uid)) for validity, uid in numbers]

    def _withheld_mark(self, place: Place) -> str:
        folder = self._folder_mark(place.folder)
        return f"{withheld.PREFIX}{folder}\t{place.uidvalidity} {place.uid}"

    def note_withheld(self, mail: Withheld) -> None:
        log("mail withheld", folder=mail.place.folder, uid=mail.place.uid, reason=mail.reason)
        with transaction(self._server) as work:
            last_poll = marked_at(work.session, MAILBOX_READ)
            withheld.note(work, self._withheld_mark(mail.place), mail.headers, last_poll)

    def report_withheld(self, mails: list[Withheld]) -> None:
        with transaction(self._server) as work:
            withheld.report(work, {self._withheld_mark(mail.place): mail for mail in mails})

    def keep_late(self, arrival: Arrival, place: Place) -> bool:
        with transaction(self._server) as work:
            since = marked_at(work.session, self._withheld_mark(place)) or work.now
            if withheld.was_sent_again(work, arrival.raw, since):
                log("mail in", sender=read_headers(arrival.raw).sender, outcome="duplicate")
                return True
            withheld.give_back_wait(work, arrival.raw, since)
        return self._keep(arrival, since)

    def forget_withheld(self, place: Place) -> None:
        with self._server.database.write() as session:
            clear_mark(session, self._withheld_mark(place))

    def _is_tagged(
        self, session: Session, headers: Headers, envelope: tuple[str, ...] = ()
    ) -> bool:
        tag = inbox.tag_of(self._server, session, headers, envelope)
        # One of our own letters, to a host who plays from this mailbox, is for them to read.
        own_letter = tag.token in tokens.find_tokens([headers.message_id or ""])
        return tag.purpose == Purpose.PROBE or (tag.token is not None and not own_letter)

    def _knows(self, session: Session, headers: Headers) -> bool:
        sender = headers.sender
        return bool(sender and (person_at(session, sender) or may_organise(self._server, sender)))

    def _is_ours(self, arrival: Arrival, listed_at: datetime) -> bool:
        with read_only(self._server) as work:
            headers = read_headers(arrival.raw)
            if self._is_tagged(work.session, headers, arrival.recipients):
                return True
            incoming = read_mail(arrival.raw, arrival.sender)
            if incoming.bounce:
                return bounced_letter(work, None, incoming.bounce) is not None
            known = self._knows(work.session, headers) and _is_recent(headers, listed_at)
            return known and _is_for_the_server(incoming.text)

    def polled(self, started_at: datetime) -> None:
        with transaction(self._server) as work:
            last, failed = (marked_at(work.session, n) for n in (MAILBOX_READ, _MAILBOX_FAILED))
            if last and failed and failed > last:
                record_outage(work, "mailbox", last, work.now)
            set_mark(work.session, MAILBOX_READ, max(started_at, failed or started_at))

    def failed(self, reason: str) -> None:
        log("mailbox failed", level=logging.WARNING, reason=reason)
        with transaction(self._server) as work:
            set_mark(work.session, _MAILBOX_FAILED, work.now)
            last = marked_at(work.session, MAILBOX_READ)
            if last is None or work.now - last > _PATIENCE:
                alert_host(work, "mailbox", "mailbox-trouble", detail=reason)


def _is_recent(headers: Headers, now: datetime) -> bool:
    try:
        return parsedate_to_datetime(headers.date).timestamp() > (now - _RECENT).timestamp()
    except (ValueError, OverflowError):
        return True


def _is_for_the_server(text: str) -> bool:
    """Whether a mail without a token is ours, and not a friend's "Yes" or "Done" to the host."""
    reading = read_orders(text, None)
    if any(isinstance(o, Show | NewGame) or o == Command("join") for o in reading.orders):
        return True
    return any(
        line.mistake and line.mistake.code == "no-game" and " " in line.text
        for line in reading.mistakes
    )

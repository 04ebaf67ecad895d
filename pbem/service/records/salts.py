"""Checks that each roll, or each plan, has the salt of the stored mail whose orders caused it."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from pbem.mail.reading import read_mail
from pbem.resources import WORDS
from pbem.rules.audit import Finding
from pbem.service.core.forms import salt_from_page
from pbem.store.statuses import MailOutcome
from pbem.store.tables import LONGEST_HEADER, Mail, Seat


@dataclass(frozen=True)
class OrderMail:
    """A mail whose orders ran or were queued."""

    id: int
    seat: int | None
    events: range
    """Those that were added while it ran."""
    queued: bool
    position_lost: bool
    """Whether it also ran at a point that `events` does not give."""
    salts: frozenset[str]
    """Those that it can have given. Empty if what they came from is no longer stored."""


def order_mails(session: Session, game_id: int) -> list[OrderMail]:
    query = select(Mail, Seat.number).join(Seat, col(Seat.id) == Mail.seat_id)
    query = query.where(Mail.game_id == game_id).execution_options(yield_per=50)
    found = []
    for mail, seat in session.exec(query):
        ran = mail.came_to(MailOutcome.RAN, MailOutcome.QUEUED)
        if ran or mail.accepted:
            events = range(mail.first_event or 0, mail.last_event or 0)
            # Accepting a mail overwrites its events, and one that led to another game has none.
            lost = ran and (mail.accepted or mail.first_event is None)
            queued = mail.came_to(MailOutcome.QUEUED)
            found.append(OrderMail(mail.id, seat, events, queued, lost, _salts(mail)))
    return found


def _salts(mail: Mail) -> frozenset[str]:
    if salt := salt_from_page(mail):
        return frozenset([salt])
    sources = [mail.message_id]
    if not mail.message_id or len(mail.message_id) == LONGEST_HEADER:
        if not mail.raw:
            return frozenset()
        incoming = read_mail(mail.raw, mail.envelope_from)
        # When the host accepts a mail, the salt comes from what is stored: the shortened
        # Message-ID, or else the lines as read, in which a `yes` is spelt out.
        stored = mail.message_id or "\n".join(line["text"] for line in mail.reading).strip()
        if mail.accepted and WORDS["erased"] in stored:
            return frozenset()
        sent = incoming.headers.message_id or incoming.text.strip()
        sources = [sent, stored] if mail.accepted else [sent]
    digests = (hashlib.sha256(text.encode(errors="replace")) for text in sources if text)
    return frozenset(digest.hexdigest()[:16] for digest in digests)


def check_salts(
    events: Sequence[Mapping[str, Any]], mails: Sequence[OrderMail], finding: Finding
) -> None:
    """Add to the finding of an audit that these events have passed."""
    running = {index: mail for mail in mails for index in mail.events[: len(events)]}
    by_seat = defaultdict(list)
    for mail in mails:
        by_seat[mail.seat].append(mail)
    queued_at = None
    # A plan carries the salt of its rolls, and the audit has held those against it.
    plan_checked: dict[int, bool] = {}
    for index, event in enumerate(events):
        if event["type"] in ("queued", "turn", "ruling"):
            queued_at = index if event["type"] == "queued" else None
        if event["type"] not in ("roll", "orders"):
            continue
        seat, is_plan = event["seat"], event["type"] == "orders"
        if is_plan or seat not in plan_checked:
            causes, elsewhere = _causes(by_seat[seat], running.get(index), seat, queued_at)
            checked = any(event["salt"] in mail.salts for mail in causes + elsewhere)
            if not checked and causes and all(mail.salts for mail in causes + elsewhere):
                mail_id, finding.event = causes[-1].id, index
                finding.problem = f"its salt is not that of mail in-{mail_id}, which ordered it"
                return
        else:
            checked = plan_checked[seat]
        if is_plan:
            plan_checked[seat], queued_at = checked, None
        else:
            finding.salts += checked
            finding.salts_unchecked += not checked


def _causes(
    mails: Sequence[OrderMail], running: OrderMail | None, seat: int, queued_at: int | None
) -> tuple[list[OrderMail], list[OrderMail]]:
    """Of the seat's mails, those that ordered an event, and those that only may have."""
    causes = [running] if running and running.seat == seat else []
    # Without a mail that was running, one whose position is lost may be the true cause.
    elsewhere = [] if causes else [mail for mail in mails if mail.position_lost]
    if queued_at is not None and (not causes or queued_at in causes[0].events):
        causes += _queuers(mails, queued_at)
    return causes, elsewhere


def _queuers(mails: Sequence[OrderMail], index: int) -> list[OrderMail]:
    """The last mail to queue orders before an event.

    There are several if no event came between them, since a retried mail runs out of order.
    """
    before = [m for m in mails if m.queued and not m.position_lost and m.events.stop <= index]
    last = max((mail.events.stop for mail in before), default=0)
    return [mail for mail in before if mail.events.stop == last]

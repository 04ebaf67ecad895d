"""Remembers the mail that the IMAP server lists but will not hand over, and who waits for it."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from pbem.mail.mailbox import Withheld
from pbem.mail.reading import read_headers, read_mail
from pbem.messages import Message
from pbem.orders import read_orders
from pbem.orders.requests import Show
from pbem.service.core.drafts import Draft
from pbem.service.core.people import person_at
from pbem.service.core.tokens import Holder, Purpose
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.deadlines.delays import NOTICEABLE
from pbem.service.deadlines.uptime import record_outage
from pbem.service.incoming import inbox
from pbem.service.outgoing.alerts import alert_host_of
from pbem.service.outgoing.posting import post_alone
from pbem.store.dialects import lock_name
from pbem.store.marks import set_mark, within_cap
from pbem.store.tables import Game, Mail, Mark

PREFIX = "withheld "
_WAIT_FOR_A_PLAYERS = timedelta(days=1)
_WAIT_FOR_ANYONES = timedelta(minutes=15)
_MOST_LISTED = 20


@dataclass
class _Note:
    """The value of a mail's mark, whose moment is that of the first failure."""

    came_after: float
    """The last poll that did not list it."""
    has_header: bool = False
    seat_id: int | None = None
    reported: bool = False


def names(session: Session, start: str) -> list[str]:
    query = select(Mark.name).where(col(Mark.name).startswith(start, autoescape=True))
    # SQLite's LIKE ignores letter case, and folder names do not.
    return [name for name in session.exec(query) if name.startswith(start)]


def note(work: UnitOfWork, name: str, headers: bytes | None, last_poll: datetime | None) -> None:
    """Record a failure to fetch a mail, and whose it is if its header came."""
    lock_name(work.session, PREFIX)
    mark = work.session.get(Mark, name)
    known = _read(mark) if mark else _Note(last_poll.timestamp() if last_poll else 0)
    if headers is not None:
        holder = _writer(work, headers)
        known.has_header, known.seat_id = True, holder.seat.id if holder and holder.seat else None
    set_mark(work.session, name, mark.at if mark else work.now, json.dumps(asdict(known)))


def report(work: UnitOfWork, mails: dict[str, Withheld]) -> None:
    """Tell the host, in one letter, of those of these mails that they have not heard of."""
    lock_name(work.session, PREFIX)
    notices = []
    for name, mail in mails.items():
        mark = work.session.get(Mark, name)
        if mark is None or (known := _read(mark)).reported:
            continue
        known.reported = True
        set_mark(work.session, name, mark.at, json.dumps(asdict(known)))
        headers = read_headers(mail.headers or b"")
        facts = {"folder": mail.place.folder, "uid": mail.place.uid, "sender": headers.sender}
        facts |= {"since": mark.at, "detail": mail.reason}
        notices.append(Message("mail-withheld", facts, headers.subject[:200]))
        _tell_writer(work, mail.headers or b"")
    if more := len(notices[_MOST_LISTED:]):
        notices[_MOST_LISTED:] = [Message("more-mail-withheld", {"count": more})]
    if notices:
        alert_host_of(work, None, notices)


def _tell_writer(work: UnitOfWork, raw: bytes) -> None:
    holder, headers = _writer(work, raw), read_headers(raw)
    person = person_at(work.session, headers.sender)
    if not (holder and person and person.id == holder.person.id and person.gets_mail):
        return
    if within_cap(work.session, f"withheld notice {person.id}", work.now, 1, timedelta(days=1)):
        game = work.session.get_one(Game, holder.seat.game_id).name if holder.seat else None
        draft = Draft(address=headers.sender, in_reply_to=headers.message_id)
        draft.tell("your-mail-is-withheld", game=game)
        post_alone(work, person, draft)


def _writer(work: UnitOfWork, headers: bytes) -> Holder | None:
    """Who wrote a reply, as far as its header shows. None for mail that would not run."""
    tag = inbox.tag_of(work.server, work.session, read_headers(headers), ())
    mail = read_mail(headers, None, work.server.settings.trusted_authserv)
    would_run = tag.purpose == Purpose.REPLY and not (mail.automatic or mail.dmarc_failed)
    return tag.holder if would_run and not mail.bounce else None


def holds_up(game: LoadedGame, expiry: datetime) -> bool:
    """Whether a turn should wait a little longer for a mail that may hold timely orders."""
    assert game.timer
    turn = timedelta(seconds=game.clock.length)
    movers = [seat.id for seat in game.players if game.may_order(seat)]
    for mark in game.session.exec(select(Mark).where(col(Mark.name).startswith(PREFIX))):
        known = _read(mark)
        is_timely = game.timer.started <= mark.at.timestamp() and (
            known.came_after < expiry.timestamp()
        )
        if is_timely and (known.seat_id in movers or not known.has_header):
            longest = _WAIT_FOR_A_PLAYERS if known.has_header else _WAIT_FOR_ANYONES
            if abs(game.now - mark.at) < min(turn, longest):
                return True
    return False


def was_sent_again(work: UnitOfWork, raw: bytes, since: datetime) -> bool:
    """Whether the writer, having had no answer, sent the same words in a mail that did come."""
    holder, text = _writer(work, raw), read_mail(raw).text
    reading = read_orders(text, None)
    only_asks = not reading.mistakes and all(isinstance(order, Show) for order in reading.orders)
    if only_asks or not (holder and holder.seat):  # a question may be answered twice
        return False
    later = select(Mail.raw).where(Mail.seat_id == holder.seat.id, Mail.received_at > since)
    words = text.split()
    return any(copy and read_mail(copy).text.split() == words for copy in work.session.exec(later))


def give_back_wait(work: UnitOfWork, raw: bytes, since: datetime) -> None:
    """Give back the time for which a mail was withheld, if its writer's turn is still running."""
    holder = _writer(work, raw)
    seat = holder.seat if holder else None
    if seat and work.now - since > NOTICEABLE:
        game = LoadedGame(work, work.session.get_one(Game, seat.game_id))
        if game.timer and game.timer.started <= since.timestamp() and seat in game.movers:
            record_outage(work, "mailbox", since, work.now, seat.game_id)


def _read(mark: Mark) -> _Note:
    return _Note(**json.loads(mark.value))

"""Hands letters to the sender, and records what the relay made of them."""

import logging
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, exists, func, or_, update
from sqlalchemy import select as select_columns
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from pbem.letters.content import Kind
from pbem.log import log, without_tokens
from pbem.mail.verdict import Outcome, Verdict
from pbem.service.core.people import address_key
from pbem.service.core.server import Server
from pbem.service.core.work import UnitOfWork
from pbem.service.deadlines import delays
from pbem.service.deadlines.uptime import end_backoffs
from pbem.service.delivery.bounces import count_bounce
from pbem.service.delivery.claimed import ClaimedLetter, claimed_letters
from pbem.service.outgoing.alerts import alert_host
from pbem.service.outgoing.parts import keys_of, load_parts, stored_letter
from pbem.service.outgoing.posting import URGENT
from pbem.service.transaction import transaction
from pbem.store.dialects import lock_name
from pbem.store.marks import marked_at, set_mark
from pbem.store.statuses import LetterStatus
from pbem.store.tables import QUEUED, Letter, Mark

RETRIED_FOR = timedelta(days=5)
RELAY_OK, RELAY_TROUBLE = "relay ok", "relay trouble"
_FIRST_REFUSED = "first refused"
"""The mark of the first recipient whom the relay has refused since a letter last left."""
_FIRST_RETRY, _LONGEST_RETRY = 2, 3600
_FEWEST_TRIES = 10
"""So that five days with no daemon, or a jump of the clock, do not use up a letter's tries."""
_RELAY_PATIENCE = timedelta(minutes=15)
_DAY = timedelta(days=1)


Delivery = tuple[ClaimedLetter, Verdict | None]
"""No verdict: the letter was not tried."""

_earlier = aliased(Letter)
_DUE = (
    select_columns(
        col(Letter.id),
        col(Letter.ref),
        col(Letter.game_id),
        col(Letter.envelope_from),
        col(Letter.recipient),
        col(Letter.inline),
        col(Letter.attached),
        col(Letter.priority),
    )
    .where(
        QUEUED,
        col(Letter.claimed_by).is_(None),
        or_(col(Letter.next_try_at).is_(None), col(Letter.next_try_at) <= bindparam("now")),
        col(Letter.recipient).not_in(bindparam("busy", expanding=True)),
        ~exists().where(
            col(_earlier.status) == bindparam("queued", "queued", literal_execute=True),
            col(_earlier.lane) == Letter.lane,
            col(_earlier.id) < Letter.id,
        ),
    )
    .order_by(col(Letter.priority), col(Letter.id))
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True, of=Letter)
)
_THESE = col(Letter.id).in_(bindparam("ids", expanding=True))
_CLAIM = update(Letter).where(_THESE).values(claimed_by=bindparam("daemon"))
_LOCKED = select(Letter).where(_THESE).order_by(col(Letter.id)).with_for_update()


def exchange(
    server: Server, daemon: str, done: Sequence[Delivery], most: int, busy: Collection[str] = ()
) -> list[ClaimedLetter]:
    """Record deliveries and claim more letters in one commit, passing over `busy` recipients."""
    with transaction(server) as work:
        lines = _record(work, daemon, done) if done else []
        letters = _claim(work, daemon, most, busy) if most > 0 else []
    for fields in lines:
        level = logging.INFO if fields["outcome"] == Outcome.SENT else logging.WARNING
        log("mail out", level=level, **fields)
    return letters


def release_claims(server: Server, daemon: str, in_hand: Collection[int]) -> None:
    """After a failed exchange, whose commit may have got through although its answer did not."""
    with server.database.write() as session:
        ours = update(Letter).where(QUEUED, col(Letter.claimed_by) == daemon)
        session.exec(ours.where(col(Letter.id).not_in(in_hand)).values(claimed_by=None))


def _claim(work: UnitOfWork, daemon: str, most: int, busy: Collection[str]) -> list[ClaimedLetter]:
    connection = work.session.connection()
    due = connection.execute(_DUE, {"now": work.now, "most": most, "busy": list(busy)}).all()
    if due and (limit := work.server.settings.relay.daily_limit):
        due = _within_limit(work, due, limit)
    if not due:
        return []
    connection.execute(_CLAIM, {"ids": [row.id for row in due], "daemon": daemon})
    parts = load_parts(work.session, {key for row in due for key in keys_of(row)})
    found = []
    for row in due:
        if stored := stored_letter(parts, row):
            found.append((row, stored))
        else:
            _lost(work, work.session.get_one(Letter, row.id))
    return claimed_letters(work, found)


def _lost(work: UnitOfWork, letter: Letter) -> None:
    letter.status, letter.claimed_by = LetterStatus.FAILED, None
    letter.detail = "its text is missing from the database"
    log("letter lost", level=logging.ERROR, letter=letter.id, to=letter.recipient)
    delays.give_back_wait(work, letter)
    alert_host(work, "lost", "letter-lost", address=letter.recipient, letter=letter.id)


def sent_in_a_day(work: UnitOfWork) -> int:
    lately = col(Letter.sent_at) > work.now - _DAY
    return work.session.exec(select(func.count()).select_from(Letter).where(lately)).one()


def _within_limit(work: UnitOfWork, due: Sequence[Any], limit: int) -> Sequence[Any]:
    """The due letters that fit the daily limit, whose last tenth is kept for urgent ones."""
    lock_name(work.session, "daily limit")
    count = select(func.count()).select_from(Letter)
    used = sent_in_a_day(work)
    used += work.session.exec(count.where(QUEUED, col(Letter.claimed_by).is_not(None))).one()
    allowed = [
        row
        for place, row in enumerate(due, used)
        if place < (limit if row.priority == URGENT else limit - limit // 10)
    ]
    if len(allowed) < len(due):
        set_mark(work.session, RELAY_TROUBLE, work.now)
        alert_host(work, "daily limit", "daily-limit", limit=limit)
    return allowed


def _record(work: UnitOfWork, daemon: str, done: Sequence[Delivery]) -> list[dict[str, Any]]:
    session, lines = work.session, []
    ids = [claimed.letter_id for claimed, _ in done]
    letters = {letter.id: letter for letter in session.exec(_LOCKED, params={"ids": ids})}
    if any(verdict and verdict.outcome == Outcome.SENT for _, verdict in done):
        set_mark(session, RELAY_OK, work.now)
    for claimed, verdict in done:
        letter = letters.get(claimed.letter_id)
        if letter is None or not _is_news(letter, daemon, verdict):
            continue
        letter.claimed_by = None
        if verdict is None:
            continue
        if claimed.written and letter.recipient:  # not if it has been erased meanwhile
            letter.subject = claimed.written.subject or letter.subject
        letter.attempts, letter.detail = letter.attempts + 1, without_tokens(verdict.detail)
        if verdict.outcome == Outcome.SENT:
            delays.give_back_wait(work, letter)
            letter.status, letter.sent_at = LetterStatus.SENT, work.now
        elif verdict.outcome == Outcome.BAD_MAILBOX and _may_be_the_relay(work, letter):
            _refused(work, letter, verdict)
        elif verdict.outcome == Outcome.BAD_MAILBOX:
            delays.give_back_wait(work, letter)
            count_bounce(work, letter)
        elif verdict.outcome == Outcome.RELAY:
            _relay_failed(work, letter, verdict)
        else:
            _refused(work, letter, verdict)
        fields = {"letter": letter.id, "to": letter.recipient, "kind": letter.kind}
        detail = {} if verdict.outcome == Outcome.SENT else {"detail": letter.detail}
        lines.append(fields | {"outcome": verdict.outcome} | detail)
    session.flush()
    return lines


def _is_news(letter: Letter, daemon: str, verdict: Verdict | None) -> bool:
    """Whether a verdict counts: the letter may have been cancelled, bounced or claimed anew."""
    if verdict and verdict.outcome == Outcome.SENT:
        return letter.status not in (LetterStatus.SENT, LetterStatus.BOUNCED)
    if letter.status != LetterStatus.QUEUED:
        letter.claimed_by = None
    return letter.claimed_by == daemon


def _relay_failed(work: UnitOfWork, letter: Letter, verdict: Verdict) -> None:
    """Note that the relay is down. The whole queue waits, and the sender paces the retries."""
    letter.trouble = Outcome.RELAY
    set_mark(work.session, RELAY_TROUBLE, work.now)
    if verdict.permanent or work.now - letter.created_at > _RELAY_PATIENCE:
        alert_host(work, "relay", "relay-trouble", detail=letter.detail)


def _refused(work: UnitOfWork, letter: Letter, verdict: Verdict) -> None:
    letter.trouble = verdict.outcome
    unproven = verdict.outcome == Outcome.POLICY and not _others_got_through(
        work, letter.created_at
    )
    if unproven or verdict.outcome == Outcome.BAD_MAILBOX:
        letter.trouble = Outcome.RELAY
    wait = min(_FIRST_RETRY * 2 ** min(letter.attempts - 1, 20), _LONGEST_RETRY)
    letter.next_try_at = work.now + timedelta(seconds=wait)
    if letter.trouble in (Outcome.RECIPIENT, Outcome.POLICY):
        delays.stop_earning(work, letter, letter.next_try_at)
    if work.now - letter.created_at >= RETRIED_FOR and letter.attempts >= _FEWEST_TRIES:
        letter.status = LetterStatus.FAILED
        delays.give_back_wait(work, letter)
    facts = {"address": letter.recipient, "detail": letter.detail, "letter": letter.id}
    if letter.kind == Kind.ALERT:
        return
    if letter.status == LetterStatus.FAILED:
        alert_host(work, f"failed {letter.person_id}", "letter-failed", **facts)
    elif verdict.outcome == Outcome.POLICY or (
        verdict.outcome == Outcome.MESSAGE and letter.attempts > 2
    ):
        alert_host(work, "refused", "letter-held", **facts)


def _may_be_the_relay(work: UnitOfWork, letter: Letter) -> bool:
    """Whether "no such mailbox" may be what the relay says of everyone, as nothing has left."""
    session, reader = work.session, address_key(letter.recipient)
    if _others_got_through(work, letter.created_at):
        return False
    last = session.exec(select(Mark.at, Mark.value).where(Mark.name == _FIRST_REFUSED)).first()
    if last is None or _others_got_through(work, last[0]):
        set_mark(session, _FIRST_REFUSED, work.now, reader)
    elif last[1] != reader:
        set_mark(session, RELAY_TROUBLE, work.now)
        alert_host(work, "all refused", "all-recipients-fail", detail=letter.detail)
        return True
    waiting = select(Letter.id).where(QUEUED, Letter.recipient != letter.recipient)
    return session.exec(waiting.limit(1)).first() is not None


def _others_got_through(work: UnitOfWork, since: datetime) -> bool:
    last = marked_at(work.session, RELAY_OK)
    return last is not None and last >= since


def try_everything_now(server: Server) -> None:
    with server.database.write() as session:
        end_backoffs(session)

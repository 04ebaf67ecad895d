"""Letters that came back: which one it was, whose fault, and who must know."""

import logging
from datetime import timedelta

from sqlmodel import col, select

from pbem.letters.content import Kind
from pbem.log import log, without_tokens
from pbem.mail.diagnosis import Failure
from pbem.mail.reading import Bounce
from pbem.messages import Message
from pbem.service.core import tokens
from pbem.service.core.people import address_key
from pbem.service.core.tokens import Purpose
from pbem.service.core.work import UnitOfWork
from pbem.service.deadlines import delays
from pbem.service.delivery import redelivery, suspensions
from pbem.service.outgoing.alerts import alert_host, alert_host_of
from pbem.service.outgoing.copies import sendings_of
from pbem.store.marks import marked_at, set_mark
from pbem.store.statuses import CAME_BACK, LetterStatus, MailOutcome, PersonStatus
from pbem.store.tables import Letter, Mail, Person

BOUNCES_TO_SUSPEND = 3
BOUNCES_FORGOTTEN_AFTER = timedelta(days=30)
_FAILED = "came back"
"""The `trouble` of a letter that came back, once its failure has been dealt with."""
_MOST_IDS_TRIED = 10
_MOST_AT_ONCE = 400
_RELAY_SUSPECTED_FOR = sum(redelivery.WAITS, timedelta(hours=1))


def bounced_letter(work: UnitOfWork, own_token: str | None, bounce: Bounce) -> Letter | None:
    """The letter whose secret the bounce knows: its bounce address, or its returned headers."""
    for token in tokens.find_tokens([own_token or "", *bounce.returned_ids])[:_MOST_IDS_TRIED]:
        letter = tokens.named_letter(work.session, token)
        if letter and token == tokens.sign(work.server, letter.ref, Purpose.BOUNCE):
            return letter
        if letter and token in letter.message_id:
            # Copies share the token. If no Message-ID tells them apart, it is the last that left.
            sendings = sendings_of(work.session, letter)
            named = [one for one in sendings if one.message_id in bounce.returned_ids]
            left = [one for one in sendings if one.sent_at or one.claimed_by]
            return (named or left or [letter])[-1]
    return None


def take_bounce(work: UnitOfWork, mail: Mail, bounce: Bounce) -> MailOutcome:
    letter = bounced_letter(work, mail.token, bounce)
    if letter is None:
        return MailOutcome.BOUNCE_OF_NO_LETTER
    mail.game_id, mail.seat_id, mail.person_id = letter.game_id, letter.seat_id, letter.person_id
    if not bounce.final:
        return MailOutcome.BOUNCE
    if letter.game_id and (
        bounce.bad_mailbox or (bounce.cause.is_ours and redelivery.is_a_call(letter))
    ):
        work.lock_game(letter.game_id)  # games are locked before their letters
    work.session.refresh(letter, with_for_update=True)
    blames_relay = bounce.bad_mailbox and _all_bounced_lately(work, letter)
    dealt_with = letter.trouble == _FAILED and (blames_relay or not bounce.bad_mailbox)
    if dealt_with or letter.status == LetterStatus.BOUNCED:
        return MailOutcome.BOUNCE_REPEATED
    if letter.status == LetterStatus.QUEUED:  # the bounce was quicker than the sender's commit
        delays.give_back_wait(work, letter)
        letter.status, letter.sent_at, letter.claimed_by = LetterStatus.SENT, work.now, None
    reason = without_tokens("".join(filter(str.isprintable, bounce.reason)))
    letter.detail = CAME_BACK + (bounce.status or "no status") + (reason and f", {reason}")
    letter.trouble = _FAILED
    log("letter came back", level=logging.WARNING, letter=letter.id, cause=bounce.cause)
    if blames_relay:
        redelivery.try_again(work, letter, Failure.SENDER)
    elif bounce.bad_mailbox:
        _count_unless_all_bounced(work, letter)
    else:
        sequel = redelivery.try_again(work, letter, bounce.cause) if bounce.cause.is_ours else None
        if letter.kind != Kind.ALERT:
            _report(work, letter, bounce.cause, sequel)
    return MailOutcome.BOUNCE


def _all_bounced_lately(work: UnitOfWork, letter: Letter) -> bool:
    when = marked_at(work.session, _all_bounced_mark(letter))
    return when is not None and work.now - when < _RELAY_SUSPECTED_FOR


def _all_bounced_mark(letter: Letter) -> str:
    return f"all bounced {letter.game_id or 0}"


def _count_unless_all_bounced(work: UnitOfWork, letter: Letter) -> None:
    """If every letter of one moment has bounced, the fault is the relay's: undo their counts."""
    near = col(Letter.id).between(letter.id - _MOST_AT_ONCE, letter.id + _MOST_AT_ONCE)
    same = Letter.created_at == letter.created_at, Letter.game_id == letter.game_id
    query = select(Letter).where(near, *same, col(Letter.person_id) != letter.person_id)
    others = work.session.exec(query.order_by(col(Letter.id))).all()
    if not others or any(other.status != LetterStatus.BOUNCED for other in others):
        count_bounce(work, letter)
        return
    set_mark(work.session, _all_bounced_mark(letter), work.now)
    for other in others:
        person = work.session.get_one(Person, other.person_id)
        if person.status == PersonStatus.SUSPENDED:
            suspensions.lift(work, person, invite=False)
        person.bounces = max(0, person.bounces - 1)
        other.status = LetterStatus.SENT
    for each in (*others, letter):
        redelivery.try_again(work, each, Failure.SENDER)
    alert_host(work, "all refused", "all-recipients-fail", detail=letter.detail)


def _report(work: UnitOfWork, letter: Letter, cause: Failure, sequel: Message | None) -> None:
    """Tell the host, once a day for each reader and cause, and of what it means for a turn."""
    facts = _facts_of(letter)
    notices = [Message("letter-came-back", facts)]
    if cause.is_ours:
        notices = [Message("letter-undelivered", facts | {"cause": cause})]
    # A spent quota fails everyone's letters, and more alerts would only spend more of it.
    topic = f"came back {cause} {'' if cause == Failure.SENDER else address_key(letter.recipient)}"
    if sequel:
        notices.append(sequel)
        topic += f" {sequel.code} {letter.game_id}"
    alert_host_of(work, topic, notices)


def _facts_of(letter: Letter) -> dict[str, object]:
    return {"address": letter.recipient, "detail": letter.detail, "letter": letter.id}


def count_bounce(work: UnitOfWork, letter: Letter) -> None:
    """The letter's mailbox does not exist."""
    letter.status = LetterStatus.BOUNCED
    person = work.session.get(Person, letter.person_id) if letter.person_id else None
    if person is None or not person.gets_mail or person.address != letter.recipient:
        return
    if letter.kind == Kind.SIGN_IN:
        return  # anyone can have one sent
    if person.bounced_at and person.bounced_at + BOUNCES_FORGOTTEN_AFTER < work.now:
        person.bounces = 0
    person.bounces, person.bounced_at = person.bounces + 1, work.now
    # No second letter follows an invitation, so there is nothing to wait for.
    if person.bounces >= BOUNCES_TO_SUSPEND or letter.kind == Kind.INVITATION:
        suspensions.suspend(work, person)
    else:
        left = BOUNCES_TO_SUSPEND - person.bounces
        alert_host(work, f"bounced {person.id}", "letter-bounced", left=left, **_facts_of(letter))

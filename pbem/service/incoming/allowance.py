"""Limits on answering one seat's mail, which end loops and floods."""

from datetime import timedelta

from pbem.letters.content import Kind
from pbem.service.incoming.reply import Reply
from pbem.store.marks import within_cap

MAILS_AN_HOUR = 2000
IDLE_ANSWERS = 10
MUTED_FOR = timedelta(days=1)
_HOUR = timedelta(hours=1)


def within_hourly_limit(reply: Reply) -> bool:
    """Count the mail, and say whether it may run."""
    seat, work = reply.maybe_seat, reply.work
    if seat is None:
        return within_cap(work.session, f"mails {reply.person.id}", work.now, MAILS_AN_HOUR, _HOUR)
    if seat.hour_began is None or seat.hour_began + _HOUR <= work.now:
        seat.hour_began, seat.mails_this_hour = work.now, 0
    seat.mails_this_hour += 1
    if seat.mails_this_hour == MAILS_AN_HOUR + 1:
        reply.draft.kind = Kind.REJECTED
        reply.draft.tell("over-limit", most=MAILS_AN_HOUR, until=seat.hour_began + _HOUR)
        reply.open_answer()
    return seat.mails_this_hour <= MAILS_AN_HOUR


def is_muted(reply: Reply) -> bool:
    seat = reply.maybe_seat
    return seat is not None and seat.muted_until is not None and seat.muted_until > reply.work.now


def may_answer(reply: Reply, anything_ran: bool) -> bool:
    """Count a mail in which nothing ran, and withdraw its answer if there have been too many."""
    seat, work = reply.maybe_seat, reply.work
    if reply.mail.form and not anything_ran:
        return True  # no page is an auto-responder, and its offers need their letters
    if seat is None:
        name = f"idle {reply.person.id}"
        return anything_ran or within_cap(work.session, name, work.now, IDLE_ANSWERS, MUTED_FOR)
    if anything_ran:
        seat.idle_answers, seat.muted_until = 0, None
    elif is_muted(reply):
        del reply.game.drafts.by_seat[seat.id]
        return False
    else:
        seat.idle_answers += 1
        if seat.idle_answers == IDLE_ANSWERS:
            seat.idle_answers, seat.muted_until = 0, work.now + MUTED_FOR
            reply.draft.tell("muted", count=IDLE_ANSWERS)
    return True

"""Whether a mail with a good token is its holder's, and the question about a new address."""

from collections.abc import Sequence
from datetime import timedelta

from pbem.letters.content import Kind
from pbem.log import without_tokens
from pbem.mail.reading import read_mail
from pbem.orders.words import shorten
from pbem.service.core import tokens
from pbem.service.core.aliases import aliases_of, mailbox_of, owner_of_alias, owners_of_mailbox
from pbem.service.core.people import addresses_of
from pbem.service.games.lines import as_proposal, likely_orders, read_lines
from pbem.service.incoming import answering, conversation, offers, strangers
from pbem.service.incoming.offers import NO, YES
from pbem.service.incoming.reply import CONFIRMATION_LASTS, Reply
from pbem.store.marks import within_cap
from pbem.store.statuses import MailOutcome, Role
from pbem.store.tables import GameAlias, Mail

_DAY = timedelta(days=1)
_LONGEST_SHOWN = 1_000


def answer(reply: Reply) -> MailOutcome:
    """Answer the mail as its sender's address allows."""
    session, person, sender = reply.work.session, reply.person, reply.mail.sender
    registered: Sequence[str] = [person.address]
    if sender not in registered or len(reply.incoming.headers.recipients) > 1:
        registered = addresses_of(session, [person.id])
    if sender is None:
        return MailOutcome.UNKNOWN_ADDRESS
    owners = {person.id} if sender in registered else owners_of_mailbox(session, sender)
    if owners == {person.id}:
        spellings = (one for one in registered if mailbox_of(one) == mailbox_of(sender))
        reply.draft.address = sender if sender in registered else next(spellings)
    else:
        reply.by_alias = person.id in (owners or {person.id}) and sender in _aliases(reply)
    is_theirs = owners == {person.id} or reply.by_alias
    held = _asked_about(reply)
    may_answer = held and (is_theirs or sender == held.sender)
    if held and may_answer and (outcome := _take_answer(reply, held, registered)):
        return outcome
    if is_theirs:
        return answering.answer(reply, [*registered, sender])
    if _may_be_alias(reply, sender):
        return _ask(reply, sender)
    return strangers.answer_unknown_address(reply)


def _aliases(reply: Reply) -> Sequence[str]:
    game = reply.maybe_game
    return aliases_of(reply.work.session, [reply.person.id], game.row.id) if game else ()


def _may_be_alias(reply: Reply, address: str) -> bool:
    session, person, seat = reply.work.session, reply.person, reply.maybe_seat
    if not (seat and seat.role != Role.VACANT and person.gets_mail):
        return False
    if tokens.read_address(reply.work.server.settings, address):
        return False
    owners = owners_of_mailbox(session, address) or {person.id}
    return person.id in owners and owner_of_alias(session, address) in (None, person.id)


def _ask(reply: Reply, address: str) -> MailOutcome:
    """Show the player the address and its orders. As a confirmation, this ends no open offer."""
    work, draft = reply.work, reply.draft
    if within_cap(work.session, f"alias {reply.seat.id}", work.now, 1, _DAY):
        typed = conversation.read(reply, reply.incoming.text)
        is_talk = conversation.is_an_answer(reply)
        lines = [conversation.as_message(reply)] if is_talk else typed
        orders = likely_orders(*offers.with_answer_spelt_out(reply, lines))
        shown = [order.partition("\n")[0] for order in as_proposal(orders)]
        words = shorten(without_tokens(reply.incoming.text), _LONGEST_SHOWN)
        draft.notices, draft.in_reply_to, draft.shows_board = [], None, True
        draft.tell("confirm-alias", words, address=address, orders=shown)
        reply.mail.first_event = reply.mail.last_event = reply.game.log.length
        _open_question(reply, reply.mail)
    return MailOutcome.UNKNOWN_ADDRESS


def _open_question(reply: Reply, held: Mail) -> None:
    draft = reply.draft
    draft.kind, draft.confirms, draft.asks_about = Kind.CONFIRMATION, True, held.id
    reply.open_answer()


def _asked_about(reply: Reply) -> Mail | None:
    """The mail about whose address the answered letter asked, if that question is still open."""
    work, letter = reply.work, reply.letter
    held = work.session.get(Mail, letter.asks_about) if letter and letter.asks_about else None
    if not (held and held.sender and held.token) or held.sender in _aliases(reply):
        return None
    is_good = tokens.is_good(work.server, held.token, tokens.Holder(reply.person, reply.seat))
    in_time = work.now <= held.received_at + CONFIRMATION_LASTS
    return held if is_good and in_time and _may_be_alias(reply, held.sender) else None


def _take_answer(reply: Reply, held: Mail, registered: Sequence[str]) -> MailOutcome | None:
    """Take a literal yes or no. None if the mail is to be answered like any other."""
    work, draft, seat = reply.work, reply.draft, reply.seat
    orders = {order for n in read_lines(reply.game, reply.incoming.text) for order in n.orders}
    answers = orders & {YES, NO}
    if len(answers) != 1:
        if likely_orders(*conversation.read(reply, reply.incoming.text)):
            return None
        if not within_cap(work.session, f"alias again {held.id}", work.now, 1, CONFIRMATION_LASTS):
            return None
        draft.tell("alias-needs-a-yes", address=held.sender)
        _open_question(reply, held)
        return MailOutcome.NO_ORDERS
    reply.mail.first_event = reply.mail.last_event = reply.game.log.length
    draft.shows_board = True
    runs = YES in answers and _is_still_meant(reply, held)
    if NO in answers:
        seat.revoked = f"{seat.revoked or ''} {tokens.ref_of(held.token or '')}".strip()
        draft.tell("alias-refused", address=held.sender)
    else:
        sender = held.sender or ""
        work.session.add(GameAlias(game_id=seat.game_id, person_id=reply.person.id, address=sender))
        draft.tell("alias-added", address=held.sender, runs=runs)
    if orders - answers:
        draft.tell("only-the-answer-counted")
    if runs:
        _run(reply, held, registered)
    else:
        reply.open_answer()
    return MailOutcome.RAN


def _is_still_meant(reply: Reply, held: Mail) -> bool:
    """Not if the player or the host has moved since, as they may have sent the same again."""
    moved = offers.has_moved_since(reply.game, reply.seat, held.first_event or 0)
    return bool(held.raw) and not (held.accepted or moved)


def _run(yes: Reply, held: Mail, registered: Sequence[str]) -> None:
    """Answer the held mail as if it came now. It keeps its own salt, and its own evidence."""
    incoming = read_mail(held.raw or b"", held.envelope_from)
    letter = tokens.named_letter(yes.work.session, held.token or "")
    reply = Reply(yes.work, held, incoming, yes.person, yes.game, yes.seat, letter, by_alias=True)
    reply.draft.in_reply_to, reply.draft.address = yes.draft.in_reply_to, yes.draft.address
    held.outcome = answering.answer(reply, [*registered, held.sender or ""])
    reply.draft.notices += yes.draft.notices
    reply.open_answer()

"""Mail that lacks a good token, or a registered sender. None of its orders run."""

import re
from collections.abc import Sequence
from datetime import timedelta

from pbem.errors import UserError
from pbem.letters.content import Answer, Kind
from pbem.mail.reading import Incoming
from pbem.messages import Refused
from pbem.orders import Line, read_orders, write_order
from pbem.orders.new_game import opens_new_game
from pbem.orders.requests import Command, NewGame, Say, Set, Show
from pbem.orders.words import clean, without_bullet
from pbem.resources import WORDS
from pbem.rules.moves import Fate
from pbem.rules.orders import Capital
from pbem.service.core.drafts import Draft
from pbem.service.core.people import address_key, enrol, live_seats, may_organise, person_at
from pbem.service.core.work import UnitOfWork, number_of
from pbem.service.games.lines import (
    Account,
    as_proposal,
    is_a_move,
    likely_orders,
    read_lines,
    read_typed,
)
from pbem.service.incoming.handlers import information, organising, preferences
from pbem.service.incoming.reply import Reply
from pbem.service.outgoing.posting import post_alone
from pbem.store.marks import within_cap
from pbem.store.statuses import MailOutcome
from pbem.store.tables import Game, Mail, Seat

FRESH_LETTERS_A_DAY = 10
STRANGERS_A_DAY = 20
WARNINGS_A_DAY = 3
_MOST_UNUSED_SHOWN = 10
_DAY = timedelta(days=1)
_ONCE = timedelta(days=365)


def answer_without_token(work: UnitOfWork, mail: Mail, incoming: Incoming) -> MailOutcome:
    server, session, sender = work.server, work.session, mail.sender
    if sender is None:
        return MailOutcome.NO_SENDER
    reading = read_orders(incoming.text, None)
    new_game = any(map(_is_a_new_game, reading.lines))
    person = person_at(session, sender)
    if person is None and new_game and may_organise(server, sender):
        try:
            person = enrol(server, session, WORDS["organiser"], sender)
        except UserError:
            return MailOutcome.NO_SENDER
    if person is None:
        return _answer_stranger(work, mail) if reading.orders or new_game else MailOutcome.STRANGER
    rejoining = not person.gets_mail
    if rejoining and Command("join") not in reading.orders:
        return MailOutcome.UNSUBSCRIBED
    if not within_cap(session, f"fresh {person.id}", work.now, FRESH_LETTERS_A_DAY, _DAY):
        return MailOutcome.NO_TOKEN_UNANSWERED
    reply = Reply(work, mail, incoming, person)
    reply.draft.address = sender
    if rejoining:
        reply.is_confirmed(Command("join"), "confirm-rejoin")
    elif new_game:
        _propose_game(reply)
    else:
        _send_fresh_letter(reply)
    reply.close_answer()
    return MailOutcome.NO_TOKEN


def _answer_stranger(work: UnitOfWork, mail: Mail) -> MailOutcome:
    """Tell someone unknown what this address is, once, as their address may be forged."""
    session, now = work.session, work.now
    if not (
        within_cap(session, "strangers", now, STRANGERS_A_DAY, _DAY)
        and within_cap(session, f"stranger {address_key(mail.sender)}", now, 1, _ONCE)
    ):
        return MailOutcome.STRANGER
    draft = Draft(address=mail.sender, in_reply_to=mail.message_id)
    draft.tell("stranger")
    post_alone(work, None, draft)
    return MailOutcome.STRANGER_ANSWERED


def _is_a_new_game(line: Line) -> bool:
    """Whether it is one or was meant as one, so that a faulty one is answered too."""
    if line.mistake and opens_new_game(without_bullet(clean(line.whole.partition(" / ")[0]))):
        return True
    return any(isinstance(order, NewGame) for order in line.orders)


def _propose_game(reply: Reply) -> None:
    draft, account = reply.draft, Account(read_lines(None, reply.incoming.text))
    order = next((o for o in likely_orders(*account.lines) if isinstance(o, NewGame)), None)
    try:
        if order:
            organising.can_create(reply, order)
    except Refused as refused:
        draft.notices.append(refused.message)
    if order is None or draft.notices or account.errors:
        if order and not draft.notices and account.board is not None:
            draft.proposal = as_proposal([order])
        draft.kind, draft.answer = Kind.REJECTED, Answer(account.report(Fate.FINE), draft.proposal)
        return
    organising.new_game(reply, order)
    if unused := [line.text for line in account.lines if line.is_chat]:
        draft.tell("lines-not-used", "\n".join(unused[:_MOST_UNUSED_SHOWN]))


def _send_fresh_letter(reply: Reply) -> None:
    """Send one letter, from the game that the mail names or else the most pressing one."""
    work, draft, incoming = reply.work, reply.draft, reply.incoming
    seats = live_seats(work.session, reply.person)
    words = set(re.findall(r"[a-z0-9-]+", f"{incoming.headers.subject} {incoming.text}".lower()))
    games = information.games_of(reply)
    due = {row["name"] for row in games if row["your_move"]}
    deadlines = {row["name"]: row["deadline"].timestamp() for row in games if row["deadline"]}

    def urgency(found: tuple[Seat, Game]) -> tuple[bool, bool, float]:
        row = found[1]
        deadline = deadlines.get(row.name, float("inf"))
        return row.lower_name not in words, row.name not in due, deadline

    draft.tell("fresh-letter", in_a_game=bool(seats))
    if len(seats) != 1:
        draft.tell("games", games=games)
    if not seats:
        return
    reply.move_to(work.lock_game(min(seats, key=urgency)[1].id))
    game, seat = reply.game, reply.seat
    reply.mail.game_id, reply.mail.seat_id = game.row.id, seat.id
    draft.kind, draft.shows_board = Kind.INFO if seat.joined else Kind.INVITATION, True
    lines = read_typed(game, seat, incoming.text, reply.today)
    _offer_for_a_yes(reply, lines)
    draft.topics += ["help"] if any(Show("help") in line.orders for line in lines) else []


def _offer_for_a_yes(reply: Reply, lines: Sequence[Line]) -> None:
    """Offer the mail's turn and messages, so that nobody has to type them again."""
    game, seat = reply.game, reply.seat
    orders = [order for line in lines for order in line.orders]
    board = any(map(is_a_move, likely_orders(*lines)))
    said = [order for order in orders if isinstance(order, Say | Capital)]
    to_move = game.row.playing and game.may_order(seat)
    if not (to_move if board else said and seat.joined):
        return
    account = Account(lines)
    if board:
        account.check(game.state, number_of(seat))
    reply.draft.proposal = [] if account.board is None else as_proposal([*account.moves, *said])
    reply.draft.answer = Answer(account.report(Fate.FINE), reply.draft.proposal)


def answer_unknown_address(reply: Reply) -> MailOutcome:
    """Answer a good token from another address: a second mailbox, or a letter that got out."""
    work, letter, sender = reply.work, reply.letter, reply.mail.sender
    if sender is None or not reply.person.gets_mail:
        return MailOutcome.UNKNOWN_ADDRESS
    asked_here = letter and letter.recipient == sender and letter.confirms
    if letter and asked_here and letter.proposal == write_order(Set("address", sender)):
        return preferences.confirm_from_new_address(reply, letter, sender)
    name = f"unknown {reply.person.id}"
    if within_cap(work.session, f"{name} {address_key(sender)}", work.now, 1, _ONCE) and within_cap(
        work.session, name, work.now, WARNINGS_A_DAY, _DAY
    ):
        reply.draft.in_reply_to, reply.draft.shows_board = None, True
        reply.draft.tell("unknown-address", address=sender)
        reply.open_answer()
        reply.close_answer()
    return MailOutcome.UNKNOWN_ADDRESS

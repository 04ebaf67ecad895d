"""Offers: what a letter proposes, and what a `yes` or a `no` in reply to it stands for."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import ColumnElement, update
from sqlmodel import col

from pbem.letters.content import Kind
from pbem.orders import Line, Order
from pbem.orders.requests import Command, Vote
from pbem.orders.sentences import Asked
from pbem.rules.events import Amended
from pbem.rules.orders import Attack
from pbem.service.core.work import LoadedGame, number_of
from pbem.service.games.lines import (
    Account,
    as_proposal,
    is_a_move,
    likely_orders,
    read_lines,
    state_at_their_turn,
)
from pbem.service.incoming.reply import CONFIRMATION_LASTS, Reply
from pbem.store.tables import Letter, Seat

YES, NO, JOIN = Command("yes"), Command("no"), Command("join")
CHECK, QUEUE = Command("check"), Command("queue")


def asked_by(reply: Reply) -> Asked:
    """What the answered letter asked, which decides what "sure" or "no thanks" means."""
    letter = reply.letter
    if letter is None:
        return Asked.NOTHING
    if letter.kind == Kind.INVITATION or (reply.is_invited and not letter.confirms):
        return Asked.INVITATION
    if letter.proposal is None:
        return Asked.NOTHING
    return Asked.CONFIRMATION if letter.confirms else Asked.OFFER


def open_offer(reply: Reply) -> Sequence[Line]:
    """What the answered letter proposed, unless that has been used, turned down or has lapsed."""
    letter = reply.letter
    if not (letter and letter.proposal):
        return []
    lapsed = has_lapsed(letter, reply.work.now, reply.maybe_game, reply.maybe_seat)
    return [] if lapsed else read_lines(reply.maybe_game, letter.proposal)


def has_lapsed(letter: Letter, now: datetime, game: LoadedGame | None, seat: Seat | None) -> bool:
    """A confirmation lapses with time, and any other offer once its reader or the host moves."""
    if letter.confirms:
        return letter.created_at + CONFIRMATION_LASTS < now
    if game is None or seat is None:
        return False
    return has_moved_since(game, seat, letter.told_to)


def has_moved_since(game: LoadedGame, seat: Seat, length: int) -> bool:
    """Whether the player has moved, or the host has amended the game, after so many events."""
    since = game.log.events_from(length)
    return seat.acted_at > length or any(isinstance(e, Amended) for e in since)


def with_answer_spelt_out(reply: Reply, lines: Sequence[Line]) -> Sequence[Line]:
    """The lines, with what the answered letter proposed in place of `yes`."""
    letter = reply.letter
    if letter is None or not any(order in (YES, NO) for line in lines for order in line.orders):
        return lines
    proposed = open_offer(reply)
    orders = likely_orders(*proposed)
    if letter.confirms and any(isinstance(order, Vote) for order in orders):
        lines = [replace(n, orders=(Vote("no"),)) if NO in n.orders else n for n in lines]
    first = next((n for n, line in enumerate(lines) if YES in line.orders), None)
    if first is None or not proposed or NO in likely_orders(*lines):
        return lines
    reply.accepts_proposal = True
    reply.confirmed = tuple(orders) if letter.confirms else ()
    again = _repeats(reply, lines, orders)
    lines = [Line(n.number, n.text) if at in again else n for at, n in enumerate(lines)]
    return [*lines[:first], *proposed, *(n for n in lines[first:] if YES not in n.orders)]


def _repeats(reply: Reply, lines: Sequence[Line], proposed: Sequence[Order]) -> set[int]:
    """The lines that only repeat what is on offer, as a pasted copy of the refused mail does."""
    account, moves = Account(lines), [order for order in proposed if is_a_move(order)]
    if moves and account.board and reply.maybe_seat and not reply.game.state.over:
        seat = number_of(reply.seat)
        account.check(state_at_their_turn(reply.game.state, seat), seat)
    whole_turn = bool(moves) and account.moves == moves
    known = {*proposed, *(replace(o, source=None) for o in proposed if isinstance(o, Attack))}
    return {
        index
        for index, line in enumerate(lines)
        if (
            (meant := likely_orders(line))
            and all(order in known or (whole_turn and is_a_move(order)) for order in meant)
        )
        or (whole_turn and line.correction == ())
    }


def offer_for(
    account: Account, first: Sequence[Order] = (), but: Sequence[Order] = ()
) -> list[str]:
    """The whole mail as it was probably meant, or nothing if that is not clear."""
    if account.board is None:
        return []
    others = [
        o for o in likely_orders(*account.lines) if not (is_a_move(o) or o in (YES, NO, *but))
    ]
    return as_proposal([*first, *account.moves, *others])


def close(reply: Reply) -> None:
    """End the answered letter's offer, in every letter that has carried it."""
    if letter := reply.letter:
        _void(reply, col(Letter.proposal) == letter.proposal)
        # Empty, unlike None, says that there was one.
        letter.proposal = letter.proposal and ""


def carry_on(reply: Reply) -> None:
    """Keep one offer open: the answer's own if it makes one, or else the answered letter's."""
    draft, letter = reply.draft, reply.letter
    if draft.proposal:
        if not draft.confirms:
            others = col(Letter.proposal) != "\n".join(draft.proposal)
            _void(reply, others & ~col(Letter.confirms))
    elif letter and not letter.confirms and draft.answer and _is_of_this_turn(reply, letter):
        draft.proposal = as_proposal(likely_orders(*open_offer(reply)))
        draft.answer = replace(draft.answer, proposal=draft.proposal, offered_before=True)


def _is_of_this_turn(reply: Reply, letter: Letter) -> bool:
    game = reply.maybe_game
    return game is not None and (game.row.id, game.log.turn_start) == (
        letter.game_id,
        letter.turn_start,
    )


def _void(reply: Reply, which: ColumnElement[bool]) -> None:
    if seat := reply.maybe_seat:
        theirs = col(Letter.game_id) == seat.game_id, col(Letter.seat_id) == seat.id
        offers = update(Letter).where(*theirs, col(Letter.proposal) != "", which)
        reply.work.session.connection().execute(offers.values(proposal=""))

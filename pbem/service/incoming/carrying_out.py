"""Carries out a mail's orders: all of them are checked, and only then does any run."""

from collections.abc import Sequence

from pbem.letters.content import Answer, Kind
from pbem.orders import Line, Order, write_order
from pbem.orders.requests import AttackOdds, BattleOdds
from pbem.orders.sentences import Asked
from pbem.rules.moves import Fate
from pbem.service.games.lines import Account, ends_turn, likely_orders
from pbem.service.incoming import offers
from pbem.service.incoming.assessing import Assessment, assess, orders_json
from pbem.service.incoming.handlers import odds
from pbem.service.incoming.handlers.registry import handler_for
from pbem.service.incoming.late import with_lateness
from pbem.service.incoming.offers import CHECK, JOIN, QUEUE, YES
from pbem.service.incoming.reply import Reply
from pbem.store.statuses import MailOutcome


def carry_out(reply: Reply, lines: Sequence[Line]) -> MailOutcome:
    """Refuse, check, queue or run the lines' orders, and draft the answer."""
    checking = CHECK in likely_orders(*lines)
    if checking and reply.person.report == "json":
        reply.draft.files.append(("orders.json", "application/json", orders_json(reply, lines)))
    found = assess(reply, lines, checking)
    if not found.passes:
        return reject(reply, found)
    if checking:
        return _report_check(reply, found)
    if reply.accepts_proposal or (found.account.moves and offers.asked_by(reply) == Asked.OFFER):
        offers.close(reply)
    return _run(reply, found.account, QUEUE in reply.orders)


def reject(reply: Reply, found: Assessment) -> MailOutcome:
    draft = reply.draft
    obstacles = with_lateness(reply, found.obstacle) if found.obstacle else []
    draft.notices = [*obstacles, *draft.notices, *found.refusals]
    is_for_now = found.state is not None and found.state is reply.game.state
    if found.offer and is_for_now and reply.game.has_a_plan(reply.seat):
        draft.tell("offer-replaces-plan")
    draft.kind, draft.shows_board = Kind.REJECTED, True
    draft.proposal = found.offer or draft.proposal
    draft.answer = Answer(found.account.report(Fate.FINE), draft.proposal)
    return MailOutcome.REJECTED


def _report_check(reply: Reply, found: Assessment) -> MailOutcome:
    draft, account, state = reply.draft, found.account, found.state
    draft.tell("checked")
    if state and account.board:
        odds.tell_odds_of(reply, state, account.board)
    for order in reply.orders:
        if isinstance(order, BattleOdds | AttackOdds) and (handler := handler_for(order)):
            handler.run(reply, order)
    if state is None or state is reply.game.state or QUEUE in reply.orders:
        draft.proposal = offers.offer_for(account, but=[CHECK])
    draft.answer = Answer(account.report(Fate.FINE), draft.proposal, checked_only=True)
    return MailOutcome.CHECKED


def _run(reply: Reply, account: Account, queueing: bool) -> MailOutcome:
    draft, moves = reply.draft, account.moves
    doubtful, draft.answer = bool(account.results), Answer()
    _run_requests(reply, account, late=False)
    if moves and queueing:
        _queue(reply, moves, doubtful)
    elif moves:
        _run_moves(reply, account)
    _run_requests(reply, account, late=True)
    account.set_fate(YES, Fate.IGNORED)
    draft.answer = Answer(account.report(Fate.QUEUED if queueing else Fate.RAN))
    return MailOutcome.QUEUED if queueing else MailOutcome.RAN


def _queue(reply: Reply, moves: Sequence[Order], doubtful: bool) -> None:
    game, seat = reply.game, reply.seat
    seat.queued, seat.queued_salt = "\n".join(map(write_order, moves)), reply.salt
    if game.state.options.together:
        seat.queued_in, owes = game.state.turn, game.planning and seat in game.movers
        reply.draft.tell("plan-queued", doubtful=doubtful, owes_a_plan=owes)
    else:
        reply.draft.tell("queued", ends_turn=ends_turn(moves), doubtful=doubtful)


def _run_moves(reply: Reply, account: Account) -> None:
    game, seat = reply.game, reply.seat
    had_a_plan = game.has_a_plan(seat)
    account.run(game, seat, reply.salt)
    reply.draft.kind = Kind.RESULT
    if had_a_plan:
        reply.draft.tell("plan-replaced" if game.has_a_plan(seat) else "plan-withdrawn")


def _run_requests(reply: Reply, account: Account, late: bool) -> None:
    """Run the orders that are not board orders: those due before the board's, or after."""
    orders = dict.fromkeys(order for line in account.lines for order in line.orders)
    for order in sorted(orders, key=lambda order: order != JOIN):
        handler = handler_for(order)
        if handler is None or handler.late != late:
            continue
        # Checked again, since what has run so far may have changed the game.
        if refusal := handler.refusal(reply, order):
            reply.draft.notices.append(refusal)
            account.set_fate(order, Fate.SKIPPED)
            continue
        asked = len(reply.draft.proposal)
        handler.run(reply, order)
        if len(reply.draft.proposal) > asked:
            account.set_fate(order, Fate.ASKED)

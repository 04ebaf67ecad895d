"""odds, and the odds in the answer to check. They are worked out when the letter is written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from pbem.messages import Refused
from pbem.orders import write_order
from pbem.orders.requests import AttackOdds, BattleOdds
from pbem.rules.orders import Attack, BoardOrder, order_to_json
from pbem.rules.review import attacks_ahead, in_sight
from pbem.rules.state import Stage, State
from pbem.service.core.work import number_of
from pbem.service.incoming.handlers.registry import handles, started
from pbem.service.incoming.reply import Reply

MOST_ODDS = 10
"""In one answer, so that no mail can keep the server busy."""


def _has_room(reply: Reply) -> bool:
    """Count one more request for odds, and say whether the answer can take it."""
    reply.odds_asked += 1
    if reply.odds_asked == MOST_ODDS + 1:
        reply.draft.tell("enough-odds", most=MOST_ODDS)
    return reply.odds_asked <= MOST_ODDS


@handles(BattleOdds)
def battle(reply: Reply, order: BattleOdds) -> None:
    if _has_room(reply):
        reply.draft.tell("odds-battle", **vars(order))


def _source_of(reply: Reply, order: AttackOdds) -> str:
    started(reply)
    view, attack = reply.view, order.attack
    own = [n for n in view.map.attackers[attack.targets[0]] if view.owner[n] == view.seat]
    if attack.source is None and len(own) != 1:
        raise Refused("odds-need-a-source", target=attack.targets[0])
    path = (attack.source or own[0], *attack.targets)
    for here, there in pairwise(path):
        if there not in view.map.borders[here]:
            raise Refused("odds-need-a-border", source=here, target=there)
    if hidden := [name for name in path[:2] if name in view.hidden]:
        raise Refused("odds-in-fog", territory=hidden[0])
    if any(view.owner[name] is None for name in set(path) - view.hidden):
        raise Refused("odds-need-armies")
    return path[0]


def _can_be_worked_out(reply: Reply, order: AttackOdds) -> None:
    _source_of(reply, order)


@handles(AttackOdds, _can_be_worked_out, late=True)
def attack(reply: Reply, order: AttackOdds) -> None:
    view, resolved = reply.view, replace(order.attack, source=_source_of(reply, order))
    _tell_odds(reply, view.armies, in_sight(resolved, view.hidden))
    _tell_of_fog(reply, resolved)


def tell_odds_of(reply: Reply, state: State, orders: Sequence[BoardOrder]) -> None:
    """Each attack's odds, on the board as the mail's trades and placings would leave it."""
    if state.stage != Stage.TURN:
        return
    attacks = [order for order in orders if isinstance(order, Attack)]
    ahead = attacks_ahead(state, number_of(reply.seat), orders)
    for whole, (order, board) in zip(attacks, ahead, strict=True):
        if board:
            _tell_odds(reply, board.armies, order)
            _tell_of_fog(reply, whole)
        elif _has_room(reply):
            reply.draft.tell("odds-depend", order=write_order(order))


def _tell_of_fog(reply: Reply, order: Attack) -> None:
    hidden = [name for name in order.targets if name in reply.view.hidden]
    if hidden and reply.odds_asked <= MOST_ODDS:
        reply.draft.tell("odds-in-fog", territory=hidden[0])


def _tell_odds(reply: Reply, armies: Mapping[str, int], order: Attack) -> None:
    if order.source is None or not _has_room(reply):
        return
    defenders = [armies[name] for name in order.targets]
    asked = order_to_json(order)
    reply.draft.tell("odds-attack", order=asked, armies=armies[order.source], defenders=defenders)

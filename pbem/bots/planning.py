"""A whole plan for a round played together, made blind from the board in the letter."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pbem.bots.attacking import AttackPlan
from pbem.bots.fortifying import closing_orders
from pbem.bots.guessing import guessed
from pbem.bots.reinforcing import reinforcing_orders
from pbem.rules.cards import best_set, figure_of, set_value
from pbem.rules.odds import MOST_ARMIES
from pbem.rules.orders import Advance, Attack, BoardOrder, End, Fortify, Place, Trade
from pbem.rules.view import View

GUARD = 60


def complete_plan(view: View, begun: Sequence[BoardOrder] = ()) -> list[BoardOrder]:
    """A whole plan that keeps the orders which the player has begun it with.

    If those attack, the armies still to place go to the first attack, and what is added
    keeps off the territories that they name. If they end the plan, no attack is added.
    """
    view = guessed(view)
    opening: list[BoardOrder] = [order for order in begun if isinstance(order, Trade | Place)]
    fights = [order for order in begun if isinstance(order, Attack | Advance)]
    closing = [order for order in begun if order not in (*opening, *fights)]
    for order in opening:
        view = _after(view, order)
    source = _first_source(view, fights)
    rest = [Place(source, view.to_place)] if source and view.to_place else None
    for order in rest or reinforcing_orders(view)[0]:
        opening.append(order)
        view = _after(view, order)
    if closing:
        return [*opening, *fights, *closing]
    busy = {name for order in fights for name in _named(view, order)}
    planned = AttackPlan(view, 0)
    attacks = planned.attacks()
    guard = guard_for(view)
    if view.options.occupy == "survivors" and not busy:
        # Here a large army moves only by fortifying, so it must follow its own conquests.
        view = _after_winning(view, attacks, planned.board.armies)
    for attack in attacks:
        if busy.isdisjoint(_named(view, attack)):
            fights.append(replace(attack, chance=guard))
        else:
            # A later attack may start from what this one would have won.
            busy.update(attack.targets)
    moves = [
        order
        for order in closing_orders(view)
        if isinstance(order, Fortify) and order.source not in busy
    ]
    return [*opening, *fights, *moves] or [End()]


def guard_for(view: View) -> int | None:
    # A guard drops any step that is too large to have odds, which would stall the game.
    return GUARD if max(view.armies.values()) <= MOST_ARMIES else None


def _after_winning(view: View, attacks: Sequence[Attack], armies: Mapping[str, float]) -> View:
    """The view if all the attacks succeed, and leave these armies."""
    won = {target: view.seat for attack in attacks for target in attack.targets}
    expected = {name: int(count) for name, count in armies.items()}
    return replace(view, owner={**view.owner, **won}, armies=expected)


def _first_source(view: View, fights: Sequence[Attack | Advance]) -> str | None:
    """The own territory that the first attack starts from, or the strongest that it could."""
    if not fights or not isinstance(first := fights[0], Attack):
        return None
    sources = [first.source] if first.source else view.map.attackers[first.targets[0]]
    own = [name for name in sources if view.owner[name] == view.seat]
    return max(own, key=view.armies.__getitem__, default=None)


def _named(view: View, order: Attack | Advance) -> list[str]:
    """The territories whose armies the order may change."""
    if isinstance(order, Advance):
        return [order.source] if order.source else []
    sources = [order.source] if order.source else view.map.attackers[order.targets[0]]
    return [*sources, *order.targets]


def _after(view: View, order: BoardOrder) -> View:
    """The view once a trade or a placing has run. One that cannot is left for the review."""
    if isinstance(order, Place):
        count = view.to_place if order.armies == "all" else min(order.armies, view.to_place)
        armies = {**view.armies, order.territory: view.armies[order.territory] + count}
        return replace(view, armies=armies, to_place=view.to_place - count)
    wanted = order.figures if isinstance(order, Trade) else None
    cards = best_set(view.map, view.options, view.hand, view.held(view.seat), wanted)
    if not cards:
        return view
    value = set_value(view.options, view.sets_before, [figure_of(view.map, c) for c in cards])
    hand = tuple(card for card in view.hand if card not in cards)
    return replace(
        view, hand=hand, to_place=view.to_place + value, sets_traded=view.sets_traded + 1
    )

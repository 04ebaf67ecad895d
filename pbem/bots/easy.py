"""The easy level, which makes a beginner's mistakes.

It spreads its armies along the whole front, trades a set as soon as it has one, covets the largest
continent, attacks with any lead at all, leaves nobody behind, and mostly forgets to fortify.
"""

from collections import Counter
from dataclasses import replace

from pbem.bots.fortifying import closing_orders
from pbem.bots.guessing import guessed
from pbem.rules.orders import Attack, BoardOrder, Claim, End, Place, Trade
from pbem.rules.view import Phase, View

_MOST_PLACES = 6
_MOST_ATTACKS = 60
_NOTICED = 8
"""It only notices an army that is stuck inland once that has so many."""


def next_orders(view: View) -> list[BoardOrder]:
    if view.phase == Phase.CLAIM:
        coveted = max(view.map.members.values(), key=len)
        return [Claim(tuple(name for name in coveted if view.owner[name] is None), then_any=True)]
    view = guessed(view)
    orders: list[BoardOrder] = []
    pool = view.to_place
    if view.phase != Phase.DEPLOY and pool and not (view.attacked or view.fortified):
        pool += (traded := view.trade_value())
        orders += [Trade()] * bool(traded)
    placing = _spread(view, pool, _MOST_PLACES)
    if view.phase != Phase.DEPLOY and not _attacks(_placed(view, placing)):
        placing = _spread(view, pool, 1)
    orders += [Place(name, armies) for name, armies in placing.items()]
    if view.phase == Phase.DEPLOY:
        return orders
    view = _placed(view, placing)
    if not view.fortified and (attacks := _attacks(view)):
        return [*orders, *attacks]
    stuck = (name for name in view.held(view.seat) if not _targets(view, name))
    remembers = not view.conquered or any(view.armies[name] >= _NOTICED for name in stuck)
    return [*orders, *(closing_orders(view) if remembers else [End()])]


def _targets(view: View, source: str) -> list[str]:
    team = view.team
    return [name for name in view.map.borders[source] if view.owner[name] not in team]


def _spread(view: View, pool: int, most: int) -> Counter[str]:
    """Equal shares for so many front territories, those with the largest lead first."""
    own = view.held(view.seat)
    leads = {
        name: view.armies[name] - min(view.armies[target] for target in targets)
        for name in own
        if (targets := _targets(view, name))
    }
    front = (sorted(leads, key=lambda name: -leads[name]) or own)[:most]
    share, odd = divmod(pool, len(front))
    return +Counter({name: share + (rank < odd) for rank, name in enumerate(front)})


def _placed(view: View, placing: Counter[str]) -> View:
    armies = {name: count + placing[name] for name, count in view.armies.items()}
    return replace(view, armies=armies, to_place=0)


def _attacks(view: View) -> list[Attack]:
    """One from each territory that has more armies than a neighbour, fought to the last army."""
    armies, board = view.armies, view.map
    attacks: dict[str, Attack] = {}

    def appeal(name: str) -> tuple[int, int]:
        return len(board.members[board.continent_of[name]]), -armies[name]

    for source in sorted(view.held(view.seat), key=lambda name: -armies[name])[:_MOST_ATTACKS]:
        weaker = [n for n in _targets(view, source) if armies[n] < armies[source]]
        free = [name for name in weaker if name not in attacks]
        if free and armies[source] >= view.options.attack_minimum:
            target = max(free, key=appeal)
            attacks[target] = Attack(source, (target,))
    return list(attacks.values())

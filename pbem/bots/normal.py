"""The normal level: one batch of orders for whatever the moment asks."""

from pbem.bots.attacking import AttackPlan
from pbem.bots.forecast import Forecast
from pbem.bots.fortifying import closing_orders
from pbem.bots.guessing import guessed
from pbem.bots.planning import complete_plan
from pbem.bots.reinforcing import reinforcing_orders
from pbem.rules.orders import BoardOrder, Claim, Place
from pbem.rules.view import Phase, View

_CONTINENTS_RANKED = 3


def next_orders(view: View) -> list[BoardOrder]:
    if view.phase == Phase.CLAIM:
        return [_claims(view)]
    if view.phase == Phase.PLAN:
        return complete_plan(view)
    view = guessed(view)
    if view.phase == Phase.DEPLOY:
        return [Place(_base(view), view.to_place)]
    if view.fortified and not view.to_place:
        return closing_orders(view)
    orders, placed = reinforcing_orders(view)
    attacks = [] if view.fortified else AttackPlan(view, 0, placed).attacks()
    return [*orders, *(attacks or closing_orders(view, placed))]


def _base(view: View) -> str:
    """Where the starting armies go. With capitals, the largest army founds one."""
    board = Forecast(view, view.planned)
    if view.options.goal != "capitals":
        return board.rally_point()
    own = view.held(view.seat)

    def shelter(name: str) -> tuple[bool, float]:
        # Few ways in, and a continent that will soon be the player's around it.
        appeal = board.appeal[view.map.continent_of[name]]
        return bool(board.targets(name)), (0.2 + appeal) / (1 + len(view.map.attackers[name]))

    return view.named_capital if view.named_capital in own else max(own, key=shelter)


def _claims(view: View) -> Claim:
    """Claim the continents that pay best for their size and borders; each seat a different one."""
    board = view.map

    def appeal(continent: str, bonus: int) -> float:
        names = board.members[continent]
        entrances = sum(any(n not in names for n in board.attackers[name]) for name in names)
        return (bonus + 1) / (len(names) + 2 * entrances)

    ranked = sorted(board.continents, key=lambda c: -appeal(c.name, c.bonus))
    favourite = ranked.pop(((view.seat or 0) - view.first) % view.players % len(ranked))
    wanted = [n for c in [favourite, *ranked][:_CONTINENTS_RANKED] for n in board.members[c.name]]
    return Claim(tuple(name for name in wanted if view.owner[name] is None), then_any=True)

"""The set-up: which territories to claim, and where the starting armies go."""

from pbem.bots.field import Field
from pbem.rules.orders import Claim, Place
from pbem.rules.view import View

_CONTINENTS_RANKED = 3


def claims(view: View) -> Claim:
    """The continents that pay best for their size and their gates, each seat its own first."""
    board = view.map

    def appeal(continent: str, bonus: int) -> float:
        names = board.members[continent]
        gates = sum(any(n not in names for n in board.attackers[name]) for name in names)
        return (bonus + 1) / (len(names) + 2 * gates)

    ranked = sorted(board.continents, key=lambda c: -appeal(c.name, c.bonus))
    favourite = ranked.pop(((view.seat or 0) - view.first) % view.players % len(ranked))
    wanted = [n for c in [favourite, *ranked][:_CONTINENTS_RANKED] for n in board.members[c.name]]
    return Claim(tuple(name for name in wanted if view.owner[name] is None), then_any=True)


def deployment(view: View) -> list[Place]:
    """One strong army, at the continent that is most within reach."""
    return [Place(Field(view, view.planned).rally_point(), view.to_place)]

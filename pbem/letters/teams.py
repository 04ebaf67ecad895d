"""Who plays with whom, and what allies have given each other or plan to do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pbem.letters.plain import clean
from pbem.orders import write_order
from pbem.pictures import seat_style, team_tints
from pbem.rules import events as e
from pbem.rules.event import Event
from pbem.rules.options import Options
from pbem.rules.orders import Attack, BoardOrder, Place
from pbem.rules.view import View

Gifts = dict[tuple[int, int], Counter[str]]
"""The giver and the receiver -> the armies that came to each territory."""


class Team(NamedTuple):
    name: str
    seats: list[int]
    colour_name: str
    """Of its land on the map."""


class AlliedPlan(NamedTuple):
    orders: list[str]
    reinforces: list[str]
    attacks: list[str]


def teams_of(options: Options) -> list[Team]:
    if not options.teams:
        return []
    tints, firsts = team_tints(options.teams), sorted(set(map(options.teams.index, options.teams)))
    return [
        Team(clean(options.teams[n]), sorted(options.team_of(n)), seat_style(tints[n]).colour_name)
        for n in firsts
    ]


def gifts(view: View, story: Sequence[Event]) -> Gifts:
    """The armies that the reader's team put on each other's land, in a story up to the view."""
    found: Gifts = defaultdict(Counter)
    # No placing says whose land it was, so the owners are worked out backwards from today's.
    owner = dict(view.owner)
    for event in reversed(story):
        match event:
            case e.RolledBack():
                break
            case e.Conquered():
                owner[event.target] = event.defender
            case e.Amended():
                owner[event.territory] = None
            case e.Placed(territory=name) | e.Fortified(target=name) if event.seat in view.team:
                if (receiver := owner[name]) is not None and receiver in view.team - {event.seat}:
                    found[event.seat, receiver][name] += event.armies
    return dict(found)


def allied_plan(plan: Sequence[BoardOrder]) -> AlliedPlan:
    placed = (order.territory for order in plan if isinstance(order, Place))
    attacked = (name for order in plan if isinstance(order, Attack) for name in order.targets)
    return AlliedPlan(
        [write_order(order) for order in plan], [*dict.fromkeys(placed)], [*dict.fromkeys(attacked)]
    )

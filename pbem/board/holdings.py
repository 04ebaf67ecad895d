"""What a board shows of each territory, and how it draws each side."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from typing import Any, NamedTuple

from pbem.pictures import SEAT_STYLES, seat_style, team_tints
from pbem.pictures.badges import DIGIT_DROP, shape_points
from pbem.rules.view import View


class Holding(NamedTuple):
    owner: int | None = None
    armies: int = 0
    hidden: bool = False
    """It is in fog. An owner and armies are then those that the reader last saw."""


UNKNOWN = Holding(hidden=True)


def holdings_of(view: View, planned: bool = True) -> dict[str, Holding]:
    """In the map's order. `planned` adds the starting armies that only the reader sees so far."""
    extra = view.planned if planned else {}

    def holding(name: str) -> Holding:
        if name not in view.hidden:
            return Holding(view.owner[name], view.armies[name] + extra.get(name, 0))
        seen = view.last_seen.get(name)
        return Holding(seen.owner, seen.armies, True) if seen else UNKNOWN

    return {name: holding(name) for name in view.map.names}


def sides_of(
    names: Sequence[str], neutral: int | None, teams: Sequence[str]
) -> list[dict[str, Any]]:
    """Each side's name and style. A team's land has one tint."""
    sides = []
    for seat, name in enumerate(names):
        style = seat_style(seat, neutral=seat == neutral)
        shape = {"outlines": _outlines(style.shape), "drop": DIGIT_DROP.get(style.shape, 0)}
        sides.append(asdict(style) | shape | {"seat": seat, "name": name, "team": None})
    for side, team, tint in zip(sides, teams, team_tints(teams), strict=False):
        side |= {"team": team, "tint": SEAT_STYLES[tint].tint}
    return sides


@cache
def _outlines(shape: str) -> list[str]:
    """A marker's corners, for one, two and more digits."""
    return [
        " ".join(f"{p.real:.1f},{p.imag:.1f}" for p in shape_points(shape, digits))
        for digits in (1, 2, 3)
    ]

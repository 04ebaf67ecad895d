"""The board as SVG, followed by the same board as a table."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from pbem.board.holdings import Holding, holdings_of, sides_of
from pbem.board.templates import macros
from pbem.pictures.geometry import rounded
from pbem.pictures.vector import VectorMap, vector_map
from pbem.rules.map import Continent, Map, Territory
from pbem.rules.view import View

_MAPS_KEPT = 12


@dataclass(frozen=True)
class _Drawn:
    """All of a board that no position changes."""

    map: Map
    place: dict[str, int]
    vector: VectorMap
    ground: Markup
    lines: Markup
    labels: list[Markup]
    neighbours: list[Markup]
    data: dict[str, Any]


def board_html(
    map: Map, art: bytes, view: View | None, names: Sequence[str], prepared: bytes = b""
) -> Markup:
    """What this view shows, or with None the empty board. A page has room for one.

    `names` has a name for each side. Without `prepared`, the first call for a map can take seconds.
    """
    if view is None:
        return empty_board_html(map, art, sides_of(names, None, ()), prepared)
    sides = sides_of(names, view.neutral, view.options.teams)
    return _filled(map, art, sides, list(holdings_of(view).values()), view, prepared)


def empty_board_html(
    map: Map, art: bytes, sides: Sequence[dict[str, Any]], prepared: bytes = b""
) -> Markup:
    """For a script to fill."""
    return _filled(map, art, sides, [Holding()] * len(map.names), None, prepared)


def _filled(
    board: Map,
    art: bytes,
    sides: Sequence[dict[str, Any]],
    held: list[Holding],
    view: View | None,
    prepared: bytes,
) -> Markup:
    drawn = _drawn(board.name, board.territories, board.continents, art, prepared)
    position = {
        "sides": sides,
        "held": held,
        "seat": view.seat if view else None,
        "capitals": list(view.capitals.values()) if view else [],
        "home": _home(view) if view else [],
    }
    return Markup(macros("board/board.jinja").board(drawn, position, drawn.data | position))


def _home(view: View) -> list[str]:
    """Where a small screen opens: at the reader's strongest front, or else the last attack."""
    own, team = view.held(view.seat) if view.seat is not None else [], view.team
    facing = {n: [o for o in view.map.borders[n] if view.owner[o] not in team] for n in own}
    if own:
        front = max(own, key=lambda name: (bool(facing[name]), view.armies[name]))
        return [front, *facing[front]]
    return list(view.recent_attacks[-1][:2]) if view.recent_attacks else []


@lru_cache(maxsize=_MAPS_KEPT)
def _drawn(
    name: str,
    territories: tuple[Territory, ...],
    continents: tuple[Continent, ...],
    art: bytes,
    prepared: bytes,
) -> _Drawn:
    """Kept by the map's content, since games load their own copies of it."""
    board, template = Map(name, territories, continents), macros("board/map.jinja")
    vector = vector_map(board, art, prepared)
    layout, place = vector.layout, {name: n for n, name in enumerate(board.names)}
    exits = [
        (source, target, strokes[0][-1])
        for pair, both in layout.routes.items()
        if len(both) > 1
        for source, target in (pair, pair[::-1])
        for strokes in [layout.route(source, target)]
    ]
    data = {
        "size": layout.size,
        "nameSize": layout.name_size,
        "territories": [
            {
                "name": name,
                "at": rounded(layout.anchors[name]),
                "label": rounded(layout.labels[name][1] - layout.anchors[name]),
                "borders": [place[other] for other in board.borders[name]],
            }
            for name in board.names
        ],
        "exits": {f"{place[source]} {place[target]}": rounded(at) for source, target, at in exits},
    }
    return _Drawn(
        board,
        place,
        vector,
        template.ground(board, vector, place, base64.b64encode(vector.picture).decode()),
        template.lines(board, vector, exits),
        [template.label(layout, name) for name in board.names],
        [template.neighbours(board, name) for name in board.names],
        data,
    )

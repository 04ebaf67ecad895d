"""A map as shapes and lines, for a page to draw. Things stand where they do in the letters."""

import cmath
import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pbem.maps.art import Art, Link, Place
from pbem.pictures import outlines
from pbem.pictures.canvas import CONTINENT
from pbem.pictures.geometry import Box, Stroke, direction, resampled
from pbem.pictures.layout import Layout, border_pairs, colour_continents
from pbem.pictures.prepared import empty_board
from pbem.pictures.tracing import simplified, traced_outlines
from pbem.rules.map import Map

_ISLAND_CORNERS = 28
_LARGEST_PICTURE = 2000


@dataclass(frozen=True)
class VectorMap:
    """Each `str` that is not a name or a colour is SVG path data."""

    kind: Literal["outlines", "diagram", "picture"]
    layout: Layout
    lands: Mapping[str, str]
    colours: Mapping[str, str]
    """By continent."""
    isthmuses: Mapping[str, str]
    """In a diagram, the lines that join a continent's territories into one patch."""
    frontiers: str
    routes: str
    one_way: str
    """Arrowheads on the borders that can be crossed in one direction only."""
    picture: bytes
    """A JPEG of the map's artwork, if the map has nothing else to take shapes from."""


def vector_map(board: Map, stored: bytes, prepared: bytes = b"") -> VectorMap:
    art = Art.from_bytes(stored)
    layout, _ = empty_board(board, stored, prepared)
    if layout.artwork and art.regions and (traced := _with_outlines(board, art, layout)):
        layout, _ = outlines.prepare(board, traced)
    picture = io.BytesIO()
    if layout.artwork:
        layout.artwork.thumbnail((_LARGEST_PICTURE, _LARGEST_PICTURE))
        layout.artwork.save(picture, "JPEG", quality=75)
    shapes = layout.shapes or {name: [_island(layout, name)] for name in board.names}
    grounds = colour_continents(layout, board, art)
    kind: Literal["outlines", "diagram", "picture"]
    kind = "outlines" if layout.shapes else "picture" if layout.artwork else "diagram"
    return VectorMap(
        kind=kind,
        layout=replace(layout, artwork=None, regions={}, shapes={}, frontiers=[]),
        lands={name: _path(rings, "Z") for name, rings in shapes.items()},
        colours={name: layout.colours[ground - CONTINENT] for name, ground in grounds.items()},
        isthmuses=_isthmuses(layout, board) if kind == "diagram" else {},
        frontiers=_path(layout.frontiers),
        routes=_path(simplified(s, 0.1) for strokes in layout.routes.values() for s in strokes),
        one_way=_path(
            (_head(layout, a, b) for a, b, one_way in border_pairs(board) if one_way), "Z"
        ),
        picture=picture.getvalue(),
    )


def _with_outlines(board: Map, art: Art, layout: Layout) -> Art | None:
    """The artwork's regions as if the map file had outlines. None if a territory has no region."""
    shapes = traced_outlines(art, layout.size[0])
    if len(shapes) < len(board.names):
        return None

    def point(at: complex) -> tuple[float, float]:
        return round(at.real / layout.scale, 1), round(at.imag / layout.scale, 1)

    def text(strokes: list[Stroke]) -> str:
        return ";".join(" ".join("{},{}".format(*point(at)) for at in s) for s in strokes)

    places = {
        name: Place(point(layout.anchors[name]), label, point(centre), text(shapes[name]))
        for name, (label, centre) in layout.labels.items()
    }
    links = tuple(Link(pair, text(strokes)) for pair, strokes in layout.routes.items())
    width, height = point(complex(*layout.size))
    return Art(places, art.continents, links, (round(width), round(height)))


def _island(layout: Layout, name: str) -> Stroke:
    """Land for a territory that has none: a disc, flattened where it would meet another."""
    radius, gap = (34 if layout.artwork else 54) * layout.scale, 5 * layout.scale

    def centre(of: str) -> complex:
        at = layout.anchors[of]
        return at if layout.artwork else at + (layout.labels[of][1] - at) * 0.42

    here = centre(name)
    near = layout.badge_index.overlapping(Box.around(here, 5 * radius, 5 * radius))
    others = [centre(other) - here for other in near if other != name]
    reaches = []
    for corner in range(_ISLAND_CORNERS):
        way = cmath.rect(1, math.tau * corner / _ISLAND_CORNERS)
        facing = ((abs(other) / 2 - gap, (direction(other) / way).real) for other in others)
        reaches.append(max(gap, min([radius, *(far / cos for far, cos in facing if cos > 0.1)])))
    return [
        here + cmath.rect((reaches[n - 2] + 2 * reaches[n - 1] + reaches[n]) / 4, angle)
        for n in range(_ISLAND_CORNERS)
        for angle in [math.tau * (n - 1) / _ISLAND_CORNERS]
    ]


def _isthmuses(layout: Layout, board: Map) -> dict[str, str]:
    found = dict.fromkeys(board.members, "")
    for (one, other), strokes in layout.routes.items():
        ends = [layout.anchors[name] + 14j * layout.scale for name in (one, other)]
        near = len(strokes) == 1 and abs(ends[0] - ends[1]) < 330
        if near and board.continent_of[one] == board.continent_of[other]:
            found[board.continent_of[one]] += _path([ends])
    return found


def _head(layout: Layout, source: str, target: str) -> Stroke:
    strokes = layout.route(source, target) or [[layout.anchors[source], layout.anchors[target]]]
    points = resampled(strokes[-1], 3)
    middle = len(points) // 2
    way = direction(points[middle] - points[middle - 1]) * layout.scale
    return [points[middle] + way * corner for corner in (10, -7 + 8j, -3, -7 - 8j)]


def _path(strokes: Iterable[Stroke], end: str = "") -> str:
    return "".join(
        "M" + " ".join(f"{round(p.real, 1):g},{round(p.imag, 1):g}" for p in stroke) + end
        for stroke in strokes
    )

"""A board from the outlines in a map file."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from PIL import Image, ImageDraw

from pbem.maps.art import Art, parse_outline
from pbem.pictures import arrows
from pbem.pictures.canvas import INK, TONES, UNCLAIMED, Canvas, Sketch, solid
from pbem.pictures.geometry import Box, Stroke, curve, direction, length, rounded
from pbem.pictures.layout import (
    Layout,
    Region,
    border_pairs,
    colour_continents,
    draw_edge_notes,
    draw_titles,
    label_drop,
    label_texts,
)
from pbem.pictures.legend import Line
from pbem.rules.map import Map

WIDTH = 900
"""Wider than a mail's column, and narrow enough to keep the world under 60 KB."""
_LEAST_ZOOM = 0.75
_COAST_BAND = 6
_LEAST_CONTACT = 4

Contacts = dict[tuple[str, str], list[Stroke]]


def prepare(board: Map, art: Art) -> tuple[Layout, Canvas]:
    assert art.size is not None
    zoom = max(_LEAST_ZOOM, WIDTH / art.size[0])
    size = round(art.size[0] * zoom), round(art.size[1] * zoom)

    def strokes(text: str) -> list[Stroke]:
        return [[_inside(complex(*p) * zoom, layout) for p in ring] for ring in parse_outline(text)]

    layout = Layout(size, {}, {}, min(zoom, 1))
    for name, text in label_texts(board, art).items():
        place = art.territories[name]
        layout.anchors[name] = at = complex(*rounded(complex(*place.at or (0, 0)) * zoom))
        below = at + label_drop(text, layout.scale)
        layout.labels[name] = (text, complex(*place.label_at) * zoom if place.label_at else below)
        layout.shapes[name] = strokes(place.outline)
        layout.regions[name] = _region(layout.shapes[name])
    for link in art.links:
        if path := strokes(link.path):
            layout.routes[link.between] = path

    canvas = Canvas.blank(size)
    grounds = colour_continents(layout, board, art)
    _coast_bands(canvas, layout, {name: grounds[board.continent_of[name]] for name in board.names})
    for region in layout.regions.values():
        canvas.fill(region.mask, UNCLAIMED, region.corner)
    contacts = _land_borders(canvas, layout, board)
    busy = _sea_routes(layout, board, contacts)
    canvas.shade(busy, INK)
    for region in layout.regions.values():
        busy.paste(60, rounded(region.corner), region.mask)
    given = {n: complex(*p.label_at) * zoom for n, p in art.continents.items() if p.label_at}
    draw_edge_notes(canvas, layout)
    draw_titles(canvas, layout, board, grounds, given, busy)
    return layout, canvas


def _inside(point: complex, layout: Layout) -> complex:
    return complex(min(max(point.real, 0), layout.size[0]), min(max(point.imag, 0), layout.size[1]))


def _region(rings: list[Stroke]) -> Region:
    sketch = Sketch(Box.of([point for ring in rings for point in ring] or [0]).grown(2))
    for ring in rings:
        sketch.polygon(ring, 0.2)
    return Region(sketch.corner, solid(sketch.mask()))


def _coast_bands(canvas: Canvas, layout: Layout, grounds: Mapping[str, int]) -> None:
    """A band of its continent's colour along every coast."""
    draw = ImageDraw.Draw(canvas.grounds)
    # The narrow pass comes last, so that the nearer coast wins where two bands meet.
    for reach in (_COAST_BAND, _COAST_BAND // 2):
        for name, rings in layout.shapes.items():
            for ring in rings:
                points = [rounded(point) for point in (*ring, ring[0])]
                draw.line(points, grounds[name] * TONES, 2 * reach + 1)
                for x, y in points:
                    draw.ellipse(
                        (x - reach, y - reach, x + reach, y + reach), grounds[name] * TONES
                    )


def _land_borders(canvas: Canvas, layout: Layout, board: Map) -> Contacts:
    """Draw each edge by what lies beyond it, and return the edges that territories share."""
    numbers = Image.new("I", layout.size)
    for number, region in enumerate(layout.regions.values(), 1):
        numbers.paste(number, rounded(region.corner), region.mask)
    names = ["", *layout.regions]

    def owner(point: complex) -> str:
        x, y = math.floor(point.real), math.floor(point.imag)
        on_board = 0 <= x < layout.size[0] and 0 <= y < layout.size[1]
        return names[int(numbers.getpixel((x, y)))] if on_board else ""  # type: ignore[arg-type]

    whole = Box(0, 0, *layout.size)
    thin, bold = Sketch(whole), Sketch(whole)
    contacts: Contacts = defaultdict(list)
    for name, rings in layout.shapes.items():
        for a, b in (edge for ring in rings for edge in pairwise((*ring, ring[0]))):
            middle, aside = (a + b) / 2, 1.5j * direction(b - a)
            other = max({owner(middle + aside), owner(middle - aside)} - {name}, default="")
            thin.line([a, b], 1)
            if other:
                contacts[name, other].append([a, b])
                if board.continent_of[other] != board.continent_of[name]:
                    bold.line([a, b], 3.3)
                    layout.frontiers.append([a, b])
    # One step between none and full is smooth enough for a hairline, and packs much smaller.
    canvas.shade(thin.mask().point([0] * 70 + [160] * 120 + [255] * 66), INK)
    canvas.shade(bold.mask(), INK)
    return contacts


def _sea_routes(layout: Layout, board: Map, contacts: Contacts) -> Image.Image:
    """A dashed line for each border between territories that do not touch."""
    sketch = Sketch(Box(0, 0, *layout.size))
    pairs = border_pairs(board)
    for one, other, one_way in pairs:
        shared = contacts.get((one, other), [])
        if not layout.route(one, other) and sum(map(length, shared)) < _LEAST_CONTACT:
            layout.routes[one, other] = [_crossing(layout.shapes[one], layout.shapes[other])]
        for stroke in layout.route(one, other):
            arrows.dashed(sketch, stroke, 1.6)
            if one_way:
                arrows.one_way(sketch, stroke, 19)
        if one_way and not layout.route(one, other):
            middle = sum(shared[len(shared) // 2]) / 2
            step = 14 * direction(layout.anchors[other] - layout.anchors[one])
            sketch.line([middle - step, middle], 3)
            arrows.one_way(sketch, [middle - step, middle + 2 * step], 17)
    if layout.routes:
        layout.lines += (Line.SEA_ROUTE,)
    if any(one_way for _, _, one_way in pairs):
        layout.lines += (Line.ONE_WAY,)
    return sketch.mask()


def _crossing(here: list[Stroke], there: list[Stroke]) -> Stroke:
    """A short curve between the nearest points of two coasts."""

    def some(rings: list[Stroke]) -> Stroke:
        points = [point for ring in rings for point in ring] or [0]
        return points[:: 1 + len(points) // 100]

    far = some(there)
    start, end = min(((a, b) for a in some(here) for b in far), key=lambda e: abs(e[0] - e[1]))
    return curve(start, end, abs(end - start) / 14)

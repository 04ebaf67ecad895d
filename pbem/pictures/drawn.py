"""A board from the outlines in a map file."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from PIL import Image, ImageDraw

from pbem.maps.art import Art, parse_outline
from pbem.pictures import arrows
from pbem.pictures import plan as planning
from pbem.pictures.canvas import INK, TONES, UNCLAIMED, Canvas, Sketch, solid
from pbem.pictures.geometry import Box, Stroke, curve, direction, length, rounded
from pbem.pictures.plan import Plan, Region
from pbem.rules.map import Map

WIDTH = 900
"""Wider than a mail's column, and narrow enough to keep the world under 60 KB."""
_LEAST_ZOOM = 0.75
_SHALLOWS = 6
_LEAST_CONTACT = 4

Contacts = dict[tuple[str, str], list[Stroke]]


def prepare(board: Map, art: Art) -> tuple[Plan, Canvas]:
    assert art.size is not None
    zoom = max(_LEAST_ZOOM, WIDTH / art.size[0])
    size = round(art.size[0] * zoom), round(art.size[1] * zoom)

    def strokes(text: str) -> list[Stroke]:
        return [[_inside(complex(*p) * zoom, plan) for p in ring] for ring in parse_outline(text)]

    plan = Plan(size, {}, {}, min(zoom, 1))
    for name, text in planning.label_texts(board, art).items():
        place = art.territories[name]
        plan.anchors[name] = at = complex(*rounded(complex(*place.at or (0, 0)) * zoom))
        below = at + planning.label_drop(text, plan.scale)
        plan.labels[name] = (text, complex(*place.label_at) * zoom if place.label_at else below)
        plan.shapes[name] = strokes(place.outline)
        plan.regions[name] = _region(plan.shapes[name])
    for link in art.links:
        if path := strokes(link.path):
            plan.routes[link.between] = path

    canvas = Canvas.blank(size)
    grounds = planning.colour_continents(plan, board, art)
    _shallows(canvas, plan, {name: grounds[board.continent_of[name]] for name in board.names})
    for region in plan.regions.values():
        canvas.fill(region.mask, UNCLAIMED, region.corner)
    contacts = _frontiers(canvas, plan, board)
    busy = _sea_routes(plan, board, contacts)
    canvas.shade(busy, INK)
    for region in plan.regions.values():
        busy.paste(60, rounded(region.corner), region.mask)
    given = {n: complex(*p.label_at) * zoom for n, p in art.continents.items() if p.label_at}
    planning.draw_edge_notes(canvas, plan)
    planning.draw_titles(canvas, plan, board, grounds, given, busy)
    return plan, canvas


def _inside(point: complex, plan: Plan) -> complex:
    return complex(min(max(point.real, 0), plan.size[0]), min(max(point.imag, 0), plan.size[1]))


def _region(rings: list[Stroke]) -> Region:
    sketch = Sketch(Box.of([point for ring in rings for point in ring] or [0]).grown(2))
    for ring in rings:
        sketch.polygon(ring, 0.2)
    return Region(sketch.corner, solid(sketch.mask()))


def _shallows(canvas: Canvas, plan: Plan, grounds: Mapping[str, int]) -> None:
    """A band of its continent's colour along every coast."""
    draw = ImageDraw.Draw(canvas.grounds)
    # The narrow pass comes last, so that the nearer coast wins where two bands meet.
    for reach in (_SHALLOWS, _SHALLOWS // 2):
        for name, rings in plan.shapes.items():
            for ring in rings:
                points = [rounded(point) for point in (*ring, ring[0])]
                draw.line(points, grounds[name] * TONES, 2 * reach + 1)
                for x, y in points:
                    draw.ellipse(
                        (x - reach, y - reach, x + reach, y + reach), grounds[name] * TONES
                    )


def _frontiers(canvas: Canvas, plan: Plan, board: Map) -> Contacts:
    """Draw each edge by what lies beyond it, and return the edges that territories share."""
    numbers = Image.new("I", plan.size)
    for number, region in enumerate(plan.regions.values(), 1):
        numbers.paste(number, rounded(region.corner), region.mask)
    names = ["", *plan.regions]

    def owner(point: complex) -> str:
        x, y = math.floor(point.real), math.floor(point.imag)
        on_board = 0 <= x < plan.size[0] and 0 <= y < plan.size[1]
        return names[int(numbers.getpixel((x, y)))] if on_board else ""  # type: ignore[arg-type]

    whole = Box(0, 0, *plan.size)
    thin, bold = Sketch(whole), Sketch(whole)
    contacts: Contacts = defaultdict(list)
    for name, rings in plan.shapes.items():
        for a, b in (edge for ring in rings for edge in pairwise((*ring, ring[0]))):
            middle, aside = (a + b) / 2, 1.5j * direction(b - a)
            other = max({owner(middle + aside), owner(middle - aside)} - {name}, default="")
            thin.line([a, b], 1)
            if other:
                contacts[name, other].append([a, b])
                if board.continent_of[other] != board.continent_of[name]:
                    bold.line([a, b], 3.3)
    # One step between none and full is smooth enough for a hairline, and packs much smaller.
    canvas.shade(thin.mask().point([0] * 70 + [160] * 120 + [255] * 66), INK)
    canvas.shade(bold.mask(), INK)
    return contacts


def _sea_routes(plan: Plan, board: Map, contacts: Contacts) -> Image.Image:
    """A dashed line for each border between territories that do not touch."""
    sketch = Sketch(Box(0, 0, *plan.size))
    pairs = planning.border_pairs(board)
    for one, other, one_way in pairs:
        shared = contacts.get((one, other), [])
        if not plan.route(one, other) and sum(map(length, shared)) < _LEAST_CONTACT:
            plan.routes[one, other] = [_crossing(plan.shapes[one], plan.shapes[other])]
        for stroke in plan.route(one, other):
            arrows.dashed(sketch, stroke, 1.6)
            if one_way:
                arrows.one_way(sketch, stroke, 19)
        if one_way and not plan.route(one, other):
            middle = sum(shared[len(shared) // 2]) / 2
            step = 14 * direction(plan.anchors[other] - plan.anchors[one])
            sketch.line([middle - step, middle], 3)
            arrows.one_way(sketch, [middle - step, middle + 2 * step], 17)
    plan.keys = ("sea route",) * bool(plan.routes) + ("one way",) * any(p[2] for p in pairs)
    return sketch.mask()


def _crossing(here: list[Stroke], there: list[Stroke]) -> Stroke:
    def some(rings: list[Stroke]) -> Stroke:
        points = [point for ring in rings for point in ring] or [0]
        return points[:: 1 + len(points) // 100]

    far = some(there)
    start, end = min(((a, b) for a in some(here) for b in far), key=lambda e: abs(e[0] - e[1]))
    return curve(start, end, abs(end - start) / 14)

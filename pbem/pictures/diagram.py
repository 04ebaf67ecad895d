"""A board for a map without a drawing: badges joined by lines, on patches of continent colour."""

import math
from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFilter

from pbem.maps.art import Art
from pbem.pictures import arrows, spacing
from pbem.pictures.canvas import MUTED, Canvas, Sketch, solid
from pbem.pictures.crossings import with_fewer_crossings
from pbem.pictures.geometry import Box, Size, rounded
from pbem.pictures.layout import (
    Layout,
    border_pairs,
    colour_continents,
    draw_edge_notes,
    draw_titles,
    footprint,
    label_drop,
    label_texts,
)
from pbem.pictures.legend import Line
from pbem.rules.map import Map

WIDTH = 1200
_COVERAGE = 0.22
_COARSE = 3
_BENDS = (0, 14, -14, 28, -28, 44, -44, 64, -64, 90, -90)


def scale_for(board: Map) -> float:
    """The size of the badges. A large map is read zoomed in, so smaller ones only save bytes."""
    return 1 if len(board.names) <= 150 else 0.7


def given_points(board: Map, art: Art) -> dict[str, complex] | None:
    """The places that the map file gives, if it has a usable one for every territory."""
    points = {name: complex(*place.at) for name, place in art.territories.items() if place.at}
    usable = len(points) == len(board.names) and len(set(points.values())) * 2 > len(points)
    return points if usable else None


def prepare(board: Map, art: Art) -> tuple[Layout, Canvas]:
    scale = scale_for(board)
    texts = label_texts(board, art)
    footprints = {name: footprint(text, scale) for name, text in texts.items()}
    points = given_points(board, art) or spacing.computed_layout(board)
    size = _size(Box.of(points.values()), footprints, len(board.continents))
    points = spacing.spread(points, Box(85, 75, size[0] - 85, size[1] - 95))
    points = spacing.separated(points, footprints, size, 30 * scale)
    if len(points) <= 150:
        points = with_fewer_crossings(points, footprints, size, border_pairs(board))
    labels = {n: (text, points[n] + label_drop(text, scale)) for n, text in texts.items()}
    layout = Layout(size, points, labels, scale, lines=(Line.BORDER,))
    canvas = Canvas.blank(size)
    grounds = colour_continents(layout, board, art)
    lines = _borders(layout, board)
    _patches(canvas, layout, board, grounds, footprints)
    canvas.shade(lines, MUTED)
    draw_edge_notes(canvas, layout)
    draw_titles(canvas, layout, board, grounds, {}, lines)
    return layout, canvas


def _size(extent: Box, footprints: Mapping[str, Box], continents: int) -> Size:
    area = sum(box.width * box.height for box in footprints.values()) + 3000 * continents
    area /= _COVERAGE if len(footprints) <= 150 else 0.33
    shape = min(max((extent.height or 1) / (extent.width or 1), 0.4), 1.3)
    # Phones have height to spare, so a crowded map grows downwards before it grows wider.
    width = max(WIDTH, math.sqrt(area / max(shape, min(shape * 1.8, 1.2))))
    return round(width), round(max(area / width, min(width * shape, area * 2 / width), 400))


def _borders(layout: Layout, board: Map) -> Image.Image:
    sketch = Sketch(Box(0, 0, *layout.size))
    pairs = border_pairs(board)
    width = layout.size[0]
    for one, other, one_way in pairs:
        start, end = layout.anchors[one], layout.anchors[other]
        if abs(start.real - end.real) > 0.72 * width and len(board.names) > 8:
            out, y = (0 if start.real < end.real else width), (start.imag + end.imag) / 2
            strokes = [[start, complex(out, y)], [complex(width - out, y), end]]
        elif len(pairs) > 4000:
            strokes = [[start, end]]
        else:
            strokes = [layout.clearest_curve(one, other, _BENDS[: 11 if len(pairs) < 600 else 3])]
        layout.routes[one, other] = strokes
        for stroke in strokes:
            sketch.line(stroke, 2 * layout.scale)
            if one_way:
                arrows.one_way(sketch, stroke, 19 * layout.scale)
    if any(one_way for _, _, one_way in pairs):
        layout.lines += (Line.ONE_WAY,)
    for anchor in layout.anchors.values():
        sketch.disc(anchor, 6 * layout.scale)
    return sketch.mask()


def _patches(
    canvas: Canvas, layout: Layout, board: Map, grounds: Mapping[str, int], boxes: Mapping[str, Box]
) -> None:
    """A rounded patch under each continent. Where two meet, the nearer territory wins."""
    rough = Image.new("L", layout.size)
    draw = ImageDraw.Draw(rough)
    centres = {name: box.moved(layout.anchors[name]).centre for name, box in boxes.items()}
    inner = [
        (a, b)
        for (a, b), strokes in layout.routes.items()
        if board.continent_of[a] == board.continent_of[b]
        and len(strokes) == 1
        and abs(centres[a] - centres[b]) < 330
    ][:4000]
    joined = {*inner, *((b, a) for a, b in inner)}
    for a, b in inner:
        for c in board.borders[a][:12]:
            if (a, c) in joined and (b, c) in joined:
                corners = [rounded(centres[name]) for name in (a, b, c)]
                draw.polygon(corners, grounds[board.continent_of[a]])
    for reach in (22, 14, 6, -4):
        for a, b in inner:
            ends = [rounded(centres[a]), rounded(centres[b])]
            draw.line(ends, grounds[board.continent_of[a]], round((30 + 2 * reach) * layout.scale))
        for name, box in boxes.items():
            spot = box.moved(layout.anchors[name]).grown(reach * layout.scale)
            draw.rounded_rectangle(spot, 30 * layout.scale, grounds[board.continent_of[name]])
    # What is blurred needs little detail, and on a large map the blur is most of the work.
    small = rough.resize([-(-side // _COARSE) for side in rough.size], Image.Resampling.NEAREST)
    for ground in sorted(set(grounds.values())):
        mask = small.point([255 * (value == ground) for value in range(256)])
        blurred = mask.filter(ImageFilter.GaussianBlur(11 * layout.scale / _COARSE))
        # Cutting above the middle leaves a strip of sea between neighbours.
        if extent := blurred.getbbox():
            patch = blurred.crop(extent)
            size = patch.width * _COARSE, patch.height * _COARSE
            patch = solid(patch.resize(size, Image.Resampling.BILINEAR), 150)
            canvas.fill(patch, ground, complex(*extent[:2]) * _COARSE)

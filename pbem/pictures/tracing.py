"""Turns a map's region picture into outlines."""

import re
from collections import defaultdict

from PIL import Image, ImageChops, ImageFilter

from pbem.maps.art import Art
from pbem.maps.attachments import open_picture
from pbem.pictures.geometry import Stroke, direction

_SEA = 255
_SPECK = 14
"""A ring of fewer pixels' edges than this is left out, unless it is all that a territory has."""
_MOST_RINGS = 40
_LARGEST = 1600


def traced_outlines(art: Art, width: float) -> dict[str, list[Stroke]]:
    """The rings round each territory that has a region, on a board of this width."""
    levels = open_picture(art.regions).convert("RGB").getchannel("B")
    levels.thumbnail((_LARGEST, _LARGEST), Image.Resampling.NEAREST)
    known = {place.region for place in art.territories.values()} - {0}
    levels = levels.point([level if level in known else _SEA for level in range(256)])
    # Lands grow over the line that is drawn between them, so that they meet.
    for _ in range(2):
        sea = levels.point([0] * _SEA + [255])
        levels.paste(levels.filter(ImageFilter.MinFilter(3)), mask=sea)
    found, zoom = {}, width / levels.width
    for name, place in art.territories.items():
        mask = levels.point([255 * (level == place.region != _SEA) for level in range(256)])
        if box := mask.getbbox():
            left, top = box[0] - 1, box[1] - 1
            rings = _rings(mask.crop((left, top, box[2] + 1, box[3] + 1)))
            first, *others = sorted(rings, key=len, reverse=True)[:_MOST_RINGS]
            found[name] = [
                [(point + complex(left, top)) * zoom for point in simplified(_smoothed(ring), 0.2)]
                for ring in (first, *(ring for ring in others if len(ring) >= _SPECK))
            ]
    return found


def _rings(mask: Image.Image) -> list[Stroke]:
    """Walk along the pixels' edges with the land on the right. The mask has an empty margin."""
    ahead: dict[complex, list[complex]] = defaultdict(list)
    for shift, corner, step in (
        ((0, 1), 0, 1),
        ((-1, 0), 1, 1j),
        ((0, -1), 1 + 1j, -1),
        ((1, 0), 1j, -1j),
    ):
        edge = ImageChops.subtract(mask, ImageChops.offset(mask, *shift))
        for pixel in re.finditer(b"\xff", edge.tobytes()):
            y, x = divmod(pixel.start(), mask.width)
            ahead[complex(x, y) + corner].append(step)
    rings = []
    for point in list(ahead):
        ring = []
        while ahead[point]:
            ring.append(point)
            point += ahead[point].pop()
        if ring:
            rings.append(ring)
    return rings


def _smoothed(ring: Stroke) -> Stroke:
    for _ in range(5 if len(ring) >= _SPECK else 0):
        ring = [(ring[n - 2] + ring[n - 1] + ring[n]) / 3 for n in range(len(ring))]
    return ring


def simplified(stroke: Stroke, tolerance: float) -> Stroke:
    """Without the points that lie so near to the line between the others (Douglas and Peucker)."""
    kept, spans = {0, len(stroke) - 1}, [(0, len(stroke) - 1)]
    while spans:
        first, last = spans.pop()
        way = direction(stroke[last] - stroke[first])
        offsets = (
            (abs(((stroke[n] - stroke[first]) / way).imag), n) for n in range(first + 1, last)
        )
        offset, furthest = max(offsets, default=(0, 0))
        if offset > tolerance:
            kept.add(furthest)
            spans += [(first, furthest), (furthest, last)]
    return [stroke[n] for n in sorted(kept)]

"""The army count on each territory, in its owner's shape."""

import cmath
import math
from collections.abc import Sequence
from functools import lru_cache

from pbem.pictures import styles
from pbem.pictures.canvas import INK, WHITE, Sketch, Stamp, outlined
from pbem.pictures.geometry import Box, Stroke
from pbem.pictures.lettering import text_box, text_mask

WIDTH, HEIGHT = 62, 46
"""No badge is larger, whatever its count."""

_FONT_SIZES = (30, 30, 28, 26, 22, 18)
# Where the digits sit in a shape that is wider at one end.
DIGIT_DROP = {"triangle": 7.5, "wedge": -7.5, "star": 1.5}
_POINTER = ((-17, -19), (-3, -19), (24, 0), (-3, 19), (-17, 19))
_HALF_CROSS = ((-21, -11), (-10, -11), (-10, -20.5), (10, -20.5), (10, -11), (21, -11))
_CORNERS: dict[str, Sequence[tuple[float, float]]] = {
    "cross": (*_HALF_CROSS, *((-x, -y) for x, y in _HALF_CROSS)),
    "right pointer": _POINTER,
    "left pointer": [(-x, y) for x, y in _POINTER],
    "slant": ((-11, -15), (24, -15), (11, 15), (-24, 15)),
    "hexagon": ((0, -20.5), (18, -10), (18, 10), (0, 20.5), (-18, 10), (-18, -10)),
}


def count_text(armies: int) -> str:
    """The count in at most five characters, such as 123k."""
    for unit, size in (("", 1), ("k", 10**3), ("M", 10**6), ("G", 10**9)):
        if len(text := f"{armies // size}{unit}") <= 5:
            return text
    return "∞"


def shape_points(shape: str, digits: int = 1) -> Stroke:
    """The shape around 0, wide enough for so many digits."""
    wide = min(max(digits, 1), 3) - 1
    if shape == "circle":
        ring = [cmath.rect(18.5, math.tau * (step + 0.5) / 40) for step in range(40)]
        return [point + math.copysign((0, 1.5, 9)[wide], point.real) for point in ring]
    if shape == "square":
        x = (16, 19, 27.5)[wide]
        return [complex(-x, -16), complex(x, -16), complex(x, 16), complex(-x, 16)]
    if shape == "diamond":
        x = (22, 28, 28)[wide]
        return [-x, -20.5j, x, 20.5j]
    if shape == "star":
        radii = (22.5, (14, 15.5, 15.5)[wide])
        star = [cmath.rect(radii[step % 2], math.tau * (step / 10 - 0.25)) for step in range(10)]
        return [complex(point.real * (1.08, 1.3, 1.3)[wide], point.imag + 2) for point in star]
    if shape == "flower":
        turns = (math.tau * step / 60 for step in range(60))
        petals = [cmath.rect(14 + 8 * abs(math.cos(3 * turn)), turn) for turn in turns]
        return [complex(point.real * (1, 1.2, 1.27)[wide], point.imag) for point in petals]
    if shape in _CORNERS:
        stretch = (1, 1.16, 1.16)[wide]
        return [complex(x * stretch, y) for x, y in _CORNERS[shape]]
    x, y = (23, 28, 28)[wide], (20.5j if shape == "triangle" else -20.5j)
    return [-y, y + x, y - x]


@lru_cache(maxsize=512)
def badge(
    seat: int, text: str, scale: float = 1, halo: float = 0, dark_digits: bool = False
) -> Stamp:
    style = styles.seat_style(seat)
    points = [point * scale for point in shape_points(style.shape, len(text))]
    size = round(_FONT_SIZES[len(text)] * scale)
    centre = 1j * scale * DIGIT_DROP.get(style.shape, 0)
    # Digits that outgrow a pointed shape lie on a band across it.
    band = Box.around(centre, text_box(text, size).width + 2 * scale, size * 0.72 + 4 * scale)
    corners = [band.corner, band.corner + band.width, 2 * centre - band.corner]
    corners.append(band.corner + 1j * band.height)

    def draw(sketch: Sketch, grow: float) -> None:
        sketch.polygon(points, grow)
        if len(text) > 2:
            sketch.polygon(corners, grow)

    stamp = outlined(Box.around(0, (WIDTH - 4) * scale, (HEIGHT - 4) * scale), draw, 1.3, halo)
    tone = WHITE if style.ink == styles.WHITE and not dark_digits else INK
    stamp.tones.paste(tone, mask=text_mask(text, size, stamp.box, centre))
    return stamp

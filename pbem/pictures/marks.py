"""What some ways of playing add to a board: fog, what was last seen in it, and capitals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from PIL import Image, ImageChops

from pbem.pictures import badges
from pbem.pictures.canvas import (
    CONTINENT,
    INK,
    MUTED,
    PLAIN,
    STRONG,
    TINT,
    TONES,
    WHITE,
    Canvas,
    Sketch,
    Stamp,
    outlined,
    solid,
)
from pbem.pictures.geometry import Box, rounded
from pbem.pictures.layout import Region
from pbem.pictures.lettering import label

_MOST_CONTINENT_COLOURS = 12
_FOG, _STRIPE, _GOLD = (CONTINENT + _MOST_CONTINENT_COLOURS + n for n in range(3))
FOG_COLOURS = ("#9ba6c0", "#bcc5d9")
GOLD = "#ffc400"
_STRIPES = bytes(TONES * ground for ground in [_STRIPE] * 3 + [_FOG] * 7 + [_STRIPE] * 2)
_FAINT = 0.78
_CROWN = ((-12, 8), (-14, -7), (-6, -1), (0, -11), (6, -1), (14, -7), (12, 8))


def with_their_colours(continents: Sequence[str]) -> list[str]:
    """The last grounds of a palette: the continents', then those of the marks."""
    unused = [GOLD] * (_MOST_CONTINENT_COLOURS - len(continents))
    return [*continents, *unused, *FOG_COLOURS, GOLD]


def _merged(index: int) -> int:
    ground, tone = divmod(index, TONES)
    if tone in (INK, WHITE):
        return tone
    if tone == MUTED and not STRONG <= ground < CONTINENT:
        return _FOG * TONES + tone
    return _FOG * TONES + tone if ground == _STRIPE and tone != PLAIN else index


MERGED = [_merged(index) for index in range(256)]
"""For each palette index, the one that stands for all that look like it. Fewer pack smaller."""


def pad(box: Box) -> Region:
    """Rounded land for a territory that has none of its own, as in a diagram."""
    sketch = Sketch(box)
    radius = min(box.width, box.height) / 4
    inner = box.grown(-radius)
    corners = [(inner.left, inner.top), (inner.right, inner.top)]
    corners += [(inner.right, inner.bottom), (inner.left, inner.bottom)]
    sketch.polygon([complex(*corner) for corner in corners], radius)
    return Region(sketch.corner, solid(sketch.mask()))


def cover(canvas: Canvas, region: Region, stripes: Image.Image) -> None:
    canvas.grounds.paste(stripes, rounded(region.corner), region.mask)


def fog_over(region: Region) -> Image.Image:
    """The grounds for `cover`. Fog is striped, so that it is like no side's land to any eye."""
    left, top = rounded(region.corner)
    width, height = region.mask.size
    # Each row starts one pixel further on in the pattern, and it lines up across territories.
    step, start = len(_STRIPES), (left + top) % len(_STRIPES)
    stride = (width // step + 1) * step + 1
    rows = (_STRIPES[start:] + _STRIPES[:start]) * (stride * height // step + 1)
    return Image.frombytes("L", (width, height), rows, "raw", "L", stride)


def draw_last_seen(canvas: Canvas, at: complex, seat: int, text: str, scale: float) -> None:
    canvas.stamp(_faint_badge(seat, text, scale), at, TINT + seat)


def draw_unknown(canvas: Canvas, at: complex, scale: float) -> None:
    canvas.stamp(_question_mark(scale), at)


def draw_crown(canvas: Canvas, at: complex, scale: float) -> None:
    canvas.stamp(_crown(scale), at, _GOLD)


@lru_cache(maxsize=512)
def _faint_badge(seat: int, text: str, scale: float) -> Stamp:
    """Smaller and paler than a true one, with grey for black."""
    stamp = badges.badge(seat, text, scale * _FAINT, dark_digits=True)
    return replace(
        stamp,
        tones=stamp.tones.point(
            [MUTED, MUTED, PLAIN, *range(PLAIN + 1, WHITE + 1), *[WHITE] * 251]
        ),
    )


@lru_cache(maxsize=16)
def _question_mark(scale: float) -> Stamp:
    """On a clear disc, as a diagram has the ends of its lines there."""
    stamp = label("?", round(26 * scale), tone=MUTED)
    disc = Sketch(stamp.box)
    disc.disc(0, 12 * scale)
    return replace(stamp, alpha=ImageChops.lighter(stamp.alpha, disc.mask()))


@lru_cache(maxsize=16)
def _crown(scale: float) -> Stamp:
    points = [complex(*point) * scale * 1.15 for point in _CROWN]
    return outlined(Box.of(points).grown(2), lambda s, grow: s.polygon(points, grow), 1.6, 1.3)

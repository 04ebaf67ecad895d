"""A palette picture with smooth edges.

A pixel is a ground (the sea, a seat's tint, ...) and a tone of it, from ink through the plain
colour to white. Lines and letters only blend the tone, so they are smooth on any ground, and a
change of owner only changes the ground. The sum of the two layers is the palette index.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import deflate
from PIL import Image, ImageChops, ImageColor, ImageDraw

from pbem.pictures.cache import memory_of
from pbem.pictures.geometry import Box, Size, rounded
from pbem.pictures.styles import DARK, SEAT_STYLES, seat_style

# Every further tone makes the file larger, and these few already look smooth.
INK, MUTED, PLAIN, WHITE = 0, 1, 3, 5
TONES = WHITE + 1

SEA, UNCLAIMED = 0, 1
TINT = 2
STRONG = TINT + len(SEAT_STYLES)
CONTINENT = STRONG + len(SEAT_STYLES)

_SEA_COLOUR, _UNCLAIMED_COLOUR = "#e4eff6", "#fcf9f0"
_WASH = 175


def palette(continents: Sequence[str], neutral: int | None, clear: bool = False) -> bytes:
    """RGB entries; or RGBA ones if `clear`, where artwork shows through the sea and the land."""
    styles = [seat_style(seat, seat == neutral) for seat in range(len(SEAT_STYLES))]
    grounds = [(_SEA_COLOUR, 0), (_UNCLAIMED_COLOUR, 0)]
    grounds += [(style.tint, _WASH) for style in styles]
    grounds += [(colour, 255) for colour in (*(style.colour for style in styles), *continents)]
    entries = bytearray()
    for colour, opacity in grounds:
        for tone in range(TONES):
            end = DARK if tone < PLAIN else "#ffffff"
            share = abs(tone - PLAIN) / (PLAIN if tone < PLAIN else WHITE - PLAIN)
            under = (1 - share) * (opacity / 255 if clear else 1)
            total = under + share
            pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(end), strict=True)
            entries += bytes(round((a * under + b * share) / (total or 1)) for a, b in pairs)
            if clear:
                entries.append(round(255 * total))
    return bytes(entries)


def solid(mask: Image.Image, least: int = 128) -> Image.Image:
    """A smooth mask with hard edges: the pixels whose value is at least `least`."""
    return mask.point([0] * least + [255] * (256 - least), "1")


class Sketch:
    """A smooth mask of a box, drawn large and scaled down."""

    def __init__(self, box: Box) -> None:
        self.corner = complex(math.floor(box.left), math.floor(box.top))
        size = math.ceil(box.right - self.corner.real), math.ceil(box.bottom - self.corner.imag)
        self._zoom = 3 if size[0] * size[1] < 3_000_000 else 2
        self._image = Image.new("L", (size[0] * self._zoom, size[1] * self._zoom))
        self._draw = ImageDraw.Draw(self._image)

    def line(self, points: Sequence[complex], width: float, value: int = 255) -> None:
        thickness = round(width * self._zoom)
        if thickness > 0:
            self._draw.line(self._zoomed(points), value, thickness)
        if thickness > 3:
            self._discs(points, width / 2, value)

    def disc(self, centre: complex, radius: float, value: int = 255) -> None:
        self._discs([centre], radius, value)

    def _discs(self, centres: Sequence[complex], radius: float, value: int) -> None:
        reach = max(0.0, radius - 0.5 / self._zoom) * (1 + 1j)
        firsts = self._zoomed([centre - reach for centre in centres])
        lasts = self._zoomed([centre + reach for centre in centres])
        for corners in zip(firsts, lasts, strict=True):
            self._draw.ellipse(corners, value)

    def polygon(self, points: Sequence[complex], grow: float = 0, value: int = 255) -> None:
        self._draw.polygon(self._zoomed(points), value)
        self.line([*points, points[0]], 2 * grow, value)

    def mask(self) -> Image.Image:
        return self._image.reduce(self._zoom)

    def _zoomed(self, points: Sequence[complex]) -> list[tuple[int, int]]:
        left, top, zoom = self.corner.real, self.corner.imag, self._zoom
        return [
            (round((point.real - left) * zoom - 0.5), round((point.imag - top) * zoom - 0.5))
            for point in points
        ]


@dataclass(frozen=True)
class Stamp:
    """Something drawn once and pasted often."""

    corner: complex
    tones: Image.Image
    alpha: Image.Image
    body: Image.Image | None = None
    """Where it takes a ground of its own."""

    @property
    def box(self) -> Box:
        return Box(0, 0, *self.alpha.size).moved(self.corner)

    @property
    def memory(self) -> int:
        return memory_of(self.tones, self.alpha, self.body)

    def packed(self) -> "PackedStamp":
        layers = self.tones, self.alpha, *filter(None, [self.body])
        data = b"".join(layer.tobytes() for layer in layers)
        return PackedStamp(
            self.corner, self.tones.size, len(data), bytes(deflate.zlib_compress(data, 1))
        )


class PackedStamp(NamedTuple):
    """A stamp in about a tenth of the memory."""

    corner: complex
    size: Size
    length: int
    data: bytes

    def unpacked(self) -> Stamp:
        data, area = bytes(deflate.zlib_decompress(self.data, self.length)), math.prod(self.size)
        tones, alpha = (Image.frombytes("L", self.size, data[at : at + area]) for at in (0, area))
        body = Image.frombytes("1", self.size, data[2 * area :]) if data[2 * area :] else None
        return Stamp(self.corner, tones, alpha, body)


def outlined(box: Box, draw: Callable[[Sketch, float], None], rim: float, halo: float) -> Stamp:
    """A shape with a dark rim and a white halo. `draw` draws it grown by so many pixels."""
    masks = []
    for grow in (0, rim, rim + halo) if halo else (0, rim):
        sketch = Sketch(box.grown(rim + halo + 1))
        draw(sketch, grow)
        masks.append(sketch.mask())
    inside, rimmed, whole = masks[0], masks[1], masks[-1]
    tones = Image.new("L", whole.size, WHITE if halo else INK)
    tones.paste(INK, mask=rimmed)
    tones.paste(PLAIN, mask=inside)
    return Stamp(sketch.corner, tones, whole, solid(rimmed, 230))


class Canvas:
    """The two layers of a picture: each pixel's ground, and its tone."""

    def __init__(self, grounds: Image.Image, tones: Image.Image) -> None:
        self.grounds, self.tones = grounds, tones

    @classmethod
    def blank(cls, size: Size, tone: int = PLAIN) -> "Canvas":
        return cls(Image.new("L", size, SEA * TONES), Image.new("L", size, tone))

    def fill(self, mask: Image.Image, ground: int, corner: complex = 0) -> None:
        _paste(self.grounds, ground * TONES, corner, mask)

    def shade(self, mask: Image.Image, tone: int, corner: complex = 0) -> None:
        _paste(self.tones, tone, corner, mask)

    def stamp(self, stamp: Stamp, at: complex = 0, ground: int = UNCLAIMED) -> None:
        _paste(self.tones, stamp.tones.im, stamp.corner + at, stamp.alpha)
        if stamp.body:
            _paste(self.grounds, ground * TONES, stamp.corner + at, stamp.body)

    def paste(self, other: "Canvas", corner: complex) -> None:
        self.grounds.paste(other.grounds, rounded(corner))
        self.tones.paste(other.tones, rounded(corner))

    def coarsen(self) -> None:
        """Leave one step between ink and the plain colour, which saves about a tenth."""
        self.tones = self.tones.point([INK, INK, *range(2, 256)])

    def picture(self, colours: bytes, mode: str = "RGB", merged: Sequence[int] = ()) -> Image.Image:
        """`merged` replaces each palette index."""
        picture = ImageChops.add_modulo(self.grounds, self.tones)
        if merged:
            picture = picture.point(merged)
        picture.putpalette(colours, mode)
        return picture


def _paste(layer: Image.Image, source: Any, corner: complex, mask: Image.Image) -> None:
    """`Image.paste` without its checks, which take longer than pasting a badge does."""
    left, top, (width, height) = round(corner.real), round(corner.imag), mask.size
    layer.im.paste(source, (left, top, left + width, top + height), mask.im)

"""Text as masks and stamps."""

from functools import lru_cache

from PIL import Image, ImageDraw

from pbem.maps.names import printable
from pbem.pictures.canvas import INK, PLAIN, Stamp, outlined
from pbem.pictures.fonts import Font
from pbem.pictures.geometry import Box

NAME_SIZE = 16


def font(size: int) -> Font:
    return Font(size)


def shortened(text: str, size: int, width: float) -> str:
    """One line that is no wider than `width`."""
    text = " ".join(printable(text[:200]).split())
    while len(text) > 1 and font(size).getlength(text) > width:
        text = text[:-2].rstrip() + "…"
    return text


def wrapped(name: str) -> str:
    """The name in short lines, broken at spaces and hyphens."""
    size, lines = NAME_SIZE, [""]
    for word in name.replace("-", "-\n").replace(" ", " \n").split("\n"):
        if len(lines[-1]) > 2 and font(size).getlength(lines[-1] + word.rstrip()) > size * 5.6:
            lines.append("")
        lines[-1] += word
    lines[2:] = ["".join(lines[2:])] if lines[2:] else []
    return "\n".join(shortened(line, size, size * 10) for line in lines)


def text_box(text: str, size: int, centre: complex = 0) -> Box:
    return Box.around(centre, *_extent(text, size))


@lru_cache(maxsize=2048)
def _extent(text: str, size: int) -> tuple[float, int]:
    lines = text.split("\n")
    return max(font(size).getlength(line) for line in lines), size * len(lines)


def text_mask(text: str, size: int, box: Box, centre: complex = 0, grow: int = 0) -> Image.Image:
    """The part within `box` of centred lines. Capitals and digits sit in the middle of a line."""
    mask = Image.new("L", (round(box.width), round(box.height)))
    draw = ImageDraw.Draw(mask)
    lines = text.split("\n")
    for index, line in enumerate(lines):
        at = centre - box.corner + 1j * size * (index - (len(lines) - 1) / 2 + 0.355)
        font(size).write(draw, line, at.real, round(at.imag), grow)
    return mask


def label(text: str, size: int, halo: int = PLAIN, tone: int = INK) -> Stamp:
    """Centred text, with a margin in the tone `halo` that keeps lines off its letters."""
    box = Box(*(round(edge) for edge in text_box(text, size).grown(4 + size // 6)))
    tones = Image.new("L", (round(box.width), round(box.height)), halo)
    tones.paste(tone, mask=text_mask(text, size, box))
    return Stamp(box.corner, tones, text_mask(text, size, box, grow=2))


def plate_box(text: str, size: int) -> Box:
    return Box.around(0, text_box(text, size).width + size * 1.1, size * 1.55)


def plate(text: str, size: int) -> Stamp:
    """One line on a rounded plate."""
    box = plate_box(text, size).grown(-2)
    end = (box.width - box.height) / 2
    stamp = outlined(box, lambda s, grow: s.line([-end, end], box.height + 2 * grow), 1.4, 0)
    stamp.tones.paste(INK, mask=text_mask(text, size, stamp.box))
    return stamp

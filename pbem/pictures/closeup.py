"""Parts of a drawn board, cut out so that their names can be read on a phone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from PIL import Image

from pbem.pictures.geometry import Box
from pbem.pictures.layout import Layout

_PHONE, _READABLE = 360, 11
"""A phone's width, and the size that names have on it, in CSS pixels."""
_THINNEST = 0.25
"""A strip's least height, as a share of its width."""
_MOST_STRIPS = 3
_MARGIN, _GAP = 3, 10


def strip_width(layout: Layout) -> int:
    return min(layout.size[0], layout.name_size * _PHONE // _READABLE)


def strips(layout: Layout, wanted: Iterable[str], nearby: Iterable[str], room: int) -> list[Box]:
    """Equally wide parts of the board that show as many of the territories as they can.

    Together they are at most `room` CSS pixels high on a phone. Earlier territories come first,
    and one that is only `nearby` never gets a strip of its own.
    """
    width = strip_width(layout)

    def height(spans: Sequence[Box]) -> float:
        return sum(max(span.height, _THINNEST * width) + _GAP for span in spans) - _GAP

    def cost(spans: Sequence[Box]) -> float:
        # Width counts a little, so that a strip keeps to one neighbourhood where it can.
        return height(spans) + sum(span.width for span in spans) / 3

    def fits(spans: Sequence[Box]) -> bool:
        return all(s.width <= width for s in spans) and height(spans) * _PHONE <= room * width

    spans: list[Box] = []
    for names, most in ((wanted, _MOST_STRIPS), (nearby, 0)):
        for name in dict.fromkeys(names):
            box = layout.badge_box(name).joined(layout.label_box(name)).grown(_MARGIN)
            if any(span.joined(box) == span for span in spans):
                continue
            ways = list(_with_two_joined([*spans, box]))
            ways += [[*spans, box]] if len(spans) < most else []
            spans = min(filter(fits, ways), key=cost, default=spans)
    # One tall strip reads better than two thin ones.
    while joined := min(filter(fits, _with_two_joined(spans)), key=cost, default=None):
        spans = joined
    return sorted((_framed(span, width, layout) for span in spans), key=lambda box: box.top)


def cut_out(picture: Image.Image, boxes: Sequence[Box]) -> Image.Image:
    """The strips one under another, parted by the white of the picture's legend."""
    parts = [picture.crop(box) for box in boxes]
    size = parts[0].width, sum(part.height + _GAP for part in parts) - _GAP
    sheet = Image.new("P", size, picture.getpixel((0, picture.height - 1)))
    sheet.putpalette(picture.getpalette() or ())
    top = 0
    for part in parts:
        sheet.paste(part, (0, top))
        top += part.height + _GAP
    return sheet


def _with_two_joined(spans: Sequence[Box]) -> Iterator[list[Box]]:
    for one, other in combinations(range(len(spans)), 2):
        rest = [span for at, span in enumerate(spans) if at not in (one, other)]
        yield [*rest, spans[one].joined(spans[other])]


def _framed(span: Box, width: int, layout: Layout) -> Box:
    """The span at a strip's size, moved to lie within the board."""
    height = min(layout.size[1], round(max(span.height, _THINNEST * width)))
    left = round(min(max(0, span.centre.real - width / 2), layout.size[0] - width))
    top = round(min(max(0, span.centre.imag - height / 2), layout.size[1] - height))
    return Box(left, top, left + width, top + height)

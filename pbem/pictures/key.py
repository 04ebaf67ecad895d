"""A further row of the legend, for a board with fog or capitals."""

from pbem.pictures import marks
from pbem.pictures.canvas import PLAIN, WHITE, Canvas
from pbem.pictures.geometry import Box
from pbem.pictures.legend import scale_for
from pbem.pictures.lettering import font, label

_HEIGHT, _SAMPLE, _GAP = 42, 56, 30


def height(width: int) -> int:
    return round(_HEIGHT * scale_for(width))


def key_row(width: int, fog: bool, capitals: bool) -> Canvas:
    scale = scale_for(width)
    canvas, size = Canvas.blank((width, height(width)), WHITE), round(22 * scale)
    words = ["fog", "as last seen"] * fog + ["capital"] * capitals
    widths = [(_SAMPLE + 8) * scale + font(size).getlength(word) for word in words]
    x = (width - sum(widths) - _GAP * scale * (len(words) - 1)) / 2
    for word, across in zip(words, widths, strict=True):
        at = complex(x + _SAMPLE * scale / 2, round(19 * scale))
        if word == "capital":
            marks.draw_crown(canvas, at + 8 * scale, scale)
        else:
            region = marks.pad(Box.around(at, _SAMPLE * scale, 36 * scale))
            canvas.shade(region.mask, PLAIN, region.corner)
            marks.cover(canvas, region, marks.fog_over(region))
            if word != "fog":
                marks.draw_last_seen(canvas, at, 0, "3", scale)
        canvas.stamp(label(word, size, WHITE), at + (across + 8 * scale) / 2)
        x += across + _GAP * scale
    return canvas

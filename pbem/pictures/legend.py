"""The strip under the board: who has which badge, and what the arrows mean."""

from functools import lru_cache

from pbem.pictures import arrows, badges
from pbem.pictures.canvas import INK, MUTED, STRONG, WHITE, Canvas, Sketch
from pbem.pictures.geometry import Box
from pbem.pictures.lettering import font, label, shortened
from pbem.pictures.styles import SEAT_STYLES

HEIGHT = 88
_BADGE = 46
_KEY_SIZE = 17


def draw_players(canvas: Canvas, players: tuple[str, ...], y: float) -> None:
    """One centred row, in the largest letters that fit."""
    players = players[: len(SEAT_STYLES)]
    room = canvas.tones.width - 24 - len(players) * (_BADGE + 14)
    for size, longest in ((30, 400), (27, 300), (24, 240), (24, 180), (22, room / 6)):
        names = [shortened(name, size, longest) for name in players]
        widths = [font(size).getlength(name) for name in names]
        if sum(widths) <= room:
            break
    gap = 14 + min(30, (room - sum(widths)) / max(1, len(names)))
    x = (canvas.tones.width - sum(widths) - len(names) * (_BADGE + gap) + gap) / 2
    for seat, (name, width) in enumerate(zip(names, widths, strict=True)):
        canvas.stamp(badges.badge(seat, "", 0.75), complex(x + 19, y), STRONG + seat)
        canvas.stamp(label(name, size, WHITE), complex(x + _BADGE + width / 2, y))
        x += _BADGE + width + gap


@lru_cache(maxsize=128)
def legend(width: int, players: tuple[str, ...], lines: tuple[str, ...]) -> Canvas:
    """`lines` names the kinds of border line that the map has. Do not draw on the result."""
    canvas = Canvas.blank((width, HEIGHT), WHITE)
    canvas.tones.paste(MUTED + 2, (0, 0, width, 1))
    draw_players(canvas, players, 30)
    keys = ("conquered", "attack held off", *lines)
    widths = [font(_KEY_SIZE).getlength(key) for key in keys]
    at = complex((width - sum(widths) - 100 * len(keys) + 36) / 2, 69)
    for index, (key, across) in enumerate(zip(keys, widths, strict=True)):
        stroke = [at, at + 54]
        if index < 2:
            canvas.stamp(arrows.attack_arrow(stroke, index == 0, 0.8))
        else:
            sketch = Sketch(Box.of(stroke).grown(12))
            if key == "sea route":
                arrows.dashed(sketch, stroke)
            else:
                sketch.line(stroke, 2)
            if key == "one way":
                arrows.one_way(sketch, stroke)
            canvas.shade(sketch.mask(), INK + 1, sketch.corner)
        canvas.stamp(label(key, _KEY_SIZE, WHITE, INK + 1), at + 64 + across / 2)
        at += across + 100
    return canvas

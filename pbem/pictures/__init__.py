"""Draws the board and the chart of a game. Pillow is loaded only when something is drawn."""

from typing import TYPE_CHECKING

from pbem.lazy import on_first_use
from pbem.pictures.scene import Outline, Scene
from pbem.pictures.styles import SEAT_STYLES, SeatStyle, seat_style, team_tints

if TYPE_CHECKING:
    from pbem.pictures.chart import draw_chart
    from pbem.pictures.painter import Painter
    from pbem.pictures.prepared import prepare

__all__ = [
    "PREPARED_VERSION",
    "SEAT_STYLES",
    "Outline",
    "Painter",
    "Scene",
    "SeatStyle",
    "draw_chart",
    "prepare",
    "seat_style",
    "team_tints",
]

PREPARED_VERSION = 2
"""Goes up whenever `prepare` gives another result, so that stored ones are made again."""

_LAZY = {"Painter": "painter", "draw_chart": "chart", "prepare": "prepared"}

if not TYPE_CHECKING:
    __getattr__ = on_first_use(__name__, _LAZY)

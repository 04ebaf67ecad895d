"""Draws the board and the chart of a game. Pillow is loaded only when something is drawn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)

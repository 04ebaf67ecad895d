"""A letter's pictures: the board, a closer look at it, and the chart of a finished game."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pbem import pictures
from pbem.letters.content import GameFacts, Progress
from pbem.letters.survey import Front
from pbem.pictures.cache import SizedCache
from pbem.rules.view import View

if TYPE_CHECKING:
    from pbem.pictures.painter import Drawing, Painter

_PAINTERS: "SizedCache[Painter]" = SizedCache(16_000_000)
"""With the parts that painters share, pictures keep 25 MB."""
_FRONTS_TRIED = 40


@dataclass(frozen=True, eq=False)
class Picture:
    cid: str
    """The Content-ID, without angle brackets."""
    filename: str
    png: bytes

    @property
    def tallness(self) -> float:
        """Its height over its width."""
        width, height = struct.unpack_from(">II", self.png, 16)  # RFC 2083 section 4.1.1
        return float(height / width)


def draw_board(game: GameFacts, view: View, names: Sequence[str]) -> "Drawing":
    board = game.map
    # Kept by the map's content, since games load their own copies of it.
    key = game.prepared or (board.territories, board.continents, game.art)
    painter = _PAINTERS.get(key) or pictures.Painter(board, game.art, game.prepared)
    scene = pictures.Scene(
        view.owner,
        view.armies,
        tuple(names),
        view.recent_attacks,
        view.neutral,
        hidden=view.hidden,
        last_seen={name: (seen.owner, seen.armies) for name, seen in view.last_seen.items()},
        teams=view.options.teams,
        capitals=tuple(view.capitals.values()),
    )
    drawing = painter.drawing(scene)
    _PAINTERS.put(key, painter, painter.memory)
    return drawing


def warm_up_painting() -> Iterator[None]:
    """Load the painter with Pillow, and then the font."""
    from pbem.pictures import lettering, painter  # noqa: F401

    yield
    lettering.label("0", lettering.NAME_SIZE)
    yield


def board_picture(drawing: "Drawing") -> Picture:
    return _picture("map", drawing.png)


def close_up(
    drawing: "Drawing", fronts: Sequence[Front], attack: Sequence[str], room: int
) -> Picture | None:
    """The two ends of an attack, then as many fronts as fit, then the enemies that they face."""
    fronts = fronts[:_FRONTS_TRIED]
    enemies = [name for front in fronts for _, held in front.facing for name, _ in held]
    png = drawing.close_up([*attack, *(front.name for front in fronts)], enemies, room)
    return _picture("close-up", png) if png else None


def chart_picture(progress: Progress, view: View, names: Sequence[str]) -> Picture:
    unit = "Round" if view.options.together else "Turn"
    png = pictures.draw_chart(
        names, progress.armies, progress.territories, view.neutral, unit, view.options.teams
    )
    return _picture("chart", png)


def _picture(name: str, png: bytes) -> Picture:
    # Some clients keep pictures by Content-ID across a thread, so each board needs its own.
    return Picture(f"{name}-{hashlib.sha256(png).hexdigest()[:20]}@pbem", f"{name}.png", png)

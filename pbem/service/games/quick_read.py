"""Reads a game for `pbem game show` without the ORM, in the usual case."""

import json
import sqlite3
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.state import State
from pbem.service.core.outages import Span, counts_from
from pbem.service.core.seated import SeatedGame
from pbem.store.raw import Select, read_raw
from pbem.store.statuses import CAME_BACK, LetterStatus, PersonStatus

_GAME = """
    SELECT game.*, map.definition FROM game JOIN map ON digest = map_digest WHERE lower_name = ?
"""
_OUTAGES = """
    SELECT id, game_id, start, "end" FROM outage
    WHERE (game_id IS NULL OR game_id = ?) AND "end" >= ?
"""
# Each person's status, and the last letter that was tried for them.
_REACH = """
    SELECT standing, letter.status, detail FROM seat
    JOIN person ON person.id = seat.person_id
    LEFT JOIN letter ON letter.id = (
        SELECT id FROM letter
        WHERE game_id = seat.game_id AND seat_id = seat.id AND recipient = address AND attempts > 0
        ORDER BY id DESC LIMIT 1
    )
    WHERE seat.game_id = ?
"""


class _RawGame(SeatedGame):
    """Its rows have only their columns, by the names that the database has for them."""

    def __init__(self, select: Select, row: Any, now: datetime) -> None:
        self.row, self.now = row, now
        self.seats = select("SELECT * FROM seat WHERE game_id = ? ORDER BY id", row.id)
        board, options = Map.from_json(row.definition), Options.from_json(row.options)
        self._state = State.from_json(board, options, json.loads(row.state))
        self._outages = select(_OUTAGES, row.id, f"{counts_from(row) or now:%Y-%m-%d %H:%M:%S}")

    @property
    def state(self) -> State:
        return self._state

    @cached_property
    def outages(self) -> list[Span]:
        return [Span(**vars(outage)) for outage in self._outages]


def read_quickly(database: str, name: str, now: datetime) -> SeatedGame | None:
    """The game, if it is in SQLite and all its people get their letters.

    None leaves all else to `UnitOfWork.read_game`, which also explains what is wrong.
    """
    if not database.startswith("sqlite:///"):
        return None
    try:
        with read_raw(Path(database.removeprefix("sqlite:///"))) as select:
            rows = select(_GAME, name.strip().lower())
            if rows and all(map(_is_reached, select(_REACH, rows[0].id))):
                return _RawGame(select, rows[0], now)
    except (sqlite3.Error, ValueError):
        pass
    return None


def _is_reached(found: Any) -> bool:
    arrived = found.status in (None, LetterStatus.SENT)
    came_back = (found.detail or "").startswith(CAME_BACK)
    return found.standing == PersonStatus.ACTIVE and arrived and not came_back

"""The outages that count for a game.

A server-wide outage changes no game's row. Whoever needs a deadline adds the outages to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from pbem.service.core.clock import Clock
from pbem.service.core.timer import Cause, Timer
from pbem.store.statuses import GameStatus

if TYPE_CHECKING:
    from pbem.store.tables import Game

INVITATION_LASTS = timedelta(days=7)


class Span(NamedTuple):
    id: int
    game_id: int | None
    start: datetime
    end: datetime


def counts_from(row: Game) -> datetime | None:
    """The moment from which outages count for the game as it is stored, if any do."""
    if row.status == GameStatus.INVITING:
        return row.created_at
    return datetime.fromtimestamp(row.timer["started"], UTC) if row.timer else None


def credit(timer: Timer, outages: Sequence[Span]) -> bool:
    """Stop the timer for each outage in its turn. True if that changed it."""
    stops = {
        (Cause.OUTAGE, str(outage.id)): [outage.start.timestamp(), outage.end.timestamp()]
        for outage in outages
        if outage.end.timestamp() > timer.started
    }
    changed = any(timer.stops.get(key) != span for key, span in stops.items())
    timer.stops |= stops
    return changed


def true_deadline(row: Game, outages: Sequence[Span]) -> datetime | None:
    """The stored deadline, with the outages that have come since it was worked out.

    After an outage, an invitation has at least as long left as the outage lasted.
    """
    if not (row.deadline and outages):
        return row.deadline
    if row.status == GameStatus.INVITING:
        ours = (one for one in outages if one.game_id is None and one.end > row.created_at)
        ends = (one.end + min(one.end - one.start, INVITATION_LASTS) for one in ours)
        return max([row.deadline, *ends])
    if row.timer and credit(timer := Timer.from_json(row.timer), outages):
        return datetime.fromtimestamp(timer.deadline(Clock(**row.clock)), UTC)
    return row.deadline

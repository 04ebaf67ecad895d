"""The outages that count for a game.

A server-wide outage changes no game's row. Whoever needs a deadline adds the outages to it.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Executable, bindparam, union_all
from sqlmodel import Session, col, select

from pbem.service.core.clock import Clock
from pbem.service.core.timer import Cause, Timer
from pbem.store.tables import Game, Outage

INVITATION_LASTS = timedelta(days=7)


class Span(NamedTuple):
    id: int
    game_id: int | None
    start: datetime
    end: datetime


_ALL = select(Outage.id, Outage.game_id, Outage.start, Outage.end)
_SINCE = _ALL.where(Outage.end > bindparam("since"))
_OF_GAME: Executable = union_all(
    _SINCE.where(col(Outage.game_id).is_(None)), _SINCE.where(Outage.game_id == bindparam("game"))
)


def outages_of(session: Session, game_id: int, since: datetime) -> list[Span]:
    """The server's and the game's own that ended after that moment."""
    found = session.connection().execute(_OF_GAME, {"game": game_id, "since": since})
    return [Span(*row) for row in found]


def all_outages(session: Session) -> list[Span]:
    return [Span(*row) for row in session.exec(_ALL)]


def counts_from(row: Game) -> datetime | None:
    """The moment from which outages count for the game as it is stored, if any do."""
    if row.inviting:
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
    if row.inviting:
        ours = (one for one in outages if one.game_id is None and one.end > row.created_at)
        ends = (one.end + min(one.end - one.start, INVITATION_LASTS) for one in ours)
        return max([row.deadline, *ends])
    if row.timer and credit(timer := Timer.from_json(row.timer), outages):
        return datetime.fromtimestamp(timer.deadline(Clock(**row.clock)), UTC)
    return row.deadline

"""Reads outages from the database."""

from datetime import datetime

from sqlalchemy import Executable, bindparam, union_all
from sqlmodel import Session, col, select

from pbem.service.core.outages import Span
from pbem.store.tables import Outage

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

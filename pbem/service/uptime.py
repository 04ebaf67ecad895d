"""Notices the time in which the server could not do its part, so that it is given back."""

from datetime import datetime, timedelta

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from pbem.log import log
from pbem.service.people import nudge_games
from pbem.service.server import Server
from pbem.service.sitting import Work
from pbem.store.marks import marked_at, set_mark
from pbem.store.tables import QUEUED, Game, Letter, Mark, Outage

HEARTBEAT = timedelta(seconds=2)
SILENCE = timedelta(seconds=5)
"""A longer gap between heartbeats is an outage: a stop, a dead disk, a clock that jumped."""
PRESUMED_DEAD = timedelta(seconds=10)
ALIVE = "alive"
_DAEMON = "daemon "


def record_outage(
    work: Work, cause: str, start: datetime, end: datetime, game_id: int | None = None
) -> None:
    work.session.add(Outage(game_id=game_id, cause=cause, start=start, end=end))
    nudge_games(work.session, work.now, *([col(Game.id) == game_id] if game_id else []))
    log("outage", cause=cause, seconds=round((end - start).total_seconds()), game_id=game_id)


def beat(server: Server, daemon: str, starting: bool = False) -> None:
    with server.database.write() as session:
        work = Work(server, session)
        last = session.exec(select(Mark.at).where(Mark.name == ALIVE).with_for_update()).first()
        # SQLite has one daemon at most, so any other that it lists is gone.
        patience = timedelta(0) if starting and server.database.path else PRESUMED_DEAD
        others = _forget_the_dead(session, daemon, work.now - patience)
        gap = timedelta(0) if starting and not others else SILENCE
        if last and work.now - last > gap:
            record_outage(work, "daemon", last, work.now)
        set_mark(session, ALIVE, work.now)
        set_mark(session, _DAEMON + daemon, work.now)


def _forget_the_dead(session: Session, daemon: str, before: datetime) -> int:
    """Free the letters that dead daemons held, and count the other daemons that live."""
    daemons = col(Mark.name).between(_DAEMON, _DAEMON + "z")
    query = select(Mark.name, Mark.at).where(daemons, Mark.name != _DAEMON + daemon)
    others = session.exec(query).all()
    dead = [name for name, at in others if at <= before]
    for name in dead:
        _sign_off(session, name.removeprefix(_DAEMON))
    return len(others) - len(dead)


def _sign_off(session: Session, daemon: str) -> None:
    held = update(Letter).where(QUEUED, col(Letter.claimed_by) == daemon)
    session.exec(held.values(claimed_by=None))
    session.exec(delete(Mark).where(col(Mark.name) == _DAEMON + daemon))


def sign_off(server: Server, daemon: str) -> None:
    beat(server, daemon)
    with server.database.write() as session:
        _sign_off(session, daemon)


def is_accounted_for(work: Work) -> bool:
    """Whether any outage up to now has been recorded, so that a deadline may be enforced."""
    last = marked_at(work.session, ALIVE)
    return last is not None and work.now - last <= SILENCE

"""Notices the time in which the server could not do its part, so that it is given back."""

import logging
import secrets
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, update
from sqlmodel import Session, col, select

from pbem.errors import HostError
from pbem.log import log
from pbem.service.core.people import wake_games
from pbem.service.core.server import Server
from pbem.service.core.work import UnitOfWork
from pbem.store.dialects import lock_name
from pbem.store.marks import clear_mark, marked_at, set_mark
from pbem.store.statuses import GameStatus
from pbem.store.tables import QUEUED, Game, Letter, Mark, Outage

HEARTBEAT = timedelta(seconds=2)
SILENCE = timedelta(seconds=5)
"""A longer gap between heartbeats is an outage: a stop, a dead disk, a clock that jumped."""
PRESUMED_DEAD = timedelta(seconds=10)
ALIVE = "alive"
REFUSED = "refused "
"""With a lane: the relay has refused its recipient, who earns no time until this moment."""
_DAEMON = "daemon "
_MOST_ROOM = 1 << 20
BUSY = "busy"
AFTER_A_REFUSAL = timedelta(seconds=30)
"""How long the listener counts as full after it has turned a mail away."""
MOST_BUSY_A_DAY = timedelta(hours=1)
"""Anyone can fill the listener, and must not be able to stop every game's clock for good."""


def record_outage(
    work: UnitOfWork, cause: str, start: datetime, end: datetime, game_id: int | None = None
) -> None:
    """An outage of the whole server wakes no game. Each takes it up when it is touched or due."""
    work.session.add(Outage(game_id=game_id, cause=cause, start=start, end=end))
    if game_id:
        _wake_free_games(work, game_id)
    log("outage", cause=cause, seconds=round((end - start).total_seconds()), game_id=game_id)


def give_back_refusal(server: Server, waited: timedelta) -> None:
    """Record that the listener turned mail away for want of room, after it had waited so long."""
    with server.database.write() as session:
        lock_name(session, BUSY)
        work = UnitOfWork(server, session)
        query = select(Outage).where(Outage.cause == BUSY, Outage.end > work.now - timedelta(1))
        today = session.exec(query.order_by(col(Outage.end))).all()
        left = MOST_BUSY_A_DAY - sum((outage.end - outage.start for outage in today), timedelta(0))
        goes_on = today and today[-1].end >= work.now - waited
        start = today[-1].end if goes_on else work.now - waited
        end = min(work.now + AFTER_A_REFUSAL, start + left)
        if end > start and goes_on:
            today[-1].end = end
        elif end > start:
            record_outage(work, BUSY, start, end)


def _wake_free_games(work: UnitOfWork, game_id: int | None = None) -> None:
    """A locked game is not waited for. It gets its time when its deadline is next looked at."""
    live = select(Game.id).where(
        Game.id == game_id if game_id else Game.status != GameStatus.FINISHED
    )
    free = live.with_for_update(key_share=True, skip_locked=True)
    wake_games(work.session, work.now, col(Game.id).in_(free))


class Heartbeat:
    """One daemon's heartbeat, which vouches that it can take mail in."""

    def __init__(self, server: Server, daemon: str) -> None:
        self._server, self._daemon = server, daemon
        self._room = 0

    def refused(self, size: int) -> None:
        """Note that a mail could not be stored, so that the next beat needs as much room."""
        self._room = max(self._room, min(size, _MOST_ROOM))

    def beat(self) -> None:
        room = self._room
        beat(self._server, self._daemon, room=room)
        if self._room == room:
            self._room = 0


def beat(server: Server, daemon: str, starting: bool = False, room: int = 0) -> None:
    """Record that the daemon is alive, and any outage since the last beat.

    `room` is the size of a mail that could not be stored. A full disk may still take a
    heartbeat's few bytes, so the heartbeat has to need as many.
    """
    with server.database.write() as session:
        lock_name(session, ALIVE)
        work = UnitOfWork(server, session)
        # Games may have been created before any daemon ever ran.
        first_game = select(Game.created_at).order_by(col(Game.id)).limit(1)
        last = marked_at(session, ALIVE) or session.exec(first_game).first()
        # SQLite has one daemon at most, so any other that it lists is gone.
        others = _forget_the_dead(work, daemon, everyone=starting and bool(server.database.path))
        gap = timedelta(0) if starting and not others else SILENCE
        if last and work.now - last > gap:
            record_outage(work, "daemon", last, work.now)
        elif last and last - work.now > SILENCE:
            _turn_back(work, last)
        set_mark(session, ALIVE, work.now)
        set_mark(session, _DAEMON + daemon, work.now, secrets.token_urlsafe(room))


def _turn_back(work: UnitOfWork, last: datetime) -> None:
    """Undo the waits that were set while the clock ran ahead, now that it has been set back."""
    log("clock set back", level=logging.WARNING, seconds=round((last - work.now).total_seconds()))
    work.session.exec(update(Outage).where(col(Outage.end) > work.now).values(end=work.now))
    _wake_free_games(work)
    end_backoffs(work.session)
    refusals = col(Mark.name).startswith(REFUSED) & (col(Mark.at) > work.now)
    work.session.exec(update(Mark).where(refusals).values(at=work.now))


def end_backoffs(session: Session) -> None:
    later = select(Letter.id).where(QUEUED, col(Letter.next_try_at).is_not(None))
    free = later.with_for_update(skip_locked=True)
    session.exec(update(Letter).where(col(Letter.id).in_(free)).values(next_try_at=None))


def _forget_the_dead(work: UnitOfWork, daemon: str, everyone: bool) -> int:
    """Free the letters that dead daemons held, and count the other daemons that live."""
    session = work.session
    daemons = col(Mark.name).between(_DAEMON, _DAEMON + "z")
    query = select(Mark.name, Mark.at).where(daemons, Mark.name != _DAEMON + daemon)
    others = session.exec(query).all()
    dead = [name for name, at in others if everyone or abs(work.now - at) >= PRESUMED_DEAD]
    if dead:
        session.exec(delete(Mark).where(col(Mark.name).in_(dead)))
    # On PostgreSQL, a daemon that was taken for dead may have claimed more before it did die.
    if everyone or not work.server.database.path:
        living = [name.removeprefix(_DAEMON) for name, _ in others if name not in dead]
        holder = col(Letter.claimed_by)
        free_letters(session, holder.is_not(None), holder.not_in([daemon, *living]))
    return len(others) - len(dead)


def free_letters(session: Session, *which: ColumnElement[bool]) -> None:
    held = select(Letter.id).where(QUEUED, *which).with_for_update(skip_locked=True)
    session.exec(update(Letter).where(col(Letter.id).in_(held)).values(claimed_by=None))


def sign_off(server: Server, daemon: str) -> None:
    beat(server, daemon)
    with server.database.write() as session:
        free_letters(session, col(Letter.claimed_by) == daemon)
        clear_mark(session, _DAEMON + daemon)


def last_beat(session: Session, daemon: str) -> datetime | None:
    return marked_at(session, _DAEMON + daemon)


def refuse_if_running(server: Server) -> None:
    beats = select(Mark.at).where(col(Mark.name).startswith(_DAEMON))
    with server.database.read() as session:
        if any(abs(server.now() - at) < PRESUMED_DEAD for at in session.exec(beats)):
            raise HostError("daemon-running", database=server.database.name)


def forget_daemons(session: Session) -> None:
    """Drop the heartbeats and claims from a copy of a database, on which no daemon runs."""
    session.exec(delete(Mark).where(col(Mark.name).startswith(_DAEMON)))
    free_letters(session, col(Letter.claimed_by).is_not(None))


def is_accounted_for(work: UnitOfWork) -> bool:
    """Whether any outage up to now has been recorded, so that a deadline may be enforced."""
    last = marked_at(work.session, ALIVE)
    return last is not None and abs(work.now - last) <= SILENCE

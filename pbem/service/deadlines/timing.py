"""Keeps a game's deadline true: new turns, outages, holidays, holds and pauses."""

from datetime import UTC, datetime, timedelta

from sqlmodel import col, or_, select

from pbem.service.deadlines.clock import Timer
from pbem.service.sitting import Sitting
from pbem.store.tables import Outage

LONGEST_PAUSE = timedelta(days=14)
"""Of a pause by vote, and of the rest of a game that all its players have left."""
_CLOCKS_MAY_DIFFER = timedelta(minutes=1)
_SOONEST_RETRY = 0.3
_LATEST_RETRY = 600.0


def moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def restart_timer(sitting: Sitting) -> None:
    now = sitting.now.timestamp()
    sitting.timer = Timer(now, sitting.clock.deadline_from(now))


def give_back(sitting: Sitting, label: str, start: datetime, end: datetime) -> None:
    if sitting.timer:
        sitting.timer.stops.setdefault(label, [start.timestamp(), end.timestamp()])


def cut_short(sitting: Sitting, prefix: str) -> None:
    if sitting.timer:
        sitting.timer.cut_short(prefix, sitting.now.timestamp())


def credit_outages(sitting: Sitting) -> None:
    if sitting.timer and moment(sitting.timer.started) > sitting.now + _CLOCKS_MAY_DIFFER:
        restart_timer(sitting)  # the turn began while the clock was ahead
    if sitting.timer:
        # Likewise, an outage cannot have ended later than now.
        for label, stop in sitting.timer.stops.items():
            if label.startswith("outage "):
                stop[1] = min(stop[1], sitting.now.timestamp())
        ours = or_(col(Outage.game_id).is_(None), Outage.game_id == sitting.game.id)
        query = select(Outage).where(Outage.end > moment(sitting.timer.started), ours)
        for outage in sitting.session.exec(query):
            span = [outage.start.timestamp(), outage.end.timestamp()]
            sitting.timer.stops[f"outage {outage.id}"] = span


def pause(sitting: Sitting, by: str) -> None:
    game = sitting.game
    game.status, game.paused_by, game.paused_at = "paused", by, game.paused_at or sitting.now


def resume(sitting: Sitting) -> None:
    game = sitting.game
    if game.paused_by == "rest":
        restart_timer(sitting)
    elif game.paused_at:
        give_back(sitting, f"pause {game.paused_at.timestamp()}", game.paused_at, sitting.now)
    game.status, game.paused_by, game.paused_at = "playing", None, None
    for seat in sitting.movers:
        draft = sitting.draft(seat)
        draft.shows_board = draft.needed = True
        draft.kind = "your-turn" if draft.kind == "info" else draft.kind


def set_deadline(sitting: Sitting) -> None:
    game, now = sitting.game, sitting.now
    if game.status == "inviting":
        return
    if sitting.stint_event is not None:
        restart_timer(sitting)
    if game.status != "playing" or not sitting.timer:
        game.deadline = None
        return
    if game.held_until and game.held_until > now:
        give_back(sitting, f"hold {game.held_until.timestamp()}", now, game.held_until)
    for seat in sitting.movers:
        if seat.away_until and seat.away_until > now:
            give_back(sitting, f"away {seat.id} ", now, seat.away_until)
    before, game.deadline = game.deadline, moment(sitting.timer.deadline(sitting.clock))
    if before and sitting.stint_event is None:
        _announce_move(sitting, sitting.timer, (game.deadline - before).total_seconds())


def _announce_move(sitting: Sitting, timer: Timer, seconds: float) -> None:
    # A restart's few seconds are given back too, but are not worth a letter to everyone.
    if abs(seconds) < min(60, sitting.clock.length / 100):
        return
    timer.reminded &= timer.reminder(sitting.clock) <= sitting.now.timestamp()
    names = [seat.name for seat in sitting.movers]
    sitting.announce("deadline-moved", until=sitting.game.deadline, by=seconds, movers=names)
    for seat in sitting.movers:
        sitting.draft(seat).shows_board = sitting.draft(seat).needed = True


def set_alarm(sitting: Sitting) -> None:
    """Say when the sweep must next look at this game."""
    game, timer, now = sitting.game, sitting.timer, sitting.now
    moments = [seat.digest_at for seat in sitting.seats if seat.digest_at]
    if game.status == "inviting" and game.deadline:
        moments.append(game.deadline)
    elif game.status == "paused" and game.paused_at and game.paused_by != "host":
        moments.append(game.paused_at + LONGEST_PAUSE)
    elif game.status == "playing" and game.deadline and timer:
        expiry = game.deadline + timedelta(seconds=sitting.clock.grace)
        if sitting.held_up:
            wait = min(max((now - expiry).total_seconds() / 4, _SOONEST_RETRY), _LATEST_RETRY)
            expiry = now + timedelta(seconds=wait)
        moments.append(expiry)
        if not timer.reminded:
            moments.append(moment(timer.reminder(sitting.clock)))
    game.wake_at = now if game.nudged else min(moments, default=None)

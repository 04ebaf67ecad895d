"""Keeps a game's deadline true: new turns, outages, holidays, holds and pauses."""

from datetime import UTC, datetime, timedelta

from pbem.letters.content import Kind
from pbem.service.core import outages
from pbem.service.core.stored_outages import outages_of
from pbem.service.core.timer import Cause, Timer
from pbem.service.core.work import LoadedGame
from pbem.store.statuses import GameStatus, PausedBy
from pbem.store.tables import Seat

LONGEST_PAUSE = timedelta(days=14)
"""Of a pause by vote, and of the rest of a game that all its players have left."""
_CLOCKS_MAY_DIFFER = timedelta(minutes=1)
_SOONEST_RETRY = 0.3
_LATEST_RETRY = 600.0


def moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def restart_timer(game: LoadedGame) -> None:
    now = game.now.timestamp()
    game.timer = Timer(now, game.clock.deadline_from(now))
    outages.credit(game.timer, game.outages)  # one may still last


def give_back(
    game: LoadedGame, cause: Cause, which: object, start: datetime, end: datetime
) -> None:
    """Stop the clock for that time. A stop with the same cause and `which` counts only once."""
    if game.timer:
        game.timer.stops.setdefault((cause, str(which)), [start.timestamp(), end.timestamp()])


def end_holiday(game: LoadedGame, seat: Seat) -> None:
    seat.away_until = None
    if game.timer:
        game.timer.cut_short(game.now.timestamp(), Cause.AWAY, str(seat.id))


def credit_outages(game: LoadedGame, afresh: bool = False) -> None:
    """Stop the timer for the outages. `afresh` looks for any that have just been recorded."""
    if game.timer and moment(game.timer.started) > game.now + _CLOCKS_MAY_DIFFER:
        restart_timer(game)  # the turn began while the clock was ahead
    if game.timer:
        # Likewise, an outage cannot have ended later than now.
        for (cause, _), stop in game.timer.stops.items():
            if cause == Cause.OUTAGE:
                stop[1] = min(stop[1], game.now.timestamp())
        if afresh:
            game.outages = outages_of(game.session, game.row.id, moment(game.timer.started))
        outages.credit(game.timer, game.outages)


def pause(game: LoadedGame, by: PausedBy) -> None:
    row = game.row
    row.status, row.paused_by, row.paused_at = GameStatus.PAUSED, by, row.paused_at or game.now


def resume(game: LoadedGame) -> None:
    row = game.row
    if row.paused_by == PausedBy.REST:
        restart_timer(game)
    elif row.paused_at:
        give_back(game, Cause.PAUSE, row.paused_at.timestamp(), row.paused_at, game.now)
    row.status, row.paused_by, row.paused_at = GameStatus.PLAYING, None, None
    for seat in game.movers:
        draft = game.drafts.to(seat)
        draft.with_board()
        draft.kind = Kind.YOUR_TURN if draft.kind == Kind.INFO else draft.kind


def set_deadline(game: LoadedGame) -> None:
    """Work out the deadline afresh, and tell the players if it has moved."""
    row, now = game.row, game.now
    if row.inviting:
        return
    if game.log.began_a_turn:
        restart_timer(game)
    if not row.playing or not game.timer:
        row.deadline = None
        return
    if row.held_until and row.held_until > now:
        give_back(game, Cause.HOLD, row.held_until.timestamp(), now, row.held_until)
    for seat in game.players:
        if game.has_a_plan(seat):
            game.timer.cut_short(now.timestamp(), Cause.AWAY, str(seat.id))
        elif seat.away_until and seat.away_until > now and seat in game.movers:
            give_back(game, Cause.AWAY, seat.id, now, seat.away_until)
    before, row.deadline = row.deadline, moment(game.timer.deadline(game.clock))
    if before and not game.log.began_a_turn:
        _announce_move(game, game.timer, (row.deadline - before).total_seconds())


def _announce_move(game: LoadedGame, timer: Timer, seconds: float) -> None:
    # A restart's few seconds are given back too, but are not worth a letter to everyone.
    if abs(seconds) < min(60, game.clock.length / 100):
        return
    timer.reminded &= timer.reminder(game.clock) <= game.now.timestamp()
    names = [seat.name for seat in game.movers]
    for seat in game.seats:
        # It is worth no letter to those who are not planning, but may ride in one.
        if not game.planning or seat in game.movers or seat.id in game.drafts.by_seat:
            draft = game.drafts.to(seat)
            draft.tell("deadline-moved", until=game.row.deadline, by=seconds, movers=names)
    for seat in game.movers:
        game.drafts.to(seat).with_board()


def set_wake_time(game: LoadedGame) -> None:
    """Say when the sweep must next look at this game."""
    row, timer, now = game.row, game.timer, game.now
    moments = [seat.digest_at for seat in game.seats if seat.digest_at]
    if row.inviting and row.deadline:
        moments.append(row.deadline)
    elif row.paused and row.paused_at and row.paused_by != PausedBy.HOST:
        moments.append(row.paused_at + LONGEST_PAUSE)
    elif row.playing and row.deadline and timer:
        expiry = row.deadline + timedelta(seconds=game.clock.grace)
        if timer.held_up:
            wait = min(max((now - expiry).total_seconds() / 4, _SOONEST_RETRY), _LATEST_RETRY)
            expiry = now + timedelta(seconds=wait)
        moments += [expiry, *(moment(due) for _, due in timer.resends.values())]
        if not timer.reminded:
            moments.append(moment(timer.reminder(game.clock)))
    row.wake_at = now if row.nudged else min(moments, default=None)

"""Attends to the games whose time has come: reminders, deadlines, pauses, invitations, digests."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import bindparam, exists
from sqlalchemy import select as select_columns
from sqlmodel import col, select

from pbem.log import log
from pbem.service import absence, lobby, timing, uptime
from pbem.service.alerts import alert_host
from pbem.service.mailbox import MAILBOX_READ
from pbem.service.posting import lane_of
from pbem.service.server import Server
from pbem.service.sitting import Sitting, Work
from pbem.service.transaction import take_in_news, working
from pbem.store.database import PASSING_FAULTS, cause_of
from pbem.store.marks import marked_at
from pbem.store.tables import QUEUED, WAITING, Game, Letter, Mail, Seat

_CANDIDATES = 20
_PENDING = select_columns(
    exists().where(WAITING).select_from(Mail)
    | exists().where(col(Game.wake_at) <= bindparam("now")),
    exists()
    .where(QUEUED, col(Letter.claimed_by).is_(None))
    .where(col(Letter.next_try_at).is_(None) | (col(Letter.next_try_at) <= bindparam("now"))),
)


def pending(server: Server) -> tuple[bool, bool]:
    """Whether there is work for the worker, and for the sender. Cheap enough to ask often."""
    with server.database.engine.connect() as connection:
        work, letters = connection.execute(_PENDING, {"now": server.now()}).one()
    return bool(work), bool(letters)


def attend_next_game(server: Server) -> bool:
    """False if no game is due."""
    game_id = None
    try:
        with working(server) as work:
            due = select(Game.id).where(col(Game.wake_at) <= work.now).order_by(col(Game.wake_at))
            for game_id in work.session.exec(due.limit(_CANDIDATES)).all():
                if sitting := work.try_to_sit(game_id):
                    _attend(sitting)
                    return True
    except PASSING_FAULTS:
        raise
    except Exception as error:
        if game_id is None:
            raise
        log("game parked", level=logging.ERROR, trace=True, game_id=game_id)
        _park(server, game_id, f"{type(error).__name__}: {cause_of(error)}")
        return True
    return False


def _attend(sitting: Sitting) -> None:
    game, now = sitting.game, sitting.now
    take_in_news(sitting)
    for seat in sitting.seats:
        if seat.digest_at and seat.digest_at <= now:
            seat.digest_at = None
            if seat.told < sitting.length:
                sitting.draft(seat).kind = "digest"
    if game.status == "inviting" and game.deadline and game.deadline <= now:
        lobby.expire(sitting)
    elif (
        game.status == "paused" and game.paused_at and game.paused_at + timing.LONGEST_PAUSE <= now
    ):
        _end_pause(sitting)
    elif game.status == "playing" and sitting.timer:
        # Holidays and holds count from the moment that they are first seen.
        timing.set_deadline(sitting)
        _watch_the_deadline(sitting)


def _end_pause(sitting: Sitting) -> None:
    if sitting.game.paused_by == "vote":
        timing.resume(sitting)
        sitting.announce("pause-over", needed=True)
    elif sitting.game.paused_by == "rest":
        sitting.silent = True
        sitting.play.finish([], "abandoned")


def _watch_the_deadline(sitting: Sitting) -> None:
    timer, deadline, now = sitting.timer, sitting.game.deadline, sitting.now
    assert timer and deadline
    expiry = deadline + timedelta(seconds=sitting.clock.grace)
    if not timer.reminded and timer.reminder(sitting.clock) <= now.timestamp():
        timer.reminded = True
        for seat in sitting.movers if now < deadline else ():
            if seat.role == "player":
                sitting.draft(seat).kind = "reminder"
    if now >= expiry:
        sitting.held_up = _must_wait(sitting, expiry)
        if not sitting.held_up:
            late = [seat.name for seat in sitting.movers]
            log("deadline", game=sitting.game.name, turn=sitting.state.turn, players=",".join(late))
            absence.time_out(sitting)


def _must_wait(sitting: Sitting, expiry: datetime) -> bool:
    """Whether a player might lose the turn through no fault of theirs."""
    work, session = sitting.work, sitting.session
    if not uptime.is_accounted_for(work):
        return True
    if sitting.server.settings.imap:
        read = marked_at(session, MAILBOX_READ)
        if read is None or read < expiry:
            sitting.server.poll_mailbox()
            return True
    assert sitting.timer
    unapplied = select(Mail.id).where(
        Mail.game_id == sitting.game.id,
        col(Mail.status).in_(("waiting", "parked")),
        col(Mail.seat_id).in_([seat.id for seat in sitting.movers]),
        col(Mail.received_at).between(timing.moment(sitting.timer.started), expiry),
    )
    if session.exec(unapplied.limit(1)).first():
        return True
    return any(_relay_has_their_letter(work, seat) for seat in sitting.movers)


def _relay_has_their_letter(work: Work, seat: Seat) -> bool:
    """Whether the your-turn letter is unsent, other than for a refusal of that one recipient."""
    lane = select(Letter).where(QUEUED, Letter.lane == lane_of(seat.game_id, seat.person_id or 0))
    unsent = work.session.exec(lane.order_by(col(Letter.id))).all()
    calls = [letter for letter in unsent if letter.calls_to_move]
    if not calls or unsent[0].trouble in ("recipient", "policy"):
        return False
    calls[-1].trouble = calls[-1].trouble or "relay"
    return True


def _park(server: Server, game_id: int, error: str) -> None:
    with server.database.write() as session:
        game = session.get_one(Game, game_id)
        game.error, game.parked_at, game.wake_at = error, game.parked_at or server.now(), None
    try:
        with working(server) as work:
            alert_host(work, f"parked {game.name}", "game-parked", game=game.name, error=error)
    except Exception:
        log("alert failed", level=logging.ERROR, trace=True, game_id=game_id)

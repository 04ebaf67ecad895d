"""Attends to the games whose time has come: reminders, deadlines, pauses, invitations, digests."""

from datetime import datetime, timedelta

from sqlalchemy import bindparam, exists
from sqlalchemy import select as select_columns
from sqlmodel import col, select

from pbem.log import log
from pbem.service.campaigns.attending import attend_next_campaign
from pbem.service.deadlines import delays, timing, uptime
from pbem.service.games import absence, lobby
from pbem.service.incoming.mailbox import MAILBOX_READ
from pbem.service.outgoing.alerts import alert_host
from pbem.service.parking import Parking, try_to_tell
from pbem.service.server import Server
from pbem.service.sitting import Sitting
from pbem.service.transaction import take_in_news, working
from pbem.store.campaign_tables import Campaign
from pbem.store.marks import marked_at
from pbem.store.tables import QUEUED, WAITING, Game, Letter, Mail

_CANDIDATES = 20
_PENDING = select_columns(
    exists().where(WAITING).select_from(Mail)
    | exists().where(col(Game.wake_at) <= bindparam("now"))
    | exists().where(col(Campaign.wake_at) <= bindparam("now")),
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
    """False if no game is due, and no campaign either."""
    with Parking(server, "game", _park) as parking, working(server) as work:
        due = select(Game.id).where(col(Game.wake_at) <= work.now).order_by(col(Game.wake_at))
        for game_id in work.session.exec(due.limit(_CANDIDATES)).all():
            parking.in_hand = game_id
            if sitting := work.try_to_sit(game_id):
                _attend(sitting)
                break
            parking.in_hand = None
    return parking.in_hand is not None or attend_next_campaign(server)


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
        timing.credit_outages(sitting)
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
    # Mail from a mailbox is stamped when it is fetched, so it may be timelier than it looks.
    theirs = col(Mail.seat_id).in_([seat.id for seat in sitting.movers])
    timely = col(Mail.received_at).between(timing.moment(sitting.timer.started), expiry)
    unapplied = select(Mail.id).where(
        Mail.game_id == sitting.game.id,
        col(Mail.status).in_(("waiting", "parked")),
        (theirs & timely) | ((col(Mail.status) == "waiting") & (theirs | timely)),
    )
    if session.exec(unapplied.limit(1)).first():
        return True
    if any(delays.is_kept_waiting(work, seat) for seat in sitting.movers):
        return True
    # This comes last, since what ends one of the waits above records its outage as it does so.
    timing.credit_outages(sitting)
    return sitting.timer.deadline(sitting.clock) + sitting.clock.grace > work.now.timestamp()


def _park(server: Server, game_id: int, error: str) -> None:
    with server.database.write() as session:
        game = session.get_one(Game, game_id)
        game.error, game.parked_at, game.wake_at = error, game.parked_at or server.now(), None
    topic, facts = f"parked {game.name}", {"game": game.name, "error": error}
    try_to_tell(server, lambda work: alert_host(work, topic, "game-parked", **facts))

"""Deals with what has fallen due: reminders, deadlines, pauses, invitations, digests."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import bindparam, exists
from sqlalchemy import select as select_columns
from sqlmodel import col, select

from pbem.letters.content import Kind
from pbem.log import log
from pbem.rules.state import Ending
from pbem.rules.view import events_seen
from pbem.service.campaigns.advancing import advance_campaign
from pbem.service.campaigns.schedule import lock, try_to_lock
from pbem.service.core.server import Server
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.deadlines import delays, timing, uptime
from pbem.service.delivery import redelivery
from pbem.service.games import absence, lobby
from pbem.service.incoming import withheld
from pbem.service.incoming.mailbox import MAILBOX_READ
from pbem.service.outgoing.alerts import alert_host
from pbem.service.parking import Parking, try_to_tell
from pbem.service.transaction import catch_up, transaction
from pbem.store.campaign_tables import Campaign
from pbem.store.late_lock import Overtaken
from pbem.store.marks import marked_at
from pbem.store.statuses import UNAPPLIED, MailStatus, PausedBy, Role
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


def sweep_next(server: Server) -> bool:
    """Look at the game or campaign that has been due longest. False if none is due."""
    return _next_due(server, Game, _sweep_game, _park_game) or _next_due(
        server, Campaign, _sweep_campaign, _park_campaign
    )


def _next_due(
    server: Server,
    table: type[Game | Campaign],
    sweep: Callable[[UnitOfWork, int], bool],
    park: Callable[[Server, int, str], None],
) -> bool:
    """Sweep the first due row that no other worker has locked, or park it if that fails."""
    parking = Parking(server, table.__name__.lower(), park)
    with suppress(Overtaken), parking, transaction(server, late=True) as work:
        due = select(table.id).where(col(table.wake_at) <= work.now).order_by(col(table.wake_at))
        for row_id in work.session.exec(due.limit(_CANDIDATES)).all():
            parking.in_hand = row_id
            if sweep(work, row_id):
                break
            parking.in_hand = None
    return parking.in_hand is not None


def _sweep_campaign(work: UnitOfWork, campaign_id: int) -> bool:
    if campaign := try_to_lock(work.session, campaign_id):
        advance_campaign(work, campaign)
    return campaign is not None


def _sweep_game(work: UnitOfWork, game_id: int) -> bool:
    if not (game := work.try_lock_game(game_id)):
        return False
    row, now = game.row, game.now
    catch_up(game)
    for seat in game.seats:
        if seat.digest_at and seat.digest_at <= now:
            seat.digest_at = None
            if events_seen(game.state, seat.number, game.log.events_from(seat.told)):
                game.drafts.to(seat).kind = Kind.DIGEST
    if row.inviting and row.deadline and row.deadline <= now:
        lobby.expire(game)
    elif row.paused and row.paused_at and row.paused_at + timing.LONGEST_PAUSE <= now:
        _end_pause(game)
    elif row.playing and game.timer:
        redelivery.send_due(game)
        # Holidays and holds count from the moment that they are first seen.
        timing.set_deadline(game)
        _watch_the_deadline(game)
    return True


def _end_pause(game: LoadedGame) -> None:
    if game.row.paused_by == PausedBy.VOTE:
        timing.resume(game)
        game.drafts.announce("pause-over", needed=True)
    elif game.row.paused_by == PausedBy.REST:
        game.drafts.silent = True
        game.play.finish([], Ending.ABANDONED)


def _watch_the_deadline(game: LoadedGame) -> None:
    timer, deadline, now = game.timer, game.row.deadline, game.now
    assert timer and deadline
    expiry = deadline + timedelta(seconds=game.clock.grace)
    if not timer.reminded and timer.reminder(game.clock) <= now.timestamp():
        timer.reminded = True
        for seat in game.movers if now < deadline else ():
            if seat.role == Role.PLAYER:
                game.drafts.to(seat).kind = Kind.REMINDER
    if now >= expiry:
        timer.held_up = _must_wait(game, expiry)
        if not timer.held_up:
            late = [seat.name for seat in game.movers]
            log("deadline", game=game.row.name, turn=game.state.turn, players=",".join(late))
            absence.time_out(game, game.movers)


def _must_wait(game: LoadedGame, expiry: datetime) -> bool:
    """Whether a player might lose the turn through no fault of theirs."""
    work, session = game.work, game.session
    if not uptime.is_accounted_for(work):
        return True
    if game.server.settings.imap:
        read = marked_at(session, MAILBOX_READ)
        if read is None or read < expiry:
            game.server.poll_mailbox()
            return True
        if withheld.holds_up(game, expiry):
            return True
    assert game.timer
    # Mail from a mailbox is stamped when it is fetched, so it may be timelier than it looks.
    theirs = col(Mail.seat_id).in_([seat.id for seat in game.players if game.may_order(seat)])
    timely = col(Mail.received_at).between(timing.moment(game.timer.started), expiry)
    unapplied = select(Mail.id).where(
        Mail.game_id == game.row.id,
        col(Mail.status).in_(UNAPPLIED),
        (theirs & timely) | ((col(Mail.status) == MailStatus.WAITING) & (theirs | timely)),
    )
    if session.exec(unapplied.limit(1)).first():
        return True
    if game.timer.resends or any(delays.is_kept_waiting(work, seat) for seat in game.movers):
        return True
    # This comes last, since what ends one of the waits above records its outage as it does so.
    timing.credit_outages(game, afresh=True)
    return game.timer.deadline(game.clock) + game.clock.grace > work.now.timestamp()


def _park_game(server: Server, game_id: int, error: str) -> None:
    with server.database.write() as session:
        game = session.get_one(Game, game_id)
        game.error, game.parked_at, game.wake_at = error, game.parked_at or server.now(), None
    topic, facts = f"parked {game.name}", {"game": game.name, "error": error}
    try_to_tell(server, lambda work: alert_host(work, topic, "game-parked", **facts))


def _park_campaign(server: Server, campaign_id: int, error: str) -> None:
    with server.database.write() as session:
        campaign = lock(session, campaign_id)
        campaign.error, campaign.wake_at = error, None
    topic, facts = f"campaign parked {campaign_id}", {"campaign": campaign.name, "error": error}
    try_to_tell(server, lambda work: alert_host(work, topic, "campaign-parked", **facts))

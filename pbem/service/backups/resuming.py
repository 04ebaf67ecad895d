"""Makes the games in a restored database fit to go on, before any daemon can see them."""

import logging
from datetime import datetime

from sqlalchemy import delete, func, update
from sqlmodel import col, select

from pbem.letters.content import Kind
from pbem.log import log
from pbem.resources import WORDS
from pbem.service.core.server import Server
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.deadlines import uptime
from pbem.service.games.rulings import record_ruling, replace_keys
from pbem.service.transaction import transaction
from pbem.store.campaign_tables import Campaign
from pbem.store.database import PASSING_FAULTS
from pbem.store.marks import marked_at, set_mark
from pbem.store.statuses import CampaignStatus, GameStatus, LetterStatus, Role
from pbem.store.tables import QUEUED, Game, Letter, Login

# These say something that the restore's own letter does not.
_STILL_TRUE = (Kind.INVITATION, Kind.CONFIRMATION, Kind.MESSAGE)


def resume_games(server: Server, made_at: datetime) -> tuple[int, list[str]]:
    """Resume every live game. Returns their number, and the names of those that raised an error."""
    with server.database.write() as session:
        work = UnitOfWork(server, session)
        since = min(made_at, marked_at(session, uptime.ALIVE) or made_at)
        if since < work.now:
            uptime.record_outage(work, "restore", since, work.now)
            inviting = select(Campaign).where(Campaign.status == CampaignStatus.INVITING)
            for campaign in session.exec(inviting):
                if campaign.next_round_at:
                    campaign.next_round_at += work.now - since
        set_mark(session, uptime.ALIVE, work.now)
        uptime.forget_daemons(session)
        session.exec(delete(Login))  # some may have been ended since the backup
        unfinished = select(Game.id, Game.name).where(Game.status != GameStatus.FINISHED)
        live = session.exec(unfinished).all()
    broken = []
    for game_id, name in live:
        try:
            with transaction(server) as work:
                _resume_game(work.lock_game(game_id), made_at, since)
        except PASSING_FAULTS:
            raise
        except Exception as error:
            log("game parked", level=logging.ERROR, game_id=game_id, error=repr(error))
            _park(server, game_id, f"{type(error).__name__} in a restore")
            broken.append(name)
    return len(live), broken


def _resume_game(game: LoadedGame, made_at: datetime, since: datetime) -> None:
    row = game.row
    if row.inviting:
        if row.deadline and since < game.now:
            row.deadline += game.now - since
        for seat in game.seats:
            if seat.role != Role.VACANT:
                draft = game.drafts.to(seat)
                draft.tell("restored-invitation", made_at=made_at, joined=seat.joined)
                draft.kind, draft.personal = Kind.INFO if seat.joined else Kind.INVITATION, True
        return
    _withdraw_stale_letters(game)
    record_ruling(game, "restore", WORDS["reason_for_restore"], made_at=made_at)
    replace_keys(game)


def _withdraw_stale_letters(game: LoadedGame) -> None:
    """Withdraw unsent letters with a void commitment and deadline. The ruling's replaces them."""
    session, ours = game.session, Letter.game_id == game.row.id
    stale = select(Letter).where(QUEUED, ours, col(Letter.kind).not_in(_STILL_TRUE))
    sent = select(Letter.seat_id, func.max(Letter.told_to)).where(
        ours, Letter.status == LetterStatus.SENT
    )
    heard = dict(session.exec(sent.group_by(col(Letter.seat_id))).all())
    seats = {seat.id: seat for seat in game.seats}
    for letter in session.exec(stale).all():
        letter.status, letter.detail = LetterStatus.REPLACED, "the server was restored"
        if seat := seats.get(letter.seat_id or 0):
            seat.told = min(seat.told, max(seat.since, heard.get(seat.id, letter.told_from or 0)))


def _park(server: Server, game_id: int, error: str) -> None:
    """Park a game that cannot resume, and replace or drop keys that players may have seen."""
    values: dict[str, object] = {"error": error, "parked_at": server.now(), "wake_at": None}
    try:
        with server.database.write() as session:
            game = UnitOfWork(server, session).lock_game(game_id)
            if not game.row.inviting:
                record_ruling(game, "restore", error, made_at=game.now)
                replace_keys(game)
                game.save()
    except PASSING_FAULTS:
        raise
    except Exception:
        values["keys"] = {}
    with server.database.write() as session:
        session.exec(update(Game).where(col(Game.id) == game_id).values(values))

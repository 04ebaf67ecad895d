"""A game between its invitations and its start."""

from datetime import timedelta

from sqlmodel import col, select

from pbem.errors import UserError
from pbem.rules.setup import Position, start
from pbem.service.games.absence import vacate
from pbem.service.outgoing.alerts import tell_organiser
from pbem.service.sitting import Sitting
from pbem.store.tables import Outage, Seat

INVITATION_LASTS = timedelta(days=7)


def invite(sitting: Sitting, seat: Seat) -> None:
    draft = sitting.draft(seat)
    draft.kind, draft.personal = "invitation", True
    if seat.role == "spectator":
        draft.tell("invited-to-watch")
    if sitting.game.status == "inviting":
        sitting.game.deadline = sitting.now + INVITATION_LASTS
    else:
        draft.tell("invited-to-take-over", player=seat.name)


def missing(sitting: Sitting) -> list[Seat]:
    return [seat for seat in sitting.players if not seat.joined or seat.role == "vacant"]


def start_if_ready(sitting: Sitting) -> None:
    game = sitting.game
    if game.status == "inviting" and not missing(sitting):
        position = Position(**game.position) if game.position else None
        start(sitting.play, len(sitting.players), position)
        game.status, game.position, game.deadline = "playing", {}, None


def check_can_start(sitting: Sitting) -> None:
    game, absent = sitting.game, missing(sitting)
    if game.status != "inviting":
        raise UserError(f"{game.name} is past its invitations.")
    if game.position and absent:
        raise UserError(f"{game.name} starts from a position that needs every seat. Fill them.")
    present = [seat for seat in sitting.players if seat not in absent]
    fewest = sitting.state.options.min_players
    if len(present) < fewest or all(seat.role == "bot" for seat in present):
        raise UserError(
            f"{len(present)} of the seats in {game.name} are taken, and its rules need {fewest}, "
            "with at least one person. Fill a seat first, or cancel the game."
        )


def start_without_the_missing(sitting: Sitting) -> None:
    check_can_start(sitting)
    for seat in missing(sitting):
        seat.number, seat.role = None, "vacant"
    new_numbers = {seat.number: number for number, seat in enumerate(sitting.players)}
    for seat in sitting.players:
        seat.number = new_numbers[seat.number]
    sitting.redirect_answers(new_numbers)


def cancel(sitting: Sitting) -> None:
    game = sitting.game
    game.status, game.finished_at, game.deadline = "finished", sitting.now, None
    sitting.announce("cancelled", needed=True)


def allow_for_outages(sitting: Sitting) -> None:
    """After an outage, an invitation has at least as long left as the outage lasted."""
    game = sitting.game
    if game.status == "inviting" and game.deadline:
        query = select(Outage).where(col(Outage.game_id).is_(None), Outage.end > game.created_at)
        for outage in sitting.session.exec(query):
            lost = min(outage.end - outage.start, INVITATION_LASTS)
            game.deadline = max(game.deadline, outage.end + lost)


def expire(sitting: Sitting) -> None:
    """Free the unanswered seats. If the organiser then does nothing for as long, cancel."""
    silent = [seat for seat in missing(sitting) if seat.role != "vacant"]
    if not silent:
        cancel(sitting)
        return
    for seat in silent:
        seat.role = "vacant"
    sitting.game.deadline = sitting.now + INVITATION_LASTS
    names = [seat.name for seat in silent]
    tell_organiser(sitting, "invitations-expired", players=names, until=sitting.game.deadline)


def decline(sitting: Sitting, seat: Seat) -> None:
    seat.joined = False
    vacate(sitting, seat, "declined")

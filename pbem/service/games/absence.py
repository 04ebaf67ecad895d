"""Missed turns, stand-ins, and seats that lose or change their player."""

from pbem.errors import UserError
from pbem.rules.engine import play_for
from pbem.service.deadlines import timing
from pbem.service.games.reports import iso
from pbem.service.outgoing.alerts import tell_organiser
from pbem.service.people import check_reachable, clean_name, enrol
from pbem.service.sitting import Sitting, number_of
from pbem.store.campaign_tables import Departure
from pbem.store.tables import Seat

MISSED_IN_ROW = 2
MISSED_IN_ALL = 4


def time_out(sitting: Sitting, excused: bool = False) -> None:
    """Play for everyone who is still to move."""
    stint, deadline = sitting.stint, sitting.game.deadline
    for seat in sitting.movers:
        missed = sitting.state.stage == "turn" and seat.acted_at <= stint and not excused
        sitting.play.emit("timeout", seat=seat.number, missed=missed, deadline=iso(deadline))
        play_for(sitting.play, number_of(seat))
        sitting.draft(seat).needed = True
        if missed:
            seat.missed += 1
            seat.missed_in_row += 1
            if needs_stand_in(seat):
                seat.role = "stand-in"
                sitting.draft(seat).tell("your-stand-in")
                sitting.announce("stand-in", but=seat, player=seat.name)


def needs_stand_in(seat: Seat) -> bool:
    return seat.missed_in_row >= MISSED_IN_ROW or seat.missed >= MISSED_IN_ALL


def take_back(sitting: Sitting, seat: Seat) -> None:
    seat.role = "player"
    sitting.draft(seat).tell("welcome-back")
    sitting.draft(seat).shows_board = True
    sitting.announce("player-back", but=seat, player=seat.name)
    if sitting.game.paused_by == "rest":
        timing.resume(sitting)


def vacate(sitting: Sitting, seat: Seat, why: str) -> None:
    """`why` is declined, expired, resigned, unsubscribed, suspended, erased or ejected."""
    was_in = seat.role != "spectator" and (
        sitting.game.status == "inviting" or seat.number in sitting.state.alive()
    )
    record_departure(sitting, seat)
    seat.role, seat.watching = "vacant", False
    seat.queued = seat.vote = seat.away_until = seat.digest_at = None
    timing.cut_short(sitting, f"away {seat.id} ")
    if not was_in or sitting.game.status == "finished":
        return
    if sitting.game.status != "inviting":
        sitting.announce("seat-left", but=seat, player=seat.name, why=why)
    if why != "ejected":
        tell_organiser(sitting, "seat-free", player=seat.name, why=why)


def record_departure(sitting: Sitting, seat: Seat) -> None:
    """Keep whose turns these were, before the seat forgets."""
    held = seat.joined and seat.role != "vacant" and sitting.length
    if held and seat.person_id and seat.number is not None:
        where = {"game_id": seat.game_id, "number": seat.number, "person_id": seat.person_id}
        sitting.session.add(Departure(**where, since=seat.since, until=sitting.length))


def free_dead_seats(sitting: Sitting) -> None:
    for seat in sitting.seats:
        person = sitting.person(seat)
        if person and person.standing != "active" and seat.role != "vacant":
            vacate(sitting, seat, person.standing)


def check_newcomer(sitting: Sitting, seat: Seat, name: str, address: str) -> None:
    name = clean_name(name)
    person = check_reachable(sitting.server, sitting.session, address)
    if sitting.state.stage != "new" and seat.number not in sitting.state.alive():
        raise UserError(f"{seat.name} is out of the game, so there is no seat to take.")
    for other in sitting.players:
        if other is not seat and other.name.casefold() == name.casefold():
            raise UserError(f"{sitting.game.name} already has a {name}. Choose another name.")
        if other is not seat and person and other.person_id == person.id:
            raise UserError(f"That address already plays as {other.name}. Choose someone else.")


def reseat(sitting: Sitting, seat: Seat, name: str, address: str) -> None:
    """Give a seat to a person. Its old tokens die with its old salt."""
    check_newcomer(sitting, seat, name, address)
    name = clean_name(name)
    person = enrol(sitting.server, sitting.session, name, address)
    for other in sitting.seats:
        if other.number is None and other.person_id == person.id:
            other.role, other.watching = "vacant", False
    record_departure(sitting, seat)
    if seat.person_id != person.id:
        sitting.redirect_answers({s.number: s.number for s in sitting.players if s is not seat})
    fresh = Seat(
        id=seat.id,
        game_id=seat.game_id,
        number=seat.number,
        name=name,
        person_id=person.id,
        salt=sitting.server.new_salt(),
        role="player",
        since=sitting.length,
        told=sitting.length,
    )
    seat.sqlmodel_update(fresh)
    sitting.people[person.id] = person
    sitting.drafts.pop(seat.id, None)
    timing.cut_short(sitting, f"away {seat.id} ")


def welcome(sitting: Sitting, seat: Seat) -> None:
    """Let a newcomer into a game in progress, with a whole turn's time if the seat is to move."""
    seat.role, seat.joined, seat.told = "player", True, sitting.length
    draft = sitting.draft(seat)
    draft.tell("your-new-seat")
    draft.shows_board = draft.needed = True
    if sitting.game.paused_by == "rest":
        timing.resume(sitting)
    elif seat in sitting.movers:
        timing.restart_timer(sitting)

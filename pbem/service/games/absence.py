"""Missed turns, stand-ins, and seats that lose or change their player."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto

from sqlmodel import col, select

from pbem.errors import Invalid
from pbem.rules.events import TimedOut
from pbem.rules.state import Stage
from pbem.service.core.drafts import Draft
from pbem.service.core.holders import keep_holder
from pbem.service.core.people import check_reachable, clean_name, enrol
from pbem.service.core.work import LoadedGame, number_of
from pbem.service.deadlines import timing
from pbem.service.games import plans
from pbem.service.games.reports import iso
from pbem.service.games.submit import play_safe
from pbem.service.outgoing.alerts import tell_organiser
from pbem.store.campaign_tables import Departure
from pbem.store.statuses import Audience, PausedBy, PersonStatus, Role
from pbem.store.tables import FormerHolder, Letter, Seat

MISSED_IN_ROW = 2
MISSED_IN_ALL = 4


class Leaving(StrEnum):
    DECLINED = auto()
    RESIGNED = auto()
    EJECTED = auto()


def time_out(game: LoadedGame, seats: Sequence[Seat], excused: bool = False) -> None:
    """Play for these seats, whose time is up. Too many missed turns bring in a stand-in."""
    turn_start, deadline = game.log.turn_start, iso(game.row.deadline)
    absent = []
    for seat in seats:
        # A plan that was withdrawn is no move.
        idle = game.planning or seat.acted_at <= turn_start
        missed = game.state.stage == Stage.TURN and idle and not excused
        play_safe(game, seat, TimedOut(game.state.turn, number_of(seat), missed, deadline))
        game.drafts.to(seat).needed = True
        if missed:
            seat.missed += 1
            seat.missed_in_row += 1
            absent.append(seat)
    for seat in absent:
        too_many = seat.missed_in_row >= MISSED_IN_ROW or seat.missed >= MISSED_IN_ALL
        # The round that their silence completed may have put them out.
        if too_many and game.is_in(seat):
            seat.role = Role.STAND_IN
            game.drafts.to(seat).tell("your-stand-in")
            game.drafts.announce("stand-in", but=seat, player=seat.name)


def take_back(game: LoadedGame, seat: Seat) -> None:
    """Give a player their seat back from its stand-in."""
    seat.role = Role.PLAYER
    game.drafts.to(seat).tell("welcome-back")
    game.drafts.to(seat).shows_board = True
    game.drafts.announce("player-back", but=seat, player=seat.name)
    if game.row.paused_by == PausedBy.REST:
        _wake(game, seat)


def _wake(game: LoadedGame, seat: Seat) -> None:
    """End the game's rest. The round must wait for the one person in it, so no plan stands."""
    plans.drop(game, seat)
    timing.resume(game)


def vacate(game: LoadedGame, seat: Seat, why: Leaving | PersonStatus) -> None:
    """Take the person out of the seat, and tell those who must know."""
    was_in = seat.role != Role.SPECTATOR and game.is_in(seat)
    record_departure(game, seat)
    seat.role, seat.watching = Role.VACANT, False
    seat.queued = seat.vote = seat.digest_at = None
    plans.drop(game, seat)
    timing.end_holiday(game, seat)
    # The ruling tells everyone of an ejection.
    if not was_in or game.row.finished or why == Leaving.EJECTED:
        return
    if not game.row.inviting:
        game.drafts.announce("seat-left", but=seat, player=seat.name, why=why)
    host_too = why == PersonStatus.SUSPENDED
    tell_organiser(game, "seat-free", host_too=host_too, player=seat.name, why=why)


def record_departure(game: LoadedGame, seat: Seat) -> None:
    """Note for a campaign's standings who held the seat up to now."""
    held = seat.joined and seat.role != Role.VACANT and game.log.length
    if held and seat.person_id and seat.number is not None:
        where = {"game_id": seat.game_id, "number": seat.number, "person_id": seat.person_id}
        game.session.add(Departure(**where, since=seat.since, until=game.log.length))


def free_unreachable_seats(game: LoadedGame) -> None:
    """Vacate the seats of people who get no mail any more, or keep them with a stand-in."""
    for seat in game.seats:
        person = game.person(seat)
        if not person or person.gets_mail or seat.role == Role.VACANT:
            continue
        if not (person.keeps_seats and seat.joined and game.state.started):
            vacate(game, seat, person.status)
        elif seat in game.humans and not game.row.finished:
            seat.role = Role.STAND_IN
            timing.end_holiday(game, seat)
            game.drafts.announce("mail-turned-off", but=seat, player=seat.name)


def is_held_for_its_player(game: LoadedGame, seat: Seat) -> bool:
    """Whether a stand-in has the seat, and its player could be told to move."""
    person = game.person(seat)
    return seat.role == Role.STAND_IN and seat.joined and bool(person and person.gets_mail)


def check_can_take(game: LoadedGame, seat: Seat, name: str, address: str | None) -> None:
    """Refuse a newcomer, or without an address a computer player, who cannot have this seat."""
    name = clean_name(name)
    person = check_reachable(game.server, game.session, address) if address is not None else None
    if not game.is_in(seat):
        raise Invalid("seat-is-out", player=seat.name)
    for other in game.players:
        if other is not seat and other.name.casefold() == name.casefold():
            raise Invalid("player-name-taken", game=game.row.name, name=name)
        if other is not seat and person and other.person_id == person.id:
            raise Invalid("plays-already", player=other.name)


def reseat(game: LoadedGame, seat: Seat, name: str, address: str) -> FormerHolder:
    """Give a seat to a person. It gets a new salt, which voids its old tokens."""
    check_can_take(game, seat, name, address)
    name = clean_name(name)
    person = enrol(game.server, game.session, name, address)
    for other in game.seats:
        if other.number is None and other.person_id == person.id:
            other.role, other.watching = Role.VACANT, False
    record_departure(game, seat)
    plans.drop(game, seat)
    former = keep_holder(game.session, game.row, seat, game.log.length)
    if seat.person_id != person.id:
        redirect_answers(game, {s.number: s.number for s in game.players if s is not seat})
    fresh = Seat(
        id=seat.id,
        game_id=seat.game_id,
        number=seat.number,
        name=name,
        person_id=person.id,
        salt=game.server.new_salt(),
        role=Role.PLAYER,
        since=game.log.length,
        told=game.log.length,
    )
    seat.sqlmodel_update(fresh)
    game.people[person.id] = person
    game.drafts.by_seat.pop(seat.id, None)
    timing.end_holiday(game, seat)
    return former


def welcome(game: LoadedGame, seat: Seat) -> None:
    """Let a newcomer into a game in progress, with a whole turn's time if the seat is to move."""
    seat.role, seat.joined, seat.told = Role.PLAYER, True, game.log.length
    draft = game.drafts.to(seat)
    draft.tell("your-new-seat")
    draft.with_board()
    if game.row.paused_by == PausedBy.REST:
        _wake(game, seat)
    elif seat in game.movers:
        timing.restart_timer(game)
    elif game.has_a_plan(seat):
        draft.tell("stand-in-planned")


def redirect_answers(game: LoadedGame, numbers: Mapping[int | None, int | None]) -> None:
    """Keep answers to private messages going to who spoke, or nowhere, as seats change."""
    query = select(Letter).where(Letter.game_id == game.row.id, col(Letter.answers_to) >= 0)
    messages: list[Letter | Draft] = [*game.session.exec(query), *game.drafts.by_seat.values()]
    for message in messages:
        if message.answers_to not in (None, Audience.EVERYONE):
            number = numbers.get(message.answers_to)
            message.answers_to = Audience.NOBODY if number is None else number

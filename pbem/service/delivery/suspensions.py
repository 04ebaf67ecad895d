"""Suspending an address whose letters bounce, and undoing all that came of that."""

import json
from collections.abc import Sequence

from sqlalchemy import delete
from sqlmodel import col, select

from pbem.errors import HostError
from pbem.letters.content import Kind
from pbem.service.core.people import live_seats, person_at, player_address, stop_mail
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.games import absence, lobby
from pbem.service.outgoing.alerts import alert_host
from pbem.service.outgoing.copies import queue_copy
from pbem.service.outgoing.parts import parts_of
from pbem.store.campaign_tables import Campaign, Departure, Member
from pbem.store.marks import clear_mark, set_mark
from pbem.store.statuses import MemberStatus, PersonStatus, Role
from pbem.store.tables import Letter, Mark, Person, Seat


def suspend(work: UnitOfWork, person: Person) -> None:
    """Stop the person's mail, and note the seats and places on rosters that this costs them."""
    members = work.session.exec(select(Member).where(Member.person_id == person.id))
    before = {
        "seats": {
            seat.id: (seat.role, seat.watching) for seat, _ in live_seats(work.session, person)
        },
        "members": {member.id: member.status for member in members},
    }
    set_mark(work.session, _mark(person), work.now, json.dumps(before))
    stop_mail(work.session, person, PersonStatus.SUSPENDED, work.now)
    alert_host(work, None, "address-suspended", address=person.address, name=person.name)


def suspended(work: UnitOfWork, addresses: Sequence[str]) -> list[Person]:
    """The people at these addresses, who must be suspended. With no address, all who are."""
    if not addresses:
        query = select(Person).where(Person.status == PersonStatus.SUSPENDED)
        return list(work.session.exec(query.order_by(col(Person.id))))
    people = {}
    for address in addresses:
        person = person_at(work.session, player_address(work.server, address))
        if person is None or person.status != PersonStatus.SUSPENDED:
            raise HostError("not-suspended", address=address, status=person and person.status)
        people[person.id] = person
    return list(people.values())


def lift(work: UnitOfWork, person: Person, invite: bool = True) -> list[str]:
    """End a suspension. Returns the games and campaigns in which they have their place back."""
    assert person.status == PersonStatus.SUSPENDED
    session, names = work.session, []
    noted = session.exec(select(Mark.value).where(Mark.name == _mark(person))).first()
    before = json.loads(noted or '{"seats": {}, "members": {}}')
    clear_mark(session, _mark(person))
    person.status, person.bounces, person.bounced_at = PersonStatus.ACTIVE, 0, None
    session.flush()
    for seat_id, (role, watching) in before["seats"].items():
        game = work.lock_game(session.get_one(Seat, int(seat_id)).game_id)
        seat = next(seat for seat in game.seats if seat.id == int(seat_id))
        has_a_place = seat.number is not None or role == Role.SPECTATOR
        if seat.person_id == person.id and has_a_place and not game.row.finished:
            _give_seat_back(game, seat, Role(role), watching, invite)
            names.append(game.row.name)
    for member_id, status in before["members"].items():
        member = session.get(Member, int(member_id))
        if member and member.status == MemberStatus.DROPPED != status:
            campaign = session.get_one(Campaign, member.campaign_id)
            member.status, campaign.wake_at = MemberStatus(status), work.now
            if invite and member.status == MemberStatus.INVITED:
                _invite_again(work, member)
            names.append(campaign.name)
    return names


def _mark(person: Person) -> str:
    return f"suspended {person.id}"


def _give_seat_back(game: LoadedGame, seat: Seat, role: Role, watching: bool, invite: bool) -> None:
    was_freed = seat.role == Role.VACANT
    seat.role, seat.watching = role, watching
    # Otherwise a campaign would count a forfeit.
    left = (col(Departure.game_id) == seat.game_id) & (col(Departure.person_id) == seat.person_id)
    game.session.exec(delete(Departure).where(left, col(Departure.since) == seat.since))
    if not seat.joined:
        if invite:
            lobby.invite(game, seat)
    elif was_freed and role == Role.PLAYER and game.state.started and game.is_in(seat):
        absence.take_back(game, seat)


def _invite_again(work: UnitOfWork, member: Member) -> None:
    theirs = Letter.person_id == member.person_id, Letter.campaign_id == member.campaign_id
    query = select(Letter).where(*theirs, Letter.kind == Kind.INVITATION)
    letter = work.session.exec(query.order_by(col(Letter.id).desc())).first()
    if letter and (parts := parts_of(work.session, letter)):
        queue_copy(work, letter, parts)

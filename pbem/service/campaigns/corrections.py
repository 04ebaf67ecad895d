"""Corrects a member's name or address. Each function returns lines that say what it did."""

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from pbem.errors import HostError, phrase
from pbem.letters.content import Kind
from pbem.messages import Message
from pbem.service.campaigns import members
from pbem.service.campaigns.schedule import open_games
from pbem.service.core.aliases import drop_aliases
from pbem.service.core.drafts import Draft
from pbem.service.core.logins import end_logins
from pbem.service.core.people import (
    addresses_of,
    clean_name,
    enrol,
    live_seats,
    person_at,
    player_address,
)
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.outgoing.posting import post_alone
from pbem.store.campaign_tables import Adjustment, Campaign, Departure, Member
from pbem.store.statuses import MemberStatus, PersonStatus, Role
from pbem.store.tables import QUEUED, Alias, Letter, Person, Seat


def rename(work: UnitOfWork, campaign: Campaign, who: str, name: str) -> list[str]:
    """Games that have started keep the old name, since their records have it."""
    (member, person), name = _correctable(work, campaign, who), clean_name(name)
    old = member.name
    for other, _ in members.roster_of(work.session, campaign):
        if other.name == name or (other is not member and other.name.casefold() == name.casefold()):
            raise HostError("name-in-use", campaign=campaign.name, name=other.name)
    member.name, member.formerly = name, [*member.formerly, old]
    if person.name == old:
        person.name = name
    playing = open_games(work.session, campaign)
    games = [game.name for _, game in live_seats(work.session, person) if game.name in playing]
    if member.status in members.ON_ROSTER and person.gets_mail:
        draft = Draft(campaign_id=campaign.id)
        draft.tell("campaign-renamed", campaign=campaign.heading, name=name, games=games)
        post_alone(work, person, draft)
    return [phrase("renamed", old=old, new=name, games=games)]


def _correctable(work: UnitOfWork, campaign: Campaign, who: str) -> tuple[Member, Person]:
    member, person = members.find_member(work.session, campaign, who)
    if person.status == PersonStatus.ERASED:
        raise HostError("member-erased", name=member.name)
    return member, person


def readdress(work: UnitOfWork, campaign: Campaign, who: str, address: str) -> list[str]:
    """Send a member's letters to another address. Their games must be locked already."""
    session, (member, person) = work.session, _correctable(work, campaign, who)
    address, old = player_address(work.server, address), person.address
    owner, unsubscribed = person_at(session, address), person.status == PersonStatus.UNSUBSCRIBED
    has_played = _has_played(session, person)
    if address == old:
        raise HostError("same-address", name=member.name, address=address)
    if unsubscribed and member.agreed:
        raise HostError("member-unsubscribed", name=member.name)
    former, bounced = [old], person.status == PersonStatus.SUSPENDED and has_played
    is_another = owner is not None and owner is not person
    rosters = session.exec(select(Member).where(Member.person_id == person.id)).all()
    is_known = has_played or len(rosters) > 1
    # Until someone has answered from it, the old address may be that of another of our people.
    if is_another or unsubscribed or (is_known and not member.agreed):
        on_roster = any(p is owner for _, p in members.roster_of(session, campaign))
        if on_roster or (has_played and member.agreed):
            raise HostError("address-in-use", address=address, name=member.name)
        person = _swap_person(work, campaign, member, address)
        games = []
    else:
        former = list(addresses_of(session, [person.id]))
        _move(work, person, address)
        games = [work.lock_game(game.id) for _, game in live_seats(session, person)]
    member.formerly = [*member.formerly, *former]
    notice = Message("address-corrected", {"address": address})
    for game in games:
        _write_afresh(game, person, notice)
    _restore(work, campaign, member, person)
    if member.status in members.ON_ROSTER and not games:
        post_alone(work, person, Draft(notices=[notice], campaign_id=campaign.id))
    said = phrase(
        "readdressed",
        name=member.name,
        old=old,
        new=address,
        invited=not member.agreed,
        games=[game.row.name for game in games],
        bounced=bounced,
    )
    return [said]


def _has_played(session: Session, person: Person) -> bool:
    seats = select(Seat.id).where(Seat.person_id == person.id)
    left = select(Departure.id).where(Departure.person_id == person.id)
    return bool(session.exec(seats).first() or session.exec(left).first())


def _swap_person(work: UnitOfWork, campaign: Campaign, member: Member, address: str) -> Person:
    """Give the membership to the owner of the address."""
    old, new = member.person_id, enrol(work.server, work.session, member.name, address)
    theirs = col(Adjustment.campaign_id) == campaign.id, col(Adjustment.person_id) == old
    work.session.exec(update(Adjustment).where(*theirs).values(person_id=new.id))
    campaign.tables = {
        number: [[new.id if one == old else one for one in table] for table in tables]
        for number, tables in campaign.tables.items()
    }
    member.person_id = new.id
    return new


def _move(work: UnitOfWork, person: Person, address: str) -> None:
    """A new salt voids the letters that went to the old address, which may be a stranger's."""
    session = work.session
    session.exec(delete(Alias).where(col(Alias.person_id) == person.id))
    drop_aliases(session, person.id)
    end_logins(session, person)
    session.add(Alias(address=address, person_id=person.id))
    person.address, person.salt = address, work.server.new_salt()
    person.status, person.bounces, person.bounced_at = PersonStatus.ACTIVE, 0, None
    unsent = update(Letter).where(QUEUED, col(Letter.person_id) == person.id)
    session.exec(unsent.values(status="failed", detail="the address was corrected"))


def _write_afresh(game: LoadedGame, person: Person, notice: Message) -> None:
    seat = next(s for s in game.seats if s.person_id == person.id and s.role != Role.VACANT)
    draft = game.drafts.to(seat)
    draft.personal = True
    if not seat.joined:
        draft.kind = Kind.INVITATION
        return
    draft.notices.append(notice)
    draft.with_board()
    if game.row.playing and seat.role == Role.PLAYER and seat in game.movers:
        draft.kind = Kind.YOUR_TURN


def _restore(work: UnitOfWork, campaign: Campaign, member: Member, person: Person) -> None:
    """Undo what came of the wrong address: a bounce, or a stranger's answer to the invitation."""
    if member.status == MemberStatus.REMOVED:
        return
    if not member.agreed:
        members.set_status(work, campaign, member, MemberStatus.INVITED)
        members.send_invitations(work, campaign, [(member, person)])
    elif member.status == MemberStatus.DROPPED:
        members.set_status(work, campaign, member, MemberStatus.PLAYING)

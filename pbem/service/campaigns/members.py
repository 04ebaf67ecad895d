"""A campaign's roster: who is asked, who has agreed, and who can play."""

import unicodedata
from collections.abc import Sequence

from sqlmodel import Session, col, select

from pbem.addresses import comparable
from pbem.errors import HostError
from pbem.files import suggest
from pbem.letters.content import Kind
from pbem.messages import Message
from pbem.service.core.drafts import Draft
from pbem.service.core.people import clean_name, enrol, person_at
from pbem.service.core.work import UnitOfWork
from pbem.service.outgoing.posting import post_alone
from pbem.store.campaign_tables import FINAL_STEP, Campaign, Member, RotationStep
from pbem.store.statuses import MemberStatus
from pbem.store.tables import Person, StoredMap

LARGEST_ROSTER = 200
ON_ROSTER = (MemberStatus.PLAYING, MemberStatus.SITTING_OUT, MemberStatus.ABSENT)
"""The statuses of those who get the standings."""


def roster_of(session: Session, campaign: Campaign) -> Sequence[tuple[Member, Person]]:
    """Everyone who is or ever was a member."""
    query = select(Member, Person).join(Person).where(Member.campaign_id == campaign.id)
    fresh = query.order_by(col(Member.id)).execution_options(populate_existing=True)
    return session.exec(fresh).all()


def available(session: Session, campaign: Campaign) -> list[tuple[Member, Person]]:
    return [
        (member, person)
        for member, person in roster_of(session, campaign)
        if member.status == MemberStatus.PLAYING and person.gets_mail
    ]


def readers(session: Session, campaign: Campaign) -> list[tuple[Member, Person]]:
    """Those who get the campaign's news."""
    roster = roster_of(session, campaign)
    return [(m, person) for m, person in roster if m.status in ON_ROSTER and person.gets_mail]


def tell_members(work: UnitOfWork, campaign: Campaign, notices: Sequence[Message]) -> None:
    for _, person in readers(work.session, campaign):
        post_alone(work, person, Draft(notices=list(notices), campaign_id=campaign.id))


def find_member(session: Session, campaign: Campaign, who: str) -> tuple[Member, Person]:
    """The member with this name or address."""
    wanted = " ".join(unicodedata.normalize("NFC", who).split()).casefold()
    owner, roster = person_at(session, comparable(who.strip())), roster_of(session, campaign)
    for member, person in roster:
        if member.name.casefold() == wanted or person is owner:
            return member, person
    hint = suggest(who, (member.name for member, _ in roster))
    raise HostError("no-such-member", campaign=campaign.name, name=who, hint=hint)


def set_status(work: UnitOfWork, campaign: Campaign, member: Member, status: MemberStatus) -> None:
    if status in ON_ROSTER and member.status not in ON_ROSTER:
        member.agreed, member.told = True, campaign.edition
    if status == MemberStatus.PLAYING:
        member.chose_at = work.now
    member.status, campaign.wake_at = status, work.now


def add_members(
    work: UnitOfWork, campaign: Campaign, people: Sequence[tuple[str, str]], invite: bool
) -> list[Member]:
    """Put people on the roster, or invite them. Nobody is invited to one campaign twice."""
    session = work.session
    known = {member.person_id: member for member, _ in roster_of(session, campaign)}
    current = sum(member.status in (*ON_ROSTER, MemberStatus.INVITED) for member in known.values())
    if current + len(people) > LARGEST_ROSTER:
        raise HostError("roster-too-large", most=LARGEST_ROSTER)
    added, newcomers = [], []
    for name, address in people:
        name = clean_name(name)
        person = enrol(work.server, session, name, address)
        member = known.get(person.id)
        if member and member in added:
            raise HostError("member-listed-twice", address=person.address)
        if any(m is not member and m.name.casefold() == name.casefold() for m in known.values()):
            raise HostError("member-name-taken", campaign=campaign.name, name=name)
        if member:
            _check_can_return(member, person, invite)
        else:
            member = Member(
                campaign_id=campaign.id, person_id=person.id, name=name, status=MemberStatus.INVITED
            )
            session.add(known.setdefault(person.id, member))
            newcomers.append((member, person))
        if member.name != name:
            member.formerly = [*member.formerly, member.name]
        member.name, asked = name, invite and not member.agreed
        set_status(work, campaign, member, MemberStatus.INVITED if asked else MemberStatus.PLAYING)
        added.append(member)
    if invite:
        send_invitations(work, campaign, newcomers)
    return added


def _check_can_return(member: Member, person: Person, invite: bool) -> None:
    if invite and member.status == MemberStatus.INVITED:
        raise HostError("invited-already", address=person.address)
    if invite and member.status in (MemberStatus.DECLINED, MemberStatus.LEFT, MemberStatus.DROPPED):
        raise HostError("not-asked-again", address=person.address)
    playing = member.status == MemberStatus.PLAYING
    if playing or (invite and member.status in ON_ROSTER):
        raise HostError("member-already", address=person.address, name=member.name, playing=playing)


def send_invitations(
    work: UnitOfWork, campaign: Campaign, people: Sequence[tuple[Member, Person]]
) -> None:
    query = select(RotationStep, StoredMap.definition).join(StoredMap)
    mine = query.where(RotationStep.campaign_id == campaign.id)
    mine = mine.order_by(col(RotationStep.number) == FINAL_STEP, col(RotationStep.number))
    steps = work.session.exec(mine).all()
    facts = {
        "campaign": campaign.heading,
        "starts": campaign.starts_at,
        "knockout": campaign.knockout_from == 1,
        "finalists": campaign.finalists,
        "league": campaign.knockout_from and campaign.knockout_from - 1 - campaign.round,
        "rounds": campaign.rounds and campaign.rounds - campaign.round,
        "begun": campaign.round > 0,
        "maps": list(dict.fromkeys(definition["name"] for _, definition in steps)),
        "rules": list(dict.fromkeys(step.rules_name for step, _ in steps)),
        "turn": min(step.clock["length"] for step, _ in steps),
    }
    for member, person in people:
        draft = Draft(Kind.INVITATION, campaign_id=campaign.id)
        draft.tell("campaign-invitation", name=member.name, **facts)
        if campaign.public:
            draft.tell("campaign-is-public")
        post_alone(work, person, draft)


def remove_member(work: UnitOfWork, campaign: Campaign, name_or_address: str) -> Member:
    """Take a member off the roster. Their results stay, and so does a seat in a running game."""
    member, person = find_member(work.session, campaign, name_or_address)
    if member.status not in (*ON_ROSTER, MemberStatus.INVITED):
        raise HostError("off-roster-already", name=member.name, status=member.status)
    set_status(work, campaign, member, MemberStatus.REMOVED)
    if member.agreed and person.gets_mail:
        draft = Draft(campaign_id=campaign.id)
        draft.tell("campaign-removed", campaign=campaign.heading)
        post_alone(work, person, draft)
    return member

"""A campaign as one visitor may see it."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import col, select

from pbem.service.campaigns.standings import public_standings
from pbem.service.core.work import UnitOfWork
from pbem.store.campaign_tables import Campaign, Member, RotationStep
from pbem.store.statuses import MemberStatus, Role
from pbem.store.tables import Game, Person, Seat

_NOT_IN = (MemberStatus.DECLINED, MemberStatus.REMOVED)


def campaign_page(work: UnitOfWork, name: str, person: Person | None) -> dict[str, Any] | None:
    """Its standings, and what they mean for this visitor. None if it is not there for them."""
    session = work.session
    campaign = session.exec(select(Campaign).where(Campaign.lower_name == name.lower())).first()
    if campaign is None:
        return None
    theirs = select(Member).where(
        Member.campaign_id == campaign.id, col(Member.status).not_in(_NOT_IN)
    )
    member = session.exec(theirs.where(Member.person_id == person.id)).first() if person else None
    if not (member or campaign.public):
        return None
    shown = public_standings(session, campaign)
    games = [game["name"] for game in shown["games"]]
    if person and not campaign.public:
        seated = select(Game.name).join(Seat).where(Seat.person_id == person.id)
        games = list(session.exec(seated.where(Seat.role != Role.VACANT)))
    zone = session.get_one(RotationStep, (campaign.id, 0)).clock["timezone"]
    return shown | {
        "you": member and member.name,
        "open_to_you": set(games),
        "next_round_at": shown["next_round_at"] and campaign.next_round_at,
        "timezone": (person and person.timezone) or zone,
    }


def campaigns_of(work: UnitOfWork, person: Person) -> Sequence[Campaign]:
    theirs = Member.person_id == person.id, col(Member.status).not_in(_NOT_IN)
    query = select(Campaign).join(Member).where(*theirs).order_by(col(Campaign.id).desc())
    return work.session.exec(query).all()

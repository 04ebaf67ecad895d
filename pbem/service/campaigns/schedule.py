"""Finds and locks a campaign, and works out when its next round is due."""

from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import Session, col, select

from pbem.errors import HostError
from pbem.files import suggest
from pbem.service.campaigns.members import roster_of
from pbem.service.core.work import UnitOfWork
from pbem.store.campaign_tables import Campaign, Fixture
from pbem.store.late_lock import hold
from pbem.store.statuses import CampaignStatus, GameStatus, MemberStatus
from pbem.store.tables import Game


def find_campaign(session: Session, name: str) -> Campaign:
    query = select(Campaign).where(Campaign.lower_name == name.strip().lower())
    if campaign := session.exec(query).first():
        return campaign
    names = session.exec(select(Campaign.name)).all()
    raise HostError("no-such-campaign", name=name, hint=suggest(name, names))


def try_to_lock(session: Session, campaign_id: int, wait: bool = False) -> Campaign | None:
    hold(session)
    query = select(Campaign).with_for_update(key_share=True, skip_locked=not wait)
    fresh = query.where(Campaign.id == campaign_id).execution_options(populate_existing=True)
    return session.exec(fresh).first()


def lock(session: Session, campaign_id: int) -> Campaign:
    """Lock a campaign, and with it its members and fixtures, waiting if need be."""
    campaign = try_to_lock(session, campaign_id, wait=True)
    assert campaign
    return campaign


def open_games(session: Session, campaign: Campaign) -> Sequence[str]:
    query = select(Game.name).join(Fixture).where(Fixture.campaign_id == campaign.id)
    unfinished = query.where(Game.status != GameStatus.FINISHED)
    return session.exec(unfinished.order_by(col(Game.id))).all()


def check_has_rounds_left(campaign: Campaign) -> None:
    if campaign.status == CampaignStatus.FINISHED:
        raise HostError("campaign-over", campaign=campaign.name)
    if campaign.round == campaign.rounds:
        raise HostError("last-round", campaign=campaign.name)


def update_status(work: UnitOfWork, campaign: Campaign) -> None:
    """Set the status and the next round's time from the games, the rounds and the answers."""
    if open_games(work.session, campaign):
        campaign.status, campaign.next_round_at = CampaignStatus.PLAYING, None
    elif campaign.rounds is not None and campaign.round >= campaign.rounds:
        campaign.status, campaign.next_round_at = CampaignStatus.FINISHED, None
    else:
        due = campaign.next_round_at or work.now + timedelta(seconds=campaign.break_seconds)
        if campaign.starts_at:
            due = campaign.starts_at
        elif not campaign.round and not _awaits_answers(work.session, campaign):
            due = min(due, work.now)
        before = CampaignStatus.RESTING if campaign.round else CampaignStatus.INVITING
        campaign.status = CampaignStatus.WAITING if due <= work.now else before
        campaign.next_round_at = due


def _awaits_answers(session: Session, campaign: Campaign) -> bool:
    return any(member.status == MemberStatus.INVITED for member, _ in roster_of(session, campaign))

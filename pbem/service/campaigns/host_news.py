"""What the host hears of a campaign: its rounds, its dropouts, its end and what it waits for."""

from datetime import timedelta

from sqlmodel import col, select

from pbem.letters.content import Kind
from pbem.messages import Message
from pbem.service.campaigns.lineup import next_lineup
from pbem.service.campaigns.members import ON_ROSTER, roster_of
from pbem.service.campaigns.standings import StandingsReport
from pbem.service.core.drafts import Draft
from pbem.service.core.people import person_at
from pbem.service.core.work import UnitOfWork
from pbem.service.outgoing.alerts import alert_host
from pbem.service.outgoing.posting import post_alone
from pbem.store.campaign_tables import Campaign, Fixture
from pbem.store.marks import within_cap
from pbem.store.statuses import CampaignStatus, MemberStatus

_ONCE = timedelta(days=365)
_NO_DROPOUT = (MemberStatus.INVITED, MemberStatus.PLAYING, MemberStatus.REMOVED)


def round_results(work: UnitOfWork, campaign: Campaign) -> list[Message]:
    """The results and standings that the host lacks, once a round is over."""
    if campaign.status == CampaignStatus.PLAYING or campaign.host_told >= campaign.edition:
        return []
    report = StandingsReport(work.session, campaign)
    query = select(Fixture).where(Fixture.campaign_id == campaign.id)
    new = query.where(Fixture.edition > campaign.host_told).order_by(col(Fixture.game_id))
    campaign.host_told = campaign.edition
    return [report.table(None), *map(report.result, work.session.exec(new).all())]


def write_to_host(work: UnitOfWork, campaign: Campaign, news: list[Message]) -> None:
    """Send the news, with any dropouts. A host who is a member has had the rest as one."""
    address, dropouts = work.server.settings.host_address, []
    roster = roster_of(work.session, campaign)
    for member, _ in roster:
        if member.status != member.reported and member.status not in _NO_DROPOUT:
            dropouts.append({"name": member.name, "status": member.status})
        member.reported = member.status
    if not (address and (news or dropouts)):
        return
    host = person_at(work.session, address)
    plays = any(person is host and member.status in ON_ROSTER for member, person in roster)
    notices = [] if plays else list(news)
    if dropouts:
        facts = {"campaign": campaign.heading, "name": campaign.name, "members": dropouts}
        notices.insert(bool(notices), Message("campaign-dropouts", facts))
    if notices:
        post_alone(work, None, Draft(Kind.ALERT, notices, address=address, campaign_id=campaign.id))


def say_that_it_waits(work: UnitOfWork, campaign: Campaign) -> None:
    """Tell the host, once a round, what keeps the round from starting."""
    lineup, name = next_lineup(work.session, campaign), campaign.name
    what = "waits" if lineup.lacking else "needs-tables"
    topic = f"campaign {what} {campaign.id} {campaign.round}"
    if within_cap(work.session, topic, work.now, 1, _ONCE):
        facts = {"lacking": lineup.lacking, "round": campaign.round + 1}
        alert_host(work, None, f"campaign-{what}", campaign=name, **facts)

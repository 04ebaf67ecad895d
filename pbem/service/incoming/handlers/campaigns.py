"""standings, sit out, sit in and leave campaign, and the answers to a campaign's invitation."""

from sqlmodel import col, select

from pbem.letters.content import Kind
from pbem.messages import Refused
from pbem.orders.requests import Command, Show
from pbem.service.campaigns.members import ON_ROSTER, set_status
from pbem.service.campaigns.schedule import lock, update_status
from pbem.service.campaigns.standings import StandingsReport
from pbem.service.incoming.handlers.registry import handles
from pbem.service.incoming.reply import Reply
from pbem.store.campaign_tables import Campaign, Fixture, Member
from pbem.store.statuses import CampaignStatus, GameStatus, MemberStatus, Role
from pbem.store.tables import Game, Seat

_MOST_TABLES = 5


def _memberships(reply: Reply) -> list[tuple[Member, Campaign]]:
    """The sender's memberships, newest first."""
    query = select(Member, Campaign).join(Campaign).where(Member.person_id == reply.person.id)
    return list(reply.work.session.exec(query.order_by(col(Campaign.id).desc())))


def _answered_campaign(reply: Reply) -> int | None:
    """The campaign of the letter that is answered, or of its game."""
    if reply.maybe_game is None:
        return reply.draft.campaign_id
    fixture = reply.work.session.get(Fixture, reply.game.row.id)
    return fixture.campaign_id if fixture else None


def _meant(reply: Reply) -> tuple[Member, Campaign]:
    """The membership that an order is about."""
    mine, answered = _memberships(reply), _answered_campaign(reply)
    live = [
        (member, campaign)
        for member, campaign in mine
        if campaign.status != CampaignStatus.FINISHED
    ]
    found = (
        [(member, campaign) for member, campaign in mine if campaign.id == answered]
        or [(member, campaign) for member, campaign in live if member.status in ON_ROSTER]
        or live
        or mine[:1]
    )
    if not found:
        raise Refused("no-campaign")
    if len(found) > 1:
        raise Refused("which-campaign", campaigns=[campaign.heading for _, campaign in found])
    return found[0]


def can_choose(reply: Reply, _: object = None) -> None:
    member, campaign = _meant(reply)
    if campaign.status == CampaignStatus.FINISHED or campaign.round == campaign.rounds:
        raise Refused(
            "campaign-over",
            campaign=campaign.heading,
            over=campaign.status == CampaignStatus.FINISHED,
        )
    if member.status == MemberStatus.REMOVED:
        raise Refused("campaign-removed", campaign=campaign.heading)


def is_about_a_campaign(reply: Reply) -> bool:
    """Whether `join` or `decline` answers a campaign's letter, and not a game's."""
    if reply.maybe_game:
        return False
    if reply.letter is None and reply.draft.campaign_id is None:
        # The invitation is so old that it has been pruned.
        invited = [
            c.id for member, c in _memberships(reply) if member.status == MemberStatus.INVITED
        ]
        reply.draft.campaign_id = invited[0] if len(invited) == 1 else None
    return reply.draft.campaign_id is not None


def _choose(reply: Reply, status: MemberStatus, code: str) -> Campaign:
    work, (member, campaign) = reply.work, _meant(reply)
    lock(work.session, campaign.id)
    work.session.refresh(member)
    if member.status != MemberStatus.REMOVED:
        set_status(work, campaign, member, status)
    update_status(work, campaign)
    reply.draft.campaign_id = campaign.id
    facts = {"seated_in": _games_under_way(reply, campaign)}
    by_rank = campaign.is_knockout(campaign.round + 1) and campaign.round > 0
    reply.draft.tell(code, campaign=campaign.heading, by_rank=by_rank, **facts)
    return campaign


def _games_under_way(reply: Reply, campaign: Campaign) -> list[str]:
    query = select(Game.name).join(Fixture).join(Seat, col(Seat.game_id) == Game.id)
    theirs = query.where(Seat.person_id == reply.person.id, Seat.role == Role.PLAYER)
    live = theirs.where(Fixture.campaign_id == campaign.id, Game.status != GameStatus.FINISHED)
    return list(reply.work.session.exec(live))


@handles("sit in", can_choose)
def sit_in(reply: Reply, _: Command) -> None:
    campaign = _choose(reply, MemberStatus.PLAYING, "campaign-in")
    reply.draft.notices.append(StandingsReport(reply.work.session, campaign).outlook())


@handles("sit out", can_choose)
def sit_out(reply: Reply, _: Command) -> None:
    _choose(reply, MemberStatus.SITTING_OUT, "campaign-sitting-out")


def is_a_member(reply: Reply, _: object = None) -> None:
    _meant(reply)


@handles("leave campaign", is_a_member)
def leave(reply: Reply, _: Command) -> None:
    agreed = _meant(reply)[0].agreed
    _choose(reply, MemberStatus.LEFT if agreed else MemberStatus.DECLINED, "campaign-left")


def _to_show(reply: Reply) -> list[Campaign]:
    mine = _memberships(reply)
    agreed = [(member, campaign) for member, campaign in mine if member.agreed]
    answered = _answered_campaign(reply)
    if answered and (reply.maybe_game or answered in (c.id for _, c in agreed)):
        return [reply.work.session.get_one(Campaign, answered)]
    live = [
        c
        for member, c in agreed
        if member.status in ON_ROSTER and c.status != CampaignStatus.FINISHED
    ]
    if not agreed:
        raise Refused(
            "no-campaign", invited=any(member.status == MemberStatus.INVITED for member, _ in mine)
        )
    return live[:_MOST_TABLES] or [agreed[0][1]]


def _has_standings(reply: Reply, _: Show) -> None:
    _to_show(reply)


@handles("standings", _has_standings, late=True)
def standings(reply: Reply, _: Show) -> None:
    for campaign in _to_show(reply):
        report = StandingsReport(reply.work.session, campaign)
        reply.draft.notices.append(report.table(reply.person.id))
        if campaign.tally:
            reply.draft.notices.append(report.grid())
    if reply.draft.kind == Kind.INFO and not reply.draft.topics:
        reply.draft.kind = Kind.STANDINGS

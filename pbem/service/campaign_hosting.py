"""What the host does to a campaign."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import select

from pbem.errors import HostError, phrase
from pbem.service.campaigns.advancing import advance_campaign
from pbem.service.campaigns.description import describe, facts_of
from pbem.service.campaigns.lineup import next_lineup
from pbem.service.campaigns.members import add_members, find_member, readers
from pbem.service.campaigns.plan import LONGEST_NAME, Plan
from pbem.service.campaigns.schedule import check_has_rounds_left, find_campaign, lock, open_games
from pbem.service.campaigns.stored_plan import store_plan
from pbem.service.campaigns.tally import SCORING
from pbem.service.core.people import live_seats
from pbem.service.core.server import Server
from pbem.service.core.work import UnitOfWork
from pbem.service.games.lobby import INVITATION_LASTS
from pbem.service.transaction import transaction
from pbem.store.campaign_tables import Campaign
from pbem.store.statuses import CampaignStatus


@contextmanager
def _unit_of_work(server: Server, rehearsal: bool) -> Iterator[UnitOfWork]:
    if not rehearsal:
        with transaction(server) as work:
            yield work
        return
    with server.database.write() as session:
        yield UnitOfWork(server, session)
        session.rollback()


def create_campaign(
    server: Server, plan: Plan, invite: bool = True, rehearsal: bool = False, public: bool = False
) -> list[str]:
    """Create a campaign, and describe it. A rehearsal saves nothing."""
    with _unit_of_work(server, rehearsal) as work:
        _check_name(work, plan.name)
        campaign = Campaign(
            name=plan.name,
            lower_name=plan.name.lower(),
            points={},
            public=public,
            scoring=SCORING,
            created_at=work.now,
            next_round_at=work.now + INVITATION_LASTS,
        )
        work.session.add(campaign)
        work.session.flush()
        store_plan(work, campaign, plan)
        add_members(work, campaign, plan.roster, invite)
        if not rehearsal:
            advance_campaign(work, campaign)
    facts = facts_of(plan)
    return [
        *describe(facts, (key for key in facts if facts[key])),
        phrase("will-create", name=plan.name, count=len(plan.roster), invite=invite, plan=facts),
    ]


def _check_name(work: UnitOfWork, name: str) -> None:
    if not re.fullmatch(rf"[A-Za-z0-9][A-Za-z0-9-]{{0,{LONGEST_NAME - 1}}}", name):
        raise HostError("bad-campaign-name", name=name, most=LONGEST_NAME)
    if work.session.exec(select(Campaign.id).where(Campaign.lower_name == name.lower())).first():
        raise HostError("campaign-name-taken", name=name)


@contextmanager
def changing(
    server: Server, name: str, rehearsal: bool = False, games_of: str | None = None
) -> Iterator[tuple[UnitOfWork, Campaign]]:
    """Lock a campaign for a change, and then send the standings and start the round if due.

    A rehearsal saves nothing. `games_of` names a member whose games the change will touch.
    """
    with _unit_of_work(server, rehearsal) as work:
        campaign = find_campaign(work.session, name)
        if games_of is not None:
            _, person = find_member(work.session, campaign, games_of)
            for _, game in live_seats(work.session, person):
                work.lock_game(game.id)
        campaign = lock(work.session, campaign.id)
        yield work, campaign
        if not rehearsal:
            advance_campaign(work, campaign)


def start_now(work: UnitOfWork, campaign: Campaign) -> None:
    """Cut short the wait for answers or for the date, or a break."""
    check_has_rounds_left(campaign)
    if campaign.status == CampaignStatus.PLAYING:
        raise HostError("round-under-way", campaign=campaign.name)
    lineup = next_lineup(work.session, campaign)
    if lineup.lacking:
        raise HostError("players-lacking", lacking=lineup.lacking)
    if lineup.needs_tables:
        raise HostError("tables-lacking", campaign=campaign.name)
    campaign.next_round_at, campaign.starts_at = work.now, None


def end_campaign(work: UnitOfWork, campaign: Campaign) -> list[str]:
    """Start no more rounds. Games that are under way are played out, and count."""
    check_has_rounds_left(campaign)
    said = phrase(
        "will-end",
        campaign=campaign.name,
        round=campaign.round,
        rounds=campaign.rounds,
        final=campaign.knockout_from is not None,
        league=campaign.finalists is not None,
        games=open_games(work.session, campaign),
        count=len(readers(work.session, campaign)),
    )
    if not campaign.is_knockout(campaign.round):
        campaign.knockout_from = campaign.finalists = None
    campaign.rounds, campaign.starts_at = campaign.round, None
    campaign.edition += 1
    return [said]

"""The host's hand in a campaign under way: announcements, points, tables and a changed plan.

Each function makes its change, and returns the lines that describe it to the host.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pbem.errors import HostError, phrase
from pbem.messages import Message
from pbem.service.campaigns import wording
from pbem.service.campaigns.description import differences, facts_of
from pbem.service.campaigns.lineup import seats_in, step_for
from pbem.service.campaigns.members import find_member, readers, roster_of, tell_members
from pbem.service.campaigns.plan import Plan, with_changes
from pbem.service.campaigns.ranking import rank, tidy
from pbem.service.campaigns.schedule import check_has_rounds_left, update_status
from pbem.service.campaigns.standings import StandingsReport
from pbem.service.campaigns.stored_plan import in_place_of, plan_of, store_plan
from pbem.service.core.work import UnitOfWork
from pbem.store.campaign_tables import Adjustment, Campaign
from pbem.store.statuses import CampaignStatus, MemberStatus


def announce(work: UnitOfWork, campaign: Campaign, text: str) -> list[str]:
    text = wording.clean_text(text, "announcement", wording.LONGEST_ANNOUNCEMENT)
    if not (count := len(readers(work.session, campaign))):
        raise HostError("nobody-to-tell", campaign=campaign.name)
    notice = Message("campaign-announcement", {"campaign": campaign.heading}, text)
    tell_members(work, campaign, [notice])
    return [phrase("announced", count=count), *(f"  {line}" for line in text.splitlines())]


def adjust(work: UnitOfWork, campaign: Campaign, who: str, points: float, reason: str) -> list[str]:
    """Give a member points, or take some away. The next standings tell everyone why."""
    member, _ = find_member(work.session, campaign, who)
    if not member.agreed:
        raise HostError("has-not-joined", name=member.name)
    campaign.edition += 1
    work.session.add(
        Adjustment(
            campaign_id=campaign.id,
            person_id=member.person_id,
            points=points,
            reason=(reason := wording.public_line(reason, "reason", wording.LONGEST_REASON)),
            round=campaign.round,
            made_at=work.now,
            edition=campaign.edition,
        )
    )
    total = rank(work.session, campaign)[member.person_id].points
    return [phrase("adjusted", name=member.name, points=tidy(points), total=total, reason=reason)]


def choose_tables(
    work: UnitOfWork, campaign: Campaign, tables: Sequence[Sequence[str]], number: int | None
) -> list[str]:
    """Seat a coming round, by default the next. With no tables, have them drawn."""
    session, number = work.session, number or campaign.round + 1
    check_has_rounds_left(campaign)
    if not campaign.round < number <= (campaign.rounds or number):
        raise HostError("no-such-round", next=campaign.round + 1, last=campaign.rounds)
    knockout, seated = campaign.is_knockout(number), set[int]()
    step = step_for(session, campaign, number, final=knockout and len(tables) == 1)
    seats, willing = seats_in(session, step), (MemberStatus.PLAYING, MemberStatus.INVITED)
    members = [[find_member(session, campaign, who)[0] for who in table] for table in tables]
    for table in members:
        for member in table:
            if member.id in seated:
                raise HostError("seated-twice", name=member.name)
            if member.status not in willing:
                raise HostError("cannot-be-seated", name=member.name, status=member.status)
            seated.add(member.id)
        if len(table) not in seats:
            raise HostError("table-does-not-fit", names=[m.name for m in table], seats=seats)
    chosen = [[member.person_id for member in table] for table in members]
    campaign.tables = campaign.tables | {str(number): chosen}
    if not tables:
        return [phrase("tables-drawn", round=number)]
    roster = (member for member, _ in roster_of(session, campaign))
    others = [m.name for m in roster if m.status in willing and m.id not in seated]
    return [
        phrase("tables-chosen", round=number),
        *(f"  {', '.join(member.name for member in table)}" for table in members),
        *([phrase("not-seated", names=others, knockout=knockout)] if others else []),
    ]


def edit(
    work: UnitOfWork, campaign: Campaign, file: Plan | None, changes: Mapping[str, Any]
) -> list[str]:
    """Replace the plan with a file's, or change some of its keys, and tell the members."""
    old = plan_of(work, campaign)
    if file and campaign.round and not (file.starts_at and file.starts_at > work.now):
        file = replace(file, starts_at=old.starts_at)  # its date is that of round 1
    new = in_place_of(old, with_changes(file or old, changes), campaign)
    if new.starts_at != old.starts_at and new.rounds == old.rounds:
        check_has_rounds_left(campaign)
    was_over = campaign.status == CampaignStatus.FINISHED
    store_plan(work, campaign, new)
    before, after = facts_of(old, campaign.round), facts_of(new, campaign.round)
    if not (changed := [key for key in after if after[key] != before[key]]):
        raise HostError("nothing-changed", campaign=campaign.name)
    update_status(work, campaign)
    if campaign.status == CampaignStatus.FINISHED and not was_over:
        campaign.edition += 1  # which sends the final standings
    facts = {"campaign": campaign.heading, "changed": changed, "plan": after}
    outlook = StandingsReport(work.session, campaign).outlook()
    tell_members(work, campaign, [Message("campaign-changed", facts), outlook])
    told = phrase("edited", count=len(readers(work.session, campaign)), from_file=file is not None)
    return [*differences(before, after), told]

"""Stores a campaign's plan, reads it back, and checks a change to it."""

from dataclasses import replace
from datetime import timedelta

from sqlmodel import col, select

from pbem.errors import HostError
from pbem.rules.options import Options
from pbem.service.campaigns.lineup import seats_at
from pbem.service.campaigns.plan import Plan
from pbem.service.campaigns.tally import Points
from pbem.service.core.clock import Clock
from pbem.service.core.work import UnitOfWork
from pbem.service.games.creation import Terms, store_map
from pbem.service.games.lobby import INVITATION_LASTS
from pbem.store.campaign_tables import FINAL_STEP, Campaign, RotationStep
from pbem.store.statuses import CampaignStatus, Format

_STILL_TODAY = timedelta(days=1)


def terms_in(work: UnitOfWork, step: RotationStep) -> Terms:
    board, art = work.server.stored_map(work.session, step.map_digest)
    options = Options.from_json(step.options)
    return Terms(step.rules_name, options, board, art, Clock(**step.clock), step.talk)


def _steps(work: UnitOfWork, campaign: Campaign) -> list[RotationStep]:
    query = select(RotationStep).where(RotationStep.campaign_id == campaign.id)
    return list(work.session.exec(query.order_by(col(RotationStep.number))))


def plan_of(work: UnitOfWork, campaign: Campaign) -> Plan:
    """The plan as it stands, without the roster."""
    terms = {step.number: terms_in(work, step) for step in _steps(work, campaign)}
    final, first = terms.pop(FINAL_STEP, None), campaign.knockout_from
    return Plan(
        name=campaign.name,
        roster=[],
        rotation=list(terms.values()),
        points=Points(**campaign.points),
        rounds=campaign.rounds if first is None else (first - 1 or None),
        break_seconds=campaign.break_seconds,
        title=campaign.title,
        starts_at=campaign.starts_at,
        format=campaign.format,
        finalists=campaign.finalists,
        advance=campaign.advance,
        final=final,
    )


def store_plan(work: UnitOfWork, campaign: Campaign, plan: Plan) -> None:
    """Make this the campaign's plan, but for its name and roster."""
    _check(plan)
    is_new = plan.starts_at != campaign.starts_at
    if plan.starts_at and is_new and plan.starts_at < work.now - _STILL_TODAY:
        raise HostError("start-is-past", starts=plan.starts_at.astimezone(plan.zone))
    if campaign.status == CampaignStatus.RESTING and campaign.next_round_at:
        campaign.next_round_at += timedelta(seconds=plan.break_seconds - campaign.break_seconds)
    if is_new and not plan.starts_at:
        campaign.next_round_at = None if campaign.round else work.now + INVITATION_LASTS
    campaign.title, campaign.starts_at = plan.title, plan.starts_at
    campaign.points, campaign.break_seconds = plan.points.model_dump(), plan.break_seconds
    campaign.format, campaign.advance = plan.format, plan.advance
    if not campaign.is_knockout(campaign.round):
        _store_rounds(campaign, plan)
    for step in _steps(work, campaign):
        work.session.delete(step)
    work.session.flush()
    for number, terms in [*enumerate(plan.rotation), (FINAL_STEP, plan.final)]:
        if terms:
            work.session.add(_step(work, campaign, number, terms))


def _check(plan: Plan) -> None:
    knockout = plan.format == Format.KNOCKOUT
    if knockout and (plan.rounds or plan.finalists):
        raise HostError("knockout-has-no-rounds")
    if plan.finalists and not plan.rounds:
        raise HostError("final-needs-rounds")
    if plan.final and not (plan.finalists or knockout):
        raise HostError("final-needs-players")
    for terms in filter(None, [*plan.rotation, plan.final]):
        if not _seats(terms):
            raise HostError("map-too-small-for-rules", map=terms.map.name, rules=terms.rules_name)
    if plan.finalists and plan.finalists < (fewest := _seats(plan.terms_of_final).start):
        raise HostError("final-too-small", fewest=fewest, rules=plan.terms_of_final.rules_name)


def _seats(terms: Terms) -> range:
    return seats_at(terms.options, len(terms.map.names))


def _store_rounds(campaign: Campaign, plan: Plan) -> None:
    campaign.rounds, campaign.finalists, campaign.knockout_from = plan.rounds, plan.finalists, None
    if plan.finalists or plan.format == Format.KNOCKOUT:
        campaign.knockout_from = (plan.rounds or 0) + 1
        at_one_table = plan.finalists in _seats(plan.terms_of_final)
        campaign.rounds = campaign.knockout_from if at_one_table else None


def _step(work: UnitOfWork, campaign: Campaign, number: int, terms: Terms) -> RotationStep:
    return RotationStep(
        campaign_id=campaign.id,
        number=number,
        rules_name=terms.rules_name,
        options=terms.options.to_json(),
        map_digest=store_map(work.session, terms.map, terms.art),
        clock=terms.clock.to_json(),
        talk=terms.talk,
    )


def in_place_of(old: Plan, new: Plan, campaign: Campaign) -> Plan:
    """A new plan as it can replace the old. What has been played stays as it was."""
    if not campaign.round:
        return new
    # What a file leaves out has a default, which may not be the one that this campaign began with.
    if any(getattr(new.points, k) != getattr(old.points, k) for k in new.points.model_fields_set):
        raise HostError("points-are-fixed", campaign=old.name, points=old.points)
    if (new.format == Format.KNOCKOUT) != (old.format == Format.KNOCKOUT):
        raise HostError("format-is-fixed", campaign=old.name)
    if campaign.is_knockout(campaign.round):
        if (new.rounds, new.finalists) != (old.rounds, old.finalists):
            raise HostError("knockout-has-begun", campaign=old.name)
    elif new.rounds and new.rounds < campaign.round:
        raise HostError("rounds-are-played", campaign=old.name, round=campaign.round)
    return replace(new, points=old.points)

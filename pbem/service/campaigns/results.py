"""Keeps a campaign's results true to its games."""

import logging
from collections.abc import Sequence

from sqlalchemy import case, update
from sqlmodel import Session, col, select

from pbem.log import log
from pbem.rules.options import Options
from pbem.service.campaigns.members import roster_of
from pbem.service.campaigns.placings import Placing, Tenure, placings_of
from pbem.service.campaigns.schedule import lock, update_status
from pbem.service.campaigns.standings import StandingsReport
from pbem.service.campaigns.tally import Points, add_up
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.store.campaign_tables import Campaign, Departure, Fixture
from pbem.store.database import PASSING_FAULTS
from pbem.store.event_log import load_events
from pbem.store.statuses import GameStatus, MemberStatus, Role
from pbem.store.tables import Game, Seat


def report_to_campaign(game: LoadedGame) -> None:
    """If a campaign's game has ended or its end has changed, its letters get the standings.

    The sweep tells the other members, and starts the next round.
    """
    over = game.finished_before or game.row.finished
    if not (over and game.play.events):
        return
    session = game.session
    query = select(Fixture.campaign_id).where(Fixture.game_id == game.row.id)
    if (campaign_id := session.exec(query).first()) is None:
        return
    # This takes the lock.
    session.exec(update(Campaign).where(col(Campaign.id) == campaign_id).values(wake_at=game.now))
    try:
        with session.begin_nested():
            _report(game, lock(session, campaign_id))
    except PASSING_FAULTS:
        raise
    except Exception:
        # The game must still end. The sweep meets the same fault, and parks the campaign.
        log("standings failed", level=logging.ERROR, trace=True, game=game.row.name)


def _report(game: LoadedGame, campaign: Campaign) -> None:
    session = game.session
    changed = refresh(game.work, campaign)
    heard = game.drafts.ruled or not game.finished_before
    if game.drafts.silent or not heard or game.row.id not in (f.game_id for f in changed):
        return
    report = StandingsReport(session, campaign)
    news = [report.result(fixture) for fixture in changed]
    members = {member.person_id: member for member, _ in roster_of(session, campaign)}
    for seat in game.seats:
        follows = seat.number is not None or seat.role == Role.SPECTATOR
        if seat.person_id and seat.joined and follows:
            draft = game.drafts.to(seat)
            # The mail that ended the game may have asked for the table, which is now out of date.
            stale = ("campaign-standings", "campaign-grid")
            kept = [notice for notice in draft.notices if notice.code not in stale]
            draft.notices = [*kept, *news, report.table(seat.person_id)]
            if member := members.get(seat.person_id):
                member.told = campaign.edition


def refresh(work: UnitOfWork, campaign: Campaign, everything: bool = False) -> list[Fixture]:
    """Count the games that have changed, or all again. Returns those with a new result."""
    session, changed = work.session, []
    due = case((col(Game.status) == GameStatus.FINISHED, col(Game.length)), else_=0)
    query = select(Fixture, Game).join(Game).where(Fixture.campaign_id == campaign.id)
    stale = query if everything else query.where(Fixture.counted != due)
    for fixture, game in session.exec(stale.order_by(col(Fixture.game_id))).all():
        fixture.counted = game.length if game.finished else 0
        placings = _placings(work, game) if fixture.counted else []
        result = [placing.to_json() for placing in placings]
        if result != fixture.result:
            fixture.result, fixture.revised = result, fixture.edition > 0
            fixture.edition = campaign.edition + 1
            changed.append(fixture)
            _sit_out_the_absent(session, campaign, game, placings)
    campaign.edition += bool(changed)
    if changed or everything:
        # In the order in which the games began, which no delay or ruling can change.
        mine = select(Fixture.result).where(Fixture.campaign_id == campaign.id)
        rows = session.exec(mine.order_by(col(Fixture.game_id)))
        results = ([Placing(**entry) for entry in result] for result in rows)
        scores = add_up(results, Points(**campaign.points), campaign.scoring)
        campaign.tally = [vars(score) for score in scores]
    update_status(work, campaign)
    return changed


def _placings(work: UnitOfWork, game: Game) -> list[Placing]:
    session = work.session
    left = select(Departure).where(Departure.game_id == game.id).order_by(col(Departure.id))
    tenures = [Tenure(d.person_id, d.number, d.since, d.until) for d in session.exec(left)]
    seats = select(Seat).where(
        Seat.game_id == game.id, col(Seat.role).in_((Role.PLAYER, Role.STAND_IN))
    )
    tenures += [
        Tenure(seat.person_id, seat.number, seat.since)
        for seat in session.exec(seats)
        if seat.person_id and seat.number is not None and seat.joined
    ]
    board, _ = work.server.stored_map(session, game.map_digest)
    events = load_events(session, game.id)[: game.length]
    return placings_of(board, Options.from_json(game.options), events, tenures)


def _sit_out_the_absent(
    session: Session, campaign: Campaign, game: Game, placings: Sequence[Placing]
) -> None:
    absent = {placing.person for placing in placings if placing.absent and not placing.substitute}
    for member, _ in roster_of(session, campaign) if absent else ():
        asked_since = member.chose_at and member.chose_at > game.created_at
        if member.person_id in absent and member.status == MemberStatus.PLAYING and not asked_since:
            member.status = MemberStatus.ABSENT

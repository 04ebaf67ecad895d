"""Moves a campaign on: sends the standings that are owed, and starts the round that is due."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from string import ascii_lowercase

from sqlmodel import col, select

from pbem.durations import DAY
from pbem.letters.content import Kind
from pbem.log import log
from pbem.messages import Message
from pbem.service.campaigns import host_news
from pbem.service.campaigns.lineup import next_lineup, step_for, tables_of
from pbem.service.campaigns.members import available, readers
from pbem.service.campaigns.ranking import adjustments_of
from pbem.service.campaigns.results import refresh
from pbem.service.campaigns.standings import StandingsReport
from pbem.service.campaigns.stored_plan import terms_in
from pbem.service.core.drafts import Draft
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.games.creation import Entrant, create_game, free_name
from pbem.service.outgoing.posting import post_alone
from pbem.store.campaign_tables import Campaign, Fixture
from pbem.store.statuses import CampaignStatus
from pbem.store.tables import Seat


def advance_campaign(work: UnitOfWork, campaign: Campaign) -> None:
    """Count results, send standings and start a due round. The campaign must be locked."""
    refresh(work, campaign)
    _send_standings(work, campaign)
    news = host_news.round_results(work, campaign)
    if campaign.status == CampaignStatus.WAITING and (draw := start_round(work, campaign)):
        log("round started", campaign=campaign.name, round=campaign.round)
        news.insert(0, draw)
    host_news.write_to_host(work, campaign, news)
    if campaign.status == CampaignStatus.WAITING:
        host_news.say_that_it_waits(work, campaign)
    campaign.wake_at = None if campaign.status == CampaignStatus.WAITING else campaign.next_round_at
    campaign.error = None


def _send_standings(work: UnitOfWork, campaign: Campaign) -> None:
    session = work.session
    owed = [(m, person) for m, person in readers(session, campaign) if m.told < campaign.edition]
    if not owed:
        return
    report, oldest = StandingsReport(session, campaign), min(member.told for member, _ in owed)
    query = select(Fixture).where(Fixture.campaign_id == campaign.id, Fixture.edition > oldest)
    fixtures = session.exec(query.order_by(col(Fixture.edition).desc())).all()
    news = [(one.edition, report.adjustment(one)) for one in adjustments_of(session, campaign)]
    news += [(fixture.edition, report.result(fixture)) for fixture in fixtures]
    for member, person in owed:
        draft = Draft(Kind.STANDINGS, campaign_id=campaign.id)
        draft.notices = [notice for edition, notice in news if edition > member.told]
        draft.notices.append(report.table(person.id))
        post_alone(work, person, draft)
        member.told = campaign.edition


def start_round(work: UnitOfWork, campaign: Campaign) -> Message | None:
    """Create the next round's games, which begin at the commit. Returns the draw, if it can."""
    session, lineup = work.session, next_lineup(work.session, campaign)
    if lineup.lacking or lineup.needs_tables:
        return None
    tables, terms = tables_of(session, campaign, lineup), terms_in(work, lineup.step)
    players = {person.id: (member, person) for member, person in available(session, campaign)}
    byes = sorted(set(lineup.people).difference(*tables))
    holidays = _on_holiday(work, campaign)
    campaign.round += 1
    campaign.status = CampaignStatus.PLAYING
    campaign.next_round_at = campaign.starts_at = None
    campaign.byes = campaign.byes | ({str(campaign.round): byes} if byes else {})
    knockout = campaign.is_knockout(campaign.round)
    on_its_terms = lineup.step is step_for(session, campaign, campaign.round, final=True)
    final = len(tables) == 1 and not byes and on_its_terms
    if knockout:
        campaign.rounds = campaign.round if final else None
    facts = {"campaign": campaign.heading, "round": campaign.round, "rounds": campaign.rounds}
    stage = {"final": knockout and final, "advance": campaign.advance}
    games = []
    for number, table in enumerate(tables):
        seated = [players.pop(person_id) for person_id in table]
        name = free_name(session, f"{campaign.name}-{campaign.round}{_letters(number)}")
        entrants = [Entrant(member.name, person.address) for member, person in seated]
        game = create_game(
            work, name, replace(terms, public=campaign.public), entrants, invite=False
        )
        session.add(
            Fixture(
                game_id=game.row.id, campaign_id=campaign.id, round=campaign.round, seated=table
            )
        )
        code = "campaign-knockout" if knockout else "campaign-round"
        game.drafts.announce(code, needed=True, but=None, **facts, **stage)
        _carry_over(holidays, game)
        games.append({"name": name, "players": [entrant.name for entrant in entrants]})
    off = [players[person_id][0].name for person_id in byes]
    draw = Message("campaign-draw", facts | stage | {"games": games, "byes": off})
    for _, person in players.values():
        draft = Draft(campaign_id=campaign.id)
        if knockout:
            draft.notices.append(draw)
            draft.tell("campaign-no-seat", through=person.id in byes)
        else:
            draft.tell("campaign-bye", chosen=bool(lineup.chosen), **facts)
        post_alone(work, person, draft)
    return draw


def _letters(number: int) -> str:
    """The letters that name a table: a to z, then aa."""
    more, last = divmod(number, len(ascii_lowercase))
    return (_letters(more - 1) if more else "") + ascii_lowercase[last]


def _on_holiday(work: UnitOfWork, campaign: Campaign) -> Sequence[Seat]:
    query = select(Seat).join(Fixture, col(Fixture.game_id) == Seat.game_id)
    away = query.where(Fixture.campaign_id == campaign.id, col(Seat.away_until) > work.now)
    return work.session.exec(away.where(Fixture.round == campaign.round)).all()


def _carry_over(holidays: Sequence[Seat], game: LoadedGame) -> None:
    """Carry holidays that are not over into a new game, out of that game's allowance."""
    until = {seat.person_id: seat.away_until for seat in holidays}
    for seat in game.players:
        if (end := until.get(seat.person_id)) and game.clock.holiday_days:
            left = int((end - game.now).total_seconds())
            seat.holiday_used = min(left, game.clock.holiday_days * DAY)
            seat.away_until = game.now + timedelta(seconds=seat.holiday_used)

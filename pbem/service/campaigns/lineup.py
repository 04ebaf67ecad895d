"""Who plays in a campaign's next round, on which terms, and at which tables."""

import random
from dataclasses import dataclass
from itertools import groupby

from sqlmodel import Session, col, func, select

from pbem.rules.options import Options
from pbem.service.campaigns.members import available
from pbem.service.campaigns.ranking import rank
from pbem.service.campaigns.seating import Round, draw_tables, seed_tables
from pbem.store.campaign_tables import FINAL_STEP, Campaign, Fixture, RotationStep
from pbem.store.statuses import Format
from pbem.store.tables import StoredMap


@dataclass(frozen=True)
class Lineup:
    step: RotationStep
    people: list[int]
    """Those who have a seat or a bye. In a knockout, the best come first."""
    chosen: list[list[int]]
    """The host's tables, less those who cannot play. Empty if the tables are to be drawn."""
    lacking: int
    """How many more must be able to play."""
    needs_tables: bool = False
    """The host has yet to choose tables, or has chosen some that no longer fit."""


def seats_at(options: Options, territories: int) -> range:
    """The numbers of players that one table can take."""
    counts = range(options.min_players, options.max_players + 1)
    room = [count for count in counts if options.territories_needed(count) <= territories]
    return range(options.min_players, max(room, default=0) + 1)


def seats_in(session: Session, step: RotationStep) -> range:
    board = session.exec(select(StoredMap.definition).where(StoredMap.digest == step.map_digest))
    return seats_at(Options.from_json(step.options), len(board.one()["territories"]))


def step_for(session: Session, campaign: Campaign, number: int, final: bool) -> RotationStep:
    """The terms of a round, counted from 1."""
    if final and (own := session.get(RotationStep, (campaign.id, FINAL_STEP))):
        return own
    mine = (RotationStep.campaign_id == campaign.id, RotationStep.number != FINAL_STEP)
    steps = session.exec(select(func.count()).select_from(RotationStep).where(*mine)).one()
    return session.get_one(RotationStep, (campaign.id, (number - 1) % steps))


def next_lineup(session: Session, campaign: Campaign) -> Lineup:
    number = campaign.round + 1
    people = [person.id for _, person in available(session, campaign)]
    knockout, chosen = campaign.is_knockout(number), campaign.tables.get(str(number))
    if chosen:
        tables = [[person for person in table if person in people] for table in chosen]
        step = step_for(session, campaign, number, final=knockout and len(tables) == 1)
        seats = seats_in(session, step)
        people = [person for table in tables for person in table] if knockout else people
        return Lineup(step, people, tables, 0, any(len(table) not in seats for table in tables))
    step = step_for(session, campaign, number, final=knockout)
    if knockout:
        ranked, through = _qualifying(session, campaign, people)
        if len(through) >= seats_in(session, step).stop:
            step = step_for(session, campaign, number, final=False)
        # The best of the rest make up a table that would be too small.
        rest = [person for person in ranked if person not in through]
        people = through + rest[: max(0, step.options["min_players"] - len(through))]
    lacking = max(0, step.options["min_players"] - len(people))
    hosts = campaign.format == Format.TABLES and chosen is None and not knockout
    return Lineup(step, people, [], lacking, needs_tables=hosts)


def _qualifying(
    session: Session, campaign: Campaign, people: list[int]
) -> tuple[list[int], list[int]]:
    """These people, best first, and those of them who have earned a seat. Lots part the level."""
    table, lots = rank(session, campaign), random.Random(f"{campaign.lower_name} {campaign.round}")
    ranked = sorted(lots.sample(people, len(people)), key=lambda person: table[person].merit)
    if not campaign.is_knockout(campaign.round):
        return ranked, ranked[: campaign.finalists]
    through = set(campaign.byes.get(str(campaign.round), ()))
    query = select(Fixture.result).where(Fixture.campaign_id == campaign.id)
    for result in session.exec(query.where(Fixture.round == campaign.round)):
        stayed = {entry["person"] for entry in result if not entry["forfeit"]}
        # Each table loses someone, so that the knockout ends.
        most = min(campaign.advance, len(result) - 1)
        through.update([person for person in ranked if person in stayed][:most])
    return ranked, [person for person in ranked if person in through]


def tables_of(session: Session, campaign: Campaign, lineup: Lineup) -> list[list[int]]:
    """The next round's tables, each in seat order."""
    if lineup.chosen:
        return lineup.chosen
    seats = seats_in(session, lineup.step)
    if campaign.is_knockout(campaign.round + 1):
        return seed_tables(lineup.people, seats.start, seats.stop - 1)
    past, seed = _past_rounds(session, campaign), f"{campaign.lower_name} {campaign.round}"
    return draw_tables(lineup.people, seats.start, seats.stop - 1, past, seed)


def _past_rounds(session: Session, campaign: Campaign) -> list[Round]:
    query = select(Fixture.round, Fixture.seated).where(Fixture.campaign_id == campaign.id)
    rows = session.exec(query.order_by(col(Fixture.game_id)))
    return [[seated for _, seated in tables] for _, tables in groupby(rows, lambda row: row[0])]

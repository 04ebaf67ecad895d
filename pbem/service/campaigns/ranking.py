"""Puts a campaign's players in order: by the knockout, then by points and the tie-breaks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from math import inf

from sqlmodel import Session, col, select

from pbem.service.campaigns.members import ON_ROSTER, roster_of
from pbem.service.campaigns.tally import FIRST_SCORING, Score, newcomer
from pbem.store.campaign_tables import Adjustment, Campaign, Fixture


@dataclass
class Standing:
    score: Score
    adjustment: float = 0
    reached: int = 0
    """The last round of the knockout that they were in."""
    place: float = 0
    """Their place in that round: 0 for a bye or a game under way, and infinite for none."""
    head_to_head: int = 0
    """How much more often they were ahead of, than behind, those who are level with them."""

    @property
    def points(self) -> float:
        return tidy(self.score.points + self.adjustment)

    @property
    def merit(self) -> tuple[float, ...]:
        """A sort key, best first. Those with the same share a rank."""
        score = self.score
        in_the_table = -self.points, -score.wins, score.missed + score.forfeits
        return -self.reached, self.place, *in_the_table, -self.head_to_head


def tidy(points: float) -> float:
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def tie_breaks(campaign: Campaign) -> list[str]:
    """What parts those who are level on points, in order."""
    return ["wins", "fewest-missed"] + ["head-to-head"] * (campaign.scoring > FIRST_SCORING)


def adjustments_of(session: Session, campaign: Campaign) -> Sequence[Adjustment]:
    query = select(Adjustment).where(Adjustment.campaign_id == campaign.id)
    return session.exec(query.order_by(col(Adjustment.id))).all()


def rank(session: Session, campaign: Campaign) -> dict[int, Standing]:
    """By person, best first: those on the roster, and all who have a result or points."""
    adjustments = adjustments_of(session, campaign)
    people = [m.person_id for m, _ in roster_of(session, campaign) if m.status in ON_ROSTER]
    people += [adjustment.person_id for adjustment in adjustments]
    table = {person: Standing(newcomer(person, campaign.scoring)) for person in people}
    table |= {entry["person"]: Standing(Score(**entry)) for entry in campaign.tally}
    for adjustment in adjustments:
        table[adjustment.person_id].adjustment += adjustment.points
    if campaign.is_knockout(campaign.round):
        _follow_knockout(session, campaign, table)
    if campaign.scoring > FIRST_SCORING:
        _compare_the_level(session, campaign, table)
    return dict(sorted(table.items(), key=lambda item: item[1].merit))


def _follow_knockout(session: Session, campaign: Campaign, table: dict[int, Standing]) -> None:
    query = select(Fixture).where(Fixture.campaign_id == campaign.id)
    entries: list[tuple[int, int, float]] = []
    for fixture in session.exec(query.where(Fixture.round >= (campaign.knockout_from or 0))):
        places = dict.fromkeys(fixture.seated, 0.0)
        for entry in fixture.result:
            # A game that the host ended with no winner leaves the table to part its players.
            places[entry["person"]] = inf if entry["forfeit"] else entry["place"] or 1
        entries += [(fixture.round, person, place) for person, place in places.items()]
    for number, people in campaign.byes.items():
        entries += [(int(number), person, 0) for person in people]
    for reached, person, place in sorted(entries):
        if campaign.is_knockout(reached) and person in table:
            table[person].reached, table[person].place = reached, place


def _compare_the_level(session: Session, campaign: Campaign, table: dict[int, Standing]) -> None:
    merits = {person: standing.merit for person, standing in table.items() if standing.score.games}
    sharing = Counter(merits.values())
    level = {person for person, merit in merits.items() if sharing[merit] > 1}
    results = select(Fixture.result).where(Fixture.campaign_id == campaign.id)
    for result in session.exec(results) if level else ():
        places = {e["person"]: e["place"] or inf for e in result if e["person"] in level}
        for one, other in permutations(places, 2):
            if merits[one] == merits[other] and places[one] < places[other]:
                table[one].head_to_head += 1
                table[other].head_to_head -= 1

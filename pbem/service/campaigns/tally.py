"""Adds placings up to points, ratings and reliability."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from openskill.models import BradleyTerryFull, PlackettLuce
from pydantic import Field, field_validator

from pbem.files import Section
from pbem.rules.options import MOST_PLAYERS
from pbem.service.campaigns.placings import Placing

FIRST_SCORING, SCORING = 1, 2
"""The versions of the ratings and tie-breaks: the first release's, and that of new campaigns."""
PROVISIONAL_GAMES = 10
"""A rating is provisional until its owner has played so many."""
# Plackett-Luce rates two who tie for first no higher than the third. Bradley-Terry compares pairs,
# so a tie is half a win. Half the usual sigma keeps a few lucky games from meaning much.
_MODELS: dict[int, PlackettLuce | BradleyTerryFull] = {
    FIRST_SCORING: PlackettLuce(),
    SCORING: BradleyTerryFull(sigma=25 / 6),
}
_RATING_SCALE = 60
"""Puts a newcomer at 1500."""
Amount = Annotated[float, Field(ge=0, le=1_000_000)]


class Points(Section):
    """What each place is worth."""

    places: list[Amount] = Field(default=[10, 6, 4, 3, 2, 1], min_length=1, max_length=MOST_PLAYERS)
    missed_turn: Amount = 1
    """Taken off that game's points, down to nothing."""
    scale: bool = False
    """`places` are those of a full table, and are fitted to a table of any other size."""

    @field_validator("places")
    @classmethod
    def _never_rise(cls, places: list[float]) -> list[float]:
        if places != sorted(places, reverse=True):
            raise ValueError("a place cannot be worth more than the one before. Put first first.")
        return places

    def at_table(self, size: int) -> list[float]:
        """What each place is worth at a table of so many."""
        places, full = self.places, len(self.places)
        if not self.scale:
            return places
        if size <= full:
            # Each place takes an equal slice of the list, so a seat is worth the same at any table.
            parts = [worth for worth in places for _ in range(size)]
            return [sum(parts[n * full : (n + 1) * full]) / full for n in range(size)]
        # Slices would give the first two the same, so here the list is stretched.
        spots = (divmod(n * (full - 1), size - 1) for n in range(size))
        steps = [after - worth for worth, after in zip(places, [*places[1:], 0], strict=True)]
        return [places[at] + steps[at] * part / (size - 1) for at, part in spots]

    def of_game(self, placings: Sequence[Placing]) -> list[float]:
        """What each of a game's placings earns."""
        places = self.at_table(sum(not placing.substitute for placing in placings))
        return [self._of(placing, places) for placing in placings]

    def _of(self, placing: Placing, places: list[float]) -> float:
        if placing.place is None:
            return 0
        # Those who share a place share the points of the places that they fill.
        filled = places[placing.place - 1 : placing.place - 1 + placing.shared]
        return max(0, sum(filled) / placing.shared - self.missed_turn * placing.missed)


@dataclass
class Score:
    """One person's results, added up."""

    person: int
    mu: float
    sigma: float
    points: float = 0
    games: int = 0
    wins: int = 0
    draws: int = 0
    forfeits: int = 0
    played: int = 0
    missed: int = 0

    @property
    def rating(self) -> int:
        # Not openskill's ordinal, which rises with games played, even those that are given up.
        return round(self.mu * _RATING_SCALE)

    @property
    def reliability(self) -> int | None:
        """The percentage of turns played, rounded down so that 100 means all."""
        turns = self.played + self.missed
        return 100 * self.played // turns if turns else None


def newcomer(person: int, scoring: int) -> Score:
    return Score(person, _MODELS[scoring].mu, _MODELS[scoring].sigma)


def add_up(
    results: Iterable[Sequence[Placing]], points: Points, scoring: int = SCORING
) -> list[Score]:
    """Ratings depend on the order of the results."""
    scores: dict[int, Score] = {}
    for placings in results:
        for placing, earned in zip(placings, points.of_game(placings), strict=True):
            score = scores.setdefault(placing.person, newcomer(placing.person, scoring))
            score.points += earned
            score.games += placing.place is not None or placing.forfeit
            drew = placing.won and placing.shared > 1 and not placing.jointly
            score.wins += placing.won and not drew
            score.draws += drew
            score.forfeits += placing.forfeit
            score.played += placing.played
            score.missed += placing.missed
        _rate([p for p in placings if (p.place or p.forfeit) and not p.substitute], scores, scoring)
    return list(scores.values())


def _rate(placings: Sequence[Placing], scores: dict[int, Score], scoring: int) -> None:
    """A substitute is not rated, since the position was of someone else's making."""
    if len(placings) < 2:
        return
    last = 1 + max(placing.place or 0 for placing in placings)
    rated = [scores[placing.person] for placing in placings]
    model: Any = _MODELS[scoring]
    teams = [[model.rating(score.mu, score.sigma)] for score in rated]
    after = model.rate(teams, ranks=[placing.place or last for placing in placings])
    # Bradley-Terry adds up a change for each opponent. Their mean makes every game weigh the same.
    kept = 0 if scoring == FIRST_SCORING else 1 - 1 / (len(placings) - 1)
    for placing, score, (rating,) in zip(placings, rated, after, strict=True):
        mu = rating.mu + kept * (score.mu - rating.mu)
        # To share last place with a stronger player would otherwise be a gain.
        score.mu = min(score.mu, mu) if placing.forfeit else mu
        score.sigma = rating.sigma + kept * (score.sigma - rating.sigma)

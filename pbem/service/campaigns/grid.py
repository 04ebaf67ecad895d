"""A campaign's results by player and round."""

from collections.abc import Mapping, Sequence
from typing import Any

from pbem.service.campaigns.placings import Placing
from pbem.service.campaigns.ranking import tidy
from pbem.service.campaigns.tally import Points
from pbem.store.campaign_tables import Campaign, Fixture

Json = dict[str, Any]
_BLANK = dict.fromkeys(("outcome", "game", "place", "points"))


def grid_of(
    campaign: Campaign, rows: Mapping[int, Json], games: Sequence[tuple[Fixture, str]]
) -> list[Json]:
    """A line for each row of the standings, with a cell for each round, or None if they sat out.

    A cell's outcome is placed, forfeit, void (the game did not count), playing or bye.
    """
    points = Points(**campaign.points)
    cells: dict[tuple[int, int], Json] = {
        (person, int(number)): _BLANK | {"outcome": "bye"}
        for number, people in campaign.byes.items()
        for person in people
    }
    for fixture, name in games:
        for person in () if fixture.counted else fixture.seated:
            cells[person, fixture.round] = _BLANK | {"outcome": "playing", "game": name}
    for fixture, name in games:
        placings = [Placing(**entry) for entry in fixture.result]
        for placing, earned in zip(placings, points.of_game(placings), strict=True):
            outcome = "placed" if placing.place else "forfeit" if placing.forfeit else "void"
            cell = {"outcome": outcome, "game": name, "place": placing.place}
            # A member who also took over a seat shows their own game, with the points of both.
            other = cells.get((placing.person, fixture.round), _BLANK)
            own = other if placing.substitute and other["game"] else cell
            total = tidy(earned + (other["points"] or 0))
            cells[placing.person, fixture.round] = own | {"points": total}
    rounds = range(1, campaign.round + 1)
    return [
        {"name": row["name"], "rounds": [cells.get((person, number)) for number in rounds]}
        for person, row in rows.items()
    ]

"""A fast model of the game: numbered territories, and battles at their expected cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from heapq import heapify, heappop, heappush
from math import erf

from pbem.bots.estimates import EXCHANGE
from pbem.rules.cards import FULL_HAND, set_value
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.view import View

FAR = 1e18
_SET_CHANCE = (0.0, 0.0, 0.0, 0.4, 0.78, 1.0)
"""For a hand of each size."""


def toll(defenders: float) -> float:
    """The armies that a conquest uses up on average: the dead, and the one that stays."""
    return 1.52 if defenders < 1.5 else EXCHANGE * defenders + 0.78


def variance(defenders: float) -> float:
    """Of the toll."""
    return 2.1 * defenders - 1.3


def likelihood(deviations: float) -> float:
    """The normal distribution."""
    return 0.5 + 0.5 * erf(deviations * 0.7071)


def set_chance(cards: int) -> float:
    return _SET_CHANCE[min(cards, FULL_HAND)]


class Geography:
    """A map by numbers."""

    def __init__(self, board: Map) -> None:
        self.names = board.names
        number = {name: n for n, name in enumerate(board.names)}
        self.borders = [[number[other] for other in board.borders[name]] for name in number]
        self.attackers = [[number[other] for other in board.attackers[name]] for name in number]
        self.members = [[number[name] for name in board.members[c.name]] for c in board.continents]
        self.bonuses = [continent.bonus for continent in board.continents]
        order = {continent.name: n for n, continent in enumerate(board.continents)}
        self.continent = [order[board.continent_of[name]] for name in number]

    def regions(self, land: Iterable[int]) -> list[list[int]]:
        """The land in its connected parts."""
        left, found = set(land), []
        while left:
            region = [left.pop()]
            for here in region:
                for there in self.borders[here]:
                    if there in left:
                        left.remove(there)
                        region.append(there)
            found.append(region)
        return found


_geography = lru_cache(maxsize=16)(Geography)


@dataclass(frozen=True, slots=True)
class Table:
    """What no move changes."""

    map: Geography
    options: Options
    seat: int
    players: int
    teams: list[frozenset[int]]
    """For each side, itself and its allies."""
    continents: list[tuple[int, list[int]]]
    """Those that pay: the bonus and the territories."""


@dataclass(slots=True)
class Board:
    """A moment in the player's turn."""

    table: Table
    owner: list[int]
    armies: list[float]
    cards: list[int]
    sets: int
    pool: int
    """The armies still to place."""
    conquered: bool
    has_set: bool | None
    """None once the hand has cards that the player has yet to see."""

    @classmethod
    def of(cls, view: View) -> "Board":
        """The view must have a guess for all that is hidden."""
        land, options = _geography(view.map), view.options
        paying = zip(land.bonuses, land.members, strict=True)
        table = Table(
            land,
            options,
            view.seat or 0,
            view.players,
            [options.team_of(side) for side in range(view.players + 1)],
            [each for each in paying if each[0] > 0 and options.continent_bonus],
        )
        return cls(
            table,
            [view.owner[name] or 0 for name in land.names],
            [view.armies[name] for name in land.names],
            [count or 0 for count in view.card_counts],
            view.sets_before,
            view.to_place,
            view.conquered,
            bool(view.trade_value()),
        )

    def copy(self) -> "Board":
        lists = self.owner[:], self.armies[:], self.cards[:]
        return Board(self.table, *lists, self.sets, self.pool, self.conquered, self.has_set)

    def with_placing(self, placing: dict[int, int]) -> "Board":
        board = self.copy()
        for n, armies in placing.items():
            board.armies[n] += armies
            board.pool -= armies
        return board

    def held(self, side: int) -> list[int]:
        return [n for n, owner in enumerate(self.owner) if owner == side]

    def targets(self, source: int) -> list[int]:
        """What the territory's owner could attack from it."""
        owner = self.owner
        team = self.table.teams[owner[source]]
        return [n for n in self.table.map.borders[source] if owner[n] not in team]

    def front(self) -> list[int]:
        """The player's territories that can attack, the strongest first."""
        found = [n for n in self.held(self.table.seat) if self.targets(n)]
        return sorted(found, key=self.armies.__getitem__, reverse=True)

    def rivals(self) -> list[int]:
        table = self.table
        return sorted(set(self.owner) - table.teams[table.seat] - {table.players})

    def holder(self, members: list[int]) -> int | None:
        """Who has all of the territories, if anyone. For a team, one of its members."""
        owner = self.owner
        team = self.table.teams[owner[members[0]]]
        for n in members:
            if owner[n] not in team:
                return None
        return owner[members[0]]

    def trade(self, armies: int) -> None:
        self.cards[self.table.seat] -= 3
        self.sets += 1
        self.pool += armies
        self.has_set = None

    def take(self, target: int, armies: float) -> None:
        """Conquer it. If that eliminates a player, take their cards, and trade a full hand."""
        table, loser = self.table, self.owner[target]
        self.owner[target], self.armies[target], self.conquered = table.seat, armies, True
        if loser < table.players and self.cards[loser] and loser not in self.owner:
            self.cards[table.seat] += self.cards[loser]
            self.cards[loser], self.has_set = 0, self.has_set or None
            while self.cards[table.seat] >= FULL_HAND and not table.options.together:
                self.trade(set_worth(table.options, self.sets))

    def shortfalls(
        self, side: int, land: list[int], tolls: list[float], most: float
    ) -> tuple[list[float], list[int]]:
        """The new armies that the side needs to take each territory, and the step before it.

        They are negative where its armies get there with some to spare, and FAR for its own
        land and well beyond `most`. This is Dijkstra's method, from all of its armies at once.
        """
        armies, owner = self.armies, self.owner
        borders, team = self.table.map.borders, self.table.teams[side]
        needs, before = [FAR] * len(owner), [-1] * len(owner)
        queue = [(1 - armies[n], n) for n in land]
        heapify(queue)
        while queue:
            need, here = heappop(queue)
            if need > most:
                break
            for there in borders[here]:
                if before[there] < 0 and owner[there] not in team:
                    before[there] = here
                    needs[there] = onward = need + tolls[there]
                    heappush(queue, (onward, there))
        return needs, before


def set_worth(options: Options, sets: int) -> int:
    """What the next set brings, when its figures are not known."""
    return {"none": 0, "fixed": 8}.get(options.cards, set_value(options, sets))

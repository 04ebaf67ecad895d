"""Splits a round's players into tables, so that byes, opponents and seats rotate fairly."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, permutations

Table = Sequence[int]
"""People, in seat order."""
Round = Sequence[Table]

_SEARCH_EFFORT = 300
"""Divided by the number of players: how many times the search starts afresh."""
_MET_LAST_ROUND = 0.5
_ALL_ORDERS_TRIED = 6
"""Up to this many people. Twelve can sit in 479 million ways."""


def table_sizes(players: int, fewest: int, most: int) -> list[int]:
    """As few tables as seat as many as can be seated, with sizes that differ by one at most."""
    for seated in range(players, fewest - 1, -1):
        tables = -(-seated // most)
        if seated // tables >= fewest:
            return [seated // tables + (n < seated % tables) for n in range(tables)]
    return []


def draw_tables(
    people: Sequence[int], fewest: int, most: int, past: Sequence[Round], seed: str
) -> list[list[int]]:
    """Seat the people at tables. Whoever is at none of them has a bye."""
    sizes, chance = table_sizes(len(people), fewest, most), random.Random(seed)
    if not sizes:
        return []
    history = _History(past)
    # The bye goes to whoever has gone longest without a round off.
    shuffled = chance.sample(people, len(people))
    playing = sorted(shuffled, key=history.rounds_in_a_row)[: sum(sizes)]
    tries = max(1, _SEARCH_EFFORT // len(playing)) if len(sizes) > 1 else 1
    splits = (_improved(_dealt(playing, sizes, chance), history) for _ in range(tries))
    best = min(splits, key=lambda tables: sum(map(history.cost_of_table, tables)))
    return [_in_seat_order(table, history) for table in best]


def seed_tables(ranked: Sequence[int], fewest: int, most: int) -> list[list[int]]:
    """Seat people, who come best first, so that the best meet last. Any byes go to the best."""
    sizes = table_sizes(len(ranked), fewest, most)
    tables: list[list[int]] = [[] for _ in sizes]
    for seed, person in enumerate(ranked[len(ranked) - sum(sizes) :]):
        lap, at = divmod(seed, len(tables))
        tables[-1 - at if lap % 2 else at].append(person)
    return tables


class _History:
    """Who has met whom, and in which seats, as costs for the search to keep low."""

    def __init__(self, past: Sequence[Round]) -> None:
        self._present = [{person for table in tables for person in table} for tables in past]
        self._met: dict[tuple[int, int], float] = {}
        self._crowding: dict[int, float] = {}
        """How far above each round's average a person's tables have been, in all."""
        self._seats: Counter[tuple[int, int]] = Counter()
        self._followed: Counter[tuple[int, int]] = Counter()
        for number, tables in enumerate(past, 1):
            average = sum(len(table) ** 2 for table in tables) / sum(map(len, tables))
            weight = 1 + _MET_LAST_ROUND * (number == len(past))
            for table in tables:
                for pair in permutations(table, 2):
                    self._met[pair] = self._met.get(pair, 0) + weight
                for seat, person in enumerate(table):
                    self._crowding[person] = self._crowding.get(person, 0) + len(table) - average
                    self._seats[person, seat] += 1
                    self._followed[person, table[seat - 1]] += 1

    def rounds_in_a_row(self, person: int) -> int:
        off = (n for n, present in enumerate(reversed(self._present)) if person not in present)
        return next(off, len(self._present))

    def cost_of_place(self, person: int, table: Table, instead_of: int) -> float:
        met = sum(self._met.get((person, other), 0) for other in table if other != instead_of)
        return met + self._crowding.get(person, 0) * len(table)

    def cost_of_table(self, table: Table) -> float:
        met = sum(self._met.get(pair, 0) for pair in permutations(table, 2)) / 2
        return met + sum(self._crowding.get(person, 0) for person in table) * len(table)

    def cost_of_order(self, table: Table) -> int:
        """The dice choose who starts, so whom one moves after matters as well as the seat."""
        return sum(
            self._seats[person, seat] + self._followed[person, table[seat - 1]]
            for seat, person in enumerate(table)
        )


def _in_seat_order(table: Table, history: _History) -> list[int]:
    """The best order. For a large table, one that no swap of two people improves."""
    if len(table) <= _ALL_ORDERS_TRIED:
        return list(min(permutations(table), key=history.cost_of_order))
    order = list(table)
    while True:
        pairs = ({a: b, b: a} for a, b in combinations(order, 2))
        swaps = ([pair.get(person, person) for person in order] for pair in pairs)
        best = min([order, *swaps], key=history.cost_of_order)
        if best is order:
            return order
        order = best


def _dealt(people: Sequence[int], sizes: Sequence[int], chance: random.Random) -> list[list[int]]:
    pile = chance.sample(people, len(people))
    return [[pile.pop() for _ in range(size)] for size in sizes]


def _improved(tables: list[list[int]], history: _History) -> list[list[int]]:
    """Swap people between tables for as long as that helps."""
    cost, swapped = history.cost_of_place, True
    while swapped:
        swapped = False
        for one, other in combinations(tables, 2):
            for here in range(len(one)):
                for there in range(len(other)):
                    a, b = one[here], other[there]
                    now = cost(a, one, a) + cost(b, other, b)
                    if cost(b, one, a) + cost(a, other, b) < now - 1e-6:
                        one[here], other[there], swapped = b, a, True
    return tables

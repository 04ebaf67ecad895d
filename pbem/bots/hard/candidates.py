"""The offensives that are worth a closer look."""

from collections.abc import Iterator
from dataclasses import replace

from pbem.bots.hard.marches import March, Offensive, marches_through
from pbem.bots.hard.model import Board, toll

_SURE = 2.6
_LIKELY = 1.3
"""Margins, in standard deviations: for an elimination, and for the rest."""
_SWEEPS = (2, 4, 7, 12, 20, 40)
_WIDE_UP_TO = 300
"""Territories times players."""


def eliminations(board: Board) -> Iterator[Offensive]:
    """Against each rival whom the armies might reach, the three weakest at most."""
    force = board.pool + sum(board.armies[n] - 1 for n in board.front())
    costs = [(_cost(board, land), land) for land in map(board.held, board.rivals())]
    for cost, land in sorted(costs)[:3]:
        if cost <= 1.1 * force + 1 and (marches := marches_through(board, land)):
            yield Offensive(board, marches, _SURE)


def conquests(board: Board) -> Iterator[Offensive]:
    """For continents, against others' continents and armies, and for land and a card."""
    if front := board.front():
        # Where a board costs more to judge, fewer are judged.
        narrow = len(board.owner) * board.table.players > _WIDE_UP_TO
        most = 2 if narrow else None
        for goals in (*continents_to_take(board)[:most], *places_to_strike(board)[:most]):
            if marches := marches_through(board, goals):
                yield Offensive(board, marches, _LIKELY)
        yield from raids(board, front[:most])
        yield from list(_sweeps(board, front[0]))[:: -2 if narrow else 1]


def _cost(board: Board, land: list[int]) -> float:
    return sum(toll(board.armies[n]) for n in land)


def continents_to_take(board: Board) -> list[list[int]]:
    """What is missing from those that pay best for their cost."""
    table, found = board.table, []
    force = board.pool + sum(board.armies[n] - 1 for n in board.front()[:3])
    for bonus, members in table.continents:
        missing = [n for n in members if board.owner[n] not in table.teams[table.seat]]
        if missing and (cost := _cost(board, missing)) <= force:
            found.append((cost / (bonus + 1), missing))
    return [missing for _, missing in sorted(found)[:3]]


def places_to_strike(board: Board) -> list[list[int]]:
    """The weak points of rivals' best continents, and the largest army within reach."""
    seat, rivals, tolls = board.table.seat, board.rivals(), list(map(toll, board.armies))
    needs, _ = board.shortfalls(seat, board.held(seat), tolls, board.pool)
    near = {n for n, need in enumerate(needs) if need < board.pool and board.owner[n] in rivals}
    found = [
        min(gates, key=lambda n: needs[n] + tolls[n])
        for _, members in sorted(board.table.continents, reverse=True)
        if (gates := near.intersection(members)) and board.holder(members) is not None
    ][:3]
    if near and board.armies[largest := max(near, key=board.armies.__getitem__)] > 3:
        found.append(largest)
    return [[n] for n in found]


def _appeal(board: Board, target: int) -> float:
    """A rough order for single conquests: cheap, and in a continent that is nearly ours."""
    land = board.table.map
    members = land.members[land.continent[target]]
    share = [board.owner[n] for n in members].count(board.table.seat) / len(members)
    return 1.5 * share - toll(board.armies[target])


def raids(board: Board, front: list[int]) -> Iterator[Offensive]:
    """Single conquests: a few by the largest army, and the best of each of the next."""
    for rank, source in enumerate(front[:4]):
        if board.armies[source] + board.pool < board.table.options.attack_minimum + bool(rank):
            return
        targets = sorted(board.targets(source), key=lambda n: -_appeal(board, n))
        for choice, target in enumerate(targets[: 1 if rank else 3]):
            march = March.from_(board, source)
            march.add(board, source, target)
            yield Offensive(board, [replace(march)], _LIKELY)
            if not choice and board.armies[source] + board.pool > 6 and len(targets) > 1:
                yield Offensive(board, [march], _LIKELY, stays=True)


def _sweeps(board: Board, start: int) -> Iterator[Offensive]:
    """Ever longer marches of one army through cheap land."""
    march, table = March.from_(board, start), board.table
    closed = {n for n, owner in enumerate(board.owner) if owner in table.teams[table.seat]}

    def merit(target: int) -> float:
        return _appeal(board, target) - 2 * closed.issuperset(table.map.borders[target])

    while onward := [n for n in table.map.borders[march.end] if n not in closed]:
        target = max(onward, key=merit)
        if toll(board.armies[target]) > march.margin + board.pool:
            break
        march.add(board, march.end, target)
        closed.add(target)
        if len(march.steps) in _SWEEPS:
            yield Offensive(board, [replace(march, steps=march.steps[:])], _LIKELY)
    if len(march.steps) not in (0, 1, *_SWEEPS):
        yield Offensive(board, [march], _LIKELY)

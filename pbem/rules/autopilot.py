"""The choices that the server makes for a player: `any` in the draft, and a missed turn."""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping

from pbem.rules.map import Map
from pbem.rules.orders import BoardOrder, Claim, End, Place
from pbem.rules.state import Stage, State

_MOST_PLACINGS = 2000
"""More armies than this are placed several at a time."""


def safe_orders(state: State, seat: int) -> list[BoardOrder]:
    """All that the seat has left to do, without risk: place to defend, and attack nothing."""
    if state.stage == Stage.CLAIM:
        return [Claim((), then_any=True)]
    side = state.sides[seat]
    armies = {name: count + side.planned.get(name, 0) for name, count in state.armies.items()}
    allies = state.options.team_of(seat)
    placed = best_defence(state.map, state.owner, armies, seat, side.to_place, allies)
    return [*(Place(name, count) for name, count in placed.items()), End()]


def best_claim(board: Map, owner: Mapping[str, int | None], seat: int) -> str:
    """An empty territory in the continent that the seat is nearest to holding."""
    cost = {
        continent: sum(0 if owner[n] == seat else 1 if owner[n] is None else 3 for n in names)
        for continent, names in board.members.items()
    }

    def merit(name: str) -> tuple[int, int]:
        friends = sum(owner[neighbour] == seat for neighbour in board.borders[name])
        return -cost[board.continent_of[name]], friends

    return max((name for name in board.names if owner[name] is None), key=merit)


def best_defence(
    board: Map,
    owner: Mapping[str, int | None],
    armies: Mapping[str, int],
    seat: int,
    count: int,
    allies: Collection[int] = (),
) -> dict[str, int]:
    """Place armies where the enemy outnumbers the seat most. A whole continent counts double."""
    team = {seat, *allies}
    whole = {c for c, names in board.members.items() if all(owner[n] in team for n in names)}
    threat = {
        name: sum(armies[other] for other in board.attackers[name] if owner[other] not in team)
        * (2 if board.continent_of[name] in whole else 1)
        for name in board.names
        if owner[name] == seat
    }
    queue = [(-danger / armies[name], name) for name, danger in threat.items()]
    heapq.heapify(queue)
    placed: Counter[str] = Counter()
    at_a_time = count // _MOST_PLACINGS + 1
    for left in range(count if queue else 0, 0, -at_a_time):
        name = queue[0][1]
        placed[name] += min(at_a_time, left)
        heapq.heapreplace(queue, (-threat[name] / (armies[name] + placed[name]), name))
    return dict(placed)

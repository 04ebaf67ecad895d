"""How to take a set of territories: which armies go where, with what chance, and what is left."""

from dataclasses import dataclass, field
from heapq import heappop, heappush
from math import ceil, exp, prod, sqrt

from pbem.bots.hard.model import FAR, Board, likelihood, toll, variance
from pbem.rules.battle import MOST_ATTACK_DICE

_FORK = 1.6
"""The armies that are left over at the end of a side branch."""
_NEW_MARCH = 0.8
_DETOUR = 0.4
"""What it costs to spend an army that is there already, against one that must be placed."""

Step = tuple[int, int, int | None]
"""From, to, and how many move in, if not all."""


@dataclass(slots=True)
class March:
    """The conquests of one army, which form a tree."""

    start: int
    margin: float
    """The armies that it expects to have to spare."""
    end: int
    steps: list[tuple[int, int]] = field(default_factory=list)
    variance: float = 0.5
    placed: int = 0

    @classmethod
    def from_(cls, board: Board, start: int) -> "March":
        return cls(start, board.armies[start] + 1 - board.table.options.attack_minimum, start)

    def add(self, board: Board, source: int, target: int) -> None:
        self.margin -= toll(board.armies[target]) + _FORK * (source != self.end)
        self.variance += variance(board.armies[target])
        self.steps.append((source, target))
        self.end = target

    @property
    def safety(self) -> float:
        """The margin, in standard deviations."""
        return (self.margin + self.placed) / sqrt(self.variance)


class Offensive:
    """Marches that have one aim. They take from the pool what brings them up to `safety`."""

    def __init__(
        self, board: Board, marches: list[March], safety: float, stays: bool = False
    ) -> None:
        self.board = board
        self.stays = stays
        """Whether the army keeps out of its last conquest."""
        _share_out(marches, board.pool, safety)
        # Small armies go first, so that a large one can make up for their failures.
        self.marches = sorted(marches, key=lambda march: board.armies[march.start] + march.placed)
        self.chance = prod(likelihood(march.safety) for march in marches)

    def won(self) -> tuple[Board, list[Step]]:
        """The board if all goes well, and the steps in order; none if an army would run out."""
        board = self._placed()
        marches = [_win(board, march, self.stays) for march in self.marches]
        return board, [step for steps in marches for step in steps] if all(marches) else []

    def lost(self) -> Board:
        """The board if the weakest march fails at its last step."""
        board, weakest = self._placed(), min(self.marches, key=lambda march: march.safety)
        for march in self.marches:
            if march is not weakest:
                _win(board, march, self.stays)
        board.armies[weakest.start] = 1
        for _, target in weakest.steps[:-1]:
            board.take(target, 1)
        left = 0.6 * sqrt(weakest.variance) + max(0, -weakest.margin - weakest.placed) / 2
        board.armies[weakest.end] = max(1, min(board.armies[weakest.end], left))
        return board

    def _placed(self) -> Board:
        return self.board.with_placing({march.start: march.placed for march in self.marches})


def _share_out(marches: list[March], pool: int, safety: float) -> None:
    """Give armies to the least safe march, a few at a time."""
    portion = 1 + pool // 24
    while pool:
        march = min(marches, key=lambda march: march.safety)
        lacking = ceil((safety - march.safety) * sqrt(march.variance))
        if lacking <= 0:
            return
        armies = min(pool, lacking, portion if len(marches) > 1 else pool)
        march.placed += armies
        pool -= armies


def _win(board: Board, march: March, stays: bool) -> list[Step]:
    """Play the march on the board. At a fork, the side branches go first, with their share."""
    armies, safety = board.armies, max(-3, march.safety)
    need = {target: toll(armies[target]) for _, target in march.steps}
    # A march that got through has had better dice than the average.
    luck = sqrt(march.variance) * 0.4 * exp(-safety * safety / 2) / likelihood(safety)
    dying = max(0, 1 - luck / (sum(need.values()) - len(need)))
    branches: dict[int, list[int]] = {}
    for source, target in reversed(march.steps):
        branches.setdefault(source, []).append(target)
        if source in need:
            need[source] += need[target]
    steps: list[Step] = []

    def onward_from(source: int) -> list[tuple[int, int, bool]]:
        targets = sorted(branches.get(source, ()), key=need.__getitem__, reverse=True)
        return [(source, target, target != targets[0]) for target in targets]

    waiting, stranded = onward_from(march.start), False
    while waiting:
        source, target, is_side = waiting.pop()
        cost = toll(armies[target])
        stranded |= armies[source] < board.table.options.attack_minimum
        there = max(2, armies[source] - dying * (cost - 1))
        board.take(target, 1)
        move = None
        if is_side:
            onward = need[target] - cost
            move = round(1 + onward + min(1.5, max(0.5, safety)) * sqrt(onward))
        elif target not in branches and (
            stays or (not board.targets(target) and board.targets(source))
        ):
            move = 1
        armies[target] = min(there - 1, max(MOST_ATTACK_DICE, move or there))
        armies[source] = there - armies[target]
        steps.append((source, target, move))
        waiting += onward_from(target)
    return [] if stranded else steps


def marches_through(board: Board, goals: list[int]) -> list[March]:
    """Marches that take all the goals, by way of other land if need be; or none."""
    left, land = set(goals), board.table.map
    tolls = [toll(armies) for armies in board.armies]
    strongest = max(board.armies[n] for n in board.held(board.table.seat))
    marching: dict[int, March] = {}
    spent: set[int] = set()
    while left:
        regions = [(sum(tolls[n] for n in region), region) for region in land.regions(left)]
        if not (way := _way_in(board, *max(regions), left, marching, tolls, strongest)):
            return []
        here = way.pop()
        march = marching.setdefault(here, marching.get(here) or March.from_(board, here))
        while way:
            there = way.pop()
            march.add(board, here, there)
            left.discard(there)
            marching[there], here = march, there
            if not way and (onward := [n for n in land.borders[here] if n in left]):
                # Corners come first, to save a way back.
                there = min(onward, key=lambda n: len(left.intersection(land.borders[n])))
                if tolls[there] > march.margin and march.start not in spent:
                    spent.add(march.start)  # another army may do the rest better
                else:
                    way.append(there)
    return [march for start, march in marching.items() if start == march.start]


def _way_in(
    board: Board,
    cost: float,
    region: list[int],
    goals: set[int],
    marching: dict[int, March],
    tolls: list[float],
    strongest: float,
) -> list[int]:
    """The best way into the region, backwards: from its gate to the army that is to take it."""
    table, owner = board.table, board.owner
    team, land = table.teams[table.seat], table.map
    queue = sorted((0.25 * min(3, len(goals.intersection(land.borders[n]))), n) for n in region)
    towards = dict.fromkeys(region, -1)
    best, way = FAR, []
    while queue:
        distance, here = heappop(queue)
        if _DETOUR * distance + max(0, distance + cost - strongest + 1) >= best:
            break
        for there in land.attackers[here]:
            if march := marching.get(there):
                spare, waste = march.margin, _FORK * (there != march.end)
            elif owner[there] == table.seat:
                spare, waste = board.armies[there] - 1, _NEW_MARCH
            else:
                if there not in towards and owner[there] not in team:
                    towards[there] = here
                    heappush(queue, (distance + (0.3 if there in goals else tolls[there]), there))
                continue
            price = _DETOUR * (distance + waste) + max(0, distance + waste + cost - max(0, spare))
            if (price := price - 0.001 * min(spare, 100)) < best:
                best, way = price, [there, here]
    while way and towards[way[-1]] >= 0:
        way.append(towards[way[-1]])
    return way[::-1]

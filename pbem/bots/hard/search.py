"""Chooses among offensives, placings and fortifying moves by the chance to win that they leave."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pbem.bots.hard.candidates import conquests, eliminations
from pbem.bots.hard.marches import Offensive, Step
from pbem.bots.hard.model import Board
from pbem.bots.hard.outlook import chance_to_win

_LEAST_CHANCE = 0.25
_FAIR_CHANCE = 0.6
_NEARLY_CERTAIN = 0.985
_SLIGHT = 6e-6
_LONGEST_CHAIN = 3
"""Of eliminations in one turn."""
_MOST_WORK = 40_000
"""For one batch of orders: the boards judged, times their territories, times their players."""


@dataclass(frozen=True)
class Choice:
    offensive: Offensive
    value: float
    board: Board
    """If it succeeds."""
    steps: list[Step]


class Search:
    """One batch's thinking. It is bounded by a count of work, so that it never needs a clock."""

    def __init__(self, weights: Sequence[float]) -> None:
        self._weights, self._work = weights, 0

    @property
    def exhausted(self) -> bool:
        return self._work > _MOST_WORK

    def judge(self, board: Board) -> float:
        self._work += len(board.owner) * board.table.players
        return chance_to_win(board, self._weights) if board.rivals() else 1.0

    def value(self, board: Board) -> float:
        """The chance to win if the attacks stop here, with the armies left put to plain use."""
        if not (front := board.front()):
            return self.judge(board)
        board = board.copy()
        inland = set(board.held(board.table.seat)).difference(front)
        idle = max(inland, key=board.armies.__getitem__, default=None)
        if idle is not None and board.armies[idle] > 2 and (posts := _posts(board, idle, front)):
            board.armies[posts[0]] += board.armies[idle] - 1
            board.armies[idle] = 1
        board.armies[max(front, key=board.armies.__getitem__)] += board.pool
        return self.judge(board)

    def best_offensive(self, board: Board, must_attack: bool = False) -> Choice | None:
        """None if it is better to stop."""
        best = self._best(list(eliminations(board)), -1, _LONGEST_CHAIN)
        if best and best.value > _NEARLY_CERTAIN:
            return best
        least = -1 if must_attack else self.value(board)
        if board.conquered:
            # A slight gain is not worth the time of another batch, least of all on a large map.
            least += _SLIGHT * len(board.owner) ** 2 * least * (1 - least)
        if best and best.value <= least:
            best = None
        least = best.value if best else least
        others = [o for o in conquests(board) if o.chance >= _FAIR_CHANCE or not must_attack]
        return self._best(others, least, 0) or best

    def _best(self, offensives: list[Offensive], least: float, chain: int) -> Choice | None:
        """The best of those that are worth more than `least`."""
        hopes: list[Choice] = []
        seen = set()
        for offensive in offensives:
            if offensive.chance >= _LEAST_CHANCE and not (hopes and self.exhausted):
                board, steps = offensive.won()
                if steps and (key := tuple(steps)) not in seen:
                    seen.add(key)
                    hopes.append(Choice(offensive, self._after(board, chain), board, steps))
        best = None
        for hope in sorted(hopes, key=lambda hope: -hope.value):
            if (value := hope.value) <= least:
                break
            if (chance := hope.offensive.chance) < _NEARLY_CERTAIN:
                value = chance * value + (1 - chance) * min(
                    value, self.value(hope.offensive.lost())
                )
            else:
                value *= 1 - (1 - chance) / 3
            if value > least:
                best, least = Choice(hope.offensive, value, hope.board, hope.steps), value
        return best

    def _after(self, board: Board, chain: int) -> float:
        """The value of a board on which the next elimination may follow."""
        value = self.value(board)
        if chain > 1 and not self.exhausted and not board.table.options.together:
            further = self._best(list(eliminations(board)), value, chain - 1)
            return further.value if further else value
        return value

    def best_placing(self, board: Board, places: Collection[int]) -> dict[int, int]:
        """Where the pool does most if no attack needs it."""
        front = [n for n in board.front() if n in places] or list(places)
        gates = _gates(board, front)
        placings = [{n: board.pool} for n in dict.fromkeys([*front[:2], *gates[:2]])]
        if len(gates) > 1:
            placings.append(_levelling(board, gates[:4]))
        return max(placings, key=lambda placing: self.value(board.with_placing(placing)))

    def best_move(self, board: Board) -> tuple[int, int, int] | None:
        """The fortifying move, if one helps: from, to, and how many."""
        front, armies = board.front(), board.armies
        own = sorted(board.held(board.table.seat), key=lambda n: -armies[n])
        idle = [n for n in own if n not in front]
        best, most = None, self.judge(board)
        for source in (n for n in (*idle[:1], *front[:3]) if armies[n] >= 2):
            spare = int(armies[source]) - 1
            largest = source == own[0]
            for target in _posts(board, source, front)[: 5 if largest else 2]:
                for moving in (spare, spare // 2) if largest and spare > 5 else (spare,):
                    if best and self.exhausted:
                        return best
                    after = board.copy()
                    after.armies[source] -= moving
                    after.armies[target] += moving
                    if (value := self.judge(after)) > most:
                        best, most = (source, target, moving), value
        return best


def _gates(board: Board, front: list[int]) -> list[int]:
    """The front of the player's continents, the weakest first."""
    held = {n for _, land in board.table.continents if board.holder(land) is not None for n in land}
    return [n for n in reversed(front) if n in held]


def _levelling(board: Board, gates: list[int]) -> dict[int, int]:
    """The pool, shared so that the weakest gain most."""
    placing, pool = dict.fromkeys(gates, 0), board.pool
    while pool:
        armies = 1 + pool // 8
        placing[min(gates, key=lambda n: board.armies[n] + placing[n])] += armies
        pool -= armies
    return {n: armies for n, armies in placing.items() if armies}


def _posts(board: Board, source: int, front: list[int]) -> list[int]:
    """The front territories that the source can fortify, the likeliest first."""
    table, rule = board.table, board.table.options.fortify
    linked, queue = {source}, [source]
    for here in queue:
        for there in table.map.borders[here]:
            if there not in linked and board.owner[there] in table.teams[table.seat]:
                linked.add(there)
                queue += [there] * (rule == "connected")
    posts = [n for n in front if n != source and (n in linked or rule == "anywhere")]
    gates = _gates(board, posts[1:])
    rest = sorted(posts[1:], key=lambda n: -len(board.targets(n)))
    return list(dict.fromkeys([*posts[:1], *gates[:2], *rest]))

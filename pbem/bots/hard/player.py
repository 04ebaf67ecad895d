"""Turns the search's choices into orders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pbem.bots import normal
from pbem.bots.estimates import is_crowded
from pbem.bots.forecast import Forecast
from pbem.bots.fortifying import closing_orders
from pbem.bots.guessing import guessed
from pbem.bots.hard.fog import with_reserves
from pbem.bots.hard.marches import Step
from pbem.bots.hard.model import Board
from pbem.bots.hard.search import Choice, Search
from pbem.bots.hard.weights import weights_for
from pbem.bots.objectives import best_objective
from pbem.bots.planning import guard_for
from pbem.rules.orders import Attack, BoardOrder, End, Fortify, Place, Trade
from pbem.rules.view import Phase, View

_MOST_OFFENSIVES = 5
_STEPS_UNSEEN = 4
_SAFE = 0.95
"""An offensive with less of a chance gets another look after a few steps."""
_LARGE_MAP = 120
_PATIENCE = 30
"""After this round, careful players would only face each other, so the bolder normal one plays."""


@dataclass
class _Turn:
    """What is planned so far, and the board that it should leave."""

    board: Board
    origin: dict[int, int]
    """Where new armies can end up -> where to place them for that."""
    value: float = 0.0
    choices: list[Choice] = field(default_factory=list)
    placing: Counter[int] = field(default_factory=Counter)
    placed_last: int = 0

    def add(self, choice: Choice) -> None:
        for march in choice.offensive.marches:
            if march.start in self.origin:
                self.placed_last = self.origin[march.start]
                self.placing[self.placed_last] += march.placed
        for source, target, move in choice.steps:
            if move is None and source in self.origin:
                self.origin[target] = self.origin.pop(source)
        self.choices.append(choice)
        self.board = choice.board

    def place(self, placing: dict[int, int]) -> None:
        self.board = self.board.with_placing(placing)
        for n, armies in placing.items():
            self.placing[self.origin[n]] += armies


def next_orders(view: View, weights: Sequence[float] | None = None) -> list[BoardOrder]:
    if not _can_search(view):
        return normal.next_orders(view)
    # In fog, a conquest also shows what lies behind it, which the model cannot value.
    must_attack = (is_crowded(view) or view.options.fog) and not view.conquered
    board, weights = Board.of(with_reserves(view)), weights or weights_for(view.options)
    if not board.front():
        return normal.next_orders(view)
    orders: list[BoardOrder] = []
    turns = [board]
    if view.to_place and not view.attacked and (armies := view.trade_value()):
        richer = board.copy()
        richer.trade(armies)
        turns = [richer, board] if view.options.cards == "escalating" else [richer]
    whole = view.options.together or len(turns) > 1
    planned = [_plan(Search(weights), start, must_attack, whole) for start in turns]
    turn, start = max(zip(planned, turns, strict=True), key=lambda pair: pair[0].value)
    if start is not board:
        orders.append(Trade())
    names = board.table.map.names
    orders += [Place(names[n], armies) for n, armies in turn.placing.items() if armies]
    if view.options.together:
        steps = [step for choice in turn.choices for step in choice.steps]
        orders += [replace(attack, chance=guard_for(view)) for attack in _attacks(names, steps)]
        return [*orders, *_closing(Search(weights), turn.board)]
    if turn.choices:
        return [*orders, *_attacks(names, _first_steps(view, turn.choices[0]))]
    if orders:
        return orders
    if view.options.fortify == "adjacent" or view.options.fortify_moves != "one":
        return closing_orders(view)
    return _closing(Search(weights), board)


def _can_search(view: View) -> bool:
    """Whether the model covers this moment, at a cost that holds up no other game."""
    options = view.options
    if view.phase in (Phase.CLAIM, Phase.DEPLOY) or view.fortified or view.round > _PATIENCE:
        return False
    if options.occupy == "survivors" or len(view.owner) > _LARGE_MAP:
        return False
    return options.goal == "world" or not _goal_in_reach(guessed(view))


def _goal_in_reach(view: View) -> bool:
    """Whether the normal player, which knows of missions and capitals, sees a way to win now."""
    pool = view.to_place + (view.trade_value() if view.to_place and not view.attacked else 0)
    best = best_objective(Forecast(view), pool)
    return bool(best and best.wins)


def _plan(search: Search, board: Board, must_attack: bool, whole: bool) -> _Turn:
    """Add the best offensive again and again: until none helps, or until the pool is placed."""
    turn, pool, risks = _Turn(board, {n: n for n in board.held(board.table.seat)}), board.pool, 0.0
    while len(turn.choices) < _MOST_OFFENSIVES and not search.exhausted:
        if not (choice := search.best_offensive(turn.board, must_attack and not turn.choices)):
            break
        marches, rivals = choice.offensive.marches, turn.board.rivals()
        if any(march.placed and march.start not in turn.origin for march in marches):
            turn.place(search.best_placing(turn.board, turn.origin))
        else:
            turn.add(choice)
            if turn.board.rivals() != rivals and not board.table.options.together:
                # What follows an elimination is in its value already, and is planned afresh.
                turn.placing[turn.placed_last] += pool - turn.placing.total()
                turn.value = choice.value - risks
                return turn
            risks += whole and max(0, search.value(choice.board) - choice.value)
        if not (whole or turn.board.pool):
            break
    if turn.board.pool:
        turn.place(search.best_placing(turn.board, turn.origin))
    turn.value = whole and search.value(turn.board) - risks
    return turn


def _first_steps(view: View, choice: Choice) -> list[Step]:
    """As far as is wise before seeing the dice, or the land in the fog."""
    names, steps = choice.board.table.map.names, choice.steps[:1]
    for step in choice.steps[1:]:
        goes_on = step[0] == steps[-1][1] and len(steps) < _STEPS_UNSEEN
        if names[step[1]] in view.hidden or not (goes_on or choice.offensive.chance >= _SAFE):
            break
        steps.append(step)
    return steps


def _attacks(names: Sequence[str], steps: list[Step]) -> list[Attack]:
    """The orders, with the steps of one army joined into a chain."""
    orders: list[Attack] = []
    for source, target, move in steps:
        if orders and orders[-1].move is None and orders[-1].targets[-1] == names[source]:
            orders[-1] = replace(
                orders[-1], targets=(*orders[-1].targets, names[target]), move=move
            )
        else:
            orders.append(Attack(names[source], (names[target],), move=move))
    return orders


def _closing(search: Search, board: Board) -> list[BoardOrder]:
    if not (move := search.best_move(board)):
        return [End()]
    source, target, armies = move
    names, everyone = board.table.map.names, armies == int(board.armies[source]) - 1
    return [Fortify(names[source], names[target], "all" if everyone else armies)]

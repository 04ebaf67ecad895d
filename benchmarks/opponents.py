"""The players that the benchmarks can seat, by name."""

import importlib
import sys
from functools import cache, partial
from pathlib import Path

from benchmarks import greedy
from pbem.bots import LEVELS, next_orders
from pbem.bots.fortifying import closing_orders
from pbem.bots.guessing import guessed
from pbem.bots.hard import candidates
from pbem.bots.hard.marches import Offensive, marches_through
from pbem.bots.hard.model import Board
from pbem.rules.orders import Attack, Place, Trade
from pbem.rules.view import Phase

RELEASE = Path(__file__).parents[1] / ".releases" / "be146e2"


@cache
def _released():
    """The release's own `pbem.bots`, with its own modules under it."""
    if not RELEASE.exists():
        sys.exit("Run `make releases` first.")

    def unload():
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.split(".")[0] == "pbem"}

    today = unload()
    sys.path.insert(0, str(RELEASE))
    bots = importlib.import_module("pbem.bots")
    sys.path.pop(0)
    unload()
    sys.modules.update(today)
    assert Path(bots.__file__).is_relative_to(RELEASE)
    return bots.next_orders


def release(view):
    kinds = importlib.import_module("pbem.rules.orders")
    return [getattr(kinds, type(o).__name__)(**vars(o)) for o in _released()(view)]


def _by_priorities(view, wishes, trades, post):
    """Go for the first wish that has its least chance. Spare armies go to `post`."""
    if view.phase not in (Phase.REINFORCE, Phase.ATTACK) or view.round > 25:
        return next_orders(view)
    view = guessed(view)
    board = Board.of(view)
    if view.to_place and not view.attacked and view.trade_value() and trades(view, board):
        return [Trade()]
    if not board.front():
        return next_orders(view)
    names = board.table.map.names
    for offensive, least in wishes(board):
        if offensive.chance >= least and (steps := offensive.won()[1]):
            placing = [Place(names[m.start], m.placed) for m in offensive.marches if m.placed]
            if board.pool > sum(order.armies for order in placing):
                placing.append(Place(names[post(board)], "all"))
            attacks = [Attack(names[a], (names[b],), move=move) for a, b, move in steps[:3]]
            return [*placing, *attacks]
    return [Place(names[post(board)], "all")] if board.pool else closing_orders(view)


def _marching(board, aims, least, most_cost):
    for goals in aims:
        marches = marches_through(board, goals)
        if marches and sum(board.armies[n] + 1 for m in marches for _, n in m.steps) <= most_cost:
            yield Offensive(board, marches, 1.3), least


def _for_a_card(board):
    if not board.conquered:
        raids = candidates.raids(board, board.front())
        for raid in sorted(raids, key=lambda raid: board.armies[raid.marches[0].end]):
            yield raid, 0.7


def opportunist(view):
    """Saves its cards and one large army, hunts weak players for theirs, and breaks continents."""

    def wishes(board):
        for kill in candidates.eliminations(board):
            cards = board.cards[board.owner[kill.marches[-1].end]]
            yield kill, 0.5 if cards > 1 or len(board.rivals()) == 1 else 0.9
        duel = len(board.rivals()) == 1
        yield from _marching(board, candidates.places_to_strike(board), 0.7, 999 if duel else 7)
        yield from _marching(board, candidates.continents_to_take(board), 0.75, 999 if duel else 14)
        yield from _for_a_card(board)
        if duel:
            yield from ((raid, 0.75) for raid in candidates.raids(board, board.front()))

    def trades(view, board):
        richer = board.copy()
        richer.trade(view.trade_value())
        kills = any(kill.chance >= 0.5 for kill in candidates.eliminations(richer))
        return kills or view.trade_value() >= 15 or view.options.cards != "escalating"

    return _by_priorities(view, wishes, trades, lambda board: board.front()[0])


def _weakest_gate(board):
    whole = [land for _, land in board.table.continents if board.holder(land) is not None]
    gates = [n for n in board.front() if any(n in land for land in whole)]
    return gates[-1] if gates else board.front()[0]


def spoiler(view):
    """Starts with three armies, hunts for cards, breaks continents at any cost, guards its own."""
    if view.phase == Phase.DEPLOY:
        base = next_orders(view)[0].territory
        own = sorted(view.held(view.seat), key=lambda name: name not in view.map.borders[base])
        return [*(Place(name, view.to_place // 4) for name in own[:2]), Place(base, "all")]

    def wishes(board):
        yield from ((kill, 0.4) for kill in candidates.eliminations(board))
        yield from _marching(board, candidates.continents_to_take(board), 0.7, 20)
        yield from _marching(board, candidates.places_to_strike(board), 0.7, 999)
        yield from _for_a_card(board)

    return _by_priorities(view, wishes, lambda *_: True, _weakest_gate)


def builder(view):
    """Takes continents and mans their borders, trades at once, and eliminates only safely."""

    def wishes(board):
        yield from ((kill, 0.8) for kill in candidates.eliminations(board))
        yield from _marching(board, candidates.continents_to_take(board), 0.8, 999)
        yield from _for_a_card(board)

    return _by_priorities(view, wishes, lambda *_: True, _weakest_gate)


PLAYERS = {level: partial(next_orders, level=level) for level in LEVELS} | {
    "release": release,
    "greedy": greedy.next_orders,
    "opportunist": opportunist,
    "spoiler": spoiler,
    "builder": builder,
}

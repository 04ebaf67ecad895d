"""Runs a seat's reviewed orders in its turn, making the best of what the dice leave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from pbem.messages import Message
from pbem.rules import battle, turn
from pbem.rules.odds import MOST_ARMIES, attack_odds
from pbem.rules.options import Options
from pbem.rules.orders import Advance, Attack, BoardOrder, Claim, End, Fortify, Place, Trade
from pbem.rules.play import Illegal, OutOfRolls, Play
from pbem.rules.state import Stage, State

Reinforcing = Trade | Place


class Fate(StrEnum):
    """What became of an order, or of a line in a mail."""

    RAN = auto()
    REDUCED = auto()
    SKIPPED = auto()
    ERROR = auto()
    FINE = auto()
    """It did not run, through no fault of its own."""
    IGNORED = auto()
    QUEUED = auto()
    ASKED = auto()
    """It waits for a `yes`."""


@dataclass(frozen=True)
class Result:
    outcome: Fate = Fate.RAN
    reason: Message | None = None


def run_moves(play: Play, seat: int, orders: Sequence[BoardOrder]) -> tuple[list[Result], bool]:
    """One result for each order, and whether they call for the end of the turn."""
    run = _Run(play, seat, orders)
    for index, order in enumerate(orders):
        if index not in run.results:
            run.results[index] = run.one(order, index)
    fortified = any(isinstance(order, Fortify) for order in orders) and not run.fortify_failed
    ends_turn = not (play.state.over or run.out_of_rolls) and (run.ended or fortified)
    return [run.results[index] for index in range(len(orders))], ends_turn


def apply(play: Play, seat: int, order: BoardOrder) -> list[str]:
    """Apply one order exactly as it stands, or raise Illegal. Returns an attack's unwon targets."""
    require_step(play.state, seat, order)
    return carry_out(play, seat, order)


def carry_out(play: Play, seat: int, order: BoardOrder) -> list[str]:
    """`apply`, without asking whether it is the seat's moment."""
    match order:
        case Place():
            turn.place(play, seat, order)
        case Trade():
            turn.trade(play, seat, order)
        case Attack():
            return battle.attack(play, seat, order)
        case Advance():
            battle.advance(play, seat, order)
        case Fortify():
            turn.fortify(play, seat, order)
    return []


def reduced(illegal: Illegal) -> BoardOrder | None:
    """The refused order with fewer armies, if its number was all that was wrong."""
    too_many = illegal.code in ("too-many-to-place", "too-many-to-move")
    return illegal.fix[0] if too_many and illegal.fix else None


def is_last(options: Options, order: BoardOrder) -> bool:
    """Whether no other order can follow this one in a turn."""
    one_move = options.fortify_moves == "one"
    return isinstance(order, End) or (isinstance(order, Fortify) and one_move)


def require_step(state: State, seat: int, order: BoardOrder) -> None:
    """Refuse an order that does not belong to this moment of the game."""
    if seat not in state.to_move:
        raise Illegal("not-your-turn")
    fitting = {Stage.CLAIM: isinstance(order, Claim), Stage.DEPLOY: isinstance(order, Place)}
    if not fitting.get(state.stage, not isinstance(order, Claim)):
        raise Illegal("wrong-phase", phase=state.stage)
    left = state.sides[seat].to_place
    # A ruling can leave a seat with armies and no land to put them on.
    if left and not isinstance(order, Reinforcing) and seat in state.alive():
        raise Illegal("unplaced", armies=left)


def is_harmless(state: State, seat: int, order: BoardOrder) -> bool:
    """Whether this is a `trade` that the server has made already, as the hand was full."""
    if not isinstance(order, Trade) or seat not in state.to_move:
        return False
    traded = bool(state.income_of(seat).get("sets"))
    return traded and (state.attacked or len(state.sides[seat].hand) < 3)


class _Run:
    """One pass through a list of orders, which remembers what has failed so far."""

    def __init__(self, play: Play, seat: int, orders: Sequence[BoardOrder]) -> None:
        self.play, self.state, self.seat, self.orders = play, play.state, seat, orders
        self.results: dict[int, Result] = {}
        self.ended = self.fortify_failed = self.attack_failed = self.out_of_rolls = False

    def one(self, order: BoardOrder, index: int) -> Result:
        if self.ended or self.state.over:
            return Result() if isinstance(order, End) else _skipped("turn-over")
        if self.out_of_rolls:
            return _skipped("after-roll-limit")
        if is_harmless(self.state, self.seat, order):
            return _skipped("traded-already")
        if isinstance(order, End) and self.fortify_failed:
            return _skipped("fortify-failed")
        if isinstance(order, Advance) and self.attack_failed:
            return _skipped("no-conquest")
        rolls_before = self.play.rolls_made
        try:
            if isinstance(order, Attack):
                return self._attack(order, index)
            self._apply(order)
        except OutOfRolls as limit:
            self.out_of_rolls = True
            began = self.play.rolls_made > rolls_before
            return Result(Fate.REDUCED if began else Fate.SKIPPED, limit.message)
        except Illegal as illegal:
            if fewer := reduced(illegal):
                self._apply(fewer)
                return Result(Fate.REDUCED, illegal.message)
            self.fortify_failed |= isinstance(order, Fortify)
            return Result(Fate.SKIPPED, illegal.message)
        return Result()

    def _apply(self, order: BoardOrder) -> None:
        apply(self.play, self.seat, order)
        self.ended = is_last(self.state.options, order)

    def _attack(self, order: Attack, index: int) -> Result:
        state, side, result = self.state, self.state.sides[self.seat], Result()

        def guard(source: str, target: str) -> bool:
            nonlocal result
            if why := held_back(self.play, order, source, target):
                result = Result(Fate.SKIPPED if target == order.targets[0] else Fate.RAN, why)
            return why is None

        self.attack_failed = True
        require_step(state, self.seat, order)
        unwon = battle.attack(self.play, self.seat, order, guard)
        while side.to_place and not state.over:
            # An elimination brought armies, which must be placed before the turn goes on.
            self._place_later_lines(index, unwon)
            if side.to_place or not unwon:
                break
            rest = replace(order, source=state.last_conquest[1], targets=tuple(unwon))
            unwon = battle.fight_chain(self.play, self.seat, rest, guard)
        self.attack_failed = bool(unwon)
        return result

    def _place_later_lines(self, after: int, unwon: list[str]) -> None:
        for index, order in enumerate(self.orders[after + 1 :], after + 1):
            if (
                isinstance(order, Place)
                and index not in self.results
                and order.territory not in unwon
                and self.state.owner[order.territory] == self.seat
                and self.state.sides[self.seat].to_place
            ):
                self.results[index] = self.one(order, index)


def held_back(play: Play, order: Attack, source: str, target: str) -> Message | None:
    """Why the order's guard drops this step, if it does. Raises OutOfRolls."""
    if order.chance is None:
        return None
    attackers, defenders = play.state.armies[source], play.state.armies[target]
    if max(attackers, defenders) > MOST_ARMIES:
        return Message("guard-too-large", {"target": target})
    # Working out the chance costs more than the battle, so it counts as a roll for each defender.
    play.rolls_left = max(0, play.rolls_left - defenders)
    if not play.rolls_left:
        raise OutOfRolls
    (chance,) = attack_odds(play.state.options, order, attackers, [defenders])
    # Rounded down, so that a chance under the guard is never shown as equal to it.
    facts = {"target": target, "per_mille": int(1000 * chance), "needs": order.chance}
    return Message("below-guard", facts) if 100 * chance < order.chance else None


def _skipped(code: str) -> Result:
    return Result(Fate.SKIPPED, Message(code))

"""Runs one mail's board orders. Check them with review.py first: what has run is never undone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pbem.rules import battle, setup, turn
from pbem.rules.autopilot import best_defence
from pbem.rules.orders import Advance, Attack, BoardOrder, Claim, Defend, End, Fortify, Place, Trade
from pbem.rules.play import Illegal, Play
from pbem.rules.state import State


@dataclass(frozen=True)
class Result:
    """What became of an order. The code and facts are those of an Illegal."""

    outcome: Literal["ran", "reduced", "skipped"] = "ran"
    code: str = ""
    facts: dict[str, Any] = field(default_factory=dict)


def apply(play: Play, seat: int, order: BoardOrder) -> list[str]:
    """Apply one order exactly as it stands, or raise Illegal. Returns an attack's unwon targets."""
    state = play.state
    require_step(state, seat, order)
    match order:
        case Claim():
            setup.rank(play, seat, order)
        case Place() if state.stage == "deploy":
            setup.plan(play, seat, order)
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
        case End():
            turn.end_turn(play, seat)
    return []


def require_step(state: State, seat: int, order: BoardOrder) -> None:
    """Refuse an order that does not belong to this moment of the game."""
    if seat not in state.to_move:
        raise Illegal("not-your-turn")
    fitting = {"claim": isinstance(order, Claim), "deploy": isinstance(order, Place)}
    if not fitting.get(state.stage, not isinstance(order, Claim)):
        raise Illegal("wrong-phase", phase=state.stage)
    left = state.sides[seat].to_place
    if left and not isinstance(order, Place | Trade):
        raise Illegal("unplaced", armies=left)


def is_harmless(state: State, seat: int, order: BoardOrder) -> bool:
    """Orders with nothing left to do: `end` in set-up, or a `trade` that the server has made."""
    if isinstance(order, End):
        return state.stage != "turn"
    if not isinstance(order, Trade) or seat not in state.to_move or not state.income.get("sets"):
        return False
    return state.attacked or len(state.sides[seat].hand) < 3


def run_orders(play: Play, seat: int, orders: Sequence[BoardOrder]) -> list[Result]:
    """Run reviewed orders, making the best of what the dice leave. One result for each order."""
    if play.state.stage == "claim":
        claims = [order for order in orders if isinstance(order, Claim)]
        if claims:
            ranked = dict.fromkeys(name for claim in claims for name in claim.territories)
            apply(play, seat, Claim(tuple(ranked), any(claim.then_any for claim in claims)))
        return [Result() for _ in orders]
    return _Run(play, seat, orders).results()


class _Run:
    def __init__(self, play: Play, seat: int, orders: Sequence[BoardOrder]) -> None:
        self.play, self.seat, self.orders = play, seat, orders
        self.turn = play.state.turn
        self.done: dict[int, Result] = {}
        self.fortify_failed = False
        self.attack_failed = False

    def results(self) -> list[Result]:
        for index, order in enumerate(self.orders):
            if index not in self.done:
                self.done[index] = self._run(order, index)
        fortifies = any(isinstance(order, Fortify) for order in self.orders)
        if self._open() and fortifies and not self.fortify_failed:
            turn.end_turn(self.play, self.seat)
        return [self.done[index] for index in range(len(self.orders))]

    def _open(self) -> bool:
        return self.play.state.turn == self.turn and self.seat in self.play.state.to_move

    def _run(self, order: BoardOrder, index: int) -> Result:
        state = self.play.state
        if not self._open():
            return Result() if isinstance(order, End) else Result("skipped", "turn-over")
        if is_harmless(state, self.seat, order):
            return Result()
        if isinstance(order, End) and self.fortify_failed:
            return Result("skipped", "fortify-failed")
        if isinstance(order, Advance) and self.attack_failed:
            return Result("skipped", "no-conquest")
        try:
            if isinstance(order, Attack):
                return self._attack(order, index)
            apply(self.play, self.seat, order)
        except Illegal as illegal:
            if illegal.fix and illegal.code in ("too-many-to-place", "too-many-to-move"):
                apply(self.play, self.seat, illegal.fix[0])
                return Result("reduced", illegal.code, illegal.facts)
            self.fortify_failed |= isinstance(order, Fortify)
            return Result("skipped", illegal.code, illegal.facts)
        return Result()

    def _attack(self, order: Attack, index: int) -> Result:
        state = self.play.state
        self.attack_failed = True
        unwon = apply(self.play, self.seat, order)
        while self._open() and state.sides[self.seat].to_place:
            # An elimination brought armies, which must be placed before the turn goes on.
            self._place_later_lines(index, unwon)
            if state.sides[self.seat].to_place or not unwon:
                break
            rest = replace(order, source=state.last_conquest[1], targets=tuple(unwon))
            unwon = battle.fight_chain(self.play, self.seat, rest)
        self.attack_failed = bool(unwon)
        return Result()

    def _place_later_lines(self, after: int, unwon: list[str]) -> None:
        state = self.play.state
        for index in range(after + 1, len(self.orders)):
            order = self.orders[index]
            if (
                isinstance(order, Place)
                and index not in self.done
                and order.territory not in unwon
                and state.owner[order.territory] == self.seat
                and state.sides[self.seat].to_place
            ):
                self.done[index] = self._run(order, index)


def play_for(play: Play, seat: int) -> None:
    """Finish the seat's turn or set-up without risk: place to defend, and attack nothing."""
    state = play.state
    if state.stage == "claim":
        apply(play, seat, Claim((), then_any=True))
        return
    in_turn, side = state.stage == "turn", state.sides[seat]
    armies = {name: count + side.planned.get(name, 0) for name, count in state.armies.items()}
    for name, count in best_defence(state.map, state.owner, armies, seat, side.to_place).items():
        apply(play, seat, Place(name, count))
    if in_turn:
        apply(play, seat, End())


def defend(play: Play, seat: int, order: Defend) -> None:
    play.emit_secret("defend", seat, territory=order.territory, dice=order.dice)

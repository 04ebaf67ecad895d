"""Checks a whole mail before any die is rolled, and finds the likely correction.

Up to the first attack the orders are simply tried on a copy of the state. From there on the review
keeps the best that the dice could do, so it refuses only what would be illegal however they fell.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pbem.rules import battle, engine, turn
from pbem.rules.cards import FULL_HAND
from pbem.rules.dice import Keyring
from pbem.rules.orders import Advance, Attack, BoardOrder, End, Fortify, Place, Trade
from pbem.rules.play import Illegal, Play
from pbem.rules.state import State

_PLENTY = 10**9
# After a line that could not be understood, these may be no more than its echo.
_KNOCK_ON = {"unplaced", "too-weak", "until-forbids", "none-to-spare", "no-conquest"}


@dataclass(frozen=True)
class Review:
    orders: list[BoardOrder]
    """The orders to run if there are no problems, each attack with its source filled in."""
    problems: dict[int, Illegal]
    """By the order's index."""
    correction: list[BoardOrder] | None = None


def review(state: State, seat: int, orders: Sequence[BoardOrder | None]) -> Review:
    """None stands for a line that could not be read."""
    first = _Trial(state, seat, orders)
    if not first.problems or None in orders:
        return Review(first.accepted, first.problems)
    for guess in _guesses([order for order in orders if order], first):
        trial = _Trial(state, seat, guess)
        if not trial.problems:
            return Review([], first.problems, trial.accepted)
    return Review([], first.problems)


def _guesses(orders: list[BoardOrder], first: "_Trial") -> Iterator[list[BoardOrder]]:
    """What the player may have meant, the likeliest first."""
    reinforcing = [order for order in orders if isinstance(order, Trade | Place)]
    rest = [order for order in orders if not isinstance(order, Trade | Place)]
    yield sorted(reinforcing, key=lambda order: isinstance(order, Place)) + rest
    if any(problem.code == "too-many-to-place" for problem in first.problems.values()):
        yield [Trade(), *orders]
    yield [
        replace(order, move="min")
        if isinstance(order, Attack) and _draws_on(order, orders[index + 1 :])
        else order
        for index, order in enumerate(orders)
    ]
    if not first.lost:
        yield first.accepted


def _draws_on(attack: Attack, later: list[BoardOrder]) -> bool:
    """Whether a later order needs the armies that this attack would move out of its source."""
    sources = {order.source for order in later if isinstance(order, Attack | Fortify)}
    advances = bool(later) and isinstance(later[0], Advance) and later[0].source is None
    return attack.move is None and (advances or attack.source in sources)


class _Trial:
    def __init__(self, state: State, seat: int, orders: Sequence[BoardOrder | None]) -> None:
        # Throw-away keys: the real ones are out of a review's reach.
        self.play = Play(state, Keyring(bytes, {}, [bytes(32)]))
        self.state, self.seat, self.stage = self.play.state, seat, state.stage
        self.accepted: list[BoardOrder] = []
        self.problems: dict[int, Illegal] = {}
        self.lost = False
        self.ended = False
        self.dice: _BestCase | None = None
        for index, order in enumerate(orders):
            if order is None:
                self.lost = True
            else:
                self._try(index, order)

    def _try(self, index: int, order: BoardOrder) -> None:
        try:
            self._accept(order)
        except Illegal as illegal:
            if not (self.lost and illegal.code in _KNOCK_ON):
                self.problems.setdefault(index, illegal)
            if illegal.code == "unplaced":
                self._place_the_rest(order)
                self._try(index, order)
            elif illegal.fix is None:
                self.lost = True
            else:
                try:
                    for fixed in illegal.fix:
                        self._accept(fixed)
                except Illegal:
                    self.lost = True

    def _place_the_rest(self, before: BoardOrder) -> None:
        """Guess that the forgotten armies go with the last ones placed, or else to the attack."""
        side = self.state.sides[self.seat]
        last = self.accepted[-1] if self.accepted else None
        if isinstance(last, Place) and last.armies != "all":
            self.accepted[-1] = Place(last.territory, last.armies + side.to_place)
            turn.place(self.play, self.seat, Place(last.territory, "all"))
        elif isinstance(before, Attack) and before.source:
            with suppress(Illegal):
                self._accept(Place(before.source, side.to_place))
        self.lost |= side.to_place > 0
        side.to_place = 0

    def _accept(self, order: BoardOrder) -> None:
        state, seat = self.state, self.seat
        if isinstance(order, End) and (self.ended or self.stage != "turn"):
            pass
        elif self.ended and self.stage == "deploy" and isinstance(order, Place):
            raise Illegal("nothing-to-place", fix=())
        elif self.ended:
            raise Illegal("after-the-end", phase=self.stage)
        elif self.stage == "claim":
            engine.require_step(state, seat, order)
        elif self.dice or isinstance(order, Attack):
            engine.require_step(state, seat, order)
            dice = self.dice or _BestCase(state, seat)
            order = dice.checked(order)
            self.dice = dice
            one_move = state.options.fortify_moves == "one"
            self.ended = isinstance(order, End) or (isinstance(order, Fortify) and one_move)
        elif not engine.is_harmless(state, seat, order):
            turn_before = state.turn
            engine.apply(self.play, seat, order)
            self.ended = state.turn != turn_before or seat not in state.to_move
        self.accepted.append(order)


class _BestCase:
    """Every territory that the player might hold by now, with the most armies it might have."""

    def __init__(self, state: State, seat: int) -> None:
        self.state, self.seat = state, seat
        self.most = {name: state.armies[name] for name in state.held(seat)}
        self.fewest_defenders = dict(state.armies)
        self.conquest: list[str] = []

    def checked(self, order: BoardOrder) -> BoardOrder:
        match order:
            case Attack():
                source = battle.checked_source(self.state, self.seat, order, self.most)
                order = replace(order, source=source)
                self._attack(order, source)
            case Trade() if not self._windfall_possible():
                raise Illegal("trade-too-late", fix=())
            case Place():
                if not self._windfall_possible():
                    raise Illegal("nothing-to-place", fix=())
                self._require_own(order.territory)
                # The line may be moved up to the middle of a chain, and feed all that follows.
                self.most = dict.fromkeys(self.most, _PLENTY)
            case Advance():
                source = battle.advancing_from(self.state.options, order, self.conquest)
                self._move(order, source, self.conquest[1])
            case Fortify():
                self._require_own(order.source)
                self._require_own(order.target)
                turn.require_route(self.state, self.most, order)
                self._move(order, order.source, order.target)
                self.state.fortified = True
        return order

    def _require_own(self, name: str) -> None:
        if name not in self.most:
            turn.require_own(self.state, self.seat, name)

    def _move(self, order: Advance | Fortify, source: str, target: str) -> None:
        self._require_own(source)
        self.most[target] += turn.armies_to_move(order, source, self.most[source])

    def _attack(self, order: Attack, source: str) -> None:
        options = self.state.options
        dice = min(order.dice or battle.MOST_ATTACK_DICE, battle.MOST_ATTACK_DICE)
        sends_all = options.occupy != "survivors" and not (
            order.rolls or order.until or order.leave
        )
        self.conquest = []
        surely_fought = True
        for target in order.targets:
            there, last_step = self.most[source], target == order.targets[-1]
            if there < options.attack_minimum and not self._windfall_possible():
                return
            kills = (order.rolls or _PLENTY) * min(dice, battle.MOST_DEFENCE_DICE)
            self.fewest_defenders[target] -= kills
            if self.fewest_defenders[target] > 0:
                return
            moved = battle.moving_in(options, order, there, min(dice, there - 1), last_step)
            # Win or lose, an attack that holds nothing back leaves too few for another.
            surely_fought = surely_fought and target not in self.most
            if sends_all and surely_fought and (order.move in (None, "all") or not last_step):
                self.most[source] = options.attack_minimum - 1
            self.most[target] = max(self.most.get(target, 1), moved)
            if last_step:
                self.conquest = [source, target]
            source = target

    def _windfall_possible(self) -> bool:
        """Whether eliminations might have filled the hand, and so brought armies."""
        state = self.state
        beaten = [seat for seat in state.alive() if set(state.held(seat)) <= set(self.most)]
        return sum(len(state.sides[seat].hand) for seat in beaten) >= FULL_HAND

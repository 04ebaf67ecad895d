"""Plays everyone's plans as one round, making the best of what the others' plans leave."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile

from pbem.messages import Message
from pbem.rules import battle, events, moves, turn
from pbem.rules.orders import Advance, Attack, BoardOrder, Fortify, Place, Trade, order_to_json
from pbem.rules.play import MOST_ROLLS, Illegal, OutOfRolls, Play


def play_round(play: Play) -> None:
    """Trades, placings, attacks, fortifying and cards. It stops at once if someone wins."""
    state, salt = play.state, play.salt
    play.add(events.PlansClosed)
    plans = [_Plan(play, seat) for seat in state.initiative]
    for plan in plans:
        plan.run_all(Trade)
    for plan in plans:
        plan.run_all(Place)
        plan.place_what_is_left()
    _attack_in_passes(play, plans)
    play.salt = salt
    if state.over:
        return
    for plan in plans:
        plan.run_all(Fortify)
    for plan in plans:
        if plan.conquered and plan.seat in state.alive():
            turn.draw(play, plan.seat)


def order_of_pass(plans: Sequence["_Plan"], number: int) -> Sequence["_Plan"]:
    """The first pass follows the initiative, the second reverses it, and so on."""
    return plans if number % 2 else plans[::-1]


def _attack_in_passes(play: Play, plans: Sequence["_Plan"]) -> None:
    for number in count(1):
        for plan in order_of_pass(plans, number):
            play.rolls_left = plan.rolls_left
            plan.make_next_step(number)
            plan.rolls_left = play.rolls_left
            if play.state.over:
                return
        if not any(plan.steps for plan in plans):
            return


class _Plan:
    """One seat's plan while it is played. An order is known by its index in the plan."""

    def __init__(self, play: Play, seat: int) -> None:
        self.play, self.state, self.seat = play, play.state, seat
        self.orders = self.state.sides[seat].planned_orders() or ()
        self.steps = deque(self._steps())
        """Those still to come, as the order's index, the source and the target."""
        self.conquered = False
        self.rolls_left = MOST_ROLLS

    def _steps(self) -> Iterator[tuple[int, str, str]]:
        for index, order in enumerate(self.orders):
            if isinstance(order, Attack):
                sources = (order.source or "", *order.targets)
                yield from ((index, *arrow) for arrow in zip(sources, order.targets, strict=False))

    def run_all(self, kind: type[Trade | Place | Fortify]) -> None:
        for index, order in enumerate(self.orders):
            if isinstance(order, kind):
                self._run(index, order)

    def place_what_is_left(self) -> None:
        """If a ruling has spoilt a placing, its armies join the seat's largest."""
        forces = self.state.forces(self.seat)
        if forces and self.state.sides[self.seat].to_place:
            turn.place(self.play, self.seat, Place(max(forces, key=forces.__getitem__), "all"))

    def make_next_step(self, pass_number: int) -> None:
        """Make one step, if one can be made. Those that are dropped on the way cost no pass."""
        while self.steps:
            index, source, target = self.steps.popleft()
            order = self.orders[index]
            assert isinstance(order, Attack)
            if why := self._obstacle(order, source, target):
                self._note(events.Dropped, index, why, [source, target])
                self._end_chain(index, target)
                continue
            self.play.add(events.StepBegan, self.seat, source, target, pass_number)
            self.play.salt = self.state.sides[self.seat].plan["salt"]
            try:
                won = battle.fight(self.play, self.seat, order, source, target)
            except OutOfRolls as limit:
                self._note(events.Dropped, index, limit.message, [source, target])
                won = False
            self.conquered |= won
            if not won:
                self._end_chain(index, target)
            elif target == order.targets[-1] and not self.state.over:
                for later in self._advances(index):
                    self._run(later, self.orders[later])
            return

    def _obstacle(self, order: Attack, source: str, target: str) -> Message | None:
        """Why the step cannot be made on the board as it is now, if it cannot."""
        state, own = self.state, self.state.forces(self.seat)
        try:
            turn.require_among(state, self.seat, own, source)
            step = replace(order, source=source, targets=(target,))
            battle.checked_source(state, self.seat, step, own)
            if not battle.next_dice(state, order, source, target)[0]:
                raise Illegal(
                    "until-forbids", territory=source, most=own[source], until=order.until
                )
            if not self.play.rolls_left:
                raise OutOfRolls
            return moves.held_back(self.play, order, source, target)
        except Illegal as illegal:
            return illegal.message

    def _end_chain(self, index: int, unwon: str) -> None:
        """Drop what depended on a conquest that was not made."""
        why = Message("chain-ended", {"territory": unwon})
        while self.steps and self.steps[0][0] == index:
            _, source, target = self.steps.popleft()
            self._note(events.Dropped, index, why, [source, target])
        for later in self._advances(index):
            self._note(events.Dropped, later, why)

    def _advances(self, attack: int) -> Iterator[int]:
        following = range(attack + 1, len(self.orders))
        return takewhile(lambda index: isinstance(self.orders[index], Advance), following)

    def _run(self, index: int, order: BoardOrder) -> None:
        try:
            moves.carry_out(self.play, self.seat, order)
        except Illegal as illegal:
            if fewer := moves.reduced(illegal):
                self._note(events.Reduced, index, illegal.message)
                moves.carry_out(self.play, self.seat, fewer)
            else:
                self._note(events.Dropped, index, illegal.message)

    def _note(
        self, kind: type[events.Setback], index: int, why: Message, step: list[str] | None = None
    ) -> None:
        planned = order_to_json(self.orders[index])
        self.play.add(kind, self.seat, index, planned, why.code, dict(why.facts), step)

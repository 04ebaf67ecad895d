"""The way into the rules: orders are reviewed as a whole, and only then run."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbem.rules import setup, turn_order
from pbem.rules.autopilot import safe_orders
from pbem.rules.event import Event
from pbem.rules.events import DefenceSet
from pbem.rules.moves import Result
from pbem.rules.orders import BoardOrder, Defend
from pbem.rules.play import Play
from pbem.rules.review import Review, review
from pbem.rules.state import Stage


@dataclass(frozen=True)
class Outcome:
    review: Review
    results: Sequence[Result] = ()
    """One for each order. None at all if the review found a problem, as nothing ran then."""

    @property
    def ran(self) -> bool:
        return not self.review.problems

    @property
    def roll_limit(self) -> Result | None:
        """The result of the attack that reached the limit on rolls, if one did."""
        return next((r for r in self.results if r.reason and r.reason.code == "roll-limit"), None)


def submit(
    play: Play, seat: int, orders: Sequence[BoardOrder], because: Event | None = None
) -> Outcome:
    """Run the orders, unless one would be illegal however the dice fell. Nothing is undone.

    If they run, the event `because` comes before them.
    """
    checked = review(play.state, seat, orders)
    if checked.problems:
        return Outcome(checked)
    if because is not None:
        play.append(because)
    return Outcome(checked, run_orders(play, seat, checked.orders))


def run_orders(play: Play, seat: int, orders: Sequence[BoardOrder]) -> list[Result]:
    """The second half of `submit`, for orders that have passed their review."""
    if play.state.stage == Stage.TURN:
        return turn_order.of(play.state.options).take(play, seat, orders)
    setup.take(play, seat, orders)
    return [Result() for _ in orders]


def play_for(play: Play, seat: int) -> None:
    """Finish the seat's turn or set-up without risk."""
    submit(play, seat, safe_orders(play.state, seat))


def defend(play: Play, seat: int, order: Defend) -> None:
    """Record a standing order. It needs no review, and is good at any time."""
    play.add(DefenceSet, seat, order.territory, order.dice)

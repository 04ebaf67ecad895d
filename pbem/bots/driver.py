"""Plays a computer's turn through the same `submit` as a player's orders."""

from collections.abc import Callable

from pbem.bots.player import next_orders
from pbem.rules import engine
from pbem.rules.autopilot import safe_orders
from pbem.rules.moves import Result
from pbem.rules.orders import BoardOrder
from pbem.rules.play import Play
from pbem.rules.state import State
from pbem.rules.view import View, view_of

Player = Callable[[View], list[BoardOrder]]
Submit = Callable[[list[BoardOrder]], engine.Outcome]
MOST_BATCHES = 500


def play_turn(
    play: Play,
    seat: int,
    salt_for: Callable[[list[BoardOrder]], str] | None = None,
    player: Player = next_orders,
) -> None:
    """Play until the seat is no longer to move, or a new turn has begun."""

    def submit(orders: list[BoardOrder]) -> engine.Outcome:
        play.salt = salt_for(orders) if salt_for else play.salt
        return engine.submit(play, seat, orders)

    play_through(play.state, seat, submit, player)


def play_through(state: State, seat: int, submit: Submit, player: Player = next_orders) -> None:
    """Hand batches of orders to `submit`, which changes the state, until the turn is over.

    If a batch is refused, the player never finishes or the rolls run out, the turn is closed like
    a missed one.
    """
    if play_within_limit(state, seat, submit, player):
        _close_turn(state, seat, submit)


def play_within_limit(
    state: State, seat: int, submit: Submit, player: Player = next_orders
) -> Result | None:
    """`play_through`, but if the rolls run out the turn stays open, and the result says so."""
    turn = state.turn
    for _ in range(MOST_BATCHES):
        if seat not in state.to_move or state.turn != turn:
            return None
        outcome = submit(player(view_of(state, seat)))
        if outcome.roll_limit:
            return outcome.roll_limit
        if not outcome.ran:
            break
    if state.turn == turn:
        _close_turn(state, seat, submit)
    return None


def _close_turn(state: State, seat: int, submit: Submit) -> None:
    turn = state.turn
    while seat in state.to_move and state.turn == turn:
        if not submit(safe_orders(state, seat)).ran:
            raise RuntimeError("The rules refused the orders of a missed turn.")

"""Plays a computer's turn through the same review and engine as a player's mail."""

from collections.abc import Callable

from pbem.bots.player import next_orders
from pbem.rules.engine import play_for, run_orders
from pbem.rules.orders import BoardOrder
from pbem.rules.play import Play
from pbem.rules.review import review
from pbem.rules.view import View, view_of

Player = Callable[[View], list[BoardOrder]]
MOST_BATCHES = 500


def play_turn(
    play: Play,
    seat: int,
    salt_for: Callable[[list[BoardOrder]], str] | None = None,
    player: Player = next_orders,
) -> None:
    """Play until the seat is no longer to move, or a new turn has begun."""
    state, turn = play.state, play.state.turn

    def is_open() -> bool:
        return seat in state.to_move and state.turn == turn

    for _ in range(MOST_BATCHES):
        if not is_open():
            return
        checked = review(state, seat, player(view_of(state, seat)))
        if checked.problems:
            break
        if salt_for:
            play.salt = salt_for(checked.orders)
        run_orders(play, seat, checked.orders)
    while is_open():
        play_for(play, seat)

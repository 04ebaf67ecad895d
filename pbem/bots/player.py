"""The computer player: one batch of orders for whatever the moment asks."""

from collections.abc import Callable

from pbem.bots import easy, normal
from pbem.bots.hard import player as hard
from pbem.bots.levels import LEVELS
from pbem.rules.orders import BoardOrder
from pbem.rules.view import View

_PLAYERS: dict[str, Callable[[View], list[BoardOrder]]] = {
    "easy": easy.next_orders,
    "normal": normal.next_orders,
    "hard": hard.next_orders,
}


def next_orders(view: View, level: str = "normal") -> list[BoardOrder]:
    """The next batch of orders, always the same for the same view. Ask until the turn is over."""
    if level not in LEVELS:
        raise ValueError(f"{level!r} is not a level. Use one of {', '.join(LEVELS)}.")
    return _PLAYERS[level](view)

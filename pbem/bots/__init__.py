"""Computer players: a player's view in, orders out."""

from pbem.bots.driver import play_turn
from pbem.bots.levels import LEVELS
from pbem.bots.planning import complete_plan
from pbem.bots.player import next_orders

__all__ = ["LEVELS", "complete_plan", "next_orders", "play_turn"]

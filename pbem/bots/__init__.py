"""Computer players: a player's view in, orders out."""

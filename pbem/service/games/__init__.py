"""A game, from its creation to its end."""

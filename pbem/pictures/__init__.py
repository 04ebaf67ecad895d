"""Pictures of a board, and of a whole game."""

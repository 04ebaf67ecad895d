"""A game on this machine, with no mail account."""

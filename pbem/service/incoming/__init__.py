"""A mail, from its arrival to its answer."""

"""When a turn is due, and the time that is given back."""

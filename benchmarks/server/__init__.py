"""The whole server's speed and size, against the floor that its libraries set."""

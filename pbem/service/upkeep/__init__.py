"""What keeps a server small, and says how it is doing."""

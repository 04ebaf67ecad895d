"""A server for playing Risk by email."""

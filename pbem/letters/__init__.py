"""A player's view as text, HTML and a picture."""

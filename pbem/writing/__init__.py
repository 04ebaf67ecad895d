"""Turns the stored record of what a letter is to say into mail. It needs no database."""

"""One web page that steps through a game."""

from pbem.replay.page import replay_page

__all__ = ["replay_page"]

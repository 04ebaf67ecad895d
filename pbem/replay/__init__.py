"""One web page that steps through a game."""

from pbem.replay.page import Replay, replay_of, replay_page

__all__ = ["Replay", "replay_of", "replay_page"]

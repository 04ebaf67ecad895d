"""A reader's view as markup for a web page. templates/board/ has its styles and scripts."""

from pbem.board.markup import board_html
from pbem.board.story import story_html

__all__ = ["board_html", "story_html"]

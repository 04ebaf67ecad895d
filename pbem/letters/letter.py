"""What a template knows about the letter that it is writing. It is `letter` in every macro."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from markupsafe import Markup

from pbem.letters import survey
from pbem.letters.content import Content, Notice, Reason
from pbem.letters.example import example_orders
from pbem.letters.illustrations import Picture, board_picture, chart_picture
from pbem.letters.plain import clean, cleaned
from pbem.letters.story import Story, explained, told
from pbem.letters.templates import Templates
from pbem.orders import HELP, write_order
from pbem.pictures import SeatStyle, seat_style
from pbem.rules.cards import set_value, territory_of
from pbem.rules.events import Event
from pbem.rules.view import View

T = TypeVar("T")


class Shared:
    """What the letters of one moment in a game have in common. Each thing is made once."""

    def __init__(self) -> None:
        self.made: dict[Any, Any] = {}
        self._stories: list[tuple[list[Event], Story]] = []
        self._lock = threading.RLock()

    def once(self, key: Any, make: Callable[[], T]) -> T:
        with self._lock:
            if key not in self.made:
                self.made[key] = make()
            found: T = self.made[key]
            return found

    def story(self, events: Sequence[Event]) -> Story:
        public = [event for event in events if "seen_by" not in event]
        for known, story in self._stories:
            if known == public:
                return story
        story = Story(public)
        self._stories.append((public, story))
        return story


class Told(NamedTuple):
    """A notice in words."""

    headline: str
    lines: list[str]
    words: list[str]


class Letter:
    help = HELP

    def __init__(self, content: Content, templates: Templates, shared: Shared) -> None:
        self._content, self._templates, self._shared = content, templates, shared
        game, view = content.game, content.view
        self.kind, self.now, self.timezone = content.kind, content.now, content.timezone
        self.game, self.view = game, view
        self.answer, self.topics = content.answer, content.topics
        self.reader = clean(content.reader)
        self.name = clean(game.name) if game else ""
        self.names = shared.once("names", lambda: list(map(clean, game.names if game else ())))
        self.seat = view.seat if view else None
        self.playing = game is not None and game.status == "playing"
        self.moves = self.playing and view is not None and view.seat in view.to_move
        """The reader owes orders."""
        self.in_game = view is not None and view.seat in view.alive and view.phase != "over"
        self.due = game.deadline if game and self.playing else None
        self.story = shared.story(content.story)
        self.attacks = self.story.against(self.seat)
        self.drawn = [event["figure"] for event in content.story if _drawn_by(event, self.seat)]
        self.notices = [self._told(notice) for notice in content.notices]
        self.pictures: dict[str, Picture] = {}

    def once(self, macro: Callable[..., str], *arguments: Any) -> str:
        """A part that is the same for every reader, so that it is written once for all."""
        return self._shared.once((macro, *arguments), lambda: macro(self, *arguments))

    @property
    def board(self) -> View:
        """The board as everyone sees it."""
        view = (self.game.public if self.game else None) or self.view
        assert view is not None
        return view

    @property
    def movers(self) -> list[str]:
        return [self.names[seat] for seat in sorted(self.board.to_move)]

    def style(self, seat: int) -> SeatStyle:
        view = self.view or (self.game.public if self.game else None)
        return seat_style(seat, view is not None and seat == view.neutral)

    @property
    def badges(self) -> list[Markup]:
        """Each side's name behind its symbol on the map."""
        macro = self._templates["page.html"].badge
        return self._shared.once(
            macro, lambda: [macro(self.style(seat), name) for seat, name in enumerate(self.names)]
        )

    def standings(self) -> list[survey.Standing]:
        return self._shared.once("standings", lambda: survey.standings(self.board))

    def regions(self) -> list[survey.Region]:
        return self._shared.once("regions", lambda: survey.regions(self.board))

    def prizes(self) -> list[survey.Prize]:
        return survey.prizes(self.board, self.regions())

    def front_line(self) -> list[survey.Post]:
        return survey.front_line(self.view) if self.view else []

    def example(self) -> list[str]:
        return [write_order(order) for order in example_orders(self.view)] if self.view else []

    def next_set(self) -> int:
        return set_value(self.board.options, self.board.sets_traded)

    def pictured(self, card: int) -> str | None:
        return territory_of(self.board.map, card)

    def history(self) -> Story:
        return Story(self._content.history, all_stand=True)

    def tell(self, event: Event) -> str:
        return told(self._templates, event, self.names)

    def why(self, reason: Reason) -> str:
        return explained(self._templates, reason, self.names)

    def map_picture(self) -> Picture:
        game = self.game
        assert game is not None
        return self._attached("map", lambda: board_picture(game, self.board, self.names))

    def chart_picture(self) -> Picture:
        assert self.game is not None and self.game.progress is not None
        progress = self.game.progress
        return self._attached("chart", lambda: chart_picture(progress, self.board, self.names))

    def _attached(self, name: str, draw: Callable[[], Picture]) -> Picture:
        self.pictures[name] = self._shared.once(name, draw)
        return self.pictures[name]

    def _told(self, notice: Notice) -> Told:
        macro = self._templates.notices.get(notice.code.replace("-", "_"))
        if macro is None:
            raise LookupError(f"No macro in templates/notices/ has the words for {notice.code!r}.")
        context = {"reader": self.reader, "game": self.name, "now": self.now, "letter": self}
        facts = cleaned(notice.facts)
        wanted = {key: value for key, value in (context | facts).items() if key in macro.arguments}
        output = macro(**(facts | wanted if macro.catch_kwargs else wanted))
        headline, *lines = _filled_lines(output) or [""]
        return Told(headline, lines, _filled_lines(notice.words))


def _filled_lines(text: str) -> list[str]:
    return [line for line in map(clean, text.splitlines()) if line]


def _drawn_by(event: Event, seat: int | None) -> bool:
    return (event["type"], event.get("seat")) == ("card", seat)

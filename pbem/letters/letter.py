"""What a template knows about the letter that it is writing. It is `letter` in every macro."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from pbem.letters import goals, rounds, survey, teams
from pbem.letters.content import AnswerLine, Content, Kind
from pbem.letters.example import example_orders
from pbem.letters.illustrations import Picture, board_picture, chart_picture, close_up, draw_board
from pbem.letters.news import (
    Glimpses,
    News,
    Outcome,
    glimpses_of,
    latest_battles,
    news_of,
    suffered,
)
from pbem.letters.plain import clean, cleaned
from pbem.letters.plan import PlannedOrder, read_back
from pbem.letters.shared import Cache
from pbem.letters.story import Battle, Story, describe, explain
from pbem.letters.templates import Templates
from pbem.letters.unusual import unusual_options
from pbem.messages import Message
from pbem.orders import HELP, read_orders, write_order
from pbem.pictures import SeatStyle, seat_style
from pbem.record.holders import FormerSeat, Names
from pbem.rules.cards import figure_of, set_value, territory_of
from pbem.rules.event import Event
from pbem.rules.events import CardSeen, Dealt, SecretEvent, TimedOut, Traded
from pbem.rules.moves import Fate
from pbem.rules.orders import Attack, BoardOrder, Place
from pbem.rules.view import Phase, View

if TYPE_CHECKING:
    from pbem.pictures.painter import Drawing

_CHAT_ECHOED = 8


class WordedNotice(NamedTuple):
    """A notice in words."""

    headline: str
    lines: list[str]
    words: list[str]


class LetterContext:
    help = HELP

    def __init__(self, content: Content, templates: Templates, shared: Cache) -> None:
        self._content, self._templates, self._shared = content, templates, shared
        game, view = content.game, content.view
        self._board = view.board_only() if view else game.public if game else None
        self._seen = shared.for_board(self._board)
        self.kind, self.now, self.timezone = content.kind, content.now, content.timezone
        is_over = self._board is not None and self._board.phase == Phase.OVER
        self.fog = game is not None and game.options.fog and not is_over
        """The game has fog, and it has not yet lifted."""
        self.game = replace(game, chain_length=None) if game and self.fog else game
        self.view = view
        self.teams = teams.teams_of(game.options) if game else []
        self.goal = game.options.goal if game else "world"
        self.topics, self.answer, self.chat_left_out = content.topics, None, 0
        if content.answer:
            self.answer = content.answer.abridged(_CHAT_ECHOED)
            self.chat_left_out = len(content.answer.lines) - len(self.answer.lines)
        self.reader = clean(content.reader)
        self.name = clean(game.name) if game else ""
        self.inviter = clean(game.inviter or "") if game else ""
        self.talk, self.link = content.talk, content.link
        self.names = shared.once("names", lambda: Names(map(clean, game.names if game else ())))
        self.seat = view.seat if view else None
        self.playing = game is not None and game.status == "playing"
        self.moves = self.playing and view is not None and view.seat in view.to_move
        """The reader owes orders."""
        self.together = game is not None and game.options.together
        self.planning = view is not None and view.phase == Phase.PLAN
        self.in_game = view is not None and view.seat in view.alive and view.phase != Phase.OVER
        self.due = game.deadline if game and self.playing else None
        self.story = shared.story(content.story)
        self.attacks = self.story.against(self.seat)
        self.drawn = [
            e.figure for e in content.story if isinstance(e, CardSeen) and e.seat == self.seat
        ]
        self.notices = [self._in_words(notice) for notice in content.notices]
        self.came_late = any(n.code in ("late-mail", "perhaps-late") for n in content.notices)
        """The reader's orders were, or may have been, for a turn that is over."""
        self.pictures: dict[str, Picture] = {}
        self._told: set[str] = set()
        self._put_off: list[str] = []

    def once(self, macro: Callable[..., str], *arguments: Any) -> str:
        """A part that is written once for all who see the same board and story.

        The macro gets a letter with nothing of the reader's own in it, so it cannot share a secret.
        """

        def write() -> str:
            return macro(copy(self._anyones), *arguments)

        return self._seen.once((macro, self.story, self._shared_kind, *arguments), write)

    def __copy__(self) -> "LetterContext":
        """The same letter, with nothing yet written."""
        fresh = object.__new__(LetterContext)
        vars(fresh).update(vars(self), pictures={}, _told=set(), _put_off=[])
        return fresh

    @property
    def _shared_kind(self) -> Kind:
        """The mover's letter shares its parts with the others of its turn."""
        return Kind.STATUS if self.kind == Kind.YOUR_TURN else self.kind

    @cached_property
    def _anyones(self) -> "LetterContext":
        old = self._content
        story = [event for event in old.story if not isinstance(event, SecretEvent)]
        view = self._board if old.view else None
        zone = old.game.clock.get("timezone", "UTC") if old.game else "UTC"
        common = Content(self._shared_kind, "", zone, old.now, old.game, view, story)
        return LetterContext(common, self._templates, self._shared)

    def first_time(self, part: str) -> bool:
        """True only once for each name, for a part that any of several macros may come to first."""
        new = part not in self._told
        self._told.add(part)
        return new

    def put_off(self, markup: str) -> str:
        """Keep a part for `catch_up`, further down the letter."""
        self._put_off.append(markup)
        return ""

    def catch_up(self) -> Markup:
        parts, self._put_off = self._put_off, []
        return Markup("").join(parts)

    @property
    def board(self) -> View:
        """The board as the reader sees it, without their hand and other secrets."""
        assert self._board is not None
        return self._board

    @property
    def note(self) -> list[str]:
        """The lines of the inviter's note."""
        return _filled_lines(self.game.note or "") if self.game else []

    @property
    def movers(self) -> list[str]:
        return self.names_of(sorted(self.board.to_move))

    @property
    def has_a_plan(self) -> bool:
        """That much is public, so a letter without the board can say it too."""
        return self._board is not None and self.reader in self.names_of(self._board.plans_in)

    def names_of(self, seats: Iterable[int]) -> list[str]:
        return [self.names[seat] for seat in seats]

    def badge(self, seat: int) -> Markup:
        """Like `badges`, but for a seat in an event it has the name of its holder at the time."""
        if not isinstance(seat, FormerSeat):
            return self.badges[seat]
        badge: Markup = self._templates["page.html"].badge(self.style(seat), clean(seat.name))
        return badge

    def style(self, seat: int) -> SeatStyle:
        return seat_style(seat, self._board is not None and seat == self._board.neutral)

    @property
    def badges(self) -> list[Markup]:
        """Each side's name behind its symbol on the map."""
        macro = self._templates["page.html"].badge
        return self._shared.once(
            macro, lambda: [macro(self.style(seat), name) for seat, name in enumerate(self.names)]
        )

    def standings(self) -> list[survey.Strength]:
        return self._seen.once("standings", lambda: survey.standings(self.board))

    def order_of_play(self) -> list[int]:
        return survey.order_of_play(self.board)

    def regions(self) -> list[survey.ContinentHoldings]:
        return self._seen.once("regions", lambda: survey.regions(self.board))

    def prizes(self) -> list[survey.NearBonus]:
        return survey.prizes(self.board, self.regions())

    def front_line(self) -> list[survey.Front]:
        return self._fronts

    @cached_property
    def _fronts(self) -> list[survey.Front]:
        return survey.front_line(self.view) if self.view else []

    def example(self) -> list[str]:
        return [write_order(order) for order in self._example]

    @cached_property
    def _example(self) -> list[BoardOrder]:
        return example_orders(self.view) if self.view else []

    def example_capital(self) -> str:
        """Where the example puts most armies."""
        return next((order.territory for order in self._example if isinstance(order, Place)), "")

    def mission(self, seat: int | None) -> goals.MissionProgress | None:
        """The reader's own, and once the game is over, anyone's."""
        return goals.mission_progress(self.view, seat) if self.view else None

    def capitals_to_take(self) -> list[str]:
        return goals.capitals_to_take(self.view) if self.view else []

    def is_draw(self) -> bool:
        return self.board.is_draw

    def team_of(self, seat: int | None) -> teams.Team | None:
        return next((team for team in self.teams if seat in team.seats), None)

    def cards_of(self, ally: int) -> list[str]:
        hand = self.view.allied_hands.get(ally, ()) if self.view else ()
        return [figure_of(self.board.map, card) for card in hand]

    def gifts(self) -> teams.Gifts:
        return teams.gifts(self.view, self._content.story) if self.view else {}

    def allied_plans(self) -> dict[int, teams.AlliedPlan]:
        plans = self.view.allied_plans if self.view else {}
        return {ally: teams.allied_plan(plan) for ally, plan in plans.items()}

    def unusual(self) -> list[str]:
        assert self.game is not None
        players = sum(role != "neutral" for role in self.game.roles)
        return unusual_options(self.game.options, players)

    def next_set(self) -> int:
        return set_value(self.board.options, (self.view or self.board).sets_before)

    def pictured(self, card: int) -> str | None:
        return territory_of(self.board.map, card)

    def history(self) -> Story:
        return self._history

    @cached_property
    def _history(self) -> Story:
        return Story(self._content.history, all_stand=True)

    def latest_battles(self, most: int, most_rolls: int) -> list[Battle]:
        return latest_battles(self._history, most, most_rolls)

    def news(self, told: Story) -> News:
        return self._shared.once((news_of, told), lambda: news_of(told))

    def glimpses(self, told: Story) -> Glimpses:
        return self._shared.once((glimpses_of, told), lambda: glimpses_of(told))

    def losses(self) -> Outcome:
        return suffered(self.attacks)

    def plan(self) -> list[PlannedOrder]:
        return read_back(self.view) if self.view else []

    def rounds_played(self) -> list[int]:
        return [chapter.turn for chapter in rounds.played(self.story)]

    def own_part(self) -> rounds.OwnPart:
        return self._own_part

    @cached_property
    def _own_part(self) -> rounds.OwnPart:
        # The shared story lacks the reader's setbacks, which are secret.
        story = Story(self._content.story if self.together else ())
        return rounds.own_part(rounds.played(story), self.seat)

    def forced_trades(self) -> list[Traded]:
        return rounds.forced_trades(self.story)

    def missed_a_round(self) -> bool:
        entries = (entry for chapter in rounds.played(self.story) for entry in chapter.entries)
        return any(isinstance(entry, TimedOut) and entry.seat == self.seat for entry in entries)

    def latest_setbacks(self) -> tuple[int, list[rounds.Moment]]:
        """From the history, whose only setbacks are the reader's."""
        return rounds.latest_setbacks(self._history)

    def echoed(self) -> list[AnswerLine]:
        """The lines of the reader's mail, less those that their plan or its story has shown."""
        lines = list(self.answer.lines) if self.answer else []
        shown = "plan" in self._told
        if not (shown or (self.together and self.own_part().moments)):
            return lines
        return [n for n in lines if not (self._is_planned(n) and (shown or not n.plain))]

    def _is_planned(self, line: AnswerLine) -> bool:
        if line.outcome != Fate.RAN or line.reason:
            return False
        orders = read_orders(line.understood, self.board.map).orders
        return bool(orders) and all(isinstance(order, BoardOrder) for order in orders)

    def tell(self, event: Event) -> str:
        if isinstance(event, Dealt) and self.fog and self.board.options.setup == "deal":
            event = event.changed(owners=[])  # Its gaps are fog, and not land left for a draft.
        return describe(event, self.names, self._templates)

    def why(self, reason: Message) -> str:
        return explain(reason, self.names, self._templates)

    def map_picture(self) -> Picture:
        return self._attached("map", lambda: board_picture(self._drawing()))

    def close_up(self, room: int) -> Picture | None:
        """The reader's fronts, cut from the shared map, and at most `room` px high on a phone."""
        attacks = (order for order in self._example if isinstance(order, Attack))
        ends = [name for attack in attacks for name in (attack.source, *attack.targets) if name]
        if picture := close_up(self._drawing(), self._fronts, ends, room):
            self.pictures["close-up"] = picture
        return picture

    def _drawing(self) -> "Drawing":
        game = self.game
        assert game is not None
        return self._seen.once("drawing", lambda: draw_board(game, self.board, self.names))

    def chart_picture(self) -> Picture:
        assert self.game is not None and self.game.progress is not None
        progress = self.game.progress
        return self._attached("chart", lambda: chart_picture(progress, self.board, self.names))

    def _attached(self, name: str, draw: Callable[[], Picture]) -> Picture:
        self.pictures[name] = self._seen.once(name, draw)
        return self.pictures[name]

    def _in_words(self, notice: Message) -> WordedNotice:
        macro = self._templates.notices.get(notice.code.replace("-", "_"))
        if macro is None:
            raise LookupError(f"No macro in templates/notices/ has the words for {notice.code!r}.")
        context = {"reader": self.reader, "game": self.name, "now": self.now, "letter": self}
        facts = cleaned({key: self._worded(fact) for key, fact in notice.facts.items()})
        wanted = {key: value for key, value in (context | facts).items() if key in macro.arguments}
        output = macro(**(facts | wanted if macro.catch_kwargs else wanted))
        headline, *lines = _filled_lines(output) or [""]
        return WordedNotice(headline, lines, notice.words.strip().splitlines())

    def _worded(self, fact: Any) -> Any:
        """A fact that is itself a message is an error that hosts can get too."""
        if not isinstance(fact, Message):
            return fact
        return getattr(self._templates["errors.txt"], fact.code.replace("-", "_"))(**fact.facts)


def _filled_lines(text: str) -> list[str]:
    return [line for line in map(clean, text.splitlines()) if line]

"""What goes into one letter. The service fills these in, and the templates put them in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pbem.rules.events import Event
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.view import View

Kind = Literal[
    "invitation",
    "your-turn",
    "status",
    "result",
    "rejected",
    "reminder",
    "info",
    "message",
    "ruling",
    "game-over",
    "digest",
    "confirmation",
    "standings",
    "alert",
]
Role = Literal["player", "away", "bot", "stand-in", "neutral"]


@dataclass(frozen=True)
class Notice:
    """Something to tell the reader. The words for each code are in templates/notices/."""

    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    words: str = ""
    """A person's own text, shown as a quotation under the notice."""


@dataclass(frozen=True)
class Reason:
    """Why a line did not run as typed: a code in templates/mistakes.txt or illegal.txt."""

    source: Literal["mistakes", "illegal"]
    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class AnswerLine:
    number: int
    text: str
    outcome: Literal["ran", "reduced", "skipped", "ignored", "error", "fine", "queued", "asked"]
    """`fine` is an order that did not run, through no fault of its own."""
    reason: Reason | None = None
    understood: str = ""
    """The line's orders as the server would write them."""


@dataclass(frozen=True)
class Answer:
    """How the reader's own mail was read."""

    lines: Sequence[AnswerLine] = ()
    proposal: Sequence[str] = ()
    """The orders that a reply of `yes` would run."""
    checked_only: bool = False


@dataclass(frozen=True)
class Progress:
    """A whole game, for its chart: one row a turn, one value a side."""

    armies: Sequence[Sequence[int]]
    territories: Sequence[Sequence[int]]


@dataclass(frozen=True, eq=False)
class GameFacts:
    """What all the letters of one moment in a game share. Compared by identity."""

    name: str
    status: str
    rules_name: str
    options: Options
    map: Map
    art: bytes
    names: Sequence[str]
    """One for each side, in seat order."""
    roles: Sequence[Role]
    deadline: datetime | None
    clock: Mapping[str, Any]
    """length and grace in seconds, timezone, at, quiet, skip_weekends, holiday_days."""
    talk: Literal["all", "public", "none"]
    chain_head: str
    chain_length: int
    public: View | None
    """A spectator's view. None before the game starts."""
    progress: Progress | None = None


@dataclass(frozen=True)
class Content:
    kind: Kind
    reader: str
    timezone: str
    now: datetime
    game: GameFacts | None = None
    view: View | None = None
    """The reader's view. A letter without one shows no board."""
    story: Sequence[Event] = ()
    """The events that the reader may see, since their last letter that showed the board."""
    notices: Sequence[Notice] = ()
    answer: Answer | None = None
    topics: Sequence[Literal["help", "rules", "history"]] = ()
    history: Sequence[Event] = ()
    """For the `history` topic: the reader's visible events from the start, less undone ones."""

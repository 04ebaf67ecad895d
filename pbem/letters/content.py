"""What goes into one letter. The service fills these in, and the templates put them in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto
from typing import Any, Literal

from pbem.messages import Message
from pbem.rules.event import Event
from pbem.rules.map import Map
from pbem.rules.moves import Fate
from pbem.rules.options import Options
from pbem.rules.view import View


class Kind(StrEnum):
    """Each has a file of this name in templates/letters/."""

    INVITATION = auto()
    YOUR_TURN = "your-turn"
    STATUS = auto()
    RESULT = auto()
    REJECTED = auto()
    REMINDER = auto()
    INFO = auto()
    MESSAGE = auto()
    RULING = auto()
    GAME_OVER = "game-over"
    DIGEST = auto()
    CONFIRMATION = auto()
    STANDINGS = auto()
    ALERT = auto()
    SIGN_IN = "sign-in"


WITH_BOARD = {
    Kind.YOUR_TURN,
    Kind.STATUS,
    Kind.RESULT,
    Kind.REMINDER,
    Kind.RULING,
    Kind.GAME_OVER,
    Kind.DIGEST,
}
"""These always show the board. Other kinds show it if their draft says so."""
ROUTINE = {Kind.STATUS, Kind.DIGEST, Kind.STANDINGS, Kind.SIGN_IN}
"""These wait in the outbox behind all others."""
PUBLIC_BODY = {Kind.INVITATION, Kind.ALERT}
PUBLIC_SUBJECT = {*WITH_BOARD, *PUBLIC_BODY, Kind.STANDINGS}
"""A host who plays may see these. Any other subject may be led by a notice for one reader."""

Presence = Literal["player", "away", "bot", "stand-in", "neutral"]


@dataclass(frozen=True)
class AnswerLine:
    number: int
    text: str
    outcome: Fate
    reason: Message | None = None
    understood: str = ""
    """The line's orders as the server would write them."""
    plain: bool = False
    """It was a plain sentence, so its writer should see how it was read."""


@dataclass(frozen=True)
class Answer:
    """How the reader's own mail was read."""

    lines: Sequence[AnswerLine] = ()
    proposal: Sequence[str] = ()
    """The orders that a reply of `yes` would run."""
    checked_only: bool = False
    offered_before: bool = False
    """The proposal is that of the answered letter, which is still open."""

    def abridged(self, most_chat: int) -> "Answer":
        """With every order and every mistake, but only the first lines of chat."""
        chat = [
            at
            for at, line in enumerate(self.lines)
            if line.outcome == Fate.IGNORED and not (line.reason or line.understood)
        ]
        dropped = set(chat[most_chat:])
        return replace(self, lines=[n for at, n in enumerate(self.lines) if at not in dropped])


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
    roles: Sequence[Presence]
    deadline: datetime | None
    clock: Mapping[str, Any]
    """length and grace in seconds, timezone, at, quiet, skip_weekends, holiday_days."""
    talk: str
    chain_head: str
    chain_length: int | None
    """A template gets None while there is fog, as it would count the hidden events."""
    public: View | None
    """A spectator's view. None before the game starts."""
    progress: Progress | None = None
    inviter: str | None = None
    note: str | None = None
    """The inviter's own words. It may have several lines."""
    is_public: bool = False
    """Anyone may see its web page."""
    prepared: bytes = b""
    """What `pictures.prepare` gave for the map. Without it, the first picture is slow."""
    levels: Mapping[int, str] = field(default_factory=dict)
    """Of the computer players, by seat."""


@dataclass(frozen=True)
class Said:
    """A player's message, as `history` shows it."""

    turn: int
    speaker: str
    to: Sequence[str]
    """Who got it in private. Empty if it was for everyone."""
    text: str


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
    notices: Sequence[Message] = ()
    answer: Answer | None = None
    topics: Sequence[Literal["help", "rules", "history"]] = ()
    history: Sequence[Event] = ()
    """For the `history` topic: the reader's visible events from the start, less undone ones."""
    talk: Sequence[Said] = ()
    """For the `history` topic: the latest messages that the reader may see, oldest first."""
    link: str | None = None
    """The web page of the letter's game or campaign, or where it signs its reader in."""

"""The letters that a transaction owes, while they are being filled in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pbem.letters.content import Answer, Kind
from pbem.messages import Message
from pbem.store.tables import Mail, Seat


@dataclass
class Draft:
    """The one letter that a reader gets from this transaction. Everything for them goes in it."""

    kind: Kind = Kind.INFO
    """What it is unless the game has bigger news for its reader. See dispatch.py."""
    notices: list[Message] = field(default_factory=list)
    shows_board: bool = False
    needed: bool = False
    """It goes even to a reader who asked for only what needs them."""
    personal: bool = False
    """It goes even to a reader who is out of the game."""
    answer: Answer | None = None
    topics: list[Literal["help", "rules", "history"]] = field(default_factory=list)
    proposal: list[str] = field(default_factory=list)
    """The orders, in the strict language, that a `yes` in reply would run."""
    confirms: bool = False
    """The proposal cannot be undone, so only that `yes` carries it out."""
    asks_about: int | None = None
    """The mail whose address a `yes` in reply would make an alias."""
    answers_to: int | None = None
    files: list[tuple[str, str, bytes]] = field(default_factory=list)
    """Name, content type and content."""
    wants_record: bool = False
    """The record is attached last, as it must reach the head that its own letter shows."""
    in_reply_to: str | None = None
    address: str | None = None
    """Where it goes, if not to the reader's usual address."""
    campaign_id: int | None = None
    link: str | None = None
    """The path of its web page, if that is not its game's."""
    for_page: Mail | None = None
    """The orders from the web page that it answers, which get a copy of the answer."""

    def tell(self, code: str, words: str = "", /, **facts: Any) -> None:
        """Add a notice. Its macro is in templates/notices/, and `words` are quoted under it."""
        self.notices.append(Message(code, facts, words))

    def with_board(self) -> None:
        """The reader must get this letter, and see the board in it."""
        self.shows_board = self.needed = True


class Drafts:
    """One game's drafts, at most one for each seat. They are sent when the transaction ends."""

    def __init__(self, seats: Sequence[Seat]) -> None:
        self._seats = seats
        self.by_seat: dict[int, Draft] = {}
        self.ruled = False
        """The host has made a ruling, of which everyone must hear."""
        self.silent = False
        """Nobody gets a letter."""

    def to(self, seat: Seat) -> Draft:
        return self.by_seat.setdefault(seat.id, Draft())

    def announce(
        self,
        code: str,
        words: str = "",
        /,
        *,
        needed: bool = False,
        but: Seat | None = None,
        **facts: Any,
    ) -> None:
        """Tell every seat the same thing."""
        for seat in self._seats:
            if seat is not but:
                self.to(seat).tell(code, words, **facts)
                self.to(seat).needed |= needed

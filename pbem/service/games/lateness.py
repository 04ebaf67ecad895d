"""Finds the turn that a mail came too late for, both for its answer and for the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from pbem.rules import events as e
from pbem.rules.event import Event
from pbem.rules.history import in_force
from pbem.service.core.game_log import MOVES_ON
from pbem.service.games.history import Entry
from pbem.store.tables import Letter


@dataclass(frozen=True)
class MissedTurn:
    """A turn, a round or a phase of the set-up that the server finished for a player."""

    timeout: e.TimedOut
    number: int
    at: datetime
    skipped: bool
    """The host had it played, whatever the deadline."""
    played: Sequence[Event]
    """What followed, up to the next turn. It is not filtered for any reader."""

    @property
    def deadline(self) -> datetime | None:
        """The one that was enforced."""
        if self.skipped or not self.timeout.deadline:
            return None
        return datetime.fromisoformat(self.timeout.deadline)


def missed_turn(entries: Sequence[Entry], seat: int, letter: Letter | None) -> MissedTurn | None:
    """The turn that ran out before a mail in reply to `letter` came, if it was meant for one.

    `entries` end where the mail came.
    """
    line = [entries[n] for n in in_force([entry.event for entry in entries])]
    theirs = [entry for entry in line if entry.event.get("seat") == seat]
    timeouts = [entry for entry in theirs if isinstance(entry.event, e.TimedOut)]
    if letter:
        timeouts = [entry for entry in timeouts if entry.at >= letter.created_at]
    # The set-up has several phases, all in turn 0.
    asked_for = (
        n for n in timeouts if letter and n.event.turn == letter.turn and n.number >= letter.told_to
    )
    found = next(asked_for, None)
    if found is None and timeouts:
        # It answers some other letter, or none, so it is for their latest turn.
        since = (n.event for n in line if n.number > timeouts[-1].number)
        found = None if any(_calls_on(event, seat) for event in since) else timeouts[-1]
    if found is None:
        return None
    assert isinstance(found.event, e.TimedOut)
    before = reversed(entries[: found.number])
    at_once = takewhile(lambda n: n.at == found.at and not isinstance(n.event, MOVES_ON), before)
    skipped = any(isinstance(n.event, e.Ruled) and n.event.action == "skip" for n in at_once)
    after = (entry.event for entry in line if entry.number > found.number)
    played = list(takewhile(lambda event: not isinstance(event, MOVES_ON), after))
    return MissedTurn(found.event, found.number, found.at, skipped, played)


def _calls_on(event: Event, seat: int) -> bool:
    return isinstance(event, MOVES_ON) and event.get("seat", seat) == seat

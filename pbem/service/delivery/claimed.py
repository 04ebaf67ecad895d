"""A letter that a daemon has taken from the outbox, and whether it is quick to write."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pbem.service.core.work import UnitOfWork
from pbem.store.event_log import load_data
from pbem.writing.briefs import Brief, Snapshot
from pbem.writing.odds import armies_to_weigh
from pbem.writing.stored import StoredLetter, WrittenLetter

# Past any of these, a letter can take a tenth of a second.
_MOST_EVENTS = 1_500
_MOST_DEFENDERS = 300
_MOST_TERRITORIES = 150
_LONGEST_BRIEF = 30_000


@dataclass
class ClaimedLetter:
    letter_id: int
    game_id: int | None
    sender: str
    recipient: str
    stored: StoredLetter | None
    """None if an earlier release has written it already."""
    written: WrittenLetter | None = None
    is_heavy: bool = False
    """It must be written by `service.written`, and apart from the quick ones."""


def claimed_letters(
    work: UnitOfWork, found: Sequence[tuple[Any, StoredLetter | bytes]]
) -> list[ClaimedLetter]:
    """From rows of the outbox and their parts. Light letters get their events too."""
    letters: list[ClaimedLetter] = []
    moments: dict[bytes | None, list[tuple[ClaimedLetter, StoredLetter]]] = {}
    for row, stored in found:
        letter = ClaimedLetter(row.id, row.game_id, row.envelope_from, row.recipient, None)
        letters.append(letter)
        if isinstance(stored, bytes):
            letter.written = WrittenLetter(stored, "")
        else:
            letter.stored = stored
            moments.setdefault(stored.snapshot, []).append((letter, stored))
    for snapshot, together in moments.items():
        try:
            _prepare(work, Snapshot.from_bytes(snapshot) if snapshot else None, together)
        except (ValueError, TypeError, KeyError):
            # A damaged one must fail alone, when it is written.
            for letter, _ in together:
                letter.is_heavy = True
    return letters


def _prepare(
    work: UnitOfWork, game: Snapshot | None, letters: Sequence[tuple[ClaimedLetter, StoredLetter]]
) -> None:
    """Weigh the letters of one moment, and load the events that the light ones share."""
    start = length = game.length if game else 0
    for letter, stored in letters:
        brief = Brief.from_bytes(stored.brief)
        first = brief.first_event_in(game) if game else 0
        letter.is_heavy = (
            brief.wants_record
            or length - first > _MOST_EVENTS
            or len(stored.brief) > _LONGEST_BRIEF
            or armies_to_weigh(brief.notices) + brief.armies_planned > _MOST_DEFENDERS
            or (game is not None and _has_a_large_map(work, game))
        )
        start = start if letter.is_heavy else min(start, first)
    events = load_data(work.session, letters[0][0].game_id or 0, start, length)
    for letter, stored in letters:
        if not letter.is_heavy:
            letter.stored = stored._replace(events=events)


def _has_a_large_map(work: UnitOfWork, game: Snapshot) -> bool:
    board, _ = work.server.stored_map(work.session, game.map_digest)
    return len(board.names) > _MOST_TERRITORIES

"""A letter as the outbox hands it over, and as it comes back written."""

from collections.abc import Sequence
from typing import NamedTuple

from pbem.rules.map import Map


class StoredLetter(NamedTuple):
    headers: bytes
    """All but the subject."""
    brief: bytes
    snapshot: bytes | None
    files: Sequence[bytes]
    """Attachments, as MIME."""
    events: tuple[bytes, ...] = ()
    """The game's last events up to the snapshot: at least those that the letter tells."""


class WrittenLetter(NamedTuple):
    message: bytes
    subject: str


class MapToDraw(NamedTuple):
    board: Map
    art: bytes
    prepared: bytes = b""

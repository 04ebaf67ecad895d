"""What every use case needs: settings, database, clock and randomness."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from sqlmodel import Session

from pbem.rules.map import Map
from pbem.settings import Settings
from pbem.store.database import Database
from pbem.store.tables import Secret, StoredMap

if TYPE_CHECKING:
    from pbem.letters.writer import Writer

_MAPS_KEPT = 32


class Server:
    def __init__(
        self,
        settings: Settings,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        self.settings = settings
        self.now = now
        self.random_bytes = random_bytes
        self.database = Database(settings.database, settings.home)
        with self.database.read() as session:
            self.secret = session.get_one(Secret, 1).key
        self.poll_mailbox: Callable[[], None] = lambda: None
        """A daemon that reads a mailbox puts its reader's bell here."""
        self._maps: dict[str, tuple[Map, bytes]] = {}

    @cached_property
    def writer(self) -> "Writer":
        # Commands that only show things start faster without the templates.
        from pbem.letters.writer import Writer

        return Writer(self.settings.templates)

    def new_salt(self) -> str:
        return self.random_bytes(8).hex()

    def stored_map(self, session: Session, digest: str) -> tuple[Map, bytes]:
        """A game's map and its art. They never change, so they are read once."""
        found = self._maps.get(digest)
        if found is None:
            row = session.get_one(StoredMap, digest)
            if len(self._maps) >= _MAPS_KEPT:
                self._maps.clear()
            found = self._maps[digest] = Map.from_json(row.definition), row.art
        return found

    def close(self) -> None:
        self.database.close()

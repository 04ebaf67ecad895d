"""Lets a transaction on SQLite think before it takes the database's one write lock.

Until its first write, it reads what is committed, as a transaction on PostgreSQL does. What it
works on is reserved against this process's other threads. Against other writers, it notes that
row's version, and starts again if the row has changed by the time that it has the lock.
"""

import threading
from collections.abc import Hashable
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from sqlalchemy import Connection, Executable
from sqlalchemy.exc import OperationalError
from sqlmodel import Session

KEY = "late lock"


class Overtaken(OperationalError):
    """Someone else has changed what the transaction read. Nothing was written."""

    def __init__(self) -> None:
        super().__init__(None, None, Exception("another transaction changed the game first"))


class Reservations:
    """What this process's threads are working on."""

    def __init__(self) -> None:
        self._taken: set[Hashable] = set()
        self._lock = threading.Lock()

    def take(self, what: Hashable) -> bool:
        with self._lock:
            is_free = what not in self._taken
            self._taken.add(what)
            return is_free

    def release(self, what: Hashable) -> None:
        self._taken.discard(what)


class LateLock:
    def __init__(
        self,
        connection: Connection,
        writers: AbstractContextManager[None],
        reservations: Reservations,
        stack: ExitStack,
    ) -> None:
        """What it comes to hold is released by the `stack`."""
        self._connection, self._writers = connection, writers
        self._reservations, self._stack = reservations, stack
        self._read: list[tuple[Executable, dict[str, Any], Any]] = []
        self.reserved: set[Hashable] = set()
        self.is_held = False

    def reserve(self, what: Hashable, version: Executable, values: dict[str, Any]) -> bool:
        """False if another thread has it. `version` reads the row that must not change."""
        if what not in self.reserved:
            if not self._reservations.take(what):
                return False
            self.reserved.add(what)
            self._stack.callback(self._reservations.release, what)
            self._read.append((version, values, self._connection.execute(version, values).all()))
        return True

    def hold(self) -> None:
        if not self.is_held:
            self.is_held = True
            self._stack.enter_context(self._writers)
            self._connection.exec_driver_sql("BEGIN IMMEDIATE")
            self.check()

    def check(self) -> None:
        for version, values, rows in self._read:
            if self._connection.execute(version, values).all() != rows:
                raise Overtaken


def late_lock(session: Session) -> LateLock | None:
    """The transaction's lock, if it is yet to take it."""
    lock: LateLock | None = session.info.get(KEY)
    return lock if lock and not lock.is_held else None


def hold(session: Session) -> None:
    """Take the write lock now, before reading something that must not change."""
    if lock := late_lock(session):
        lock.hold()

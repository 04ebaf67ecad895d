"""The lock that a daemon holds on a SQLite database."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pbem.errors import UserError


@contextmanager
def exclusive(database: Path | None) -> Iterator[None]:
    """SQLite has no row locks, so it takes one daemon at a time."""
    if database is None:
        yield
        return
    with database.with_name(f"{database.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"A daemon is running on {database}. Stop it first.") from None
        yield

"""Whole databases: consistent copies, within and between SQLite and PostgreSQL."""

import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, func, select
from sqlmodel import SQLModel

from pbem.errors import HostError
from pbem.store.database import Database
from pbem.store.tables import Game, Person

_ROWS_AT_ONCE = 200


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """A private, empty file that takes the target's place once it is whole and on disk."""
    with scratch_folder(target.parent) as folder:
        draft = folder / "draft"
        draft.touch(mode=0o600)
        yield draft
        put_in_place(draft, target)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    try:
        folder = tempfile.TemporaryDirectory(prefix=".pbem-", dir=parent)
    except OSError as error:
        raise HostError("cannot-write", folder=parent, why=error.strerror) from None
    with folder:
        yield Path(folder.name).absolute()


def put_in_place(draft: Path, target: Path) -> None:
    _sync(draft)
    draft.replace(target)
    _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache
            import fcntl

            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        else:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def snapshot(database: Database, target: Path) -> None:
    """Write the database of one moment as a SQLite file. Writers are not held up."""
    with atomically(target) as draft:
        if database.path is None:
            with closing(Database(f"sqlite:///{draft}")) as copy:
                replace_contents(database, copy)
            return
        try:
            with closing(sqlite3.connect(database.path, timeout=20)) as live:
                live.execute("VACUUM INTO ?", (str(draft),))
        except sqlite3.Error as error:
            raise HostError(
                "cannot-copy", database=database.name, folder=target.parent, error=error
            ) from None


def replace_contents(source: Database, target: Database) -> dict[str, int]:
    """Make the target hold the source's rows and no others, or else leave it as it was.

    Returns the number of rows in each table.
    """
    tables = SQLModel.metadata.sorted_tables
    with source.read() as reading, target.write() as writing:
        old, new = reading.connection(), writing.connection()
        _empty(new)
        return {table.name: copy_table(table, old, new) for table in tables}


def _empty(connection: Connection) -> None:
    tables = SQLModel.metadata.sorted_tables
    if connection.dialect.name == "sqlite":
        for table in reversed(tables):
            connection.execute(table.delete())
    else:
        connection.exec_driver_sql("TRUNCATE " + ", ".join(f'"{table.name}"' for table in tables))


def copy_table(table: Table, old: Connection, new: Connection) -> int:
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
    for rows in old.execute(query).mappings().partitions():
        new.execute(table.insert(), list(map(dict, rows)))
    if new.dialect.name != "sqlite" and (number := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(f'"{table.name}"', number.name)
        new.execute(select(func.setval(sequence, func.coalesce(func.max(number), 0) + 1, False)))
    had, has = (c.execute(select(func.count()).select_from(table)).scalar_one() for c in (old, new))
    if had != has:
        raise HostError("rows-lost", table=table.name, had=had, has=has)
    return has


def is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as file:
            return file.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def is_in_use(database: Database) -> bool:
    """Whether it has any person or game. One that was only set up and tested has neither."""
    with database.read() as session:
        return any(session.scalar(select(func.count()).select_from(t)) for t in (Person, Game))


def file_is_in_use(path: Path) -> bool:
    """`is_in_use` without opening a Database, which migrates. An unreadable file is in use."""
    if not path.exists() or not path.stat().st_size:
        return False
    try:
        with closing(sqlite3.connect(path)) as file:
            return bool(file.execute("SELECT 1 FROM person UNION SELECT 1 FROM game").fetchone())
    except sqlite3.Error:
        return True


def wipe_free_space(database: Database) -> bool:
    """Rebuild a SQLite file and empty its log, so that no deleted bytes are left in either.

    secure_delete would not do: it misses what was freed before it was turned on.
    """
    if database.path is None:
        return False
    try:
        with closing(sqlite3.connect(database.path, timeout=20, isolation_level=None)) as file:
            file.execute("VACUUM")
            busy, _, _ = file.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.OperationalError:
        return False
    return not busy

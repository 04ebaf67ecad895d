"""Opens the database, and hands out its transactions and its daemon's lock."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, QueuePool, create_engine, event, inspect, make_url
from sqlalchemy.engine.interfaces import DBAPICursor
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlmodel import Session

import pbem.store.campaign_tables  # noqa: F401 (so that SQLModel.metadata lists every table)
from pbem.errors import HostError, UserError
from pbem.platforms import try_to_lock
from pbem.store import late_lock
from pbem.store.dialects import even_out

SCHEMA = "0008"
"""The newest migration. Knowing it here spares most commands the import of Alembic."""
PASSING_FAULTS = (OperationalError, InterfaceError, PoolTimeout)
"""A locked, full or restarting database: nobody's fault, and worth another try."""
_BUSY_SECONDS = 20
# A machine that vanishes, at either end, must not hold a game's lock or a thread for hours.
_CONNECTION = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
_SESSION = f"""
    SET lock_timeout = '{_BUSY_SECONDS}s';
    SET tcp_keepalives_idle = 30;
    SET tcp_user_timeout = '60s';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""


class Database:
    """A SQLite or PostgreSQL database, migrated to the newest schema as it is opened."""

    def __init__(self, url: str, home: Path | None = None) -> None:
        """`home` is the folder that gets a copy of a PostgreSQL database before a migration."""
        self.path, self.home = sqlite_file(url), home
        self._writers: AbstractContextManager[None] = _Queue() if self.path else nullcontext()
        self.engine = even_out(_sqlite_engine(self.path) if self.path else _postgres_engine(url))
        self._writing = self.engine.execution_options(writing=True)
        self._thinking = self.engine.execution_options(thinking=True)
        self._reservations = late_lock.Reservations()
        try:
            self._bring_up_to_date()
        except DBAPIError as error:
            self.close()
            raise HostError(
                "cannot-open-database", database=self.name, why=cause_of(error)
            ) from None
        except UserError:
            self.close()
            raise

    @property
    def name(self) -> str:
        url = self.engine.url.difference_update_query(["password", "sslpassword"])
        return str(self.path or url.render_as_string(hide_password=True))

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A consistent view that blocks no writer."""
        with Session(self.engine, expire_on_commit=False) as session:
            if not self.path:
                session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, synced to disk when the block ends. Do not nest them."""
        with self._writers, Session(self._writing, expire_on_commit=False) as session:
            # Any wait for the database comes now, before the caller reads the clock.
            session.connection()
            yield session
            session.commit()

    @contextmanager
    def write_late(self) -> Iterator[Session]:
        """`write`, for work that may think for long. It can raise `late_lock.Overtaken`."""
        if not self.path:
            with self.write() as session:
                yield session
            return
        with ExitStack() as stack, Session(self._thinking, expire_on_commit=False) as session:
            connection = session.connection()
            lock = late_lock.LateLock(connection, self._writers, self._reservations, stack)
            session.info[late_lock.KEY] = lock
            connection.execution_options(late_lock=lock)
            try:
                yield session
            except Exception:
                if not lock.is_held and session.is_active:
                    lock.check()  # the fault may come of rows read on both sides of a change
                raise
            session.commit()

    def close(self) -> None:
        self.engine.dispose()

    def _bring_up_to_date(self) -> None:
        with self.engine.connect() as connection:
            current = None
            if inspect(connection).has_table("alembic_version"):
                current = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
        if current != SCHEMA:
            from pbem.store.upgrade import upgrade

            upgrade(self, current)
        if self.path:
            with closing(self.engine.raw_connection()) as raw:
                _switch_to_wal(raw.cursor())


def _switch_to_wal(cursor: DBAPICursor) -> None:
    """SQLite does not wait for a busy database here, as it does for other statements."""
    gives_up = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            cursor.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > gives_up:
                raise OperationalError(None, None, error) from None
        time.sleep(0.05)


def sqlite_file(url: str) -> Path | None:
    return Path(url.removeprefix("sqlite:///")) if url.startswith("sqlite") else None


def cause_of(error: Exception) -> str:
    """The database's own words, without the statement and its values."""
    return " ".join(str(getattr(error, "orig", None) or error).split())[:300]


def _sqlite_engine(path: Path) -> Engine:
    try:
        # SQLite gives its side files the same rights.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise HostError("cannot-create-database", path=path, why=error.strerror) from None
    engine = create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        ),
        poolclass=QueuePool,
        pool_use_lifo=True,
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        # On macOS a plain fsync leaves the data in the drive's cache. Elsewhere this does nothing.
        connection.execute("PRAGMA fullfsync = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Any) -> None:
        # A writer takes the lock before it reads, or two could build on the same old row.
        options = connection.get_execution_options()
        if not options.get("thinking"):
            connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writing") else "BEGIN")

    @event.listens_for(engine, "before_cursor_execute")
    def lock_before_writing(connection: Any, _: Any, statement: str, *__: Any) -> None:
        lock = connection.get_execution_options().get("late_lock")
        if lock and not statement.startswith("SELECT"):
            lock.hold()

    return engine


def _postgres_engine(url: str) -> Engine:
    try:
        engine = create_engine(
            make_url(url).set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args=_CONNECTION,
        )
    except ImportError:
        raise HostError("no-postgres-driver") from None
    except (ArgumentError, ValueError):
        raise HostError("bad-database-url") from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute(_SESSION)
        connection.commit()

    return engine


class _Queue(AbstractContextManager[None]):
    """A first-come, first-served lock. SQLite's own would let a busy sweep starve the listener."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: deque[object] = deque()

    def __enter__(self) -> None:
        ticket = object()
        with self._changed:
            self._waiting.append(ticket)
            self._changed.wait_for(lambda: self._waiting[0] is ticket)

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._waiting.popleft()
            self._changed.notify_all()


@contextmanager
def exclusive(database: Path | None) -> Iterator[None]:
    """Hold a SQLite database's lock file. It has no row locks, so it takes one daemon at a time."""
    if database is None:
        yield
        return
    with database.with_name(f"{database.name}.lock").open("w") as lock:
        if not try_to_lock(lock.fileno()):
            raise HostError("daemon-running", database=database)
        yield

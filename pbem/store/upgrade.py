"""Runs the migrations, after saving a copy of the database as it was."""

import os
import secrets
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, create_engine, inspect
from sqlalchemy.exc import OperationalError
from sqlalchemy.pool import NullPool
from sqlmodel import Session

from pbem.errors import HostError
from pbem.store.copying import atomically, copy_table, snapshot
from pbem.store.database import Database
from pbem.store.tables import Secret

BACKED_UP = "PBEM_BACKED_UP"
"""The variable by which a host says that they have a backup of their own."""
_MIGRATION_LOCK = 0x7062656D


def alembic_config() -> Config:
    config = Config()
    folder = Path(__file__).parent / "migrations"
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def known_schemas() -> list[str]:
    """The revisions of all migrations, newest first."""
    scripts = ScriptDirectory.from_config(alembic_config())
    return [script.revision for script in scripts.walk_revisions()]


def upgrade(database: Database, current: str | None) -> None:
    known = known_schemas()
    if current and current not in known:
        raise HostError("newer-database", database=database.name, schema=current)
    with database.engine.connect().execution_options(writing=True) as connection:
        # SQLite changes a table by copying and dropping it, which its foreign keys would forbid.
        if database.path:
            connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
        try:
            with connection.begin():
                _migrate(database, connection, known[0])
        finally:
            connection.invalidate()


def _migrate(database: Database, connection: Connection, newest: str) -> None:
    if not database.path:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    tables = inspect(connection).get_table_names()
    if tables and "alembic_version" not in tables:
        raise HostError("foreign-database", database=database.name)
    # Asked again under the lock: another process may have been quicker.
    current = MigrationContext.configure(connection).get_current_revision()
    if database.path and current not in (None, newest):
        snapshot(database, database.path.with_name(f"{database.path.name}.{current}.bak"))
    elif database.home and current and current != newest and not os.environ.get(BACKED_UP):
        _save_postgres(connection, current, database.home / f"pbem-postgres.{current}.bak")
    _run_migrations(connection, "head")
    with Session(connection) as session:
        if not session.get(Secret, 1):
            session.add(Secret(key=secrets.token_bytes(32)))
            session.flush()


def _run_migrations(connection: Connection, revision: str) -> None:
    config = alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def _save_postgres(old: Connection, schema: str, target: Path) -> None:
    """Write the database as a SQLite file of its old schema, which the old pbem can move back."""
    found = MetaData()
    found.reflect(old)
    tables = [table for table in found.tables.values() if table.name != "alembic_version"]
    names = ", ".join(f'"{table.name}"' for table in tables)
    old.exec_driver_sql(f"LOCK TABLE {names} IN SHARE MODE")
    old.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")  # SQLite keeps no zone
    try:
        with (
            atomically(target) as draft,
            create_engine(f"sqlite:///{draft}", poolclass=NullPool).begin() as new,
        ):
            _run_migrations(new, schema)
            for table in tables:
                copy_table(table, old, new)
    except (HostError, OSError, OperationalError):
        raise HostError("back-up-first", target=target, variable=BACKED_UP) from None

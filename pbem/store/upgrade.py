"""Runs the migrations, after a backup where that is in our power."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import inspect
from sqlmodel import Session

from pbem.errors import UserError
from pbem.store.tables import Secret

if TYPE_CHECKING:
    from pbem.store.database import Database

_MIGRATION_LOCK = 0x7062656D


def alembic_config() -> Config:
    config = Config()
    folder = Path(__file__).parent / "migrations"
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def upgrade(database: "Database", current: str | None) -> None:
    config = alembic_config()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if current and current not in known:
        raise UserError(
            f"The database {database.name} comes from a newer pbem (schema {current}), and was "
            "left untouched. Upgrade pbem, or restore a backup made with this version."
        )
    if current and database.path:
        copy_sqlite(database.path, database.path.with_name(f"{database.path.name}.{current}.bak"))
    with database.engine.execution_options(writing=True).begin() as connection:
        if not database.path:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        tables = inspect(connection).get_table_names()
        if tables and "alembic_version" not in tables:
            raise UserError(
                f"The database {database.name} holds another program's tables. "
                "Point `database` in the settings at a new or empty one."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        with Session(connection) as session:
            if not session.get(Secret, 1):
                session.add(Secret(key=secrets.token_bytes(32)))
                session.flush()


def copy_sqlite(source: Path, target: Path) -> None:
    """A consistent copy, even while a daemon writes to the source."""
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(target)) as copy:
        live.backup(copy)

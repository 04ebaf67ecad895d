import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect
from sqlmodel import SQLModel

from pbem.errors import UserError
from pbem.store.database import SCHEMA, Database
from pbem.store.upgrade import known_schemas
from tests.support.stored import oldest_schema


def query(path, statement):
    with closing(sqlite3.connect(path)) as file, file:
        return file.execute(statement).fetchall()


@pytest.fixture
def oldest(tmp_path):
    path = oldest_schema(tmp_path / "old.db")
    query(path, "INSERT INTO secret VALUES (1, x'2a')")
    return path


def test_the_schema_constant_is_the_newest_migration():
    assert known_schemas()[0] == SCHEMA


def test_the_migrations_make_the_tables_as_declared(database_url):
    with closing(Database(database_url)) as database, database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
        # Alembic does not compare the conditions of partial indexes.
        option = f"{connection.dialect.name}_where"
        for table in SQLModel.metadata.sorted_tables:
            made = inspect(connection).get_indexes(table.name)
            assert {i["name"] for i in made if option in i.get("dialect_options", {})} == {
                index.name for index in table.indexes if index.dialect_kwargs[option] is not None
            }


def test_an_upgrade_follows_a_private_backup(oldest):
    with closing(Database(f"sqlite:///{oldest}")) as database, database.engine.connect() as opened:
        assert opened.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
    (backup,) = oldest.parent.glob("*.bak")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert query(backup, "SELECT * FROM alembic_version") == [(known_schemas()[-1],)]
    assert query(oldest, "SELECT * FROM alembic_version") == [(SCHEMA,)]
    assert query(backup, "SELECT key FROM secret") == query(oldest, "SELECT key FROM secret")


def test_a_failed_upgrade_changes_nothing(oldest):
    query(oldest, "CREATE TABLE member (in_the_way)")
    before = query(oldest, "SELECT * FROM sqlite_master")
    with pytest.raises(UserError, match="already exists"):
        Database(f"sqlite:///{oldest}")
    assert query(oldest, "SELECT * FROM sqlite_master") == before


def test_a_new_database_needs_no_backup_and_is_private(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'new.db'}")) as database, database.write():
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert modes == dict.fromkeys(("new.db", "new.db-wal", "new.db-shm"), 0o600)


def test_a_newer_database_is_refused(database_url):
    with closing(Database(database_url)) as database:
        with database.write() as session:
            session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(UserError, match="newer pbem"):
            Database(database_url)


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_newer_file_is_left_byte_for_byte(oldest, journal):
    query(oldest, f"PRAGMA journal_mode = {journal}")
    query(oldest, "UPDATE alembic_version SET version_num = '9999'")
    before = oldest.read_bytes()
    with pytest.raises(UserError, match="newer pbem"):
        Database(f"sqlite:///{oldest}")
    assert {path: path.read_bytes() for path in oldest.parent.iterdir()} == {oldest: before}

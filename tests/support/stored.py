"""Databases to compare, to search or to upgrade."""

from alembic import command
from sqlalchemy import create_engine
from sqlmodel import SQLModel

from pbem.store.upgrade import alembic_config, known_schemas


def oldest_schema(path):
    """An empty SQLite file that has had only the first migration."""
    engine, config = create_engine(f"sqlite:///{path}"), alembic_config()
    with engine.begin() as config.attributes["connection"]:
        command.upgrade(config, known_schemas()[-1])
    engine.dispose()
    return path


def contents(database):
    with database.read() as session:
        return {
            table.name: sorted(session.connection().execute(table.select()), key=repr)
            for table in SQLModel.metadata.sorted_tables
        }

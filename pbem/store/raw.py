"""Reads a SQLite database without SQLAlchemy, whose import is most of a short command's time."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

Select = Callable[..., list[Any]]
"""Runs a query with its values. The rows have their columns as attributes."""

_MIGRATIONS = Path(__file__).parent / "migrations" / "versions"

# By the type that a column is declared with. Only a connection that asks for them gets them.
sqlite3.register_converter("JSON", json.loads)
sqlite3.register_converter("BOOLEAN", lambda stored: stored != b"0")
sqlite3.register_converter(
    "DATETIME", lambda stored: datetime.fromisoformat(stored.decode()).replace(tzinfo=UTC)
)


@contextmanager
def read_raw(path: Path) -> Iterator[Select]:
    """A consistent view. Raises `sqlite3.Error` if the file is missing, busy or not up to date."""
    # Not read-only, since only a connection that may write removes the side files as it closes.
    uri = f"{path.absolute().as_uri()}?mode=rw"
    opened = sqlite3.connect(uri, uri=True, timeout=0, detect_types=sqlite3.PARSE_DECLTYPES)
    with closing(opened) as connection:

        def select(query: str, *values: object) -> list[Any]:
            rows = connection.execute(query, values)
            names = [column[0] for column in rows.description]
            return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in rows]

        connection.execute("BEGIN")
        newest = max(file.name[:4] for file in _MIGRATIONS.glob("[0-9]*.py"))
        if connection.execute("SELECT * FROM alembic_version").fetchall() != [(newest,)]:
            raise sqlite3.DatabaseError("another schema")
        yield select

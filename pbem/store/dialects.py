"""Makes SQLite and PostgreSQL behave alike, where pbem would notice a difference."""

import sqlite3
from typing import Any

from sqlalchemy import Engine, event, func, select
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlmodel import Session

from pbem.store.late_lock import hold

# PostgreSQL's manual, appendix A.
_PAST_A_LIMIT = "54"
_READ_ONLY_OR_CUT_OFF = ("25006", "25P03")


def even_out(engine: Engine) -> Engine:
    event.listen(engine, "before_cursor_execute", _with_storable_values, retval=True)
    event.listen(engine, "handle_error", _reclassified)
    return engine


def lock_name(session: Session, name: str) -> None:
    """Lock what has no row yet, until the transaction ends. SQLite's one writer has it all."""
    if session.get_bind().dialect.name != "sqlite":
        session.connection().execute(select(func.pg_advisory_xact_lock(func.hashtext(name))))
    hold(session)


def _with_storable_values(
    connection: Any, cursor: Any, statement: str, values: Any, context: Any, many: bool
) -> tuple[str, Any]:
    rows = [*map(_storable_row, values)] if type(values) is list else _storable_row(values)
    return statement, rows


def _storable_row(row: Any) -> Any:
    if isinstance(row, dict):
        return {key: _storable(v) if type(v) is str else v for key, v in row.items()}
    return tuple([_storable(v) if type(v) is str else v for v in row])


def _storable(text: str) -> str:
    """PostgreSQL takes no NUL in text, and neither takes half of a surrogate pair."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "")


def _reclassified(context: ExceptionContext) -> Exception | None:
    """Sort errors so that only those that can pass are OperationalErrors, which are retried."""
    error = context.original_exception
    state = getattr(error, "sqlstate", None) or ""
    if state in _READ_ONLY_OR_CUT_OFF:
        return OperationalError(None, None, error)
    if state.startswith(_PAST_A_LIMIT) or (
        getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    ):
        return DatabaseError(None, None, error)
    return None

"""Named moments: when something last happened, and caps on how often it may."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.dialects.postgresql import insert as postgres_insert
from sqlalchemy.dialects.sqlite import insert as sqlite_insert
from sqlmodel import Session, col, delete, select

from pbem.store.dialects import lock_name
from pbem.store.tables import Mark


def _upsert(insert: Any) -> Any:
    new = {"at": insert.excluded.at, "value": insert.excluded.value}
    return insert.on_conflict_do_update(index_elements=["name"], set_=new)


_UPSERTS = {"sqlite": _upsert(sqlite_insert(Mark)), "postgresql": _upsert(postgres_insert(Mark))}


def marked_at(session: Session, name: str) -> datetime | None:
    return session.exec(select(Mark.at).where(Mark.name == name)).first()


def set_mark(session: Session, name: str, at: datetime, value: str = "") -> None:
    connection = session.connection()
    connection.execute(_UPSERTS[connection.dialect.name], {"name": name, "at": at, "value": value})


def clear_mark(session: Session, name: str) -> None:
    session.exec(delete(Mark).where(col(Mark.name) == name))


def within_cap(session: Session, name: str, now: datetime, most: int, period: timedelta) -> bool:
    """Count one more use, unless there have been `most` in the current period."""
    lock_name(session, f"cap:{name}")
    found = session.exec(select(Mark.at, Mark.value).where(Mark.name == f"cap:{name}")).first()
    ends, used = (found[0], int(found[1])) if found and found[0] > now else (now + period, 0)
    if used < most:
        set_mark(session, f"cap:{name}", ends, str(used + 1))
    return used < most

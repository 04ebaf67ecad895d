"""Checks the database, and watches a running daemon's inbox for the test letter."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy.exc import DBAPIError
from sqlmodel import col, func, select

from pbem.daemon.doctor.finding import FAILED, OK, WARNING, Finding
from pbem.daemon.doctor.probe import Look, Probe
from pbem.errors import UserError
from pbem.mail.arrival import Arrival
from pbem.service.upkeep.health import count_parked
from pbem.store.database import Database, cause_of
from pbem.store.tables import Mail


def check_database(url: str, home: Path) -> Finding:
    try:
        with contextlib.closing(Database(url, home)) as database, database.write() as session:
            parked = {kind: count for kind, count in count_parked(session).items() if count}
    except UserError as error:
        return Finding("database", FAILED, str(error))
    except DBAPIError as error:
        fix = "Check that this user may write to it, and that no other program keeps it locked."
        return Finding("database", FAILED, cause_of(error), fix)
    if parked:
        counts = "; ".join(f"{kind}s parked after an error: {n}" for kind, n in parked.items())
        fix = f"See them with {' and '.join(f'`pbem {kind} list`' for kind in parked)}."
        return Finding("database", WARNING, f"{database.name} is open; {counts}", fix)
    return Finding("database", OK, f"{database.name} is open and up to date")


@contextlib.contextmanager
def watching_inbox(url: str, probe: Probe) -> Iterator[Look]:
    """Give a function that looks for the test letter by content, as its address may be lost."""
    with contextlib.closing(Database(url)) as database:
        with database.read() as session:
            last = session.exec(select(func.max(Mail.id))).one() or 0

        def look() -> tuple[Arrival, bool] | None:
            since = select(Mail).where(Mail.id > last, col(Mail.game_id).is_(None))
            with database.read() as session:
                for mail in session.exec(since.order_by(col(Mail.id))):
                    if mail.raw and probe.is_in(mail.raw):
                        recipients = (probe.address,) if mail.purpose == "probe" else ()
                        return Arrival(mail.raw, mail.envelope_from, recipients), False
            return None

        yield look

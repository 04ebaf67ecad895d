"""The secrets of sign-in links and of cookies. Only their digests are stored."""

import base64
import hashlib
from datetime import timedelta

from sqlalchemy import delete
from sqlmodel import Session, col

from pbem.service.core.work import UnitOfWork
from pbem.store.tables import Login, Person

LINK_LASTS = timedelta(minutes=30)
COOKIE_LASTS = timedelta(days=30)


def new_login(work: UnitOfWork, person: Person, leads_to: str | None = None) -> str:
    """The secret of a new link to that page, or else of a new cookie."""
    # In the shape of a reply token, which logs and the host's views leave out.
    secret = base64.b32encode(work.server.random_bytes(25)).decode().lower()
    work.session.add(
        Login(
            digest=_digest(secret),
            person_id=person.id,
            stamp=_stamp(person),
            leads_to=leads_to,
            expires_at=work.now + (LINK_LASTS if leads_to else COOKIE_LASTS),
        )
    )
    return secret


def find_login(work: UnitOfWork, secret: str, is_link: bool) -> tuple[Login, Person] | None:
    """The link or cookie with this secret, and whose it is, if it still holds."""
    login = work.session.get(Login, _digest(secret))
    if login is None or bool(login.leads_to) != is_link or login.expires_at <= work.now:
        return None
    person = work.session.get_one(Person, login.person_id)
    return (login, person) if login.stamp == _stamp(person) else None


def end_login(session: Session, secret: str) -> bool:
    """False if it had ended already."""
    gone = delete(Login).where(col(Login.digest) == _digest(secret))
    return session.connection().execute(gone).rowcount > 0


def end_logins(session: Session, person: Person) -> None:
    session.exec(delete(Login).where(col(Login.person_id) == person.id))


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _stamp(person: Person) -> bytes:
    return _digest(f"{person.salt} {person.address}")

"""Signing in by a mailed link."""

from datetime import timedelta

from sqlalchemy import func
from sqlmodel import select

from pbem.addresses import clean_address
from pbem.letters.content import Kind
from pbem.log import log
from pbem.service.core import logins
from pbem.service.core.drafts import Draft
from pbem.service.core.people import person_at
from pbem.service.core.server import Server
from pbem.service.core.work import UnitOfWork, read_only
from pbem.service.delivery.outbox import sent_in_a_day
from pbem.service.outgoing.posting import post_alone
from pbem.service.transaction import transaction
from pbem.store.marks import within_cap
from pbem.store.tables import QUEUED, Letter, Person

LINKS_AN_HOUR, LINKS_A_DAY = 3, 10
"""For one person."""
ALL_LINKS_AN_HOUR = 100
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


def mail_link(server: Server, address: str, leads_to: str) -> None:
    """Mail a link to whoever has this address, if anyone has and the caps allow."""
    try:
        address = clean_address(address)
    except ValueError:
        return
    with read_only(server) as work:  # so that a stranger costs the mail no write
        if not person_at(work.session, address):
            return
    with transaction(server) as work:
        person = person_at(work.session, address)
        if not (person and person.gets_mail):
            return
        if not _within_caps(work, person):
            log("sign-in capped", person=person.id)
            return
        secret = logins.new_login(work, person, leads_to)
        post_alone(work, person, Draft(Kind.SIGN_IN, link=f"/sign-in/{secret}"))


def _within_caps(work: UnitOfWork, person: Person) -> bool:
    caps = [
        (f"sign-in hour {person.id}", LINKS_AN_HOUR, _HOUR),
        (f"sign-in day {person.id}", LINKS_A_DAY, _DAY),
        ("sign-in hour", ALL_LINKS_AN_HOUR, _HOUR),
    ]
    # Under a daily limit they have a tenth at most, and none of its last quarter.
    if limit := work.server.settings.relay.daily_limit:
        waiting = work.session.exec(select(func.count()).select_from(Letter).where(QUEUED)).one()
        if sent_in_a_day(work) + waiting >= limit * 3 / 4:
            return False
        caps.append(("sign-in day", max(1, limit // 10), _DAY))
    return all(within_cap(work.session, name, work.now, most, span) for name, most, span in caps)


def name_behind_link(server: Server, secret: str) -> str | None:
    with read_only(server) as work:
        found = logins.find_login(work, secret, is_link=True)
    return found[1].name if found else None


def use_link(server: Server, secret: str) -> tuple[str, str] | None:
    """Spend a link. Returns the cookie's secret, and the page to open."""
    if name_behind_link(server, secret) is None:
        return None
    with transaction(server) as work:
        found = logins.find_login(work, secret, is_link=True)
        if not (found and logins.end_login(work.session, secret)):
            return None
        link, person = found
        return logins.new_login(work, person), link.leads_to or "/"


def signed_in(work: UnitOfWork, cookie: str | None) -> Person | None:
    found = logins.find_login(work, cookie, is_link=False) if cookie else None
    return found[1] if found else None


def sign_out(server: Server, cookie: str) -> None:
    with server.database.write() as session:
        logins.end_login(session, cookie)

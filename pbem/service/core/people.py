"""People, their addresses, and their leaving."""

import hashlib
import unicodedata
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, update
from sqlmodel import Session, col, select

from pbem.addresses import clean_address, comparable
from pbem.errors import Invalid
from pbem.service.core.seated import NEUTRAL
from pbem.service.core.server import Server
from pbem.service.core.tokens import read_address
from pbem.store.campaign_tables import Campaign, Member
from pbem.store.dialects import lock_name
from pbem.store.statuses import GameStatus, MemberStatus, PersonStatus, Role
from pbem.store.tables import QUEUED, Alias, Game, Letter, Person, Seat

LONGEST_NAME = 30


def clean_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not name.isprintable() or not 0 < len(name) <= LONGEST_NAME or set(name) & set(";@"):
        raise Invalid("bad-player-name", text=text, most=LONGEST_NAME)
    if name.casefold() == NEUTRAL.casefold():
        raise Invalid("neutral-name", name=NEUTRAL)
    return name


def player_address(server: Server, text: str) -> str:
    """An address in its stored form, unless it is malformed or the server's own."""
    try:
        address = clean_address(text)
    except ValueError:
        raise Invalid("bad-address", text=text) from None
    if read_address(server.settings, address):
        raise Invalid("own-address", address=address)
    return address


def address_key(address: str | None) -> str:
    """A digest of an address, for a cap's name, so that the address itself is not kept."""
    return hashlib.sha256((address or "").encode()).hexdigest()[:16]


def person_at(session: Session, address: str | None) -> Person | None:
    return session.exec(select(Person).join(Alias).where(Alias.address == address)).first()


def enrol(server: Server, session: Session, name: str, address: str) -> Person:
    """The person with this address, who is added if new."""
    person = check_reachable(server, session, address)
    if person is None:
        lock_name(session, "new people")
        person = check_reachable(server, session, address)
    if person is None:
        address = player_address(server, address)
        person = Person(name=name, address=address, salt=server.new_salt())
        session.add(person)
        session.flush()
        session.add(Alias(address=address, person_id=person.id))
    return person


def check_reachable(server: Server, session: Session, address: str) -> Person | None:
    """The person at an address that may be written to, if there is one yet."""
    address = player_address(server, address)
    person = person_at(session, address)
    if person and not person.gets_mail:
        raise Invalid(
            "gets-no-mail", address=address, status=person.status, server=server.settings.address
        )
    return person


def addresses_of(session: Session, people: Sequence[int]) -> Sequence[str]:
    return session.exec(select(Alias.address).where(col(Alias.person_id).in_(people))).all()


def live_seats(session: Session, person: Person) -> Sequence[tuple[Seat, Game]]:
    query = select(Seat, Game).join(Game, col(Seat.game_id) == Game.id)
    mine = query.where(Seat.person_id == person.id, Seat.role != Role.VACANT)
    return session.exec(mine.where(Game.status != GameStatus.FINISHED).order_by(col(Game.id))).all()


def may_organise(server: Server, address: str) -> bool:
    allowed = {comparable(entry.lstrip("*@")) for entry in server.settings.organisers}
    return address in allowed or address.rpartition("@")[2] in allowed


def stop_mail(
    session: Session, person: Person, status: PersonStatus, now: datetime, keep_seats: bool = False
) -> None:
    """End all mail to a person. Each of their games frees or keeps the seat when it next wakes."""
    theirs = select(Seat.game_id).where(Seat.person_id == person.id)
    wake_games(session, now, col(Game.id).in_(theirs))
    person.status, person.keeps_seats = status, keep_seats
    _drop_from_campaigns(session, person, now)
    unsent = update(Letter).where(QUEUED, col(Letter.person_id) == person.id)
    session.exec(unsent.values(status="failed", detail=f"the address is {status}"))


def _drop_from_campaigns(session: Session, person: Person, now: datetime) -> None:
    """Take the person off every roster, so that turning mail back on seats them nowhere."""
    listed = col(Member.status).in_(
        (MemberStatus.INVITED, MemberStatus.PLAYING, MemberStatus.SITTING_OUT, MemberStatus.ABSENT)
    )
    theirs = (col(Member.person_id) == person.id) & listed
    which = col(Campaign.id).in_(select(Member.campaign_id).where(theirs))
    session.exec(update(Campaign).where(which).values(wake_at=now))
    session.exec(update(Member).where(theirs).values(status="dropped"))


def wake_games(session: Session, now: datetime, *which: ColumnElement[bool]) -> None:
    """Have the sweep look at games that something outside them has touched."""
    live = update(Game).where(col(Game.status) != GameStatus.FINISHED, *which)
    session.exec(live.values(nudged=True, wake_at=now))

"""Finds the rows that are about one person, and gives them as JSON."""

import base64
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, func, or_
from sqlalchemy.orm import class_mapper
from sqlmodel import Session, SQLModel, col, select

from pbem.addresses import clean_address
from pbem.errors import HostError
from pbem.files import suggest
from pbem.log import without_tokens
from pbem.service.core.aliases import aliases_of, owner_of_alias
from pbem.service.core.people import addresses_of, person_at
from pbem.service.core.server import Server
from pbem.service.games.reports import iso
from pbem.service.written import message_of
from pbem.store.campaign_tables import Adjustment, Campaign, Fixture, Member
from pbem.store.statuses import GameStatus, PersonStatus, Role
from pbem.store.tables import Alias, Dispute, Game, Letter, Mail, Note, Person, Seat

# These would let a reader of the export play as the person, or are of use to the server alone.
_WITHHELD = {"salt", "queued_salt", "token", "ref", "revoked", "key", "inline", "attached", "lane"}


@dataclass(frozen=True)
class Correspondent:
    """Someone about whom data is held. A stranger has mail and letters, but no Person."""

    person: Person | None
    addresses: list[str]

    @property
    def id(self) -> int:
        return self.person.id if self.person else 0

    @property
    def mails(self) -> ColumnElement[bool]:
        senders = col(Mail.sender), func.lower(Mail.envelope_from)
        return or_(col(Mail.person_id) == self.id, *(s.in_(self.addresses) for s in senders))

    @property
    def letters(self) -> ColumnElement[bool]:
        return or_(col(Letter.person_id) == self.id, col(Letter.recipient).in_(self.addresses))

    def game_ids(self, session: Session) -> set[int]:
        """The games that they have been in, even if their seat has since gone to someone else."""
        return {
            game_id
            for table in SQLModel.metadata.sorted_tables
            if {"person_id", "game_id"} <= set(table.c.keys())
            for game_id in session.exec(
                select(table.c.game_id).where(table.c.person_id == self.id).distinct()
            )
            if game_id
        }

    def campaign_ids(self, session: Session) -> set[int]:
        """The campaigns that they have been in, as a member or in one of the games."""
        games = col(Fixture.game_id).in_(self.game_ids(session))
        return {
            *session.exec(select(Member.campaign_id).where(Member.person_id == self.id)),
            *session.exec(select(Fixture.campaign_id).where(games)),
        }

    def former_names_and_addresses(self, session: Session) -> set[str]:
        """Those that a campaign's host has corrected."""
        lists = session.exec(select(Member.formerly).where(Member.person_id == self.id))
        return {one for former in lists for one in former}

    def disputes(self, session: Session) -> list[Dispute]:
        holds_seat = select(Seat.id).where(
            Seat.id == Dispute.seat_id, Seat.person_id == self.id, Seat.since <= Dispute.length
        )
        opened_it = select(Mail.id).where(
            Mail.game_id == Dispute.game_id,
            Mail.seat_id == Dispute.seat_id,
            Mail.person_id == self.id,
            col(Dispute.length).between(Mail.first_event, Mail.last_event),
        )
        return list(session.exec(select(Dispute).where(holds_seat.exists() | opened_it.exists())))


def find_correspondent(session: Session, text: str) -> Correspondent:
    try:
        address = clean_address(text)
    except ValueError as error:
        raise HostError("bad-address-given", error=error) from None
    person = person_at(session, address)
    if person := person or session.get(Person, owner_of_alias(session, address) or 0):
        theirs = [*addresses_of(session, [person.id]), *aliases_of(session, [person.id])]
        return Correspondent(person, theirs)
    stranger = Correspondent(None, [address])
    mail, letter = select(Mail.id).where(stranger.mails), select(Letter.id).where(stranger.letters)
    if session.exec(mail.limit(1)).first() or session.exec(letter.limit(1)).first():
        return stranger
    hint = suggest(address, session.exec(select(Alias.address).limit(5000)))
    raise HostError("nothing-held", address=address, hint=hint)


def list_people(server: Server) -> list[dict[str, Any]]:
    with server.database.read() as session:
        people: dict[int | None, dict[str, Any]] = {
            person.id: {"name": person.name, "address": person.address, "standing": person.status}
            | {"addresses": [], "games": []}
            for person in session.exec(select(Person).order_by(col(Person.id)))
        }
        for alias in session.exec(select(Alias).order_by(col(Alias.address))):
            people[alias.person_id]["addresses"].append(alias.address)
        seats = select(Seat.person_id, Game.name).join(Game, col(Seat.game_id) == Game.id)
        live = seats.where(
            Game.status != GameStatus.FINISHED, col(Seat.role).not_in((Role.VACANT, Role.BOT))
        )
        for person_id, game in session.exec(live.order_by(col(Game.id))):
            if person_id:
                people[person_id]["games"].append(game)
    return [person for person in people.values() if person["standing"] != PersonStatus.ERASED]


def export_person(server: Server, address: str) -> dict[str, Any]:
    """All that is held about an address, but for what would let a reader play as its owner."""
    with server.database.read() as session:
        who = find_correspondent(session, address)
        games = who.game_ids(session)
        mails = session.exec(select(Mail).where(who.mails).order_by(col(Mail.id)))
        letters = session.exec(select(Letter).where(who.letters).order_by(col(Letter.id)))
        held: dict[str, Any] = {
            "exported_at": iso(server.now()),
            "person": _shown(_columns(who.person)) if who.person else None,
            "addresses": who.addresses,
            "mail": [_shown(dict(mail)) for mail in mails],
            "letter": [
                _shown(_columns(n) | {"raw": message_of(server, session, n)}) for n in letters.all()
            ],
            "dispute": [_shown(dict(case)) for case in who.disputes(session)],
        }
        for table in SQLModel.metadata.sorted_tables:
            if "person_id" in table.c and table.name not in (*held, "alias"):
                rows = session.connection().execute(table.select().filter_by(person_id=who.id))
                held[table.name] = [_shown(dict(row)) for row in rows.mappings()]
        named_in = (held["person"], *held["seat"], *held["former_holder"], *held["member"])
        names = {row["name"].casefold() for row in named_in if row}
        names |= {one.casefold() for one in who.former_names_and_addresses(session)}
        theirs = col(Adjustment.campaign_id).in_(who.campaign_ids(session))
        held["adjustment"] += [
            _shown(dict(one))
            for one in session.exec(
                select(Adjustment).where(theirs, Adjustment.person_id != who.id)
            )
            if any(name in one.reason.casefold() for name in names)
        ]
        held["note"] = [
            _shown(dict(note))
            for note in session.exec(select(Note).where(col(Note.game_id).in_(games)))
            if any(word in note.text.casefold() for word in (*names, *who.addresses))
        ]
        campaigns = col(Campaign.id).in_([row["campaign_id"] for row in held["member"]])
        held["campaign"] = [
            {"id": campaign.id, "name": campaign.name, "title": campaign.title}
            | {"standing": [line for line in campaign.tally if line.get("person") == who.id]}
            for campaign in session.exec(select(Campaign).where(campaigns))
        ]
        invited = select(Game.id, Game.inviter, Game.note).where(Game.organiser_id == who.id)
        held["invitation"] = [
            {"game_id": game_id, "inviter": inviter, "note": note}
            for game_id, inviter, note in session.exec(invited)
        ]
        named = session.exec(select(Game.id, Game.name).where(col(Game.id).in_(games)))
        return held | {"game": [{"id": number, "name": name} for number, name in named]}


def _columns(row: Person | Letter) -> dict[str, Any]:
    """A row's values by the database's column names, which are those of the export."""
    return {column.name: getattr(row, key) for key, column in class_mapper(type(row)).c.items()}


def _shown(row: dict[str, Any]) -> dict[str, Any]:
    shown: dict[str, Any] = {}
    for key in sorted(row.keys() - _WITHHELD):
        value = row[key]
        if isinstance(value, bytes):
            head, gap, body = value.decode("latin-1").partition("\r\n\r\n")
            value = (without_tokens(head) + gap + body).encode("latin-1")
            try:
                value = value.decode()
            except UnicodeDecodeError:
                key, value = f"{key}_base64", base64.b64encode(value).decode()
        elif key in ("message_id", "envelope_from"):
            value = value and without_tokens(value)
        shown[key] = iso(value) if isinstance(value, datetime) else value
    return shown

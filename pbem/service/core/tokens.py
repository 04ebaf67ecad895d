"""The secrets in a letter's addresses, which tie a reply, a bounce or an unsubscribe to it.

A token is a ref and a signature of 105 bits. The ref names a seat or a person, and the letter.
Since a token is checked and not looked up, it outlives its letter's row: it still names its player
after old letters are pruned, or after a restore from a backup older than itself.
"""

import base64
import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto

from sqlalchemy import bindparam
from sqlmodel import Session, select

from pbem.addresses import comparable
from pbem.service.core.server import Server
from pbem.settings import Settings
from pbem.store.tables import Letter, Person, Seat


class Purpose(StrEnum):
    """What one of our addresses is for."""

    REPLY = auto()
    BOUNCE = auto()
    UNSUBSCRIBE = auto()
    PROBE = auto()
    POSTMASTER = auto()


_REF = 16
_SIGNATURE = 21
_TOKEN = re.compile(rf"(?<![a-z0-9])[a-z2-7]{{{_REF + _SIGNATURE}}}(?![a-z0-9])", re.IGNORECASE)
_LABELS: dict[Purpose, str] = {
    Purpose.BOUNCE: "b-",
    Purpose.UNSUBSCRIBE: "u-",
    Purpose.PROBE: "probe-",
    Purpose.REPLY: "",
}
_SEATED = select(Person, Seat).join(Seat).where(Seat.id == bindparam("seat"))
_LETTER = select(Letter).where(Letter.ref == bindparam("ref"))


@dataclass(frozen=True)
class Holder:
    """Whom a token stands for: a person, and their seat if the letter was a game's."""

    person: Person
    seat: Seat | None = None


def new_ref(server: Server, holder: Holder | None) -> str:
    """The first part of a new letter's tokens: its holder's number, and random bytes."""
    number = 0 if holder is None else holder.seat.id if holder.seat else -holder.person.id
    return _base32(number.to_bytes(4, "big", signed=True) + server.random_bytes(6))


def ref_of(token: str) -> str:
    return token[:_REF]


def sign(server: Server, ref: str, purpose: Purpose, salt: str = "") -> str:
    signature = hmac.digest(server.secret, f"{purpose}:{ref}:{salt}".encode(), "sha256")
    return ref + _base32(signature[:15])[:_SIGNATURE]


def reply_token(server: Server, ref: str, holder: Holder | None) -> str:
    salt = holder.person.salt + (holder.seat.salt if holder.seat else "") if holder else ""
    return sign(server, ref, Purpose.REPLY, salt)


def is_good(server: Server, token: str, holder: Holder) -> bool:
    """Whether a reply token has this holder's signature, and has not been revoked."""
    if holder.seat and ref_of(token) in (holder.seat.revoked or "").split():
        return False
    return hmac.compare_digest(token, reply_token(server, ref_of(token), holder))


def unsubscribe_token(server: Server, person: Person) -> str:
    return sign(server, new_ref(server, Holder(person)), Purpose.UNSUBSCRIBE, person.salt)


def unsubscriber(server: Server, session: Session, token: str) -> Person | None:
    """The person whom an unsubscribe token stands for, if it is good."""
    holder = named_holder(session, token)
    expected = holder and sign(server, ref_of(token), Purpose.UNSUBSCRIBE, holder.person.salt)
    return holder.person if holder and expected and hmac.compare_digest(token, expected) else None


def named_holder(session: Session, token: str) -> Holder | None:
    """Whom the token claims to stand for, unchecked."""
    number = int.from_bytes(base64.b32decode(ref_of(token).upper())[:4], "big", signed=True)
    if number <= 0:
        person = session.get(Person, min(-number, 2**31 - 1))
        return Holder(person) if person else None
    found = session.exec(_SEATED, params={"seat": number}).first()
    return Holder(*found) if found else None


def named_letter(session: Session, token: str) -> Letter | None:
    """The letter that the token claims to be from, unless it has been pruned."""
    return session.exec(_LETTER, params={"ref": ref_of(token)}).first()


def find_tokens(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(found.lower() for text in texts for found in _TOKEN.findall(text)))


def address_for(settings: Settings, purpose: Purpose, token: str) -> str:
    if not settings.plus_addressing:
        return settings.address
    return settings.address.replace("@", f"+{_LABELS[purpose]}{token}@")


def read_address(settings: Settings, address: str) -> tuple[Purpose, str] | None:
    """What one of our addresses is for, and what follows its label. None if it is not ours."""
    local, _, domain = comparable(address.strip()).rpartition("@")
    own = settings.address.partition("@")[0]
    if domain != settings.domain or not (local == own or local.startswith(f"{own}+")):
        return None
    rest = local[len(own) + 1 :]
    purpose = next(purpose for purpose, label in _LABELS.items() if rest.startswith(label))
    return purpose, rest.removeprefix(_LABELS[purpose])


def _base32(data: bytes) -> str:
    return base64.b32encode(data).decode().lower()

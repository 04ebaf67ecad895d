"""A stored letter's parts, which it may share with other letters."""

from collections.abc import Collection
from typing import Protocol

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from pbem.mail.compose import assemble
from pbem.store.tables import Part
from pbem.writing.briefs import is_brief
from pbem.writing.stored import StoredLetter

Parts = dict[str, tuple[bytes, bytes]]
"""Headers and data, by key."""

_BY_KEY = select(Part.key, Part.headers, Part.data).where(
    col(Part.key).in_(bindparam("keys", expanding=True))
)


class NamesParts(Protocol):
    """A Letter, or a row with these of its columns."""

    ref: str
    inline: str
    attached: str


def keys_of(letter: NamesParts) -> set[str]:
    """The keys of a letter's parts."""
    return {letter.ref, *letter.inline.split(), *letter.attached.split()}


def load_parts(session: Session, keys: Collection[str]) -> Parts:
    rows = session.connection().execute(_BY_KEY, {"keys": list(keys)})
    return {key: (headers, data) for key, headers, data in rows if data}


def parts_of(session: Session, letter: NamesParts) -> Parts | None:
    """A letter's parts, or None once any has been pruned."""
    parts = load_parts(session, keys := keys_of(letter))
    return parts if keys == set(parts) else None


def stored_letter(parts: Parts, letter: NamesParts) -> StoredLetter | bytes | None:
    """What the letter is to say, without its events. None if that has gone missing.

    A letter that an earlier release wrote is whole already, less any picture that is missing.
    """
    if letter.ref not in parts:
        return None
    headers, data = parts[letter.ref]
    shared, files = (
        [parts[key][1] for key in keys.split() if key in parts]
        for keys in (letter.inline, letter.attached)
    )
    if not is_brief(data):
        return assemble(headers, data, shared, files)
    if letter.inline and not shared:
        return None
    return StoredLetter(headers, data, next(iter(shared), None), files)

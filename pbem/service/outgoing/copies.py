"""A second copy of a letter that has left."""

import re

from sqlmodel import Session, col, select

from pbem.letters.content import Kind
from pbem.service.core import tokens
from pbem.service.core.server import Server
from pbem.service.core.tokens import Purpose
from pbem.service.core.work import UnitOfWork
from pbem.service.outgoing.parts import Parts
from pbem.service.outgoing.posting import URGENT
from pbem.store.tables import Alias, Letter, Part, Person, Seat

_MESSAGE_ID = re.compile(rb"^Message-ID:.*?\r\n", re.MULTILINE)
IS_A_COPY = col(Letter.message_id).like("%.%@%")


def still_fits(server: Server, session: Session, letter: Letter) -> bool:
    """Whether its address is still its reader's, and a reply to it would still count."""
    if letter.person_id is None:
        return True
    person = session.get_one(Person, letter.person_id)
    seat = session.get(Seat, letter.seat_id) if letter.seat_id else None
    alias = session.get(Alias, letter.recipient)
    token = next(iter(tokens.find_tokens([letter.message_id])), None)
    return (
        person.gets_mail
        and (
            letter.kind == Kind.CONFIRMATION or (alias is not None and alias.person_id == person.id)
        )
        and token is not None
        and tokens.is_good(server, token, tokens.Holder(person, seat))
    )


def queue_copy(work: UnitOfWork, letter: Letter, parts: Parts) -> Letter:
    """Queue a copy with the same token. Its Message-ID is new, or Gmail would drop it."""
    server, ref = work.server, tokens.new_ref(work.server, None)
    message_id = f"{_stem(letter)}.{ref}@{letter.message_id.partition('@')[2]}"
    keys = {key: f"{ref}.{number}" for number, key in enumerate(parts)} | {letter.ref: ref}
    for key, (headers, data) in parts.items():
        headers = _MESSAGE_ID.sub(f"Message-ID: {message_id}\r\n".encode(), headers, count=1)
        work.session.add(
            Part(
                key=keys[key],
                headers=headers,
                data=data,
                game_id=letter.game_id,
                created_at=work.now,
            )
        )
    same = {"game_id", "seat_id", "person_id", "recipient", "kind", "subject", "turn"}
    bounce_token = tokens.sign(server, ref, Purpose.BOUNCE)
    copy = Letter(
        **letter.model_dump(include={*same, "turn_start", "deadline", "told_to", "lane"}),
        ref=ref,
        message_id=message_id,
        envelope_from=tokens.address_for(server.settings, Purpose.BOUNCE, bounce_token),
        created_at=work.now,
        inline=" ".join(keys[key] for key in letter.inline.split()),
        attached=" ".join(keys[key] for key in letter.attached.split()),
        priority=URGENT,
    )
    work.session.add(copy)
    work.session.flush()
    return copy


def sendings_of(session: Session, letter: Letter) -> list[Letter]:
    """A letter and its copies, oldest first."""
    query = select(Letter).where(Letter.game_id == letter.game_id, Letter.lane == letter.lane)
    same = query.where(col(Letter.message_id).startswith(_stem(letter), autoescape=True))
    return list(session.exec(same.order_by(col(Letter.id))))


def _stem(letter: Letter) -> str:
    """The start of its Message-ID, which its copies share."""
    return re.split(r"[.@]", letter.message_id)[0]

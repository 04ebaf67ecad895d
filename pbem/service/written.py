"""Writes a stored letter in this process, with whatever it needs from the database."""

import email
import gzip
from dataclasses import replace
from email import policy
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from sqlmodel import Session

from pbem.files import MEGABYTE
from pbem.letters.content import Content
from pbem.mail.compose import encode_part
from pbem.messages import Message
from pbem.record import SeenRecord, record_bytes
from pbem.service.core import prepared_maps
from pbem.service.core.server import Server
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.outgoing.parts import parts_of, stored_letter
from pbem.service.records.exporting import record_of
from pbem.store.event_log import load_data
from pbem.store.statuses import GameStatus
from pbem.store.tables import Game, Letter
from pbem.writing.briefs import Brief, Snapshot
from pbem.writing.stored import StoredLetter, WrittenLetter

if TYPE_CHECKING:
    from pbem.writing.composer import Composer

_MAPS_KEPT = 8
LARGEST_UNPACKED = 2 * MEGABYTE
"""A larger record is attached as gzip."""


@lru_cache(maxsize=1)
def _composer(server: Server) -> "Composer":
    # The daemon, and commands that only show things, are smaller and quicker without it.
    from pbem.writing.composer import Composer

    return Composer(server.writer, lru_cache(_MAPS_KEPT)(partial(prepared_maps.load, server)))


def write(server: Server, game_id: int | None, letter: StoredLetter) -> WrittenLetter:
    """Do not call this inside a transaction."""
    if letter.snapshot and Brief.from_bytes(letter.brief).story_from is not None:
        prepared_maps.prepare_once(server, Snapshot.from_bytes(letter.snapshot).map_digest)
    with server.database.read() as session:
        letter = _complete(UnitOfWork(server, session), game_id, letter, with_record=True)
    return _composer(server).compose(letter)


def message_of(server: Server, session: Session, letter: Letter) -> bytes | None:
    """The whole letter, written again if need be. None once it has been pruned."""
    stored = _load(server, session, letter, with_record=True)
    return _composer(server).compose(stored).message if isinstance(stored, StoredLetter) else stored


def content_of(server: Server, session: Session, letter: Letter) -> Content | None:
    stored = _load(server, session, letter, with_record=False)
    return _composer(server).content(stored) if isinstance(stored, StoredLetter) else None


def subject_of(server: Server, session: Session, letter: Letter) -> str:
    """A letter's row has its subject only once it has been tried."""
    content = None if letter.subject else content_of(server, session, letter)
    return server.writer.subject(content) if content else letter.subject


def text_of(server: Server, session: Session, letter: Letter) -> str | None:
    if (raw := message_of(server, session, letter)) is None:
        return None
    body = email.message_from_bytes(raw, policy=policy.default).get_body(("plain",))
    return str(body.get_content()) if body else None


def _load(
    server: Server, session: Session, letter: Letter, with_record: bool
) -> StoredLetter | bytes | None:
    stored = stored_letter(parts_of(session, letter) or {}, letter)
    if not isinstance(stored, StoredLetter):
        return stored
    return _complete(UnitOfWork(server, session), letter.game_id, stored, with_record)


def _complete(
    work: UnitOfWork, game_id: int | None, letter: StoredLetter, with_record: bool
) -> StoredLetter:
    """The letter with its events, and with the game's record if it asks for that."""
    if game_id is None or letter.snapshot is None:
        return letter
    brief, snapshot = Brief.from_bytes(letter.brief), Snapshot.from_bytes(letter.snapshot)
    if not letter.events:
        events = load_data(work.session, game_id, brief.first_event_in(snapshot), snapshot.length)
        letter = letter._replace(events=events)
    if not (brief.wants_record and with_record):
        return letter
    file, notice = _record(_as_it_was(work, game_id, snapshot), brief.seat)
    brief = replace(brief, notices=[*brief.notices, notice])
    return letter._replace(brief=brief.to_bytes(), files=[file, *letter.files])


def _as_it_was(work: UnitOfWork, game_id: int, then: Snapshot) -> LoadedGame:
    """The game at the snapshot, on a row that belongs to no session."""
    past: dict[str, Any] = {
        "status": GameStatus(then.status),
        "finished_at": then.finished_at,
        "state": then.state,
        "head": bytes.fromhex(then.head),
        "length": then.length,
    }
    return LoadedGame(work, Game(**work.session.get_one(Game, game_id).model_dump() | past))


def _record(game: LoadedGame, reader: int | None) -> tuple[bytes, Message]:
    row, record = game.row, record_of(game, public=True, reader=reader)
    data = record_bytes(record)
    name, content_type = f"{row.name}-record.json", "application/json"
    if len(data) > LARGEST_UNPACKED:
        name, content_type = f"{name}.gz", "application/gzip"
        data = gzip.compress(data, 6, mtime=0)
    facts: dict[str, object] = {"file": name, "head": record.head}
    notice = Message("your-record", facts | {"events": row.length, "over": row.finished})
    if isinstance(record, SeenRecord):
        notice = Message("your-record-in-fog", facts)
    return encode_part(data, content_type, name), notice

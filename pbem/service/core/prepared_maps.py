"""Maps that are ready to draw. Preparing one takes seconds, so the result is stored."""

from contextlib import suppress
from functools import lru_cache

from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from pbem import pictures
from pbem.rules.map import Continent, Map, Territory
from pbem.service.core.server import Server
from pbem.store.database import PASSING_FAULTS
from pbem.store.tables import PreparedMap
from pbem.writing.stored import MapToDraw

_CURRENT = PreparedMap.version == pictures.PREPARED_VERSION


def load(server: Server, digest: str) -> MapToDraw:
    with server.database.read() as session:
        prepared = select(PreparedMap.data).where(PreparedMap.digest == digest, _CURRENT)
        return MapToDraw(*server.stored_map(session, digest), session.exec(prepared).first() or b"")


def store(server: Server, digest: str, prepared: bytes) -> None:
    # Another daemon may be quicker. And letters must leave even while the disk is full.
    with suppress(IntegrityError, *PASSING_FAULTS), server.database.write() as session:
        session.merge(PreparedMap(digest=digest, version=pictures.PREPARED_VERSION, data=prepared))


def prepare_once(server: Server, digest: str) -> None:
    with server.database.read() as session:
        if session.exec(
            select(PreparedMap.digest).where(PreparedMap.digest == digest, _CURRENT)
        ).first():
            return
        board, art = server.stored_map(session, digest)
    store(server, digest, _prepared(board.name, board.territories, board.continents, art))


@lru_cache(maxsize=4)
def _prepared(
    name: str, territories: tuple[Territory, ...], continents: tuple[Continent, ...], art: bytes
) -> bytes:
    return pictures.prepare(Map(name, territories, continents), art)

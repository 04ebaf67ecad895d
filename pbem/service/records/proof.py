"""Verifies a stored game. It reads the rows themselves, since they may hold anything."""

import hashlib
import json
from collections.abc import Sequence

from sqlmodel import Session, col, select

from pbem.record.format import RecordedEvent
from pbem.record.seals import check_seals
from pbem.rules.audit import Entry, Evidence, Finding, LiveKeys, audit
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.service.core.sealing import heading_texts, reasons_of, seals_of
from pbem.service.core.server import Server
from pbem.service.core.work import find_game
from pbem.service.records.salts import check_salts, order_mails
from pbem.store.game_columns import read_keys
from pbem.store.tables import EventRow, Game, StoredMap

_GARBAGE = (LookupError, TypeError, ValueError, AttributeError, RecursionError)


def game_names(server: Server) -> Sequence[str]:
    with server.database.read() as session:
        return session.exec(select(Game.name).order_by(col(Game.id))).all()


def verify_game(server: Server, name: str, heads: Sequence[str] = ()) -> Finding:
    """Audit a game's events, and compare its stored state and mail with them.

    `heads` are from letters, in lower-case hex. Raises only if there is no such game.
    """
    try:
        with server.database.read() as session:
            game = find_game(session, name)
            evidence, mails = _evidence(session, game), order_mails(session, game.id)
            beside = _beside_the_events(session, game, evidence), heading_texts(session, game)
        finding, state = audit(evidence, heads)
        if finding.ok:
            check_seals(*beside, game.finished_at if game.finished else None, finding)
        if finding.ok:
            check_salts([entry.event for entry in evidence.entries], mails, finding)
    except _GARBAGE:
        return Finding("the game's stored map, rules, keys, mail or times cannot be read")
    # A game that was cancelled before its start is finished with no event to say so.
    started = state.stage != "new"
    if finding.ok and started and (game.status == "finished") != (state.stage == "over"):
        finding.problem = f"the game is stored as '{game.status}', but its events disagree"
    return finding


def _evidence(session: Session, game: Game) -> Evidence:
    definition = select(StoredMap.definition).where(StoredMap.digest == game.map_digest)
    columns = select(EventRow.seq, EventRow.data, EventRow.nonce, EventRow.link)
    rows = session.exec(columns.where(EventRow.game_id == game.id).order_by(col(EventRow.seq)))
    return Evidence(
        Map.from_json(session.exec(definition).first() or {}),
        Options.from_json(game.options),
        [_entry(seq, *map(_bytes, values)) for seq, *values in rows],
        _bytes(game.head),
        game.length,
        LiveKeys(*read_keys(game.keys)),
        game.state,
    )


def _beside_the_events(session: Session, game: Game, evidence: Evidence) -> list[RecordedEvent]:
    """The events with their times, reasons and seals, as a record would have them."""
    reasons, seals = reasons_of(session, game.id), seals_of(session, game.id)
    columns = select(EventRow.nonce, EventRow.salt, EventRow.at).where(EventRow.game_id == game.id)
    rows = session.exec(columns.order_by(col(EventRow.seq))).all()
    return [
        RecordedEvent.model_construct(
            event=entry.event,
            nonce=_bytes(nonce).hex(),
            link=entry.link.hex(),
            at=at,
            reason=reasons.get(entry.number),
            salt=salt and _bytes(salt).hex(),
            seals=seals.get(entry.number, {}),
        )
        for entry, (nonce, salt, at) in zip(evidence.entries, rows, strict=True)
    ]


def _bytes(value: object) -> bytes:
    """SQLite keeps whatever was put in a column."""
    return value if isinstance(value, bytes) else str(value).encode()


def _entry(seq: int, data: bytes, nonce: bytes, link: bytes) -> Entry:
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        event = None
    return Entry(seq, hashlib.sha256(nonce + data).digest(), link, event)

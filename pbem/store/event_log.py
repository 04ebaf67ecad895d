"""A game's chained events. They are only ever appended to."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime

from sqlalchemy import bindparam, insert
from sqlmodel import Session, col, select

from pbem.rules.chain import NONCE_BYTES, extended, leaf_of, nonce_of, stored_bytes
from pbem.rules.event import Event
from pbem.rules.events import from_json
from pbem.store.tables import EventRow, Game

LINK_BYTES = 8
_SPAN = (
    select(EventRow.data)
    .where(EventRow.game_id == bindparam("game"))
    .where(EventRow.seq >= bindparam("start"), EventRow.seq < bindparam("end"))
    .order_by(col(EventRow.seq))
)


def append_events(
    session: Session,
    game: Game,
    events: Sequence[Event],
    now: datetime,
    random_bytes: Callable[[int], bytes],
    seals: Mapping[int, Mapping[str, str]],
) -> None:
    """`seals` has the digests that go with each event, by its number."""
    rows, head, at = [], game.head, f"{now.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
    for seq, event in enumerate(events, game.length):
        data, salt = stored_bytes(event), random_bytes(NONCE_BYTES)
        nonce = nonce_of(salt, at, seals.get(seq, {}))
        head = extended(head, leaf_of(nonce, data))
        chained = {"data": data, "nonce": nonce, "salt": salt, "link": head[:LINK_BYTES]}
        rows.append({"game_id": game.id, "seq": seq, "at": now} | chained)
    if rows:
        session.connection().execute(insert(EventRow), rows)
        game.head, game.length = head, game.length + len(rows)


def load_events(session: Session, game_id: int, start: int = 0) -> list[Event]:
    query = select(EventRow.data).where(EventRow.game_id == game_id, EventRow.seq >= start)
    return [from_json(json.loads(data)) for data in session.exec(query.order_by(col(EventRow.seq)))]


def load_rows(session: Session, game_id: int) -> Sequence[EventRow]:
    query = select(EventRow).where(EventRow.game_id == game_id)
    return session.exec(query.order_by(col(EventRow.seq))).all()


def load_data(session: Session, game_id: int, start: int, end: int) -> tuple[bytes, ...]:
    """Those events as they are stored."""
    if start >= end:
        return ()
    span = {"game": game_id, "start": start, "end": end}
    return tuple(session.connection().execute(_SPAN, span).scalars())

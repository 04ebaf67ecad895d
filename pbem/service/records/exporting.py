"""Makes a game's record. Live keys are in no record, since they would tell the next dice."""

import base64
import json
from collections.abc import Sequence
from typing import Any

from pbem.files import MEGABYTE
from pbem.record.format import (
    FORMAT,
    SEEN_VERSION,
    VERSION,
    Record,
    RecordedHolder,
    RecordedSeal,
    RecordedSeat,
    SeenRecord,
)
from pbem.rules.chain import leaf_of
from pbem.rules.events import Ruled
from pbem.rules.view import events_seen
from pbem.service.core.aliases import aliases_of
from pbem.service.core.holders import former_holders
from pbem.service.core.people import addresses_of
from pbem.service.core.sealing import reasons_of, seals_of
from pbem.service.core.work import LoadedGame
from pbem.store.event_log import load_rows
from pbem.store.statuses import Role
from pbem.store.tables import EventRow, Seat

LARGEST_PUBLIC_ART = MEGABYTE
"""A public record must fit in a mail."""


def record_of(game: LoadedGame, *, public: bool, reader: int | None = None) -> Record | SeenRecord:
    """The record of a game as saved. A public one has no addresses, nor secrets until the end.

    In fog it has until then only what the `reader` has seen: a seat, or None for a spectator.
    """
    row = game.row
    hides, reasons = public and not row.finished, reasons_of(game.session, row.id)
    if hides and game.state.options.fog:
        seen = {"version": SEEN_VERSION, "scope": "seen", "reader": reader}
        events = _seen_events(game, reader, reasons)
        heading = _heading(game, public)
        for holder in (holder for seat in heading["players"] for holder in seat["former"]):
            # The true number would count the hidden events.
            before = game.log.events_from()[: holder["until"]]
            holder["until"] = len(events_seen(game.state, reader, before))
        return SeenRecord.model_validate(heading | seen | {"events": events})
    with_art = not public or (not hides and len(game.art) <= LARGEST_PUBLIC_ART)
    watchers = [] if public else [seat for seat in game.seats if seat.number is None]
    rows, seals = load_rows(game.session, row.id)[: row.length], seals_of(game.session, row.id)
    rest = {
        "version": VERSION,
        "scope": "public" if public else "complete",
        "finished_at": row.finished_at if row.finished else None,
        "length": row.length,
        "spectators": [_seat(game, seat, public) for seat in watchers],
        "art": base64.b64encode(game.art).decode() if with_art else "",
        "events": [_event(n, reasons.get(n.seq), seals.get(n.seq, {}), hides) for n in rows],
    }
    return Record.model_validate(_heading(game, public) | rest)


def _heading(game: LoadedGame, public: bool) -> dict[str, Any]:
    row, former = game.row, former_holders(game.session, game.row.id)
    return {
        "format": FORMAT,
        "name": row.name,
        "rules": row.rules_name,
        "created_at": row.created_at,
        "head": row.head.hex(),
        "players": [
            _seat(game, seat, public) | _holders(former.get(number, []), row.length)
            for number, seat in enumerate(game.players)
        ],
        "talk": row.talk,
        "clock": row.clock,
        "options": row.options,
        "map": game.state.map.to_json(),
    }


def _holders(former: Sequence[RecordedHolder], length: int) -> dict[str, Any]:
    """A seat's earlier holders. If it has changed hands since that length, its name then."""
    later = [{"name": holder.name} for holder in former if holder.until > length]
    earlier = [holder.model_dump() for holder in former if holder.until <= length]
    return {"former": earlier} | next(iter(later), {})


def _seen_events(
    game: LoadedGame, reader: int | None, reasons: dict[int, str]
) -> list[dict[str, Any]]:
    events = game.log.events_from()
    # Everyone sees every ruling, so the n-th that is seen is the n-th of the game.
    given = (reasons.get(seq) for seq, event in enumerate(events) if isinstance(event, Ruled))
    return [
        {"event": dict(event), "reason": next(given) if isinstance(event, Ruled) else None}
        for event in events_seen(game.state, reader, events)
    ]


def _event(
    row: EventRow, reason: str | None, seals: dict[str, RecordedSeal], hides: bool
) -> dict[str, Any]:
    event, link = json.loads(row.data), row.link.hex()
    if hides and "seen_by" in event:
        return {"leaf": leaf_of(row.nonce, row.data).hex(), "link": link}
    beside = {"at": row.at, "reason": reason, "salt": row.salt and row.salt.hex(), "seals": seals}
    return {"event": event, "nonce": row.nonce.hex(), "link": link} | beside


def _seat(game: LoadedGame, seat: Seat, public: bool) -> dict[str, Any]:
    if public:
        return {"name": seat.name, "role": seat.role, "level": seat.level}
    shown = seat.model_dump(include=set(RecordedSeat.model_fields))
    person = game.person(seat)
    # Whoever has left, or asked for no more mail, must not be written to by another server.
    if person and person.gets_mail and seat.role != Role.VACANT:
        aliases = set(addresses_of(game.session, [person.id])) - {person.address}
        shown["person"] = person.model_dump(include={"address", "timezone", "mail", "report"})
        shown["person"]["aliases"] = sorted(aliases)
        shown["person"]["game_aliases"] = aliases_of(game.session, [person.id], game.row.id)
        shown["organiser"] = person.id == game.row.organiser_id
    return shown

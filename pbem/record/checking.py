"""Audits a record. Like the audit, it takes no formula from the engine."""

import hashlib
import json
from collections.abc import Sequence

from pbem.presets import checked_options
from pbem.record import seals
from pbem.record.format import Record, RecordedEvent, SeenRecord
from pbem.rules.audit import Entry, Evidence, Finding, audit, audit_seen
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.state import State

_NONCE_BYTES = 16
_UNSEALED = (
    "The record's scope, each seat's role and level, and any addresses, preferences, queued "
    "orders, holidays, counts of a seat and spectators: they change with no event."
)
_IN_FOG = (
    "The names, the reasons, the game's terms and each seat's role: their seals are on the chain, "
    "which is shown when the game ends."
)


def check_record(record: Record | SeenRecord, heads: Sequence[str] = ()) -> tuple[Finding, State]:
    """The finding, and the state after the events that passed. What was seen in fog gives none."""
    board, options = record.map.board(), checked_options(record.options, "options")
    if isinstance(record, SeenRecord):
        return _check_seen(record, board, options, heads), State(board, options)
    evidence = Evidence(
        board,
        options,
        [_entry(number, recorded) for number, recorded in enumerate(record.events)],
        bytes.fromhex(record.head),
        record.length,
    )
    finding, state = audit(evidence, heads)
    if not finding.ok:
        return finding, state
    if state.sides and state.players != len(record.players):
        finding.problem = f"the game has {state.players} players, not {len(record.players)}"
    elif state.sides and (state.stage == "over") != (record.finished_at is not None):
        finding.problem = "the record's heading and its events disagree on whether the game is over"
    else:
        seals.check_seals(record.events, _sealed_texts(record), record.finished_at, finding)
        finding.unsealed.append(_UNSEALED)
    return finding, state


def _sealed_texts(record: Record) -> dict[str, str | None]:
    clock, board = record.clock.model_dump(), record.map.model_dump()
    return {
        **seals.name_texts([(seat.former, seat.name) for seat in record.players]),
        seals.GAME: record.name,
        seals.TERMS: seals.terms_text(record.rules, record.talk, record.created_at, clock, board),
        seals.ART: record.art if record.art or record.scope == "complete" else None,
    }


def _check_seen(record: SeenRecord, board: Map, options: Options, heads: Sequence[str]) -> Finding:
    if not options.fog:
        return Finding("it leaves out the chain, though the game has no fog")
    if record.reader is not None and record.reader >= len(record.players):
        return Finding(f"its reader has seat {record.reader}, which the game does not have")
    finding = audit_seen(board, options, record.reader, [seen.event for seen in record.events])
    finding.unchecked += [f"The head {head}: keep it for the end of the game." for head in heads]
    finding.unsealed.append(_IN_FOG)
    return finding


def _entry(number: int, recorded: RecordedEvent) -> Entry:
    link = bytes.fromhex(recorded.link)
    if recorded.leaf:
        return Entry(number, bytes.fromhex(recorded.leaf), link, hidden=True)
    nonce = bytes.fromhex(recorded.nonce or "")
    chained = json.dumps(recorded.event, separators=(",", ":"), sort_keys=True).encode()
    # A nonce of another length could hide the start of the bytes that were really chained.
    leaf = hashlib.sha256(nonce + chained).digest() if len(nonce) == _NONCE_BYTES else b""
    return Entry(number, leaf, link, recorded.event)

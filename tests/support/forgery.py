"""What a dishonest host could do to a log."""

import json

from sqlmodel import delete

from pbem.rules.chain import EMPTY_HEAD, extended, leaf_of, stored_bytes
from pbem.rules.events import from_json
from pbem.rules.history import replay
from pbem.service.core.sealing import seal_with
from pbem.service.core.work import LoadedGame, UnitOfWork, find_game
from pbem.store.event_log import append_events
from pbem.store.tables import EventRow, Seal


def index_of(events, kind, skip=0):
    return [n for n, event in enumerate(events) if event["type"] == kind][skip]


def another_die_with_the_same_result(events):
    """Swap two of an attacker's dice, which changes nothing on the board. Returns the index."""
    index = next(n for n, e in enumerate(events) if len(set(e.get("attack", ()))) > 1)
    dice = events[index]["attack"]
    events[index]["attack"] = dice[1:] + dice[:1]
    return index


def rewrite(server, change, name="friday"):
    """Change the events, then make the chain and the stored state agree with them."""
    with server.database.write() as session:
        game = LoadedGame(UnitOfWork(server, session), row := find_game(session, name))
        events = json.loads(json.dumps(game.log.events_from()))
        result = change(events)
        session.exec(delete(EventRow).where(EventRow.game_id == row.id))
        session.exec(delete(Seal).where(Seal.game_id == row.id))
        row.head, row.length, row.sealed = EMPTY_HEAD, 0, False
        row.finished_at = row.finished_at and server.now()
        seals = seal_with(session, row, [*map(from_json, events)], started=True)
        append_events(session, row, events, server.now(), server.random_bytes, seals)
        row.state = json.dumps(
            replay(game.state.map, game.state.options, [*map(from_json, events)]).to_json()
        )
    return result


def rechain(record):
    """Recompute the chain of a record's JSON, in place."""
    head = EMPTY_HEAD
    for entry in record["events"]:
        if "leaf" in entry:
            leaf = bytes.fromhex(entry["leaf"])
        else:
            leaf = leaf_of(bytes.fromhex(entry["nonce"]), stored_bytes(entry["event"]))
        head = extended(head, leaf)
        entry["link"] = head[:8].hex()
    record.update(head=head.hex(), length=len(record["events"]))


def without_seals(record):
    """A record's JSON as the first release would have written it, on a chain of its own."""
    for entry in (entry for entry in record["events"] if "nonce" in entry):
        entry["nonce"] = entry.pop("salt")
        entry.pop("seals", None)
    rechain(record)
    return record

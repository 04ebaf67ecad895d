"""Seals a game's names, terms and reasons. `pbem.record.seals` says what a seal is."""

import base64
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlmodel import Session, col, select

from pbem.record import seals
from pbem.record.format import RecordedSeal
from pbem.rules.event import Event
from pbem.rules.events import Ruled
from pbem.service.core.holders import former_holders
from pbem.store.tables import Game, Note, Seal, Seat, StoredMap

_KEY_BYTES = 16


def seal_with(
    session: Session, game: Game, events: Sequence[Event], started: bool
) -> dict[int, dict[str, str]]:
    """Seal all that these new events bring or find unsealed. Returns the digests by event."""
    numbered = dict(enumerate(events, game.length))
    texts: dict[tuple[int, str], str] = {}
    for number in (n for n, event in numbered.items() if isinstance(event, Ruled)):
        if note := session.get(Note, (game.id, number)):
            texts[number, seals.REASON] = note.text
    # Seats are numbered for good only at the start, and a secret event is not in every record.
    first = next((n for n, event in numbered.items() if not event.seen_by), None)
    if started and not game.sealed and first is not None:
        done = set(session.exec(select(Seal.subject).where(Seal.game_id == game.id)))
        heading = heading_texts(session, game)
        texts |= {(first, key): text for key, text in heading.items() if key not in done}
        game.sealed = True
    digests: dict[int, dict[str, str]] = defaultdict(dict)
    for (number, subject), text in texts.items():
        key = secrets.token_bytes(_KEY_BYTES)
        digest = seals.digest_of(key, text)
        session.add(Seal(game_id=game.id, seq=number, subject=subject, digest=digest, key=key))
        digests[number][subject] = digest.hex()
    return digests


def name_texts(session: Session, game_id: int) -> dict[str, str]:
    players = select(Seat.name).where(Seat.game_id == game_id, col(Seat.number).is_not(None))
    present = session.exec(players.order_by(col(Seat.number))).all()
    earlier = former_holders(session, game_id)
    return seals.name_texts([(earlier.get(seat, ()), name) for seat, name in enumerate(present)])


def heading_texts(session: Session, game: Game) -> dict[str, str]:
    board = session.get_one(StoredMap, game.map_digest)
    terms = game.rules_name, game.talk, game.created_at, game.clock, board.definition
    return name_texts(session, game.id) | {
        seals.GAME: game.name,
        seals.TERMS: seals.terms_text(*terms),
        seals.ART: base64.b64encode(board.art).decode(),
    }


def reasons_of(session: Session, game_id: int) -> dict[int, str]:
    return dict(session.exec(select(Note.seq, Note.text).where(Note.game_id == game_id)).all())


def seals_of(session: Session, game_id: int) -> dict[int, dict[str, RecordedSeal]]:
    """By event and subject."""
    found: dict[int, dict[str, RecordedSeal]] = defaultdict(dict)
    query = select(Seal).where(Seal.game_id == game_id).order_by(col(Seal.subject))
    for seal in session.exec(query):
        key = seal.key.hex() if seal.key else None
        found[seal.seq][seal.subject] = RecordedSeal(digest=seal.digest.hex(), key=key)
    return dict(found)


def drop_changed_keys(session: Session, game_id: int, texts: Mapping[str, str]) -> None:
    """Drop the key of each reason, and of each of these subjects, that has rightly been changed."""
    reasons = reasons_of(session, game_id)
    for seal in session.exec(select(Seal).where(Seal.game_id == game_id)).all():
        text = (
            reasons.get(seal.seq, "") if seal.subject == seals.REASON else texts.get(seal.subject)
        )
        if seal.key and text is not None and seals.digest_of(seal.key, text) != seal.digest:
            seal.key = None

"""Takes in a game from a record. Nothing in the record is trusted."""

import base64
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC
from zoneinfo import available_timezones

from pbem.errors import HostError, UserError, phrase
from pbem.pictures.checking import can_be_drawn
from pbem.record import Record, SeenRecord, check_record
from pbem.record.format import RecordedClock, RecordedPerson, RecordedSeat
from pbem.resources import WORDS
from pbem.rules.audit import Finding
from pbem.rules.chain import stored_bytes
from pbem.rules.events import Ruled, from_json
from pbem.rules.state import State
from pbem.service.core.clock import Clock, make_clock
from pbem.service.core.game_log import BEGINS_A_TURN
from pbem.service.core.people import clean_name, enrol, person_at, player_address
from pbem.service.core.sealing import drop_changed_keys, heading_texts
from pbem.service.core.server import Server
from pbem.service.core.work import UnitOfWork
from pbem.service.deadlines import timing
from pbem.service.games.creation import check_name, store_map
from pbem.service.games.rulings import clean_reason, record_ruling, replace_keys
from pbem.service.transaction import transaction
from pbem.store.event_log import LINK_BYTES
from pbem.store.game_columns import state_text
from pbem.store.statuses import GameStatus, PausedBy, Role, Talk
from pbem.store.tables import (
    Alias,
    EventRow,
    FormerHolder,
    Game,
    GameAlias,
    Note,
    Person,
    Seal,
    Seat,
)


@dataclass
class Imported:
    """The result of an import."""

    name: str
    finished: bool
    finding: Finding
    warnings: list[str] = field(default_factory=list)


def import_game(server: Server, record: Record | SeenRecord, name: str | None = None) -> Imported:
    """Import a game, and mail nobody. One in progress is paused, and gets new keys."""
    if isinstance(record, SeenRecord):
        raise HostError("record-is-public")
    finding, state = _verified(record)
    art, clock = _art(record, state), _clock(record.clock)
    imported = Imported(name or record.name, state.over, finding)
    with transaction(server) as work:
        try:
            check_name(work.session, imported.name)
        except UserError as error:
            raise HostError("import-name-refused", error=error) from None
        row = _add_game(work, record, imported.name, state, art, clock)
        _add_events(work, row, record)
        _add_seats(work, row, record, imported)
        # It may have come in under another name.
        drop_changed_keys(work.session, row.id, heading_texts(work.session, row))
        if not imported.finished:
            game = work.lock_game(row.id)
            game.drafts.silent = True
            timing.restart_timer(game)
            timing.pause(game, PausedBy.HOST)
            record_ruling(game, "import", WORDS["reason_for_import"])
            if planners := [seat.name for seat in game.humans if game.has_a_plan(seat)]:
                imported.warnings.append(phrase("plans-to-send-again", players=planners))
            replace_keys(game)
    return imported


def _verified(record: Record) -> tuple[Finding, State]:
    finding, state = check_record(record)
    if not finding.ok:
        raise HostError("record-unsound", event=finding.event, problem=finding.problem)
    if not state.sides:
        raise HostError("record-not-started")
    if not state.over and (record.scope == "public" or any(e.leaf for e in record.events)):
        raise HostError("record-is-public")
    return finding, state


def _art(record: Record, state: State) -> bytes:
    try:
        art = base64.b64decode(record.art, validate=True)
    except ValueError:
        art = None
    if art is None or not can_be_drawn(state.map, art):
        raise HostError("record-art")
    return art


def _clock(given: RecordedClock) -> Clock:
    words = {"deadline": f"{given.length}s", "weekends": "skip" if given.skip_weekends else "play"}
    try:
        clock = make_clock(given.model_dump(exclude={"grace"}) | words)
    except UserError as error:
        raise HostError("record-clock", error=error) from None
    return replace(clock, grace=given.grace)


def _add_game(
    work: UnitOfWork, record: Record, name: str, state: State, art: bytes, clock: Clock
) -> Game:
    events = (from_json(entry.event) for entry in record.events)
    turn_starts = (n for n, event in enumerate(events) if isinstance(event, BEGINS_A_TURN))
    game = Game(
        name=name,
        lower_name=name.lower(),
        status=GameStatus.FINISHED if record.finished_at else GameStatus.PAUSED,
        rules_name=record.rules,
        options=state.options.to_json(),
        map_digest=store_map(work.session, state.map, art),
        clock=clock.to_json(),
        talk=Talk(record.talk),
        created_at=record.created_at.astimezone(UTC),
        finished_at=record.finished_at and record.finished_at.astimezone(UTC),
        state=state_text(state),
        head=bytes.fromhex(record.head),
        length=record.length,
        turn_start=max(turn_starts, default=0),
    )
    work.session.add(game)
    work.session.flush()
    return game


def _add_events(work: UnitOfWork, game: Game, record: Record) -> None:
    for seq, entry in enumerate(record.events):
        row = EventRow(
            game_id=game.id,
            seq=seq,
            data=stored_bytes(entry.event),
            nonce=bytes.fromhex(entry.nonce or ""),
            link=bytes.fromhex(entry.link)[:LINK_BYTES],
            at=(entry.at or work.now).astimezone(UTC),
            salt=bytes.fromhex(entry.salt) if entry.salt else None,
        )
        work.session.add(row)
        for subject, seal in entry.seals.items():
            digest, key = bytes.fromhex(seal.digest), bytes.fromhex(seal.key or "") or None
            work.session.add(
                Seal(game_id=game.id, seq=seq, subject=subject, digest=digest, key=key)
            )
        if entry.event["type"] == Ruled.type and any(map(str.isalnum, entry.reason or "")):
            work.session.add(Note(game_id=game.id, seq=seq, text=clean_reason(entry.reason or "")))


def _add_seats(work: UnitOfWork, game: Game, record: Record, imported: Imported) -> None:
    given = [*enumerate(record.players), *((None, seat) for seat in record.spectators)]
    seats = [_seat(work, game, number, seat, imported) for number, seat in given]
    taken = [seat for seat in seats if seat.role != Role.VACANT]
    names = Counter(seat.name.casefold() for seat in taken if seat.number is not None)
    people = Counter(seat.person_id for seat in taken if seat.person_id)
    for seat in taken:
        if names[seat.name.casefold()] > 1 or people[seat.person_id or 0] > 1:
            raise HostError("record-seats-clash", player=seat.name)
    work.session.add_all(seats)
    work.session.flush()
    for seat, player in zip(seats, record.players, strict=False):
        for holder in player.former:
            name, kept = clean_name(holder.name), holder.model_dump(exclude={"name"})
            work.session.add(FormerHolder(game_id=game.id, seat_id=seat.id, name=name, **kept))


def _seat(
    work: UnitOfWork, game: Game, number: int | None, given: RecordedSeat, imported: Imported
) -> Seat:
    name, role = clean_name(given.name), Role(given.role)
    if role != Role.VACANT and (role == Role.SPECTATOR) != (number is None):
        raise HostError("record-role", name=name, role=role)
    kept = given.model_dump(exclude={"name", "role", "person", "organiser", "queued", "former"})
    for position in ("since", "told", "acted_at"):
        kept[position] = min(kept[position], game.length)
    seat = Seat(
        game_id=game.id, number=number, name=name, role=role, salt=work.server.new_salt(), **kept
    )
    if role in (Role.BOT, Role.VACANT):
        return seat
    person = _person(work, name, given.person) if given.person and given.joined else None
    if person is None:
        seat.role, seat.watching = Role.VACANT, False
        if not imported.finished:
            imported.warnings.append(phrase("seat-left-vacant", name=name))
        return seat
    seat.person_id = person.id
    for alias in given.person.game_aliases if given.person else ():
        address = player_address(work.server, alias)
        work.session.merge(GameAlias(person_id=person.id, game_id=game.id, address=address))
    game.organiser_id = person.id if given.organiser else game.organiser_id
    if given.queued is not None:
        imported.warnings.append(phrase("queue-dropped", name=name))
    return seat


def _person(work: UnitOfWork, name: str, given: RecordedPerson) -> Person | None:
    """Find or create a seat's person. One who is known keeps their addresses and preferences."""
    server, session = work.server, work.session
    if known := person_at(session, player_address(server, given.address)):
        return known if known.gets_mail else None
    person = enrol(server, session, name, given.address)
    person.timezone = given.timezone if given.timezone in available_timezones() else None
    person.mail, person.report = given.mail, given.report
    for alias in (player_address(server, alias) for alias in given.aliases):
        if person_at(session, alias) is None:
            session.add(Alias(address=alias, person_id=person.id))
    return person

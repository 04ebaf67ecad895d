"""Creates a game."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, select

from pbem.bots.levels import split_level
from pbem.errors import Invalid
from pbem.letters.plain import harmless
from pbem.log import without_tokens
from pbem.maps import load_map
from pbem.orders.limits import MAX_NOTE_LENGTH
from pbem.presets import load_rules
from pbem.rules.chain import stored_bytes
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.service.core.clock import Clock, make_clock
from pbem.service.core.people import check_reachable, clean_name, enrol, player_address
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.games import lobby
from pbem.service.games.positions import position_to_json, read_position
from pbem.service.games.teams import Team, alternating, teams_by_player
from pbem.store.dialects import lock_name
from pbem.store.statuses import Role, Talk
from pbem.store.tables import Game, Person, Seat, StoredMap

LONGEST_GAME_NAME = 40


@dataclass(frozen=True)
class Terms:
    """How a game is played, whoever plays it."""

    rules_name: str
    options: Options
    map: Map
    art: bytes
    clock: Clock = field(default_factory=Clock)
    talk: Talk = Talk.ALL
    public: bool = False


@dataclass(frozen=True)
class Entrant:
    name: str
    address: str | None = None
    """None for a computer player."""
    team: str | None = None
    level: str = "normal"

    @classmethod
    def bot(cls, text: str) -> "Entrant":
        """A computer player, from `Hal` or `Hal:hard`."""
        name, level = split_level(text)
        return cls(name, level=level)


def make_terms(
    choices: Mapping[str, Any],
    house_rules: Mapping[str, Any] | None = None,
    folder: Path = Path(),
    encoding: str | None = None,
) -> Terms:
    """Read terms from a person's words: rules, map, talk, and those that `make_clock` reads."""
    rules_name, options = load_rules(choices.get("rules") or "classic", house_rules, folder)
    loaded = load_map(choices.get("map") or "world", folder, encoding)
    talk = str(choices.get("talk") or "all").strip().lower()
    if talk not in list(Talk):
        raise Invalid("bad-talk", text=talk)
    clock, public = make_clock(choices), bool(choices.get("public"))
    return Terms(rules_name, options, loaded.map, loaded.art, clock, Talk(talk), public)


def terms_of(game: LoadedGame) -> Terms:
    row, state = game.row, game.state
    options = replace(state.options, teams=())
    return Terms(row.rules_name, options, state.map, game.art, game.clock, row.talk, row.public)


def in_teams(players: Sequence[Entrant], teams: Sequence[Team]) -> list[Entrant]:
    """The players, each with their team, if there are any."""
    if not teams:
        return list(players)
    _refuse_repeats(clean_name(player.name).casefold() for player in players)
    found = teams_by_player(teams, [player.name for player in players])
    return [replace(player, team=team) for player, team in zip(players, found, strict=True)]


def in_seat_order(players: Sequence[Entrant]) -> list[Entrant]:
    """As they are listed, except that teams alternate."""
    teams = _teams(players)
    return [players[index] for index in alternating(teams)] if teams else list(players)


def _teams(players: Iterable[Entrant]) -> tuple[str, ...]:
    return tuple(player.team for player in players if player.team)


def is_taken(session: Session, name: str) -> bool:
    # Games are created one at a time, so that the answer still holds at the commit.
    lock_name(session, "game names")
    return session.exec(select(Game.id).where(Game.lower_name == name.lower())).first() is not None


def free_name(session: Session, wanted: str) -> str:
    """The name, or else the same with the lowest number that makes it free."""
    stem = re.sub(r"-[0-9]{1,3}$", "", wanted)[: LONGEST_GAME_NAME - 6]
    name, number = wanted, 1
    while is_taken(session, name):
        number += 1
        name = f"{stem}-{number}"
    return name


def check_name(session: Session, name: str) -> None:
    if not re.fullmatch(rf"[A-Za-z0-9][A-Za-z0-9-]{{0,{LONGEST_GAME_NAME - 1}}}", name):
        raise Invalid("bad-game-name", text=name, most=LONGEST_GAME_NAME)
    if is_taken(session, name):
        raise Invalid("game-name-taken", name=name, free=free_name(session, name))


def check_entrants(
    work: UnitOfWork, terms: Terms, players: Sequence[Entrant], spectators: Sequence[Entrant] = ()
) -> None:
    """Refuse a list of players and spectators that these terms, or this server, cannot take."""
    options, count = terms.options, len(players)
    fewest, most = options.min_players, options.max_players
    if not fewest <= count <= most:
        raise Invalid(
            "wrong-number-of-players", rules=terms.rules_name, fewest=fewest, most=most, count=count
        )
    if not any(player.address for player in players):
        raise Invalid("only-bots")
    if len(terms.map.names) < options.territories_needed(count):
        raise Invalid("map-too-small", map=terms.map.name, count=count)
    everyone = [*players, *spectators]
    names = [clean_name(entrant.name).casefold() for entrant in everyone]
    addresses = []
    for address in (entrant.address for entrant in everyone if entrant.address is not None):
        person = check_reachable(work.server, work.session, address)
        addresses.append(person.address if person else player_address(work.server, address))
    _refuse_repeats(names + addresses)
    if len(set(_teams(players))) == 1:
        raise Invalid("one-team")


def _refuse_repeats(values: Iterable[str]) -> None:
    for value, times in Counter(values).items():
        if times > 1:
            raise Invalid("listed-twice", value=value)


def create_game(
    work: UnitOfWork,
    name: str,
    terms: Terms,
    players: Sequence[Entrant],
    *,
    spectators: Sequence[Entrant] = (),
    position: Path | None = None,
    invite: bool = True,
    organiser: Person | None = None,
    inviter: str | None = None,
    note: str | None = None,
) -> LoadedGame:
    """Create a game and invite its players. Without `invite`, it starts at once."""
    session = work.session
    check_name(session, name)
    check_entrants(work, terms, players, spectators)
    seated, board = in_seat_order(players), None
    if position:
        named = {clean_name(player.name): player for player in seated}
        teams = {name: player.team for name, player in named.items()}
        board, teams = read_position(position, terms.map, terms.options, teams)
        seated = [replace(named[name], team=team) for name, team in teams.items()]
    row = Game(
        name=name,
        lower_name=name.lower(),
        rules_name=terms.rules_name,
        options=replace(terms.options, teams=_teams(seated)).to_json(),
        map_digest=store_map(session, terms.map, terms.art),
        clock=terms.clock.to_json(),
        talk=terms.talk,
        public=terms.public,
        organiser_id=organiser.id if organiser else None,
        inviter=None if inviter is None else clean_name(inviter),
        note=_clean_note(note or ""),
        position=position_to_json(board) if board else {},
        created_at=work.now,
    )
    session.add(row)
    session.flush()
    seats = [_seat(work, row, entrant, number) for number, entrant in enumerate(seated)]
    seats += [_seat(work, row, entrant, None) for entrant in spectators]
    if organiser and organiser.id not in (seat.person_id for seat in seats):
        seats.append(_seat(work, row, Entrant(organiser.name, organiser.address), None))
        seats[-1].watching = False
    for seat in seats:
        seat.joined = not invite or seat.role == Role.BOT or seat.person_id == row.organiser_id
    session.add_all(seats)
    game = work.lock_game(row.id)
    for seat in game.seats:
        if not seat.joined:
            lobby.invite(game, seat)
    return game


def _clean_note(text: str) -> str | None:
    if len(text := text.strip()) > MAX_NOTE_LENGTH:
        raise Invalid("note-too-long", length=len(text), most=MAX_NOTE_LENGTH)
    return without_tokens(harmless(text)) or None


def _seat(work: UnitOfWork, game: Game, entrant: Entrant, number: int | None) -> Seat:
    name = clean_name(entrant.name)
    person = enrol(work.server, work.session, name, entrant.address) if entrant.address else None
    return Seat(
        game_id=game.id,
        number=number,
        name=name,
        person_id=person.id if person else None,
        salt=work.server.new_salt(),
        role=Role.SPECTATOR if number is None else Role.PLAYER if person else Role.BOT,
        level=entrant.level,
        watching=number is None,
    )


def store_map(session: Session, board: Map, art: bytes) -> str:
    """Store a map unless it is there already, and return its digest."""
    definition = board.to_json()
    digest = hashlib.sha256(stored_bytes(definition) + art).hexdigest()
    if not session.exec(select(StoredMap.digest).where(StoredMap.digest == digest)).first():
        try:
            with session.begin_nested():
                session.add(StoredMap(digest=digest, definition=definition, art=art))
        except IntegrityError:
            pass  # another process has just stored the same map
    return digest

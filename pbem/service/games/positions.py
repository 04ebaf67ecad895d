"""Reads the board that a game starts from: the JSON of `pbem game show`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from pbem.errors import HostError
from pbem.files import Section, read_json, suggest, validate
from pbem.rules.cards import FULL_HAND, JOKER, figure_of, new_deck
from pbem.rules.map import FIGURES, Map
from pbem.rules.missions import Mission
from pbem.rules.options import Options
from pbem.rules.play import scratch_play
from pbem.rules.setup import Position, start
from pbem.rules.state import State
from pbem.service.core.seated import NEUTRAL
from pbem.service.games.teams import teams_by_player

MOST_ARMIES = 1_000_000
Value = TypeVar("Value")
# What `game show` and view.json say besides, which means nothing for a new game.
_ONLY_SHOWN = {
    *("name", "status", "rules", "map", "turn", "phase", "to_place", "deadline", "winner"),
    *("winners", "ending", "options", "clock", "talk", "spectators", "chain", "you", "borders"),
    *("role", "level", "card_count", "missed", "away_until", "joined", "paused_by", "parked"),
    *("continents", "round", "first", "neutral", "attacked", "conquered", "fortified"),
    *("last_conquest", "card_territories", "planned", "initiative", "plan", "income"),
    *("last_seen", "draw", "unreachable"),
}


def _without_shown(*keep: str) -> BeforeValidator:
    def strip(data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        return {k: v for k, v in data.items() if k in keep or k not in _ONLY_SHOWN}

    return BeforeValidator(strip)


class _Holding(Section):
    owner: str
    armies: int = Field(ge=1, le=MOST_ARMIES)


class _Mission(Section):
    continents: list[str] = Field(default_factory=list)
    territories: int = Field(0, ge=1)
    armies: int = Field(0, ge=1, le=MOST_ARMIES)
    eliminate: str | None = None


class _Player(Section):
    name: str
    cards: list[str] = Field(default_factory=list)
    team: str | None = None
    capital: str | None = None
    mission: _Mission | None = None


class _PositionFile(Section):
    territories: dict[str, _Holding]
    players: list[Annotated[_Player, _without_shown("name")]] | None = None
    sets_traded: int = Field(0, ge=0, le=10_000)
    to_move: list[str] | str | None = None


def look_up(text: str, known: Mapping[str, Value], where: str, what: str) -> Value:
    """The value for a name typed in any letter case."""
    wanted = " ".join(text.split()).casefold()
    for name, value in known.items():
        if name.casefold() == wanted:
            return value
    raise HostError("unknown-name", where=where, text=text, what=what, hint=suggest(text, known))


def territory_names(board: Map) -> dict[str, str]:
    """Every name and alias -> the territory's name."""
    aliases = {alias: t.name for t in board.territories for alias in t.aliases}
    return {name: name for name in board.names} | aliases


def take_cards(board: Map, pile: list[int], figures: Sequence[str], where: str) -> list[int]:
    """Take cards that show these figures out of the pile."""
    if len(figures) > FULL_HAND:
        raise HostError("hand-too-large", where=where, most=FULL_HAND)
    hand = []
    for text in figures:
        figure = look_up(text, {name: name for name in (*FIGURES, JOKER)}, where, "a card")
        card = next((card for card in pile if figure_of(board, card) == figure), None)
        if card is None:
            raise HostError("no-such-card-left", where=where, figure=figure)
        pile.remove(card)
        hand.append(card)
    return hand


def position_to_json(position: Position) -> dict[str, Any]:
    """As a game keeps it until the invitations are answered."""
    missions = {seat: mission.to_json() for seat, mission in position.missions.items()}
    stored = asdict(position) | {"missions": missions}
    return {key: value for key, value in stored.items() if value != {}}


def position_from_json(stored: Mapping[str, Any]) -> Position:
    missions = {int(n): Mission.from_json(m) for n, m in stored.get("missions", {}).items()}
    capitals = {int(n): name for n, name in stored.get("capitals", {}).items()}
    return Position(**{**stored, "missions": missions, "capitals": capitals})


def read_position(
    path: Path, board: Map, options: Options, players: Mapping[str, str | None]
) -> tuple[Position, dict[str, str | None]]:
    """The position, and `players` (name -> team) in seat order. Without teams, they get its own."""
    data, names = read_json(path), list(players)
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key not in _ONLY_SHOWN}
    file = validate(_PositionFile, data, path)
    listed = file.players or [_Player(name=name) for name in names]
    given = {name: name for name in names}
    order = [look_up(p.name, given, f"{path}: players", "a player in this game") for p in listed]
    if sorted(order) != sorted(names):
        raise HostError("players-differ", path=path, names=names)
    sides = [*order, NEUTRAL][: options.sides(len(order))]
    seats = {name: seat for seat, name in enumerate(sides)}
    owners, armies = _read_board(path, board, file, seats)
    alive = [name for name in order if seats[name] in owners]
    for name, player in zip(order, listed, strict=True):
        if name not in alive and (player.cards or not file.players or len(alive) < 2):
            raise HostError("owns-nothing", path=path, name=name)
    deck = new_deck(board, options)
    hands = [take_cards(board, deck, p.cards, f"{path}: players: {p.name}: cards") for p in listed]
    movers = [file.to_move] if isinstance(file.to_move, str) else file.to_move or alive[:1]
    if len(movers) > 1 and not options.together:
        raise HostError("several-movers", path=path)
    living = {name: seats[name] for name in alive}
    to_move = look_up(movers[0], living, f"{path}: to_move", "a player with a territory")
    seated = dict(zip(order, listed, strict=True))
    teams = [players[name] or "" for name in order] if any(players.values()) else _teams(seated)
    options = replace(options, teams=tuple(teams))
    if teams and len({teams[seats[name]] for name in alive}) < 2:
        raise HostError("one-team-left", path=path)
    position = Position(
        *(owners, armies, hands, file.sets_traded, to_move),
        missions=_missions(path, board, options, seated),
        capitals=_capitals(path, board, options, seated),
    )
    _check_capitals(path, board, options, position, order)
    return position, dict(zip(order, teams, strict=True)) if teams else dict.fromkeys(order)


def _teams(players: Mapping[str, _Player]) -> list[str]:
    members: dict[str, tuple[str, list[str]]] = {}
    for name, player in players.items():
        if player.team:
            members.setdefault(player.team.casefold(), (player.team, []))[1].append(name)
    return teams_by_player(list(members.values()), list(players)) if members else []


def _missions(
    path: Path, board: Map, options: Options, players: Mapping[str, _Player]
) -> dict[int, Mission]:
    seats, missions = {name: seat for seat, name in enumerate(players)}, {}
    for name, player in players.items():
        if (given := player.mission) is None:
            continue
        where = f"{path}: players: {name}: mission"
        if options.goal != "missions":
            raise HostError("needs-the-goal", where=where, goal="missions")
        kinds = map(bool, (given.continents, given.territories, given.eliminate))
        if sum(kinds) != 1 or (given.armies and not given.territories):
            raise HostError("bad-mission", where=where)
        if given.territories > len(board.names):
            raise HostError("mission-too-large", where=where, most=len(board.names))
        victim = None
        if given.eliminate:
            victim = look_up(given.eliminate, seats, where, "a player in this game")
        if victim in options.team_of(seats[name]):
            raise HostError("victim-is-no-enemy", where=where, player=name)
        known = {continent: continent for continent in board.members}
        continents = (look_up(text, known, where, "a continent") for text in given.continents)
        missions[seats[name]] = Mission(
            tuple(dict.fromkeys(continents)),
            given.territories,
            given.armies if given.armies > 1 else 0,
            victim,
        )
    return missions


def _capitals(
    path: Path, board: Map, options: Options, players: Mapping[str, _Player]
) -> dict[int, str]:
    """A capital need not be its player's own: it may have been taken."""
    capitals = {}
    for seat, (name, player) in enumerate(players.items()):
        if player.capital is not None:
            where = f"{path}: players: {name}: capital"
            if options.goal != "capitals":
                raise HostError("needs-the-goal", where=where, goal="capitals")
            capitals[seat] = look_up(player.capital, territory_names(board), where, "on this map")
    return capitals


def _check_capitals(
    path: Path, board: Map, options: Options, position: Position, names: Sequence[str]
) -> None:
    """Refuse capitals that coincide or have all fallen, counting those that the rules will add."""
    if not position.capitals:
        return
    play = scratch_play(State(board, options))
    start(play, len(names), position)
    founders: dict[str, str] = {}
    for name, side in zip(names, play.state.sides, strict=False):
        if side.capital and founders.setdefault(side.capital, name) != name:
            players = [founders[side.capital], name]
            raise HostError("capital-shared", path=path, territory=side.capital, players=players)
    holders = {position.owners[board.names.index(capital)] for capital in founders}
    if any(holders <= options.team_of(seat) for seat in range(len(names))):
        raise HostError("capitals-all-held", path=path)


def _read_board(
    path: Path, board: Map, file: _PositionFile, seats: Mapping[str, int]
) -> tuple[list[int], list[int]]:
    known, where = territory_names(board), f"{path}: territories"
    found: dict[str, tuple[int, int]] = {}
    for text, holding in file.territories.items():
        name = known.get(text) or look_up(text, known, where, "on this map")
        if name in found:
            raise HostError("named-twice", where=where, name=name)
        owner = look_up(holding.owner, seats, f"{where}.{name}.owner", "a player in this game")
        found[name] = owner, holding.armies
    if absent := [name for name in board.names if name not in found]:
        raise HostError("territories-missing", where=where, names=absent)
    return [found[name][0] for name in board.names], [found[name][1] for name in board.names]

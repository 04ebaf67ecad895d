"""A game as JSON: for the host, and for a player's own tools."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlmodel import col, select

from pbem.rules.cards import figure_of
from pbem.rules.missions import mission_of
from pbem.rules.options import Options
from pbem.rules.state import State
from pbem.rules.victory import is_a_draw
from pbem.rules.view import view_of
from pbem.service.core.outages import Span, all_outages, true_deadline
from pbem.service.core.server import Server
from pbem.service.core.work import LoadedGame, number_of
from pbem.store.statuses import Role
from pbem.store.tables import Game, Seat, StoredMap

_BATCH = 200


def iso(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment else None


def view_json(game: LoadedGame, seat: Seat | None) -> dict[str, Any]:
    """The view.json that a seat's letters carry. With no seat, it is a spectator's."""
    view, row = view_of(game.state, game.reader(seat) if seat else None), game.row
    shown = (
        _heading(row, game.state.map.name, game.deadline)
        | view.to_json(game.names)
        | view.details_json(game.names)
    )
    if view.options.together:
        shown["income"] = dict(view.income)
    chain = {"head": row.head.hex(), "length": told_length(game)}
    return shown | {"you": seat.name if seat else None, "chain": chain}


def told_length(game: LoadedGame) -> int | None:
    """The chain's length, as players are told it. In fog it would count what is hidden."""
    return None if game.state.options.fog and not game.state.over else game.row.length


def game_json(
    game: LoadedGame, state: State | None = None, names: list[str] | None = None
) -> dict[str, Any]:
    """The game with every hand and mission and without fog, as it stands or in a past state.

    `names` are those of that time.
    """
    row, past, names = game.row, state is not None, names or game.names
    state = state or game.state
    shown = _heading(row, game.state.map.name, None if past else game.deadline)
    if not state.started:
        empty = {name: {"owner": None, "armies": 0} for name in state.map.names}
        shown |= {"turn": 0, "to_move": [], "phase": None, "to_place": 0, "sets_traded": 0}
        shown |= {"winner": None, "winners": [], "players": [], "territories": empty}
        shown |= {"initiative": []} if state.options.together else {}
    else:
        clear = replace(state, options=replace(state.options, fog=False))
        shown |= view_of(clear, None).to_json(names)
        shown["to_place"] = state.sides[min(state.to_move)].to_place if state.to_move else 0
    hands = [side.hand for side in state.sides] or [[] for _ in game.players]
    shown["players"] = [
        {
            "name": names[number_of(seat)],
            "cards": [figure_of(state.map, card) for card in hand],
            "role": seat.role,
            "joined": seat.joined,
            "missed": seat.missed,
            "away_until": iso(seat.away_until) if is_away(game, seat) else None,
        }
        | _modes_json(names, state, number_of(seat))
        for seat, hand in zip(game.players, hands, strict=False)
    ]
    return shown | {
        "ending": state.ending or None,
        "draw": is_a_draw(state.options, state.winners, state.ending),
        "paused_by": row.paused_by,
        "parked": row.error,
        "spectators": [s.name for s in game.seats if s.role == Role.SPECTATOR and s.watching],
        "options": row.options,
        "clock": row.clock,
        "talk": row.talk,
        "chain": {"head": row.head.hex(), "length": row.length},
    }


def _modes_json(names: list[str], state: State, seat: int) -> dict[str, Any]:
    """A player's team, capital and mission, in a game that has them."""
    options, shown = state.options, dict[str, Any]()
    if options.teams:
        shown["team"] = options.teams[seat]
    if options.goal == "capitals":
        shown["capital"] = (state.started and state.sides[seat].capital) or None
    if options.goal == "missions":
        mission = mission_of(state, seat) if state.started else None
        shown["mission"] = mission and mission.to_json(names)
    return shown


def is_away(game: LoadedGame, seat: Seat) -> bool:
    return seat.away_until is not None and seat.away_until > game.now


def _heading(game: Game, map_name: str, deadline: datetime | None) -> dict[str, Any]:
    return {
        "name": game.name,
        "status": game.status,
        "rules": game.rules_name,
        "map": map_name,
        "deadline": iso(deadline) if game.playing else None,
    }


def list_games(server: Server) -> list[dict[str, Any]]:
    """A summary of every game, in four queries however many there are."""
    with server.database.read() as session:
        names: dict[int, list[str]] = defaultdict(list)
        seats = select(Seat.game_id, Seat.name).where(col(Seat.number).is_not(None))
        for game_id, name in session.exec(seats.order_by(col(Seat.number))):
            names[game_id].append(name)
        map_name = col(StoredMap.definition)["name"].as_string()
        maps = dict(session.exec(select(StoredMap.digest, map_name)).all())
        outages: dict[int | None, list[Span]] = defaultdict(list)
        for outage in all_outages(session):
            outages[outage.game_id].append(outage)
        games = select(Game).order_by(col(Game.id)).execution_options(yield_per=_BATCH)
        return [
            _listed(game, maps[game.map_digest], names[game.id], outages[None] + outages[game.id])
            for game in session.exec(games)
        ]


def _listed(game: Game, map_name: str, names: list[str], outages: list[Span]) -> dict[str, Any]:
    state = json.loads(game.state)
    winners = state.get("winners", [])
    teams: dict[str, list[str]] = defaultdict(list)
    for name, team in zip(names, game.options.get("teams", ()), strict=False):
        teams[team].append(name)
    return _heading(game, map_name, true_deadline(game, outages)) | {
        **({"teams": dict(teams)} if teams else {}),
        "turn": state.get("turn", 0),
        "to_move": [names[seat] for seat in state.get("to_move", ())],
        "winner": names[winners[0]] if len(winners) == 1 else None,
        "winners": [names[seat] for seat in winners],
        "draw": is_a_draw(Options.from_json(game.options), winners, state.get("ending", "")),
        "parked": game.error,
        "players": names,
    }

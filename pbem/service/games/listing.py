"""A summary of every game, as JSON."""

import json
from collections import defaultdict
from typing import Any

from sqlmodel import col, select

from pbem.rules.options import Options
from pbem.rules.victory import is_a_draw
from pbem.service.core.outages import Span, true_deadline
from pbem.service.core.server import Server
from pbem.service.core.stored_outages import all_outages
from pbem.service.games.reports import heading
from pbem.store.tables import Game, Seat, StoredMap

_BATCH = 200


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
    return heading(game, map_name, true_deadline(game, outages)) | {
        **({"teams": dict(teams)} if teams else {}),
        "turn": state.get("turn", 0),
        "to_move": [names[seat] for seat in state.get("to_move", ())],
        "winner": names[winners[0]] if len(winners) == 1 else None,
        "winners": [names[seat] for seat in winners],
        "draw": is_a_draw(Options.from_json(game.options), winners, state.get("ending", "")),
        "parked": game.error,
        "players": names,
    }

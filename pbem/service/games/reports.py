"""A game as JSON: for the host, and for a player's own tools."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pbem.rules.cards import figure_of
from pbem.rules.missions import mission_of
from pbem.rules.state import State
from pbem.rules.victory import is_a_draw
from pbem.rules.view import view_of
from pbem.service.core.seated import SeatedGame
from pbem.store.statuses import GameStatus, Role

if TYPE_CHECKING:
    from pbem.service.core.work import LoadedGame
    from pbem.store.tables import Game, Seat


def iso(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment else None


def view_json(game: LoadedGame, seat: Seat | None) -> dict[str, Any]:
    """The view.json that a seat's letters carry. With no seat, it is a spectator's."""
    view, row = view_of(game.state, game.reader(seat) if seat else None), game.row
    shown = (
        heading(row, game.state.map.name, game.deadline)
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
    game: SeatedGame, state: State | None = None, names: list[str] | None = None
) -> dict[str, Any]:
    """The game with every hand and mission and without fog, as it stands or in a past state.

    `names` are those of that time.
    """
    row, past, names = game.row, state is not None, names or game.names
    state = state or game.state
    shown = heading(row, game.state.map.name, None if past else game.deadline)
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
            "name": names[number],
            "cards": [figure_of(state.map, card) for card in hand],
            "role": seat.role,
            **({"level": seat.level} if seat.role == Role.BOT else {}),
            "joined": seat.joined,
            "missed": seat.missed,
            "away_until": iso(seat.away_until) if is_away(game, seat) else None,
        }
        | _modes_json(names, state, number)
        for number, (seat, hand) in enumerate(zip(game.players, hands, strict=False))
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


def is_away(game: SeatedGame, seat: Seat) -> bool:
    return seat.away_until is not None and seat.away_until > game.now


def heading(game: Game, map_name: str, deadline: datetime | None) -> dict[str, Any]:
    return {
        "name": game.name,
        "status": game.status,
        "rules": game.rules_name,
        "map": map_name,
        "deadline": iso(deadline) if game.status == GameStatus.PLAYING else None,
    }

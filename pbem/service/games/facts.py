"""What every reader of a game may know of it, for its letters and its web page."""

from pbem.letters.content import GameFacts, Presence, Progress
from pbem.rules.view import view_of
from pbem.service.core.work import LoadedGame
from pbem.service.games.reports import is_away, told_length
from pbem.store.statuses import Role
from pbem.store.tables import Seat


def facts_of(game: LoadedGame, progress: Progress | None = None) -> GameFacts:
    row, state = game.row, game.state
    roles = [_presence(game, seat) for seat in game.players]
    return GameFacts(
        name=row.name,
        status=row.status,
        rules_name=row.rules_name,
        options=state.options,
        map=state.map,
        art=game.art,
        names=game.names,
        roles=[*roles, "neutral"] if state.neutral is not None else roles,
        deadline=game.deadline,
        clock=row.clock,
        talk=row.talk,
        chain_head=row.head.hex(),
        chain_length=told_length(game),
        public=view_of(state, None) if state.started else None,
        progress=progress,
        inviter=row.inviter,
        note=row.note,
        is_public=row.public,
    )


def _presence(game: LoadedGame, seat: Seat) -> Presence:
    if seat.role == Role.PLAYER:
        return "away" if is_away(game, seat) else "player"
    return "bot" if seat.role == Role.BOT else "stand-in"

"""What a game's letters and its web page are made from, besides its events."""

from pbem.letters.content import Presence
from pbem.service.core.holders import former_holders
from pbem.service.core.work import LoadedGame
from pbem.service.games.reports import is_away
from pbem.store.statuses import Role
from pbem.store.tables import Seat
from pbem.writing.briefs import Snapshot


def snapshot_of(game: LoadedGame, ended_now: bool = False, with_former: bool = False) -> Snapshot:
    """The game as it was last saved."""
    row = game.row
    roles = [_presence(game, seat) for seat in game.players]
    former = former_holders(game.session, row.id) if with_former else {}
    return Snapshot(
        name=row.name,
        status=row.status,
        rules_name=row.rules_name,
        options=row.options,
        map_digest=row.map_digest,
        state=row.state,
        head=row.head.hex(),
        length=row.length,
        names=game.names,
        roles=[*roles, "neutral"] if game.state.neutral is not None else roles,
        levels=[(n, seat.level) for n, seat in enumerate(game.players) if seat.role == Role.BOT],
        former=[(seat, n.name, n.until, n.ruled) for seat, held in former.items() for n in held],
        deadline=game.deadline,
        finished_at=row.finished_at,
        clock=row.clock,
        talk_rule=row.talk,
        inviter=row.inviter,
        note=row.note,
        is_public=row.public,
        ended_now=ended_now,
    )


def _presence(game: LoadedGame, seat: Seat) -> Presence:
    if seat.role == Role.PLAYER:
        return "away" if is_away(game, seat) else "player"
    return "bot" if seat.role == Role.BOT else "stand-in"

"""status, help, rules, history, record and games."""

from typing import Any

from pbem.orders.requests import Show
from pbem.service.core.people import live_seats
from pbem.service.core.work import LoadedGame
from pbem.service.games import lobby
from pbem.service.incoming.handlers.registry import handles, seated, started
from pbem.service.incoming.reply import Reply


@handles("status")
def status(reply: Reply, _: Show) -> None:
    reply.draft.shows_board = True
    if reply.maybe_game is None:
        games(reply, Show("games"))
    elif reply.game.row.inviting:
        reply.draft.tell("waiting-for", players=[s.name for s in lobby.missing(reply.game)])
    elif not reply.game.state.started:
        reply.draft.tell("cancelled")
    elif reply.seat.queued:
        reply.draft.tell("your-queue", reply.seat.queued)


@handles("help")
@handles("rules", seated)
@handles("history", seated, started)
def topic(reply: Reply, order: Show) -> None:
    assert order.topic in ("help", "rules", "history")
    reply.draft.topics.append(order.topic)


@handles("record", seated, started)
def record(reply: Reply, _: Show) -> None:
    reply.draft.wants_record = True


@handles("games")
def games(reply: Reply, _: Show) -> None:
    reply.draft.tell("games", games=games_of(reply))


def games_of(reply: Reply) -> list[dict[str, Any]]:
    found = []
    for seat, row in live_seats(reply.work.session, reply.person):
        game = reply.work.games.get(row.id) or LoadedGame(reply.work, row)
        movers = game.movers if row.playing else []
        found.append(
            {
                "name": row.name,
                "status": row.status,
                "your_move": seat in movers or not seat.joined,
                "joined": seat.joined,
                "movers": [mover.name for mover in movers],
                "deadline": game.deadline,
            }
        )
    return sorted(found, key=lambda row: not row["your_move"])

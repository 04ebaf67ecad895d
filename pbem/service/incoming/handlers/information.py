"""status, help, rules, history and games."""

from typing import Any

from pbem.orders.requests import Show
from pbem.service.games import lobby
from pbem.service.incoming.handlers.conditions import seated, started
from pbem.service.incoming.handlers.registry import handles
from pbem.service.incoming.reply import Reply
from pbem.service.people import live_seats
from pbem.service.sitting import Sitting


@handles("status")
def status(reply: Reply, _: Show) -> None:
    reply.draft.shows_board = True
    if reply.maybe_sitting is None:
        games(reply, Show("games"))
    elif reply.sitting.game.status == "inviting":
        reply.draft.tell("waiting-for", players=[s.name for s in lobby.missing(reply.sitting)])
    elif reply.sitting.state.stage == "new":
        reply.draft.tell("cancelled")
    elif reply.seat.queued:
        reply.draft.tell("your-queue", reply.seat.queued)


@handles("help")
@handles("rules", seated)
@handles("history", seated, started)
def topic(reply: Reply, order: Show) -> None:
    assert order.topic in ("help", "rules", "history")
    reply.draft.topics.append(order.topic)


@handles("games")
def games(reply: Reply, _: Show) -> None:
    reply.draft.tell("games", games=games_of(reply))


def games_of(reply: Reply) -> list[dict[str, Any]]:
    found = []
    for seat, game in live_seats(reply.work.session, reply.person):
        sitting = reply.work.sittings.get(game.id) or Sitting(reply.work, game)
        movers = sitting.movers if game.status == "playing" else []
        found.append(
            {
                "name": game.name,
                "status": game.status,
                "your_move": seat in movers or not seat.joined,
                "joined": seat.joined,
                "movers": [mover.name for mover in movers],
                "deadline": game.deadline,
            }
        )
    return sorted(found, key=lambda game: not game["your_move"])

"""vote and resume."""

from pbem.orders.requests import Command, Vote
from pbem.service.deadlines import timing
from pbem.service.games import votes
from pbem.service.incoming.handlers.conditions import still_playing
from pbem.service.incoming.handlers.registry import handles
from pbem.service.incoming.reply import Refused, Reply


def _makes_sense(reply: Reply, order: Vote) -> None:
    game = reply.sitting.game
    if order.choice == "pause" and game.status == "paused":
        raise Refused("is-paused", by=game.paused_by)


@handles(Vote, still_playing, _makes_sense)
def vote(reply: Reply, order: Vote) -> None:
    sitting, seat = reply.sitting, reply.seat
    if order.choice == "no":
        if any(other.vote for other in sitting.seats):
            sitting.announce("vote-failed", but=seat, player=seat.name)
        votes.clear(sitting)
        reply.draft.tell("your-vote-against")
        return
    repeated = seat not in votes.yet_to_agree(sitting, order.choice)
    seat.vote, seat.voted_at = order.choice, sitting.now
    if waiting := votes.yet_to_agree(sitting, order.choice):
        facts = {"choice": order.choice, "waiting": [other.name for other in waiting]}
        reply.draft.tell("your-vote", **facts)
        for other in () if repeated else waiting:
            sitting.draft(other).tell("vote-asked", player=seat.name, **facts)
            sitting.draft(other).needed = True


def _paused_by_vote(reply: Reply, _: Command) -> None:
    game = reply.sitting.game
    if game.paused_by == "host":
        raise Refused("is-paused", by="host")


@handles("resume", still_playing, _paused_by_vote)
def resume(reply: Reply, _: Command) -> None:
    if reply.sitting.game.status == "paused":
        timing.resume(reply.sitting)
        reply.sitting.announce("resumed", needed=True, player=reply.seat.name)
    else:
        reply.draft.tell("not-paused")
    reply.draft.shows_board = True

"""The single transaction: events, state, next deadline and letters are saved together or not."""

from collections.abc import Iterator
from contextlib import contextmanager

from pbem.service.campaigns.results import report_to_campaign
from pbem.service.deadlines import timing
from pbem.service.games import absence, flow, lobby, votes
from pbem.service.outgoing import dispatch
from pbem.service.server import Server
from pbem.service.sitting import Sitting, Work


@contextmanager
def working(server: Server) -> Iterator[Work]:
    with server.database.write() as session:
        work = Work(server, session)
        yield work
        for sitting in list(work.sittings.values()):
            _close(sitting)


def _close(sitting: Sitting) -> None:
    """Let everything follow that follows from what was done, then save and write the letters."""
    take_in_news(sitting)
    lobby.start_if_ready(sitting)
    votes.tally(sitting)
    flow.carry_on(sitting)
    timing.set_deadline(sitting)
    sitting.save()
    report_to_campaign(sitting)
    dispatch.post_letters(sitting)
    timing.set_alarm(sitting)


def take_in_news(sitting: Sitting) -> None:
    game = sitting.game
    if game.parked_at:
        # If this sitting gets through, the fault is gone. If not, none of this is saved.
        timing.give_back(sitting, f"parked {game.parked_at}", game.parked_at, sitting.now)
        game.error = game.parked_at = None
    if game.nudged:
        game.nudged = False
        timing.credit_outages(sitting)
        lobby.allow_for_outages(sitting)
        absence.free_dead_seats(sitting)

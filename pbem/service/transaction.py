"""The single transaction: events, state, next deadline and letters are saved together or not."""

from collections.abc import Iterator
from contextlib import contextmanager

from pbem.service import dispatch
from pbem.service.campaigns.results import report_to_campaign
from pbem.service.core.server import Server
from pbem.service.core.timer import Cause
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.deadlines import timing
from pbem.service.games import absence, flow, lobby, votes


@contextmanager
def transaction(server: Server, late: bool = False) -> Iterator[UnitOfWork]:
    """A unit of work that writes. Each game that it locked is moved on and saved at its end.

    A `late` one keeps other games from writing only from its own first write on.
    """
    with server.database.write_late() if late else server.database.write() as session:
        work = UnitOfWork(server, session)
        yield work
        for game in list(work.games.values()):
            _close(game)


def _close(game: LoadedGame) -> None:
    """Make the moves that need no mail, set the deadline, save the game and post its letters."""
    catch_up(game)
    lobby.start_if_ready(game)
    votes.tally(game)
    flow.play_automatic_turns(game)
    timing.set_deadline(game)
    game.save()
    report_to_campaign(game)
    dispatch.post_letters(game)
    timing.set_wake_time(game)


def catch_up(game: LoadedGame) -> None:
    """Apply what happened outside the game since it was last saved: outages, and people leaving."""
    row = game.row
    if row.parked_at:
        # If this transaction gets through, the fault is gone. If not, none of this is saved.
        timing.give_back(game, Cause.PARKED, row.parked_at, row.parked_at, game.now)
        row.error = row.parked_at = None
    timing.credit_outages(game, afresh=row.nudged)
    if row.inviting:
        row.deadline = game.deadline
    if row.nudged:
        row.nudged = False
        absence.free_unreachable_seats(game)

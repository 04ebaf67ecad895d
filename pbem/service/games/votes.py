"""Votes for a draw or a pause. One carries when all the people still playing agree."""

from datetime import timedelta

from pbem.service.deadlines import timing
from pbem.service.sitting import Sitting, number_of
from pbem.store.tables import Seat

VOTE_LASTS = timedelta(days=7)


def yet_to_agree(sitting: Sitting, choice: str) -> list[Seat]:
    return [
        seat
        for seat in sitting.humans
        if seat.vote != choice or not seat.voted_at or seat.voted_at + VOTE_LASTS < sitting.now
    ]


def clear(sitting: Sitting) -> None:
    for seat in sitting.seats:
        seat.vote = None


def tally(sitting: Sitting) -> None:
    if sitting.state.stage in ("new", "over") or not any(seat.vote for seat in sitting.seats):
        return
    if not sitting.humans:
        clear(sitting)
    elif not yet_to_agree(sitting, "draw"):
        alive = sitting.state.alive()
        present = (seat for seat in sitting.players if seat.role in ("player", "bot"))
        sitting.play.finish([number_of(seat) for seat in present if seat.number in alive], "draw")
    elif not yet_to_agree(sitting, "pause") and sitting.game.status == "playing":
        clear(sitting)
        timing.pause(sitting, "vote")
        sitting.announce("paused", needed=True, until=sitting.now + timing.LONGEST_PAUSE)

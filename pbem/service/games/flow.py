"""Plays the turns that need no mail: queued orders, computer players and stand-ins."""

from pbem.bots import play_turn
from pbem.letters.content import Answer
from pbem.orders import write_order
from pbem.rules.dice import salt_of
from pbem.rules.engine import play_for
from pbem.rules.orders import BoardOrder
from pbem.service.deadlines import timing
from pbem.service.games import moves
from pbem.service.sitting import Sitting, number_of
from pbem.store.tables import Seat


def carry_on(sitting: Sitting) -> None:
    """Go on until a person must move. That takes a round at most, since one is still playing."""
    game = sitting.game
    while game.status == "playing" and sitting.state.stage != "over":
        if not sitting.humans:
            _put_to_rest(sitting)
        elif not any(_move_for(sitting, seat) for seat in sitting.movers):
            break
    if sitting.state.stage == "over" and game.status != "finished":
        game.status, game.finished_at = "finished", sitting.now
        game.paused_by = game.paused_at = game.held_until = sitting.timer = None
        for seat in sitting.seats:
            seat.queued = seat.vote = seat.digest_at = None


def _move_for(sitting: Sitting, seat: Seat) -> bool:
    number = number_of(seat)
    if seat.role == "bot":
        play_turn(sitting.play, number, _salt_of_orders)
    elif seat.role != "player":
        sitting.play.emit("stand-in", seat=number)
        play_for(sitting.play, number)
    elif seat.queued is not None and sitting.state.stage == "turn":
        _play_queued(sitting, seat, seat.queued)
    else:
        return False
    return True


def _salt_of_orders(orders: list[BoardOrder]) -> str:
    return salt_of("\n".join(map(write_order, orders)))


def _play_queued(sitting: Sitting, seat: Seat, text: str) -> None:
    seat.queued = None
    draft = sitting.draft(seat)
    draft.needed = True
    exam = moves.examine(moves.read_lines(sitting, text), sitting.state, seat.number)
    if exam.errors:
        draft.tell("queue-failed")
        draft.proposal, draft.confirms = [write_order(order) for order in exam.board or ()], False
        draft.answer = Answer(exam.report("fine"), draft.proposal)
    else:
        sitting.play.emit("queued", seat=seat.number)
        moves.run_board_orders(sitting, seat, exam, seat.queued_salt)
        draft.tell("queue-ran")
        draft.answer = Answer(exam.report("ran"))


def _put_to_rest(sitting: Sitting) -> None:
    alive = sitting.state.alive()
    if any(seat.role == "stand-in" and seat.number in alive for seat in sitting.players):
        timing.pause(sitting, "rest")
        sitting.announce("at-rest", needed=True, until=sitting.now + timing.LONGEST_PAUSE)
    else:
        sitting.play.finish([], "abandoned")

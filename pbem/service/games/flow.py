"""Plays the turns that need no mail: queued orders, computer players and stand-ins."""

from functools import partial

from pbem.bots import next_orders
from pbem.bots.driver import play_through
from pbem.letters.content import Answer
from pbem.orders import write_order
from pbem.rules.dice import salt_of
from pbem.rules.events import QueueRan, StoodIn
from pbem.rules.moves import Fate
from pbem.rules.orders import BoardOrder
from pbem.rules.play import MOST_ROLLS
from pbem.rules.state import Ending, Stage
from pbem.service.core.work import LoadedGame, number_of
from pbem.service.deadlines import timing
from pbem.service.games.lines import Account, as_proposal, read_lines
from pbem.service.games.submit import play_safe, submit
from pbem.store.statuses import GameStatus, PausedBy, Role
from pbem.store.tables import Seat

ROUNDS_UNATTENDED = 100
"""How long computer players may play on for an eliminated ally. Two could face off for ever."""
ROLLS_UNATTENDED = 5 * MOST_ROLLS
"""Likewise, for armies so large that those rounds would keep the server busy."""


def play_automatic_turns(game: LoadedGame) -> None:
    """Move for every seat that needs no mail, until the game waits for a person or is over."""
    row, last_round = game.row, game.state.round + ROUNDS_UNATTENDED
    while row.playing and not game.state.over:
        has_time = game.state.round <= last_round and game.play.rolls_made < ROLLS_UNATTENDED
        if not (game.humans or (has_time and _allies_play_on(game))):
            _put_to_rest(game)
        elif _lets_others_go_first(game):
            row.nudged = True  # the sweep plays on, in a transaction of its own
            break
        elif not any(_move_for(game, seat) for seat in game.movers):
            break
    if game.state.over and not row.finished:
        row.status, row.finished_at = GameStatus.FINISHED, game.now
        row.paused_by = row.paused_at = row.held_until = game.timer = None
        for seat in game.seats:
            seat.queued = seat.vote = seat.digest_at = None


def _lets_others_go_first(game: LoadedGame) -> bool:
    """Whether a computer player's turn is next, after as many rolls as one mail may make."""
    if game.play.rolls_made < MOST_ROLLS or game.planning or not game.humans:
        return False
    return all(seat.role == Role.BOT for seat in game.movers)


def _move_for(game: LoadedGame, seat: Seat) -> bool:
    """Move for the seat if that needs no mail. False if the game must wait for its player."""
    number = number_of(seat)
    if seat.role == Role.BOT:
        player = partial(next_orders, level=seat.level)
        play_through(game.state, number, lambda sent: submit(game, seat, sent, _salt(sent)), player)
    elif seat.queued is not None and _queue_is_due(game, seat):
        _play_queued(game, seat, seat.queued)
    elif seat.role != Role.PLAYER:
        play_safe(game, seat, StoodIn(game.state.turn, number))
    else:
        return False
    return True


def _queue_is_due(game: LoadedGame, seat: Seat) -> bool:
    return game.state.stage == Stage.TURN and seat.queued_in != game.state.turn


def _salt(orders: list[BoardOrder]) -> str:
    return salt_of("\n".join(map(write_order, orders)))


def _play_queued(game: LoadedGame, seat: Seat, text: str) -> None:
    seat.queued = None
    draft, account = game.drafts.to(seat), Account(read_lines(game, text))
    draft.needed = True
    if account.moves and not account.errors:
        account.run(game, seat, seat.queued_salt, QueueRan(game.state.turn, number_of(seat)))
    if account.errors:
        draft.tell("queue-failed")
        draft.proposal, draft.confirms = as_proposal(account.moves if account.board else ()), False
        draft.answer = Answer(account.report(Fate.FINE), draft.proposal)
    else:
        draft.tell("queued-plan-in" if game.state.options.together else "queue-ran")
        draft.answer = Answer(account.report(Fate.RAN))


def _allies_play_on(game: LoadedGame) -> bool:
    """Whether an eliminated person can still win through a computer ally, and nobody is awaited."""
    living = [seat for seat in game.players if game.is_in(seat)]
    allies = (ally for seat in living if seat.role == Role.BOT for ally in game.allies(seat))
    awaited = any(seat.role == Role.STAND_IN for seat in living)
    return not awaited and any(ally.role == Role.PLAYER for ally in allies)


def _put_to_rest(game: LoadedGame) -> None:
    """No person is playing. Pause in case one comes back, or end the game if none can."""
    alive = game.state.alive()
    if any(seat.role == Role.STAND_IN and seat.number in alive for seat in game.players):
        timing.pause(game, PausedBy.REST)
        game.drafts.announce("at-rest", needed=True, until=game.now + timing.LONGEST_PAUSE)
    else:
        game.play.finish([], Ending.ABANDONED)

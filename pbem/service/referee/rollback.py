"""Takes a game back to an earlier event. Nothing is erased: a new event points back to it."""

from collections.abc import Sequence

from pbem.errors import UserError
from pbem.letters.story import Battle, Story
from pbem.rules.events import Event, rewound, standing
from pbem.service.deadlines import timing
from pbem.service.games import reports, votes
from pbem.service.referee.changes import battle_line, board_changes, indented
from pbem.service.referee.hearing import Hearing, turn_name
from pbem.service.referee.keys import replace_keys, reveal_keys, unseal_game_keys
from pbem.service.sitting import Sitting
from pbem.store.tables import Seat

MOST_BATTLES = 20
MOST_ROLLS = 40
"""Of one battle."""
_OWN_MOVES = ("place", "trade", "roll", "fortify", "end")


def to_turn(hearing: Hearing, turn: int) -> None:
    hearing.require_started()
    sitting = hearing.sitting
    events = sitting.events_from()
    hearing.effect.append(f"{sitting.game.name} goes back to the start of {turn_name(turn)}.")
    go_back(hearing, events, reports.start_of_turn(sitting, events, turn))
    hearing.record("rollback", turn=turn, undo=False)


def undo(hearing: Hearing) -> None:
    """Return to just before the last rollback. This is a rollback too, so it can be undone."""
    sitting = hearing.sitting
    events = sitting.events_from()
    last = max((n for n, event in enumerate(events) if event["type"] == "rollback"), default=None)
    if last is None:
        raise UserError(f"{sitting.game.name} has had no rollback to undo. Give --to-turn N.")
    hearing.effect.append(f"{sitting.game.name} returns to just before its last rollback.")
    go_back(hearing, events, last - 1)
    hearing.record("rollback", turn=sitting.state.turn, undo=True)
    if sitting.state.stage == "over":
        unseal_game_keys(sitting)


def go_back(hearing: Hearing, events: list[Event], index: int) -> None:
    """Return to the state after that event. The caller records the ruling afterwards."""
    sitting = hearing.sitting
    present, was_over = sitting.state.copy(), sitting.game.status == "finished"
    stood, stands = standing(events), standing(events[: index + 1])
    discarded = [events[n] for n in sorted(set(stood) - set(stands))]
    past = reports.state_after(sitting, events, index)
    # Shown before the rollback, so that each key is filed under the turn that it was used in.
    reveal_keys(sitting)
    sitting.play.state = rewound(sitting.state, past)
    sitting.play.emit("rollback", to_event=index, to_turn=past.turn)
    replace_keys(sitting)
    votes.clear(sitting)
    over = past.stage == "over"
    battles = Story(discarded, all_stand=True).battles
    _tell_players(sitting, battles, reopened=was_over and not over, over=over)
    _tell_host(hearing, discarded, battles)
    if changes := board_changes(present, past, sitting.names):
        hearing.effect += ["On the board:", *indented(changes)]
    for seat in sitting.players:
        before, after = ([events[n] for n in line if n >= seat.since] for line in (stood, stands))
        _recount_missed_turns(hearing, seat, before, after)
        if seat.number in past.alive() and seat.number not in present.alive():
            hearing.effect.append(f"{seat.name} is back in the game.")
    if over:
        hearing.effect.append("The game is finished again.")
        return
    _keep_credit_for_moving(sitting, [events[n] for n in stands])
    _set_going(hearing)


def _tell_players(sitting: Sitting, battles: Sequence[Battle], reopened: bool, over: bool) -> None:
    listed = [
        {
            "turn": battle.turn,
            "source": battle.source,
            "target": battle.target,
            "dice": battle.dice[:MOST_ROLLS],
            "more": max(0, len(battle.rolls) - MOST_ROLLS),
        }
        for battle in battles[:MOST_BATTLES]
    ]
    rolls, more = sum(len(battle.rolls) for battle in battles), len(battles) - len(listed)
    sitting.announce(
        "rolled-back", rolls=rolls, battles=listed, more=more, reopened=reopened, over=over
    )


def _tell_host(hearing: Hearing, discarded: Sequence[Event], battles: Sequence[Battle]) -> None:
    rolls, names = sum(len(battle.rolls) for battle in battles), hearing.sitting.names
    hearing.effect.append(f"Rolls discarded: {rolls or 'none'}.")
    lines = [f"turn {battle.turn}: {battle_line(battle, names, MOST_ROLLS)}" for battle in battles]
    hearing.effect += indented(lines, MOST_BATTLES)
    if any(event["type"] == "ruling" and event["action"] == "amend" for event in discarded):
        hearing.effect.append("The amendments made since then are undone too.")


def _missed_turns(events: Sequence[Event], seat: Seat) -> tuple[int, int]:
    """In all, and in a row."""
    total = in_row = 0
    by_server = False
    for event in (event for event in events if event.get("seat") == seat.number):
        if event["type"] in ("turn", "timeout", "stand-in"):
            by_server = event["type"] != "turn"
        if event["type"] == "timeout" and event["missed"]:
            total, in_row = total + 1, in_row + 1
        elif _is_own_move(event) and not by_server:
            in_row = 0
    return total, in_row


def _is_own_move(event: Event) -> bool:
    return event["type"] in _OWN_MOVES and not event.get("forced")


def _recount_missed_turns(
    hearing: Hearing, seat: Seat, before: Sequence[Event], after: Sequence[Event]
) -> None:
    missed, seat.missed_in_row = _missed_turns(after, seat)
    refund = _missed_turns(before, seat)[0] - missed
    seat.missed = max(0, seat.missed - refund)
    if refund <= 0:
        return
    hearing.effect.append(f"{seat.name}'s missed turns go down by {refund}, to {seat.missed}.")
    # A stand-in is never timed out, so the last missed turn is the one that brought it in.
    if seat.role == "stand-in" and seat.joined:
        hearing.give_seat_back(seat)


def _keep_credit_for_moving(sitting: Sitting, stands: Sequence[Event]) -> None:
    """A turn in which the mover had acted is no missed turn, even after a return into it."""
    turn = [event for event in stands if event["turn"] == sitting.state.turn]
    for seat in sitting.movers if any(map(_is_own_move, turn)) else ():
        seat.acted_at = sitting.stint + 1


def _set_going(hearing: Hearing) -> None:
    sitting, game = hearing.sitting, hearing.sitting.game
    if game.status == "finished":
        game.status, game.finished_at = "playing", None
        hearing.effect.append("The game is reopened. Its players may have seen every hand.")
    elif game.paused_by == "rest" and sitting.humans:
        timing.resume(sitting)
    elif game.status == "paused":
        hearing.effect.append("The game stays paused.")
    hearing.effect.append(
        "The deadline, the dice and the deck's order are new. Queued orders are dropped, "
        "and orders in reply to earlier letters are void."
    )

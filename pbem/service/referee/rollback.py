"""Takes a game back to an earlier event. Nothing is erased: a new event points back to it."""

from collections.abc import Sequence
from typing import Any

from pbem.errors import HostError, phrase
from pbem.letters.story import Battle, Story
from pbem.record.holders import Names
from pbem.rules import events as e
from pbem.rules.event import Event
from pbem.rules.history import in_force, rewound
from pbem.rules.state import State
from pbem.rules.view import events_seen
from pbem.service.core.work import LoadedGame
from pbem.service.deadlines import timing
from pbem.service.games import votes
from pbem.service.games.absence import is_held_for_its_player
from pbem.service.games.history import is_forced, start_of_turn, state_after
from pbem.service.games.rulings import replace_keys, reveal_keys
from pbem.service.referee.changes import battle_line, board_changes, indented
from pbem.service.referee.ruling import Ruling
from pbem.store.statuses import GameStatus, PausedBy
from pbem.store.tables import Seat

MOST_BATTLES = 20
MOST_ROLLS = 40
"""Of one battle."""
_OWN_MOVES = (e.Placed, e.Traded, e.Rolled, e.Fortified, e.TurnEnded, e.PlanMade)


def to_turn(ruling: Ruling, turn: int) -> None:
    ruling.require_started()
    game = ruling.game
    events = game.log.events_from()
    ruling.say("back-to-turn", game=game.row.name, turn=turn)
    go_back(ruling, events, start_of_turn(game, events, turn))
    ruling.record("rollback", turn=turn, undo=False)


def undo(ruling: Ruling) -> None:
    """Return to just before the last rollback. This is a rollback too, so it can be undone."""
    game = ruling.game
    events = game.log.events_from()
    last = max(
        (n for n, event in enumerate(events) if isinstance(event, e.RolledBack)), default=None
    )
    if last is None:
        raise HostError("no-rollback", game=game.row.name)
    ruling.say("rollback-undone", game=game.row.name)
    go_back(ruling, events, last - 1)
    ruling.record("rollback", turn=game.state.turn, undo=True)
    if game.state.over:
        game.play.reveal_game_keys()


def go_back(ruling: Ruling, events: list[Event], index: int) -> None:
    """Return to the state after that event. The caller records the ruling afterwards."""
    game = ruling.game
    present, was_over = game.state.copy(), game.row.finished
    was_in_force, kept = in_force(events), in_force(events[: index + 1])
    holders = game.holders()
    discarded = [holders.labelled(n, events[n]) for n in sorted(set(was_in_force) - set(kept))]
    past = state_after(game, events, index)
    # Shown before the rollback, so that each key is filed under the turn that it was used in.
    reveal_keys(game)
    game.play.state = rewound(game.state, past)
    game.play.add(e.RolledBack, index, past.turn)
    replace_keys(game)
    votes.clear(game)
    over = past.over
    battles = Story(discarded, all_stand=True).battles
    _tell_players(game, present, discarded, reopened=was_over and not over)
    _tell_host(ruling, discarded, battles)
    if game.planning:
        game.drafts.announce("plans-dropped")
        ruling.say("plans-dropped")
    if ruling.hides_board:
        ruling.say("hidden-by-fog")
    elif changes := board_changes(present, past, game.names):
        ruling.effect += [phrase("on-the-board"), *indented(changes)]
    for seat in game.players:
        before, after = (
            [events[n] for n in line if n >= seat.since] for line in (was_in_force, kept)
        )
        _recount_missed_turns(ruling, seat, before, after)
        if seat.number in past.alive() and seat.number not in present.alive():
            ruling.say("back-in-game", player=seat.name)
    if over:
        ruling.say("finished-again")
        return
    _keep_credit_for_moving(game, [events[n] for n in kept])
    _reopen(ruling)


def _tell_players(
    game: LoadedGame, present: State, discarded: Sequence[Event], reopened: bool
) -> None:
    """Each hears of the battles that they saw."""
    options, over = present.options, game.state.over
    facts = {"fog": options.fog, "missions": options.goal == "missions", "over": over}
    for seat in game.seats:
        seen = events_seen(present, game.reader(seat), discarded)
        battles = _battle_facts(Story(seen, all_stand=True).battles)
        game.drafts.to(seat).tell("rolled-back", reopened=reopened, **facts, **battles)


def _battle_facts(battles: Sequence[Battle]) -> dict[str, Any]:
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
    return {"rolls": rolls, "battles": listed, "more": more}


def _tell_host(ruling: Ruling, discarded: Sequence[Event], battles: Sequence[Battle]) -> None:
    rolls, names = sum(len(battle.rolls) for battle in battles), Names(ruling.game.names)
    if not ruling.hides_board:
        ruling.say("rolls-discarded", rolls=rolls)
        lines = [f"turn {n.turn}: {battle_line(n, names, MOST_ROLLS)}" for n in battles]
        ruling.effect += indented(lines, MOST_BATTLES)
    if any(isinstance(event, e.Ruled) and event.action == "amend" for event in discarded):
        ruling.say("amendments-undone")


def _missed_turns(events: Sequence[Event], seat: Seat) -> tuple[int, int]:
    """How many turns the seat has missed: in all, and in a row."""
    total = in_row = 0
    by_server = False
    for event in (n for n in events if isinstance(n, e.SeatEvent) and n.seat == seat.number):
        if isinstance(event, e.TurnBegan | e.Earned | e.TimedOut | e.StoodIn):
            by_server = isinstance(event, e.TimedOut | e.StoodIn)
        if isinstance(event, e.TimedOut) and event.missed:
            total, in_row = total + 1, in_row + 1
        elif _is_own_move(event) and not by_server:
            in_row = 0
    return total, in_row


def _is_own_move(event: Event) -> bool:
    return isinstance(event, _OWN_MOVES) and not is_forced(event)


def _recount_missed_turns(
    ruling: Ruling, seat: Seat, before: Sequence[Event], after: Sequence[Event]
) -> None:
    missed, seat.missed_in_row = _missed_turns(after, seat)
    refund = _missed_turns(before, seat)[0] - missed
    seat.missed = max(0, seat.missed - refund)
    if refund <= 0:
        return
    ruling.say("missed-turns-refunded", player=seat.name, by=refund, to=seat.missed)
    # A stand-in is never timed out, so the last missed turn is the one that brought it in.
    if is_held_for_its_player(ruling.game, seat):
        ruling.give_seat_back(seat)


def _keep_credit_for_moving(game: LoadedGame, kept: Sequence[Event]) -> None:
    """A turn in which the mover had acted is no missed turn, even after a return into it."""
    turn = [event for event in kept if event.turn == game.state.turn]
    for seat in game.movers if any(map(_is_own_move, turn)) else ():
        seat.acted_at = game.log.turn_start + 1


def _reopen(ruling: Ruling) -> None:
    game, row = ruling.game, ruling.game.row
    if row.finished:
        row.status, row.finished_at = GameStatus.PLAYING, None
        ruling.say("reopened", fog=game.in_fog, missions=game.state.options.goal == "missions")
    elif row.paused_by == PausedBy.REST and game.humans:
        timing.resume(game)
    elif row.paused:
        ruling.say("stays-paused")
    ruling.say("fresh-turn")

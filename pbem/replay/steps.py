"""Cuts a game into the steps that a viewer sees: a placing, a whole battle, a ruling."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pbem.board.telling import NOT_SHOWN, joins
from pbem.rules import events as e
from pbem.rules.event import Event
from pbem.rules.history import in_force, replay_steps
from pbem.rules.map import Map
from pbem.rules.missions import Mission, mission_of
from pbem.rules.options import Options
from pbem.rules.state import Stage, State

WITHHELD = Event(0)
"""Keeps the place of a secret event that a public record leaves out."""


@dataclass
class Step:
    events: list[Event]
    turn: int = 0
    round: int = 0
    seat: int | None = None
    """Whose turn it is, or in a round played together whose move."""
    in_round: bool = False
    """It is part of a round played together."""
    pass_number: int = 0
    """Of a battle in such a round."""
    changes: dict[int, tuple[int | None, int]] = field(default_factory=dict)
    """A territory's place in the map -> its new owner and armies."""
    cards: list[int] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    number: int = 0
    """Of its last event."""
    goals: list[Mission | str | None] | None = None
    """Each player's mission as it now stands, or their capital, if the step changed any."""

    def continues_with(self, event: Event) -> bool:
        if self.in_round and self.seat not in (None, event.get("seat")):
            return False
        return joins(self.events[0], event)


def steps_of(
    board: Map, options: Options, events: Sequence[Event], reasons: Sequence[str | None]
) -> list[Step]:
    """The steps of the game, without what was rolled back. Every ruling stays, even if undone."""
    steps: list[Step] = []
    shown: list[tuple[int | None, int]] = [(None, 0)] * len(board.names)
    goals: list[Mission | str | None] = []
    kept, pass_number = set(in_force(events)), 0
    for index, state in enumerate(replay_steps(board, options, events)):
        event = events[index]
        told = index in kept and event is not WITHHELD and not isinstance(event, NOT_SHOWN)
        if isinstance(event, e.StepBegan):
            pass_number = event.pass_number
        if not (told or isinstance(event, e.Ruled)):
            continue
        last = steps[-1] if steps else Step([])
        # Two steps of a plan across one border are two battles.
        if not (steps and last.continues_with(event)) or isinstance(events[index - 1], e.StepBegan):
            steps.append(
                Step([], last.turn, last.round, last.seat, last.in_round, cards=last.cards)
            )
        step = steps[-1]
        step.events.append(event)
        step.number = index
        step.reasons += filter(None, [reasons[index]])
        if told:
            now = list(zip(state.owner.values(), state.armies.values(), strict=True))
            step.changes |= {n: held for n, held in enumerate(now) if held != shown[n]}
            step.turn, step.round, shown = state.turn, state.round, now
            if not options.together:
                step.seat = min(state.to_move) if state.stage == Stage.TURN else None
            elif len(step.events) == 1:
                step.in_round = state.stage == Stage.TURN
                acts = step.in_round and not isinstance(event, e.Amended | e.HandSized)
                step.seat = event.get("by", event.get("seat")) if acts else None
                step.pass_number = pass_number if isinstance(event, e.Rolled) else 0
            step.cards = [len(side.hand) for side in state.sides]
            if options.goal != "world" and goals != (standing := _goals(state)):
                step.goals = goals = standing
    return steps


def _goals(state: State) -> list[Mission | str | None]:
    return [mission_of(state, n) or state.sides[n].capital or None for n in range(state.players)]

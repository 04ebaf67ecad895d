"""Cuts a game into the steps that a viewer sees: a placing, a whole battle, a ruling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pbem.rules.events import Event, replay_steps, standing
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.state import State

_UNTOLD = {"seal", "unseal", "commit", "reveal", "ready", "end", "phase", "reshuffle", "ask"}
_UNTOLD |= {"ranking", "plan", "defend"}
# A type -> those that are told in the step that it opens.
_JOINED = {
    "begin": ("first",),
    "position": ("hand-size", "hand"),
    "deploy": ("deploy",),
    "place": ("place",),
    "roll": ("roll", "conquer", "advance"),
    "draw": ("card",),
    "rollback": ("ruling",),
    "amend": ("amend", "hand-size", "hand", "ruling"),
    "hand-size": ("hand-size", "hand", "ruling"),
}


@dataclass
class Step:
    events: list[Event]
    turn: int = 0
    round: int = 0
    seat: int | None = None
    """Whose turn it is."""
    changes: dict[int, tuple[int | None, int]] = field(default_factory=dict)
    """A territory's place in the map -> its new owner and armies."""
    cards: list[int] = field(default_factory=list)

    def takes(self, event: Event) -> bool:
        first = self.events[0]
        if event["type"] not in _JOINED.get(first["type"], ()):
            return False
        same_front = all(event.get(end) == first.get(end) for end in ("from", "to"))
        return first["type"] != "roll" or same_front


def steps_of(board: Map, options: Options, events: Sequence[Event | None]) -> list[Step]:
    """The history that stands, and every ruling. None is a secret event, which keeps its place."""
    steps: list[Step] = []
    shown: list[tuple[int | None, int]] = [(None, 0)] * len(board.names)
    for event, state in _told(board, options, [e or {"type": "secret"} for e in events]):
        if steps and steps[-1].takes(event):
            steps[-1].events.append(event)
        elif steps:
            last = steps[-1]
            steps.append(Step([event], last.turn, last.round, last.seat, cards=last.cards))
        else:
            steps.append(Step([event]))
        if state is not None:
            step, now = (
                steps[-1],
                list(zip(state.owner.values(), state.armies.values(), strict=True)),
            )
            step.changes |= {n: held for n, held in enumerate(now) if held != shown[n]}
            step.turn, step.round, shown = state.turn, state.round, now
            step.seat = min(state.to_move) if state.stage == "turn" else None
            step.cards = [len(side.hand) for side in state.sides]
    return steps


def _told(
    board: Map, options: Options, events: list[Event]
) -> Iterator[tuple[Event, State | None]]:
    """A ruling that was undone comes without a state."""
    stands = set(standing(events))
    for index, state in enumerate(replay_steps(board, options, events)):
        event = events[index]
        if index in stands and event["type"] not in (*_UNTOLD, "secret"):
            yield event, state
        elif event["type"] == "ruling":
            yield event, None

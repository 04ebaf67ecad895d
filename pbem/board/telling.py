"""Which events make one step of a story or a replay, and what that step says and shows."""

from collections.abc import Sequence
from typing import Any

from pbem.letters.plain import clean
from pbem.letters.story import describe
from pbem.rules import events as e
from pbem.rules.dice import losses
from pbem.rules.event import Event
from pbem.rules.missions import Mission

NOT_SHOWN = (
    e.GameKeyFixed,
    e.GameKeyShown,
    e.KeyFixed,
    e.KeyShown,
    e.Ready,
    e.TurnEnded,
    e.PhaseBegan,
    e.Reshuffled,
    e.AskedAgain,
    e.Ranked,
    e.Planned,
    e.DefenceSet,
    e.CapitalNamed,
    e.PlanMade,
    e.PlanWithdrawn,
    e.PlansClosed,
    e.StepBegan,
    e.RoundEnded,
)
# The event that opens a step -> those that are told in the same step.
_JOINED: dict[type[Event], tuple[type[Event], ...]] = {
    e.Began: (e.FirstChosen,),
    e.LaidOut: (e.HandSized, e.HandSeen),
    e.Deployed: (e.Deployed,),
    e.MissionDealt: (e.MissionDealt,),
    e.CapitalFounded: (e.CapitalFounded,),
    e.RoundBegan: (e.Earned,),
    e.Placed: (e.Placed,),
    e.Dropped: (e.Dropped,),
    e.Drew: (e.CardSeen,),
    e.RolledBack: (e.Ruled,),
    e.Amended: (e.Amended, e.HandSized, e.HandSeen, e.Ruled),
    e.HandSized: (e.HandSized, e.HandSeen, e.Ruled),
}


def joins(first: Event, event: Event) -> bool:
    """Whether the event is told in the step that `first` opened."""
    if isinstance(first, e.Rolled) and isinstance(event, e.Rolled | e.Conquered | e.Advanced):
        return (event.source, event.target) == (first.source, first.target)
    if isinstance(first, e.Changed) and isinstance(event, e.Changed):
        return first.territory == event.territory
    return isinstance(event, _JOINED.get(type(first), ()))


def dice_of(events: Sequence[Event]) -> list[list[list[int]]]:
    """Each roll's attacking and defending dice."""
    return [[roll.attack, roll.defence] for roll in events if isinstance(roll, e.Rolled)]


def lines_of(events: Sequence[Event], names: Sequence[str], words: Any) -> list[str]:
    """A step in sentences. `words` has the macros of templates/replay/words.jinja."""
    first, last = events[0], events[-1]
    if isinstance(first, e.Rolled):
        lost = map(sum, zip(*(losses(*roll) for roll in dice_of(events)), strict=True))
        moved_in = sum(move.armies for move in events if isinstance(move, e.Move))
        lines = [words.battle(first, names, *lost, moved_in)]
    elif isinstance(first, e.Drew):
        lines = [words.draw(first, names, last.figure if isinstance(last, e.CardSeen) else None)]
    elif isinstance(first, e.RoundBegan):
        lines = [describe(first, names), words.incomes(events[1:], names)]
    elif isinstance(first, e.MissionDealt):
        dealt = (event for event in events if isinstance(event, e.MissionDealt))
        lines = [words.dealt(event, Mission.from_json(event.mission), names) for event in dealt]
    elif isinstance(first, e.CapitalFounded):
        lines = [words.founded(event, names) for event in events]
    elif isinstance(first, e.Setback):
        lines = [words.setback(event, names) for event in events]
    else:
        lines = [describe(event, names) for event in events]
    return [line for line in map(clean, lines) if line]

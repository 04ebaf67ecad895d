"""What happened since a reader's last turn, as a list of steps that can move the board."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from pbem.board.frames import Frame, frames_of
from pbem.board.holdings import UNKNOWN, Holding, holdings_of, sides_of
from pbem.board.telling import NOT_SHOWN, dice_of, joins, lines_of
from pbem.board.templates import macros
from pbem.rules import events as e
from pbem.rules.event import Event
from pbem.rules.view import View

MOST_STEPS = 200
MOST_ROLLS = 12
MOST_LINES = 12
_MOST_MARKED = 8


def story_html(
    before: View | None, story: Sequence[Event], view: View, names: Sequence[str]
) -> Markup:
    """For the page that has this view's board. It is empty if there is nothing to tell.

    `story` is what `events_seen` gives this reader, and `before` is their view where it starts, or
    None before the game began. As in a letter, a rollback starts the story afresh.
    """
    start = holdings_of(before, planned=False) if before else dict.fromkeys(view.owner, Holding())
    if rollbacks := [n for n, event in enumerate(story) if isinstance(event, e.RolledBack)]:
        story, start = story[rollbacks[-1] :], dict.fromkeys(start, UNKNOWN)
    if not (steps := _steps(story, view)):
        return Markup()
    kept = steps[-MOST_STEPS:]
    frames = frames_of(start, steps, view, len(kept))
    data = {
        "start": list(frames[0].values()),
        "steps": [_shown(*step) for step in zip(kept, frames, frames[1:], strict=False)],
    }
    told = [_told(step, view, names) for step in kept]
    sides = sides_of(names, view.neutral, view.options.teams)
    return Markup(macros("board/story.jinja").story(told, len(steps) - len(kept), sides, data))


def _steps(story: Sequence[Event], view: View) -> list[list[Event]]:
    steps: list[list[Event]] = []
    apart = True
    for event in story:
        # Two steps of a plan across one border are two battles.
        apart |= isinstance(event, e.StepBegan)
        unseen = isinstance(event, e.Deployed) and view.options.fog and not event.placed
        if unseen or isinstance(event, NOT_SHOWN):
            continue
        if apart or not joins(steps[-1][0], event) or _is_anothers(steps[-1][0], event):
            steps.append([])
        steps[-1].append(event)
        apart = False
    return steps


def _is_anothers(first: Event, event: Event) -> bool:
    return isinstance(event, e.Placed | e.Deployed | e.Setback) and first.get("seat") != event.seat


def _told(step: list[Event], view: View, names: Sequence[str]) -> dict[str, Any]:
    first = step[0]
    if isinstance(first, e.Dealt) and view.options.setup == "deal":
        step = [first.changed(owners=[])]  # Gaps from the fog would be told as a draft's.
    whole = isinstance(first, e.Rolled | e.RoundBegan)
    rolls = len(dice_of(step))
    return {
        "kind": first.type,
        "seat": first.get("by", first.get("taken_by", first.get("seat"))),
        "lines": lines_of(
            step if whole else step[:MOST_LINES], names, macros("replay/words.jinja")
        ),
        "more": 0 if whole else len(step[MOST_LINES:]),
        "rolls": rolls,
        "rolls_shown": min(rolls, MOST_ROLLS),
    }


def _shown(step: list[Event], before: Frame, after: Frame) -> dict[str, Any]:
    first = step[0]
    changes = [[n, *held] for n, (name, held) in enumerate(after.items()) if held != before[name]]
    named = {name: None for event in step for name in event.get("placed", [event.get("territory")])}
    places = [name for name in named if name]
    shown: dict[str, Any] = {"changes": changes, "places": places[:_MOST_MARKED]}
    if isinstance(first, e.Rolled | e.Move):
        kind = "attack" if isinstance(first, e.Rolled | e.Conquered) else "fortify"
        shown["arrow"] = {
            "from": first.source,
            "to": first.target,
            "kind": kind,
            "seat": first.seat,
        }
    if isinstance(first, e.Rolled):
        shown |= {"dice": dice_of(step)[-MOST_ROLLS:], "defender": first.defender}
    return shown

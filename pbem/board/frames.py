"""The board after each step of a story, worked out from what its reader was told.

It runs forwards from the earlier view. That cannot know land that came into sight on the way, or
the board after a rollback, so those are filled in by running backwards from the present view.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pbem.board.holdings import UNKNOWN, Holding, holdings_of
from pbem.rules import events as e
from pbem.rules.dice import losses
from pbem.rules.event import Event
from pbem.rules.sight import around
from pbem.rules.view import Phase, View

Frame = dict[str, Holding]


class _Effect(NamedTuple):
    territory: str
    armies: int = 0
    """How many more it has."""
    becomes: Holding | None = None
    """What it is now, whatever it was."""
    was: Holding | None = None
    """What it was before that, if the event tells."""


def frames_of(start: Frame, steps: Sequence[Sequence[Event]], view: View, kept: int) -> list[Frame]:
    """The board before the last `kept` steps, and after each of them."""
    board, skipped = dict(start), len(steps) - kept
    for step in steps[:skipped]:
        _advance(board, step, view)
    frames = [dict(board)]
    for step in steps[skipped:]:
        _advance(board, step, view)
        frames.append(dict(board))
    known = {n: held for n, held in holdings_of(view, planned=False).items() if not held.hidden}
    for frame, step in zip(frames[::-1], [*reversed(steps[skipped:]), ()], strict=True):
        frame |= {name: held for name, held in known.items() if frame[name].hidden}
        _undo(known, step, view)
    return frames


def _advance(board: Frame, step: Sequence[Event], view: View) -> None:
    changed_hands = False
    for name, armies, becomes, _ in (effect for event in step for effect in _effects(event, view)):
        if becomes:
            board[name], changed_hands = becomes, True
        elif not board[name].hidden:
            board[name] = Holding(board[name].owner, board[name].armies + armies)
    # The fog falls once every territory has an owner.
    if changed_hands and _is_foggy(view) and Holding() not in board.values():
        for name in board.keys() - _in_sight(board, view):
            board[name] = board[name]._replace(hidden=True)


def _undo(known: Frame, step: Sequence[Event], view: View) -> None:
    """Take a step back, and forget what may have changed unseen."""
    effects = [effect for event in step for effect in _effects(event, view)]
    for name, armies, becomes, was in reversed(effects):
        if was:
            known[name] = was
        elif becomes:
            known.pop(name, None)
        elif name in known:
            known[name] = Holding(known[name].owner, known[name].armies - armies)
    if _is_foggy(view) and any(effect.becomes for effect in effects):
        for name in known.keys() - _in_sight(known, view):
            del known[name]


def _is_foggy(view: View) -> bool:
    return view.options.fog and view.phase not in (Phase.CLAIM, Phase.OVER)


def _in_sight(board: Mapping[str, Holding], view: View) -> set[str]:
    team = view.team
    held = [name for name, (owner, _, hidden) in board.items() if owner in team and not hidden]
    if not any(board[name].owner == view.seat for name in held):
        return set()
    return set().union(*(around(view.map, name) for name in held))


def _effects(event: Event, view: View) -> Iterator[_Effect]:
    match event:
        case e.Dealt():
            nobody = UNKNOWN if view.options.setup == "deal" else Holding()
            for name, owner in zip(view.map.names, event.owners, strict=True):
                yield _Effect(name, 0, nobody if owner is None else Holding(owner, 1), Holding())
        case e.LaidOut():
            for name, owner, armies in zip(view.map.names, event.owners, event.armies, strict=True):
                yield _Effect(
                    name, 0, UNKNOWN if owner is None else Holding(owner, armies), Holding()
                )
        case e.Claimed():
            yield _Effect(event.territory, 0, Holding(event.seat, 1), Holding())
        case e.Amended():
            yield _Effect(event.territory, 0, Holding(event.seat, event.armies))
        case e.Changed(taken_by=int(seat)):
            yield _Effect(event.territory, 0, Holding(seat, event.armies))
        case e.Placed() | e.Changed():
            yield _Effect(event.territory, event.armies)
        case e.Deployed():
            yield from (_Effect(name, armies) for name, armies in event.placed.items())
        case e.Traded(territory=str(name), bonus=int(bonus)):
            yield _Effect(name, bonus)
        case e.Rolled():
            attacker, defender = losses(event.attack, event.defence)
            yield from (_Effect(event.source, -attacker), _Effect(event.target, -defender))
        case e.Conquered():
            yield _Effect(event.source, -event.armies)
            yield _Effect(
                event.target, 0, Holding(event.seat, event.armies), Holding(event.defender)
            )
        case e.Move():
            yield from (_Effect(event.source, -event.armies), _Effect(event.target, event.armies))

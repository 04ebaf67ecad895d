"""What the game page says of a turn, and what its scripts need to write one. All is from views."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from pbem.orders import write_order
from pbem.rules import cards
from pbem.rules.dice import losses
from pbem.rules.event import Event
from pbem.rules.events import Conquered, Rolled
from pbem.rules.orders import Capital
from pbem.rules.view import Phase, View
from pbem.service.pages.games import GamePage


def turn_json(page: GamePage) -> dict[str, Any] | None:
    """For templates/web/turn.js. None if the reader has no orders to give on the board."""
    view, mode = page.at_their_turn, _mode(page)
    if not (view and mode and page.seat):
        return None
    standing = None
    if view.plan is not None:
        standing = "\n".join(map(write_order, view.plan))
    elif mode == "queue" and page.seat.queued is not None:
        standing = f"queue\n{page.seat.queued}"
    board = view.map
    return {
        "mode": mode,
        "options": view.options.to_json(),
        "team": sorted(view.team),
        "toPlace": view.to_place,
        "sets": [] if view.attacked or view.fortified else _sets(view),
        "conquest": view.last_conquest,
        "fortified": view.fortified,
        "namesCapital": view.options.goal == "capitals" and not view.turn,
        "capital": view.named_capital,
        "standing": standing,
        "spellings": {
            each.name: [_spelt(name) for name in (each.name, *each.aliases)]
            for each in board.territories
        },
        "continents": {
            name: {"spelling": _spelt(name), "members": members}
            for name, members in board.members.items()
        },
    }


def _mode(page: GamePage) -> str | None:
    view = page.at_their_turn
    if view is None:
        return None
    if view.turn:
        return "plan" if view.phase == Phase.PLAN else "turn" if page.may_order else "queue"
    names_capital = view.phase == Phase.DEPLOY and view.options.goal == "capitals"
    return str(view.phase) if page.may_order or names_capital else None


def _spelt(name: str) -> str:
    return write_order(Capital(name)).removeprefix("capital ")


def _sets(view: View) -> list[dict[str, Any]]:
    """Each set in the hand, starting with the one that a bare `trade` takes."""
    held, found = view.held(view.seat), []
    for wanted in (None, *sorted(set(combinations(sorted(view.figures), 3)))):
        if chosen := cards.best_set(view.map, view.options, view.hand, held, wanted):
            figures = sorted(cards.figure_of(view.map, card) for card in chosen)
            armies = cards.set_value(view.options, view.sets_before, figures)
            pictured = cards.bonus_territory(view.map, chosen, held)
            found.append({"figures": figures, "armies": armies, "pictured": pictured})
    return found


def moment_of(page: GamePage) -> str:
    """Changes when a draft may no longer be meant: with the turn, or the reader's board or plan."""
    if (view := page.content.view) is None:
        return ""
    facts = view.turn, view.phase, view.to_place, view.plan, [*view.owner.values()], view.armies
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


@dataclass
class Battle:
    source: str
    target: str
    lost: int = 0
    killed: int = 0
    conquered: bool = False


def battles_with(salt: str, seat: int | None, story: Sequence[Event]) -> list[Battle]:
    """The reader's battles whose dice had this salt."""
    battles: list[Battle] = []
    battle = None
    for event in story:
        if isinstance(event, Rolled) and (event.seat, event.salt) == (seat, salt):
            if not battle or (battle.source, battle.target) != (event.source, event.target):
                battles.append(battle := Battle(event.source, event.target))
            lost, killed = losses(event.attack, event.defence)
            battle.lost += lost
            battle.killed += killed
        elif isinstance(event, Rolled):
            battle = None
        elif isinstance(event, Conquered) and battle:
            battle.conquered = True
    return battles

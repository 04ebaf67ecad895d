"""A game's whole state, secrets included. Only events change it; see events.py."""

from dataclasses import dataclass, field, fields
from enum import StrEnum, auto
from typing import Any

from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.orders import BoardOrder, order_from_json

EVERYWHERE = ""
"""The key of a standing defence order that covers all territories."""


class Stage(StrEnum):
    NEW = auto()
    CLAIM = auto()
    DEPLOY = auto()
    TURN = auto()
    OVER = auto()


class Ending(StrEnum):
    CONQUEST = auto()
    SHARE = auto()
    ROUNDS = auto()
    MISSION = auto()
    CAPITALS = auto()
    DRAW = auto()
    RULING = auto()
    ABANDONED = auto()


@dataclass
class Side:
    """What belongs to one seat."""

    hand: list[int] = field(default_factory=list)
    to_place: int = 0
    defence: dict[str, int] = field(default_factory=dict)
    ranking: list[str] = field(default_factory=list)
    ranking_ends_in_any: bool = False
    asked_again: bool = False
    planned: dict[str, int] = field(default_factory=dict)
    """Set-up armies that are placed, but not yet shown to the others."""
    commitment: str = ""
    rolls: int = 0
    """Rolls made with the key behind the commitment."""
    income: dict[str, Any] = field(default_factory=dict)
    """With turns together, each seat has its own in place of the state's."""
    plan: dict[str, Any] = field(default_factory=dict)
    """The orders and the salt of the plan that stands for this round."""
    mission: dict[str, Any] = field(default_factory=dict)
    """As it was dealt. `missions.mission_of` has it as it stands."""
    mission_was_given: bool = False
    victims: list[int] = field(default_factory=list)
    """With missions, the players whom it eliminated."""
    named_capital: str = ""
    capital: str = ""
    last_seen: dict[str, list[Any]] = field(default_factory=dict)
    """In fog, territory -> its owner, its armies and the turn, when it last went out of sight."""

    def planned_orders(self) -> tuple[BoardOrder, ...] | None:
        return tuple(map(order_from_json, self.plan["orders"])) if self.plan else None

    def copy(self) -> "Side":
        return Side(**{name: _copied(value) for name, value in vars(self).items()})


@dataclass
class State:
    map: Map
    options: Options
    players: int = 0
    sides: list[Side] = field(default_factory=list)
    """One for each player in seat order, then the neutral side if there is one."""
    owner: dict[str, int | None] = field(default_factory=dict)
    armies: dict[str, int] = field(default_factory=dict)
    deck: list[int] = field(default_factory=list)
    discards: list[int] = field(default_factory=list)
    draws: int = 0
    sets_traded: int = 0
    stage: Stage = Stage.NEW
    turn: int = 0
    round: int = 0
    first: int = 0
    drafting: int = 0
    to_move: set[int] = field(default_factory=set)
    income: dict[str, Any] = field(default_factory=dict)
    """Where this turn's armies came from: territories, base, continents, sets."""
    attacked: bool = False
    conquered: bool = False
    fortified: bool = False
    last_conquest: list[str] = field(default_factory=list)
    """From and to, until the next roll."""
    recent_attacks: list[list[Any]] = field(default_factory=list)
    """From, to, seat and whether it fell, for each side's latest turn. In fog, also who saw it."""
    winners: list[int] = field(default_factory=list)
    ending: str = ""
    """An `Ending`, once the game is over."""
    initiative: list[int] = field(default_factory=list)
    """With turns together, those who began this round, in its order."""

    @property
    def neutral(self) -> int | None:
        return self.players if len(self.sides) > self.players else None

    @property
    def started(self) -> bool:
        return self.stage != Stage.NEW

    @property
    def over(self) -> bool:
        return self.stage == Stage.OVER

    def held(self, seat: int) -> list[str]:
        return [name for name, owner in self.owner.items() if owner == seat]

    def forces(self, seat: int) -> dict[str, int]:
        """The seat's territories, with the armies on each."""
        return {name: self.armies[name] for name in self.held(seat)}

    def alive(self) -> list[int]:
        """The players who are still in the game."""
        owners = set(self.owner.values())
        return [seat for seat in range(self.players) if seat in owners or self.stage == Stage.CLAIM]

    def plans_in(self) -> list[int]:
        """The players who have a plan in for this round."""
        done = set(self.initiative) - self.to_move if self.stage == Stage.TURN else ()
        return [seat for seat in self.alive() if seat in done]

    def income_of(self, seat: int) -> dict[str, Any]:
        """Where the armies of the seat's turn or plan came from."""
        return self.sides[seat].income or self.income

    def sets_before(self, seat: int) -> int:
        """The count that sets the value of the seat's next set. In a round, only its own add."""
        return self.sets_traded + len(self.sides[seat].income.get("sets", ()))

    def while_planning(self, seat: int) -> "State":
        """A copy in which a seat that has a plan in is to move again, to check another."""
        twin = self.copy()
        if seat in self.plans_in():
            twin.to_move.add(seat)
        return twin

    def copy(self) -> "State":
        twin = State(self.map, self.options)
        for name in _STORED:
            setattr(twin, name, _copied(getattr(self, name)))
        twin.sides = [side.copy() for side in self.sides]
        return twin

    def to_json(self) -> dict[str, Any]:
        """Everything but the map and the options."""
        stored = {name: getattr(self, name) for name in _STORED}
        return _without_unused(stored, "initiative") | {
            "sides": [_without_unused(vars(side), *_NEWER_IN_A_SIDE) for side in self.sides],
            "owner": list(self.owner.values()),
            "armies": list(self.armies.values()),
            "to_move": sorted(self.to_move),
        }

    @classmethod
    def from_json(cls, board: Map, options: Options, data: dict[str, Any]) -> "State":
        if not data.get("sides"):
            return cls(board, options)
        unpacked: dict[str, Any] = {
            "sides": [Side(**side) for side in data["sides"]],
            "owner": dict(zip(board.names, data["owner"], strict=True)),
            "armies": dict(zip(board.names, data["armies"], strict=True)),
            "to_move": set(data["to_move"]),
            "stage": Stage(data["stage"]),
        }
        return cls(board, options, **data | unpacked)


def _copied(value: Any) -> Any:
    return value.copy() if type(value) in (list, dict, set) else value


def _without_unused(stored: dict[str, Any], *newer: str) -> dict[str, Any]:
    """A game that uses no newer field is stored as the first release stored it."""
    return {name: value for name, value in stored.items() if value or name not in newer}


_STORED = [entry.name for entry in fields(State) if entry.name not in ("map", "options")]
_NEWER_IN_A_SIDE = (
    *("income", "plan", "mission", "mission_was_given", "victims"),
    *("named_capital", "capital", "last_seen"),
)

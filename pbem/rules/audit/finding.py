"""The result of an audit, and the error that ends one."""

from dataclasses import dataclass, field
from typing import Any


class Violation(Exception):
    """Something in a log that the rules forbid. Its message never gives a secret away."""

    def __init__(self, problem: str, event: int | None = None) -> None:
        super().__init__(problem)
        self.problem, self.event = problem, event


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Violation(problem)


def expect(event: dict[str, Any], **fields: Any) -> None:
    for name, value in fields.items():
        if (found := event.get(name)) != value:
            raise Violation(f"its {name!r} is {found!a:.80}, where the rules give {value!a:.80}")


@dataclass
class Finding:
    """What was checked, what could not be, and the first problem if there is one."""

    problem: str | None = None
    event: int | None = None
    """The event with the problem, counted from 0. None if the problem is not in an event."""
    events: int = 0
    """How many events passed."""
    head: str = ""
    rolls: int = 0
    """Rolls that were recomputed from their keys."""
    draws: int = 0
    set_up: bool = False
    """Whether the roll for first player, and any deal, were recomputed."""
    unchecked: list[str] = field(default_factory=list)
    """A sentence for each thing that could not be checked."""
    rulings: list[dict[str, Any]] = field(default_factory=list)
    """Event, turn and action. The rules do not bind a ruling, so a reader must know of each."""
    heads: dict[str, int] = field(default_factory=dict)
    """Each head that was asked about -> the number of events up to it."""
    salts: int = 0
    """Rolls whose salt fits a stored mail. Only a host's check has the mail."""
    salts_unchecked: int = 0
    """Rolls that a host's check could trace to no mail with its Message-ID or text."""
    partial: bool = False
    """The log held only what one reader has seen in fog."""
    missions: int = 0
    seals: int = 0
    """Names, reasons and terms that fit their seals."""
    unsealed: list[str] = field(default_factory=list)
    """Like `unchecked`, for what stands beside the events: names, times, reasons and the like."""

    @property
    def ok(self) -> bool:
        return self.problem is None

    def add_ruling(self, event: dict[str, Any]) -> None:
        self.rulings.append(
            {"event": self.events, "turn": event["turn"], "action": event["action"]}
        )

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok} | vars(self)

"""What an audit finds."""

from dataclasses import dataclass, field
from typing import Any


class Flaw(Exception):
    """Something in a log that cannot be true. Its words never give a secret away."""

    def __init__(self, problem: str, event: int | None = None) -> None:
        super().__init__(problem)
        self.problem, self.event = problem, event


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Flaw(problem)


@dataclass
class Finding:
    problem: str | None = None
    event: int | None = None
    """The first event that differs, counted from 0. None if the fault is not in an event."""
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

    @property
    def ok(self) -> bool:
        return self.problem is None

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok} | vars(self)

"""What can be told of a game from its rows, with no session."""

from __future__ import annotations

from abc import ABC, abstractmethod
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from pbem.resources import WORDS
from pbem.rules.state import State
from pbem.service.core.outages import Span, true_deadline

if TYPE_CHECKING:
    from pbem.store.tables import Game, Seat

NEUTRAL: str = WORDS["neutral"]


class SeatedGame(ABC):
    row: Game
    seats: list[Seat]
    now: datetime

    @property
    @abstractmethod
    def state(self) -> State: ...

    @cached_property
    @abstractmethod
    def outages(self) -> list[Span]: ...

    @property
    def deadline(self) -> datetime | None:
        """The deadline to show. The row's is the last that was saved, and may lack an outage."""
        return self.row.deadline and true_deadline(self.row, self.outages)

    @property
    def players(self) -> list[Seat]:
        """The seats at the table, by seat number. Spectators are left out."""
        seated = (seat for seat in self.seats if seat.number is not None)
        return sorted(seated, key=lambda seat: seat.number or 0)

    @property
    def names(self) -> list[str]:
        """Each side's name, by seat number."""
        return [seat.name for seat in self.players] + [NEUTRAL] * (self.state.neutral is not None)

    @property
    def in_fog(self) -> bool:
        """Whether the board is a secret, which a host who plays must not be shown unasked."""
        return self.state.options.fog and not self.state.over

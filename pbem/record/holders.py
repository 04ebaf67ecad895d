"""Who held each seat when. Events name seats, and a seat can change hands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pbem.rules.event import Event
from pbem.rules.events import FirstChosen, SeatEvent

if TYPE_CHECKING:
    from pbem.record.format import Record, RecordedHolder

_SEAT_FIELDS = ("seat", "defender", "by")


class Holder(NamedTuple):
    """A `RecordedHolder` that needs no pydantic."""

    name: str
    until: int
    ruled: bool


class Handover(NamedTuple):
    number: int
    """The newcomer's first event."""
    seat: int
    old: str
    new: str
    ruled: bool
    """The event before it is the host's ruling. The organiser's handovers have no event."""


class HandedOver(SeatEvent):
    """A handover, as a story tells it. It is in no log."""

    type = "handover"
    old: str
    new: str


class FormerSeat(int):
    """A seat's number in an event from before the seat changed hands."""

    name: str

    @classmethod
    def held_by(cls, seat: int, name: str) -> Self:
        former = cls(seat)
        former.name = name
        return former


def holder_of(seat: int | None) -> tuple[int | None, str | None]:
    """Tells two holders of one seat apart."""
    return seat, seat.name if isinstance(seat, FormerSeat) else None


class Names(list[str]):
    """Each side's name by seat. For a `FormerSeat`, the name of the one who held it then."""

    def __getitem__(self, seat: Any) -> Any:
        return seat.name if isinstance(seat, FormerSeat) else super().__getitem__(seat)


class Holders:
    def __init__(
        self, names: Sequence[str], former: Mapping[int, Sequence["Holder | RecordedHolder"]]
    ) -> None:
        """`names` are today's, by seat. `former` has each seat's earlier holders, oldest first."""
        self.names = Names(names)
        handovers = [
            Handover(old.until, seat, old.name, new, old.ruled)
            for seat, earlier in former.items()
            for old, new in zip(
                earlier, [*(n.name for n in earlier[1:]), names[seat]], strict=False
            )
        ]
        self.handovers = sorted(handovers, key=lambda handover: handover.number)

    @classmethod
    def of(cls, record: "Record", neutral: Sequence[str] = ()) -> Self:
        names = [*(seat.name for seat in record.players), *neutral]
        return cls(names, {number: seat.former for number, seat in enumerate(record.players)})

    def names_at(self, number: int) -> list[str]:
        """Each side's name when that event happened."""
        names = list(self.names)
        for handover in reversed(self.handovers):
            if number < handover.number:
                names[handover.seat] = handover.old
        return names

    def ruled_at(self, number: int) -> Handover | None:
        """The handover that this event ruled."""
        return next((n for n in self.handovers if n.ruled and n.number == number + 1), None)

    def labelled(self, number: int, event: Event) -> Event:
        """The event with a `FormerSeat` for each seat that has since changed hands."""
        later = (handover for handover in reversed(self.handovers) if number < handover.number)
        seats = {n.seat: FormerSeat.held_by(n.seat, n.old) for n in later}
        fields: dict[str, Any] = {
            key: seats[event[key]] for key in _SEAT_FIELDS if seats and event.get(key) in seats
        }
        if seats and isinstance(event, FirstChosen):
            fields["rolls"] = [[[seats.get(n, n), die] for n, die in row] for row in event.rolls]
        return replace(event, **fields) if fields else event

    def told(self, numbered: Iterable[tuple[int, Event]]) -> Iterator[Event]:
        """The events of a game's history, labelled, with the handovers among them."""
        untold, turn, begun = list(self.handovers), 0, False
        for number, event in numbered:
            while untold and untold[0].number <= number:
                handover = untold.pop(0)
                if begun:
                    yield HandedOver(turn, handover.seat, handover.old, handover.new)
            turn, begun = event.turn, begun or event.type == "begin"
            yield self.labelled(number, event)
        yield from (HandedOver(turn, n.seat, n.old, n.new) for n in untold)

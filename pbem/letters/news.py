"""A story, summed up so that it stays short however many turns it covers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pbem.letters.story import Battle, Claims, Placings, Story
from pbem.record.holders import holder_of
from pbem.rules import events as e
from pbem.rules.event import Event

_ROUTINE = (Placings, e.Traded, e.Fortified, e.Advanced, e.Conquered, e.Drew)
_TOLD_ELSEWHERE = (Claims, e.Deployed, e.Changed, e.CapitalFounded)
_RECURRING = (e.TimedOut, e.StoodIn, e.QueueRan)
"""These are told once for each player."""


class Outcome(NamedTuple):
    """What some battles came to. Each territory is named once."""

    taken: dict[int, list[str]]
    """By the opponent's seat."""
    held: list[str]
    attacker_lost: int
    defender_lost: int


@dataclass
class Deeds:
    """What one player did, in all their turns of a story."""

    seat: int
    turns: int = 0
    battles: list[Battle] = field(default_factory=list)
    moves: list[Event] = field(default_factory=list)
    """Trades, placings and the like, in order."""

    def outcome(self, reader: int | None = None) -> Outcome:
        """Of the battles with anyone but the reader, who is told of their own apart."""
        fought = [battle for battle in self.battles if battle.defender != reader]
        return _outcome(fought, (battle.defender for battle in fought))


class News(NamedTuple):
    deeds: list[Deeds]
    """The player who moved last comes last."""
    remarks: list[Event]
    """All that is no ordinary move, such as an elimination or a missed turn."""


class Glimpses(NamedTuple):
    """What happened at the edge of the fog, where the reader saw only one end of a move."""

    taken: dict[int, list[str]]
    """By the seat that took them."""
    changed: list[tuple[str, int]]
    """The other territories, with the armies that they gained or lost in all, the most first."""


def glimpses_of(story: Story) -> Glimpses:
    takers: dict[str, int] = {}
    armies = Counter[str]()
    for entry in (entry for chapter in story.chapters for entry in chapter.entries):
        if isinstance(entry, e.Changed):
            armies[entry.territory] += entry.armies
            if entry.taken_by is not None:
                takers[entry.territory] = entry.taken_by
        elif isinstance(entry, Battle) and entry.moved_in:
            # That conquest has its own line, and older news after it would mislead.
            takers.pop(entry.target, None)
            del armies[entry.target]
    taken: dict[int, list[str]] = {}
    for name, seat in takers.items():
        taken.setdefault(seat, []).append(name)
    changed = [(name, change) for name, change in armies.items() if change and name not in takers]
    return Glimpses(taken, sorted(changed, key=lambda pair: -abs(pair[1])))


def news_of(story: Story) -> News:
    by_seat: dict[object, Deeds] = {}
    remarks: list[Event] = []
    for chapter in story.chapters:
        if (seat := chapter.seat) is not None and chapter.entries:
            deeds = by_seat[holder_of(seat)] = by_seat.pop(holder_of(seat), Deeds(seat))
            # The trade that is forced as a turn begins does not yet make it a turn played.
            deeds.turns += not all(isinstance(entry, e.Traded) for entry in chapter.entries)
        for entry in chapter.entries:
            if isinstance(entry, Battle):
                by_seat.setdefault(holder_of(entry.seat), Deeds(entry.seat)).battles.append(entry)
            elif chapter.turn and isinstance(entry, _ROUTINE):
                by_seat.setdefault(holder_of(entry.seat), Deeds(entry.seat)).moves.append(entry)
            elif isinstance(entry, _RECURRING):
                alike = (holder_of(r["seat"]) for r in remarks if type(r) is type(entry))
                if holder_of(entry.seat) not in alike:
                    remarks.append(entry)
            elif not isinstance(entry, _TOLD_ELSEWHERE):
                remarks.append(entry)
    return News([deeds for deeds in by_seat.values() if deeds.battles or deeds.moves], remarks)


def suffered(attacks: list[Battle]) -> Outcome:
    """What the attacks on one player came to."""
    return _outcome(attacks, (battle.seat for battle in attacks))


def latest_battles(story: Story, most: int, most_rolls: int) -> list[Battle]:
    """The last battles that fit both limits, in order. The first may lack its early rolls."""
    found: list[Battle] = []
    for battle in reversed(story.battles[-most:]):
        if most_rolls > 0:
            found.append(replace(battle, rolls=battle.rolls[-most_rolls:]))
            most_rolls -= len(battle.rolls)
    return found[::-1]


def _outcome(battles: list[Battle], opponents: Iterable[int]) -> Outcome:
    fallen = {b.target: seat for b, seat in zip(battles, opponents, strict=True) if b.moved_in}
    taken: dict[int, list[str]] = {}
    for name, seat in fallen.items():
        taken.setdefault(seat, []).append(name)
    return Outcome(
        taken,
        list(dict.fromkeys(b.target for b in battles if b.target not in fallen)),
        sum(battle.attacker_lost for battle in battles),
        sum(battle.defender_lost for battle in battles),
    )

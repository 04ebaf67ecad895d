"""Events, gathered into what a reader wants: turns, whole battles, and the keys to check them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from pbem.letters.plain import clean
from pbem.letters.templates import Templates, shipped_templates
from pbem.messages import Message
from pbem.orders.reading import Code
from pbem.record.holders import holder_of
from pbem.rules import events as e
from pbem.rules.dice import losses
from pbem.rules.event import Event

# The board, the battles or the keys say all that these would.
_UNTOLD = (
    e.Began,
    e.KeyFixed,
    e.Ready,
    e.TurnEnded,
    e.Reshuffled,
    e.Finished,
    e.PhaseBegan,
    e.Ruled,
    e.Earned,
    e.PlanWithdrawn,
    e.StepBegan,
    e.RoundEnded,
)
_BY_THE_MOVER = (e.TurnBegan, e.Placed, e.Traded, e.Rolled, e.Fortified, e.Drew)


@dataclass
class Battle:
    """An unbroken run of rolls across one border."""

    turn: int
    seat: int
    defender: int
    source: str
    target: str
    salt: str
    rolls: list[e.Rolled] = field(default_factory=list)
    attacker_lost: int = 0
    defender_lost: int = 0
    moved_in: int = 0
    """0 if the territory held."""
    undone: bool = False
    type = "battle"

    def has(self, event: e.Rolled | e.Move) -> bool:
        """Whether the event is across this battle's border."""
        return (event.source, event.target) == (self.source, self.target)

    def add(self, roll: e.Rolled) -> None:
        attacker_lost, defender_lost = losses(roll.attack, roll.defence)
        self.attacker_lost += attacker_lost
        self.defender_lost += defender_lost
        self.rolls.append(roll)

    @property
    def dice(self) -> list[str]:
        """Each roll as the attacker's faces and the defender's: 641-53."""
        return ["".join(map(str, [*roll.attack, "-", *roll.defence])) for roll in self.rolls]


class Placings(e.SeatEvent):
    """Placings that follow each other, told as one."""

    type = "placings"
    placed: dict[str, int]


class Claims(e.SeatEvent):
    """One player's picks in a draft, told as one."""

    type = "claims"
    territories: list[str]


@dataclass
class Chapter:
    """One turn, a round that is played together, or the set-up."""

    turn: int
    seat: int | None = None
    """Whose turn it is. A round has none."""
    entries: list[Battle | Event] = field(default_factory=list)
    played: bool = False
    """It is a round whose plans have been played."""


class Story:
    """Events in the order of their telling."""

    def __init__(self, events: Sequence[Event], all_stand: bool = False) -> None:
        """`all_stand` says that what a rollback undid has been left out already."""
        self._together = False
        self.chapters: list[Chapter] = []
        self.battles: list[Battle] = []
        """The undone ones too, since their dice can still be checked."""
        self.keys: list[Event] = []
        self.game_keys: list[Event] = []
        self.seal = ""
        self.eliminated: dict[int, int] = {}
        """Seat -> the seat that eliminated it. Fog may hide that, except from the seat itself."""
        self.a_turn_ended = any(isinstance(event, e.TurnEnded | e.RoundEnded) for event in events)
        for event in events:
            if isinstance(event, e.RolledBack) and not all_stand:
                self._forget()
            self._add(event)

    def against(self, seat: int | None) -> list[Battle]:
        return [battle for battle in self.battles if battle.defender == seat and not battle.undone]

    def _forget(self) -> None:
        self.chapters, self.eliminated = [], {}
        for battle in self.battles:
            battle.undone = True

    def _add(self, event: Event) -> None:
        if isinstance(event, e.KeyShown):
            self.keys.append(event)
        elif isinstance(event, e.GameKeyShown):
            self.game_keys.append(event)
        elif isinstance(event, e.GameKeyFixed):
            self.seal = event.commitment
        elif isinstance(event, e.Setback) or not isinstance(event, (*_UNTOLD, e.SecretEvent)):
            if not self.chapters or self.chapters[-1].turn != event.turn:
                self.chapters.append(Chapter(event.turn))
            self._together |= isinstance(event, e.RoundBegan | e.PlansClosed)
            self.chapters[-1].played |= isinstance(event, e.PlansClosed)
            if event.turn and isinstance(event, _BY_THE_MOVER) and not self._together:
                if self.chapters[-1].seat is not None and holder_of(
                    self.chapters[-1].seat
                ) != holder_of(event.seat):
                    # The seat changed hands in mid-turn.
                    self.chapters.append(Chapter(event.turn))
                self.chapters[-1].seat = event.seat
            self._tell(event, self.chapters[-1].entries)

    def _tell(self, event: Event, entries: list[Battle | Event]) -> None:
        # An advance that was cut down still belongs to the battle before its setback.
        reduced = isinstance(event, e.Advanced) and entries and isinstance(entries[-1], e.Reduced)
        match event, next(iter(entries[-2 if reduced else -1 :]), None):
            case e.Rolled() as roll, last:
                if not (isinstance(last, Battle) and last.has(roll) and last.salt == roll.salt):
                    last = Battle(
                        roll.turn, roll.seat, roll.defender, roll.source, roll.target, roll.salt
                    )
                    entries.append(last)
                    self.battles.append(last)
                last.add(roll)
            case (e.Conquered() | e.Advanced()) as move, Battle() as battle if battle.has(move):
                battle.moved_in += move.armies
            case e.Placed(turn, seat, name, armies), last:
                if not (isinstance(last, Placings) and last.seat == seat):
                    entries.append(last := Placings(turn, seat, {}))
                last.placed[name] = last.placed.get(name, 0) + armies
            case e.Claimed(turn, seat, name), _:
                claims = next(
                    (c for c in entries if isinstance(c, Claims) and c.seat == seat), None
                )
                if claims is None:
                    entries.append(claims := Claims(turn, seat, []))
                claims.territories.append(name)
            case e.TurnBegan() | e.RoundBegan() | e.PlansClosed(), _:
                pass
            case _:
                entries.append(event)
        if isinstance(event, e.Eliminated):
            self.eliminated[event.seat] = event.by


def describe(
    event: Mapping[str, Any], names: Sequence[str], templates: Templates | None = None
) -> str:
    """One plain line for any event, secret or not. `names` has one name for each side."""
    macros = (templates or shipped_templates())["events.txt"]
    return clean(getattr(macros, event["type"].replace("-", "_"), macros.other)(event, names))


def describe_for_host(event: Mapping[str, Any], names: Sequence[str]) -> str:
    """For an entry of a game's history, which may be undone or have a reason."""
    reason = f" Reason: {event['reason']}" if "reason" in event else ""
    return f"{'(undone) ' if event.get('undone') else ''}{describe(event, names)}{reason}"


def explain(reason: Message, names: Sequence[str], templates: Templates | None = None) -> str:
    """Why a line did not run as typed."""
    facts = dict(reason.facts)
    if isinstance(facts.get("owner"), int):
        facts["owner"] = names[facts["owner"]]
    file = "mistakes.txt" if reason.code in get_args(Code) else "illegal.txt"
    return clean((templates or shipped_templates())[file].explain(reason.code, facts))

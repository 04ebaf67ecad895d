"""Events, gathered into what a reader wants: turns, whole battles, and the keys to check them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pbem.letters.content import Reason
from pbem.letters.plain import clean
from pbem.letters.templates import Templates, shipped_templates
from pbem.rules.dice import losses
from pbem.rules.events import Event

# The board, the battles or the keys say all that these would.
_UNTOLD = {"begin", "seal", "commit", "ready", "end", "reshuffle", "finish", "phase", "ruling"}


@dataclass
class Battle:
    """An unbroken run of rolls across one border."""

    turn: int
    seat: int
    defender: int
    source: str
    target: str
    salt: str
    rolls: list[Event] = field(default_factory=list)
    attacker_lost: int = 0
    defender_lost: int = 0
    moved_in: int = 0
    """0 if the territory held."""
    undone: bool = False
    type = "battle"

    @property
    def dice(self) -> list[str]:
        """Each roll as the attacker's faces and the defender's: 641-53."""
        return [
            "-".join("".join(map(str, roll[side])) for side in ("attack", "defence"))
            for roll in self.rolls
        ]


@dataclass
class Chapter:
    """One turn, or the set-up."""

    turn: int
    seat: int | None = None
    entries: list[Any] = field(default_factory=list)
    """Battles and events."""


class Story:
    def __init__(self, events: Sequence[Event], all_stand: bool = False) -> None:
        """`all_stand` says that what a rollback undid has been left out already."""
        self.chapters: list[Chapter] = []
        self.battles: list[Battle] = []
        """The undone ones too, since their dice can still be checked."""
        self.keys: list[Event] = []
        self.game_keys: list[Event] = []
        self.seal = ""
        self.eliminated: dict[int, int] = {}
        """Seat -> the seat that eliminated it."""
        for event in events:
            if event["type"] == "rollback" and not all_stand:
                self._forget()
            self._add(event)

    def against(self, seat: int | None) -> list[Battle]:
        return [battle for battle in self.battles if battle.defender == seat and not battle.undone]

    def _forget(self) -> None:
        self.chapters, self.eliminated = [], {}
        for battle in self.battles:
            battle.undone = True

    def _add(self, event: Event) -> None:
        kind = event["type"]
        if kind == "reveal":
            self.keys.append(event)
        elif kind == "unseal":
            self.game_keys.append(event)
        elif kind == "seal":
            self.seal = event["commitment"]
        elif kind not in _UNTOLD and "seen_by" not in event:
            self._tell(event)

    def _tell(self, event: Event) -> None:
        kind = event["type"]
        if not self.chapters or self.chapters[-1].turn != event["turn"]:
            self.chapters.append(Chapter(event["turn"]))
        chapter = self.chapters[-1]
        entries = chapter.entries
        if event["turn"] and kind in ("turn", "place", "trade", "roll", "fortify", "draw"):
            chapter.seat = event["seat"]
        battle = entries[-1] if entries and isinstance(entries[-1], Battle) else None
        if battle and (battle.source, battle.target) != (event.get("from"), event.get("to")):
            battle = None
        if kind == "roll":
            self._roll(event, battle, entries)
        elif kind in ("conquer", "advance") and battle:
            battle.moved_in += event["armies"]
        elif kind == "place":
            _add_placing(event, entries)
        elif kind == "claim":
            _add_claim(event, entries)
        elif kind != "turn":
            entries.append(event)
        if kind == "eliminate":
            self.eliminated[event["seat"]] = event["by"]

    def _roll(self, roll: Event, battle: Battle | None, entries: list[Any]) -> None:
        if battle is None or battle.salt != roll["salt"]:
            front = (roll[key] for key in ("turn", "seat", "defender", "from", "to", "salt"))
            battle = Battle(*front)
            entries.append(battle)
            self.battles.append(battle)
        attacker_lost, defender_lost = losses(roll["attack"], roll["defence"])
        battle.attacker_lost += attacker_lost
        battle.defender_lost += defender_lost
        battle.rolls.append(roll)


def _add_placing(event: Event, entries: list[Any]) -> None:
    """Placings that follow each other are told as one."""
    if not entries or not isinstance(entries[-1], dict) or entries[-1]["type"] != "placings":
        entries.append({"type": "placings", "seat": event["seat"], "placed": {}})
    placed = entries[-1]["placed"]
    placed[event["territory"]] = placed.get(event["territory"], 0) + event["armies"]


def _add_claim(event: Event, entries: list[Any]) -> None:
    """A draft is told player by player."""
    for entry in entries:
        if entry["type"] == "claims" and entry["seat"] == event["seat"]:
            entry["territories"].append(event["territory"])
            return
    entries.append({"type": "claims", "seat": event["seat"], "territories": [event["territory"]]})


def describe(event: Event, names: Sequence[str]) -> str:
    """One plain line for any event, secret or not. `names` has one name for each side."""
    return told(shipped_templates(), event, names)


def describe_for_host(event: Event, names: Sequence[str]) -> str:
    """For an event of a game's history, which may be undone or have a reason."""
    reason = f" Reason: {event['reason']}" if "reason" in event else ""
    return f"{'(undone) ' if event.get('undone') else ''}{describe(event, names)}{reason}"


def told(templates: Templates, event: Event, names: Sequence[str]) -> str:
    macros = templates["events.txt"]
    macro = getattr(macros, event["type"].replace("-", "_"), macros.other)
    return clean(macro(event, names))


def explained(templates: Templates, reason: Reason, names: Sequence[str]) -> str:
    """Why a line did not run as typed."""
    facts = dict(reason.facts)
    if isinstance(facts.get("owner"), int):
        facts["owner"] = names[facts["owner"]]
    return clean(templates[f"{reason.source}.txt"].explain(reason.code, facts))

"""Follows each key from its commitment to its showing, and recomputes all that came from it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pbem.rules.audit.finding import Finding, Flaw, require
from pbem.rules.dice import commitment_of, faces, pick
from pbem.rules.events import Event
from pbem.rules.setup import dealt_owners, first_rolls
from pbem.rules.state import State


@dataclass(frozen=True, repr=False)
class LiveKeys:
    """The keys that a host has and has not shown."""

    turn: dict[int, bytes]
    game: list[bytes]


def shown_keys(events: Iterable[Any]) -> list[bytes]:
    """Whatever looks like a key. Its hash alone ties it to a commitment, so garbage is harmless."""
    keys = (event.get("key") for event in events if isinstance(event, dict))
    return [
        bytes.fromhex(k) for k in keys if isinstance(k, str) and re.fullmatch("[0-9a-f]{64}", k)
    ]


class KeyLedger:
    def __init__(self, keys: Iterable[bytes], finding: Finding) -> None:
        self._keys = {commitment_of(key): key for key in keys}
        self._finding = finding
        self._seen: set[str] = set()
        self._turn: dict[int, str] = {}
        """Seat -> the commitment of its key, until that is shown."""
        self._spare: set[str] = set()
        """The commitments of keys that the game's end left unused. They need not be shown."""
        self._sealed: list[str] = []
        """The commitments of the game keys that are not shown yet. The last is in force."""
        self._unchecked: dict[str, Counter[str]] = {}
        """Commitment -> the types of the events that came from its key, which is not known."""
        self._left_behind: Counter[str] = Counter()

    def follow(self, state: State, event: Event) -> None:
        """`state` is the one before the event."""
        kind, commitment = event["type"], event.get("commitment", "")
        if kind in ("commit", "seal"):
            require(commitment not in self._seen, "this key was used before")
            self._seen.add(commitment)
        elif kind in ("reveal", "unseal"):
            fits = commitment_of(bytes.fromhex(event["key"])) == commitment
            require(fits, "the key does not fit its commitment")
        match kind:
            case "commit":
                before = self._turn.get(event["seat"])
                require(before in (None, *self._spare), "the key before this one was never shown")
                self._turn[event["seat"]] = commitment
            case "reveal":
                self._reveal(event["seat"], commitment)
            case "seal":
                self._sealed.append(commitment)
            case "unseal":
                require(state.stage == "over", "a game key is shown before the game's end")
                require(commitment in self._sealed, "this is not a game key that was sealed")
                self._sealed.remove(commitment)
            case "roll":
                self._roll(event)
            case "first" | "deal" | "draw" | "card":
                self._shuffle(state, event)
            case "finish":
                self._finish(state)
            case "ruling" if event["action"] == "import":
                self._turn, self._sealed = {}, []
                self._left_behind += sum(self._unchecked.values(), Counter())
                self._unchecked = {}

    def _reveal(self, seat: int, commitment: str) -> None:
        require(self._turn.pop(seat, None) == commitment, "that seat's last commitment was another")

    def _finish(self, state: State) -> None:
        used = any(state.sides[seat].rolls for seat in self._turn)
        require(not used, "the game ends with a used key that was never shown")
        self._spare = set(self._turn.values())

    def _key(self, commitment: str, kind: str) -> bytes | None:
        if commitment not in self._keys:
            self._unchecked.setdefault(commitment, Counter())[kind] += 1
        return self._keys.get(commitment)

    def _roll(self, event: Event) -> None:
        require(event["seat"] in self._turn, "it was rolled with a key that had been shown")
        self._spare.discard(self._turn[event["seat"]])
        if key := self._key(self._turn[event["seat"]], "roll"):
            dice = event["attack"] + event["defence"]
            true = faces(key, event["n"], event["salt"], len(dice))
            require(dice == true, "the dice are not those that the key gives")
            self._finding.rolls += 1

    def _shuffle(self, state: State, event: Event) -> None:
        require(self._sealed, "no sealed game key was in force")
        kind = event["type"]
        if not (key := self._key(self._sealed[-1], kind)):
            return
        if kind == "first":
            true = first_rolls(partial(pick, key), state.players)
            require(event["rolls"] == true, "the dice are not those that the game key gives")
            self._finding.set_up = True
        elif kind == "deal":
            owners = dealt_owners(partial(pick, key), state)
            require(event["owners"] == owners, "the deal is not the one that the game key gives")
        elif kind == "card":
            card = state.deck[pick(key, f"draw:{state.draws - 1}", len(state.deck))]
            require(event["card"] == card, "the card is not the one that the game key gives")
            self._finding.draws += 1

    @property
    def all_unsealed(self) -> bool:
        return not self._sealed

    def close(self, state: State, live: LiveKeys | None) -> None:
        """After the last event."""
        if state.stage != "over" and state.sides:
            complete = self._sealed and len(self._turn) == state.players
            require(complete, "the log ends with a key shown and no new one fixed")
        if state.stage != "over" and live:
            for seat, commitment in self._turn.items():
                if commitment_of(live.turn.get(seat, b"")) != commitment:
                    raise Flaw(f"the stored dice key of seat {seat} does not fit its commitment")
            sealed = list(map(commitment_of, live.game))
            require(sealed == self._sealed, "the stored game key does not fit its commitment")
        waiting = sum(self._unchecked.values(), Counter())
        notes = self._finding.unchecked
        if rolls := _listed(Counter(roll=waiting.pop("roll", 0))):
            notes.append(f"{rolls} of the turn in progress: the key is shown when it ends.")
        if shuffles := _listed(waiting):
            notes.append(f"{shuffles}: the game key is shown when the game ends.")
        if lost := _listed(self._left_behind):
            notes.append(f"{lost}: the keys stayed on the server that the game was imported from.")


def _listed(kinds: Counter[str]) -> str:
    parts = ["the roll for first player"] * bool(kinds["first"]) + ["the deal"] * kinds["deal"]
    for kind, noun in (("roll", "roll"), ("draw", "card draw")):
        if count := kinds[kind]:
            parts.append(f"{count} {noun}{'s' * (count != 1)}")
    text = " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
    return text[:1].upper() + text[1:]

"""Walks a log from its first event, and stops at the first thing that cannot be true."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pbem.rules.audit.finding import Finding, Flaw, require
from pbem.rules.audit.keys import KeyLedger, LiveKeys, shown_keys
from pbem.rules.audit.legality import Moment, check_legal
from pbem.rules.audit.sequence import ANY_TIME, BY_RULING, due_after
from pbem.rules.audit.shapes import check_shape
from pbem.rules.chain import EMPTY_HEAD, extended
from pbem.rules.events import Event, evolve, rewound
from pbem.rules.map import Map
from pbem.rules.options import Options
from pbem.rules.state import State

_HIDDEN = "secret"
_UNBEGUN = ("begin",)
_LEAST_LINK = 8


@dataclass(frozen=True)
class Entry:
    number: int
    leaf: bytes
    link: bytes
    """The start of the head after it."""
    event: Any = None
    hidden: bool = False
    """A secret event, of which only the leaf is known."""

    @property
    def kind(self) -> str:
        if self.hidden:
            return _HIDDEN
        return str(self.event.get("type")) if isinstance(self.event, dict) else ""


@dataclass(frozen=True)
class Evidence:
    """Nothing in the entries is taken on trust."""

    map: Map
    options: Options
    entries: Sequence[Entry]
    head: bytes
    length: int
    live_keys: LiveKeys | None = None
    stored_state: str | None = None
    """JSON, to compare with the replay."""


def audit(evidence: Evidence, heads: Sequence[str] = ()) -> tuple[Finding, State]:
    """The finding, and the state after the events that passed. Each head must be on the chain."""
    walk = _Walk(evidence)
    try:
        walk.run(heads)
    except Flaw as flaw:
        walk.finding.problem, walk.finding.event = flaw.problem, flaw.event
    return walk.finding, walk.state


class _Walk:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.entries = evidence, evidence.entries
        self.finding = Finding()
        self.state = State(evidence.map, evidence.options)
        live = evidence.live_keys or LiveKeys({}, [])
        keys = shown_keys(entry.event for entry in self.entries)
        self.keys = KeyLedger([*keys, *live.turn.values(), *live.game], self.finding)
        self.kinds = [entry.kind for entry in self.entries]
        self.blind = _HIDDEN in self.kinds
        self.ruled = _in_rulings(self.kinds)
        self.previous: Event = {}
        self.due: tuple[str, ...] = _UNBEGUN
        targets = (e.event.get("to_event") for e in self.entries if e.kind == "rollback")
        self.wanted = {target for target in targets if isinstance(target, int)}
        self.kept: dict[int, State] = {}

    def run(self, heads: Sequence[str]) -> None:
        head, finding = EMPTY_HEAD, self.finding
        for index, entry in enumerate(self.entries):
            head = extended(head, entry.leaf)
            try:
                self._check_link(index, entry, head)
                self._step(index, entry)
            except Flaw as flaw:
                raise Flaw(flaw.problem, index) from None
            except (LookupError, TypeError, ValueError):
                raise Flaw("it cannot be replayed", index) from None
            if index in self.wanted and not self.due:
                self.kept[index] = self.state.copy()
            finding.events, finding.head = index + 1, head.hex()
            finding.heads |= {h: index + 1 for h in heads if finding.head.startswith(h)}
        self._check_end(head)
        self.keys.close(self.state, self.evidence.live_keys)
        if self.blind:
            count = self.kinds.count(_HIDDEN)
            finding.unchecked.append(
                f"The secret events ({count}), and so who held which cards: they are on the "
                "chain, and are shown when the game ends."
            )
        if self.evidence.stored_state is not None:
            _compare(self.state, self.evidence.stored_state)
        for missing in (h for h in heads if h not in finding.heads):
            raise Flaw(
                f"the head {missing} is not on this chain. Either its letter is newer or of "
                "another game, or the past was rewritten"
            )

    def _check_link(self, index: int, entry: Entry, head: bytes) -> None:
        require(entry.number == index, "it is missing")
        require(index < self.evidence.length, "it was added after the end of the chain")
        fits = len(entry.link) >= _LEAST_LINK and head.startswith(entry.link)
        require(fits, "it does not fit the chain, so it was changed, moved or put in")

    def _check_end(self, head: bytes) -> None:
        count, over = len(self.entries), self.state.stage == "over"
        if count < self.evidence.length:
            raise Flaw(f"it is missing: the game has {self.evidence.length} events", count)
        if head != self.evidence.head:
            raise Flaw("the chain does not end in the game's head", count - 1 if count else None)
        if self.due not in ((), _UNBEGUN):
            raise Flaw(f"the log stops where {' or '.join(self.due)} must follow", count)
        if over and not self.keys.all_unsealed:
            raise Flaw("the game is over, but a game key was never shown", count)
        if over and self.blind:
            raise Flaw("it is still hidden, though the game is over", self.kinds.index(_HIDDEN))

    def _step(self, index: int, entry: Entry) -> None:
        if entry.hidden:
            self._skip_secret()
            return
        state, event = self.state, entry.event
        check_shape(state, event)
        require(not (self.blind and "seen_by" in event), "it is open, while other secrets are not")
        kind, owed = event["type"], event["type"] in self.due
        # A game's last key is shown just before it finishes, whatever else was due.
        ending = "finish" in self.due or self.kinds[index + 1 : index + 2] == ["finish"]
        parting = kind == "reveal" and ending
        by_ruling = not self.due and self.ruled[index]
        require(owed or parting or by_ruling or self._is_open_to(kind), self._out_of_place(kind))
        turns = [state.turn + (kind == "turn"), event.get("to_turn")]
        require(event["turn"] in turns, f"it names turn {event['turn']}, not turn {turns[0]}")
        check_legal(Moment(state, self.previous, owed, by_ruling, self.blind), event)
        self.keys.follow(state, event)
        if kind == "rollback":
            self._roll_back(event)
        else:
            evolve(state, event)
        if kind == "ruling":
            self.finding.rulings.append(
                {"event": index, "turn": event["turn"], "action": event["action"]}
            )
        if not parting and not (kind == "ruling" and self.due):
            free = by_ruling and kind != "hand-size"
            self.previous, self.due = event, () if free else due_after(self.state, event)

    def _is_open_to(self, kind: str) -> bool:
        if self.due:
            # A game may be ruled on, or cancelled, before it begins.
            return self.due == _UNBEGUN and kind in ("ruling", "finish")
        if self.state.stage == "over":
            return kind in ("unseal", "defend")
        return kind in ANY_TIME or (self.blind and kind == "ready")

    def _out_of_place(self, kind: str) -> str:
        if self.due:
            return f"{' or '.join(self.due)} must follow here, not {kind}"
        return f"neither the rules nor a ruling call for this {kind} event"

    def _skip_secret(self) -> None:
        require(self.due in ((), ("card",), ("hand",)), self._out_of_place("a secret"))
        if self.due:
            self.due = due_after(self.state, {"type": self.due[0]})

    def _roll_back(self, event: Event) -> None:
        past = self.kept.get(event["to_event"])
        if past is None or past.turn != event["to_turn"]:
            raise Flaw("it returns to no moment of that turn at which a player could move")
        self.state = rewound(self.state, past)


def _in_rulings(kinds: Sequence[str]) -> list[bool]:
    """For each event, whether it is in an unbroken run of a ruling's events, with the ruling."""
    marks: list[bool] = []
    for fitting, group in groupby(kinds, lambda kind: kind in BY_RULING or kind == _HIDDEN):
        run = list(group)
        marks += [fitting and "ruling" in run] * len(run)
    return marks


def _compare(state: State, stored_json: str) -> None:
    try:
        stored = State.from_json(state.map, state.options, json.loads(stored_json))
        same = stored.to_json() == state.to_json()
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise Flaw("the stored state cannot be read") from None
    if same or not (state.sides or stored.sides):
        return
    for name in state.owner:
        for what, ours, theirs in (
            ("owner", state.owner[name], stored.owner.get(name)),
            ("armies", state.armies[name], stored.armies.get(name)),
        ):
            found = f"{what} of {name}: {theirs!a:.20} is stored, and the events give {ours}"
            require(ours == theirs, f"the stored state differs in the {found}")
    field = next(key for key, value in state.to_json().items() if stored.to_json()[key] != value)
    what = "a seat's hand, armies or standing orders" if field == "sides" else repr(field)
    raise Flaw(f"the stored state differs from the replay in {what}")

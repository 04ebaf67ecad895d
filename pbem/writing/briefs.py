"""What a letter is to say, as it is stored. Letters in the outbox outlive upgrades, so only add."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pbem.letters.content import Answer, AnswerLine, Kind, Presence, Said
from pbem.messages import Message
from pbem.rules.moves import Fate

TYPED = ("names", "former", "inviter", "note", "notices", "answer", "talk")
"""The keys under which people's names and words can stand."""
_TAGS: dict[str, type] = {"message": Message, "answer": Answer, "line": AnswerLine, "said": Said}


def is_brief(data: bytes) -> bool:
    """Whether a stored part is one of these, and not the MIME that earlier releases stored."""
    return data.startswith(b"{")


@dataclass(frozen=True)
class _Stored:
    def to_bytes(self) -> bytes:
        return json.dumps(vars(self), default=_tagged, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**json.loads(data, object_hook=_untagged))


@dataclass(frozen=True)
class Snapshot(_Stored):
    """A game at the end of a transaction, for all the letters of that moment."""

    name: str
    status: str
    rules_name: str
    options: Mapping[str, Any]
    map_digest: str
    state: str
    """As the game's row has it, secrets and all. Each letter takes its reader's view of it."""
    head: str
    length: int
    names: Sequence[str]
    roles: Sequence[Presence]
    former: Sequence[tuple[int, str, int, bool]]
    """Earlier holders: the seat, their name, up to which event, and whether by a ruling."""
    deadline: datetime | None
    finished_at: datetime | None
    clock: Mapping[str, Any]
    talk_rule: str
    inviter: str | None
    note: str | None
    is_public: bool
    ended_now: bool = False
    levels: Sequence[tuple[int, str]] = ()
    """The seat and the level of each computer player."""


@dataclass(frozen=True)
class Brief(_Stored):
    """One reader's letter."""

    kind: Kind
    reader: str
    timezone: str
    now: datetime
    seat: int | None = None
    """Whose view it shows. None is a spectator's."""
    story_from: int | None = None
    """The first event that it tells. None if it shows no board."""
    notices: Sequence[Message] = ()
    answer: Answer | None = None
    topics: Sequence[Literal["help", "rules", "history"]] = ()
    talk: Sequence[Said] = ()
    link: str | None = None
    wants_record: bool = False
    armies_planned: int = 0
    """The defenders in the reader's plan, whose odds the letter shows."""

    def first_event_in(self, snapshot: Snapshot) -> int:
        """The earliest event that the letter needs."""
        if snapshot.ended_now or "history" in self.topics:
            return 0
        return snapshot.length if self.story_from is None else self.story_from


def _tagged(value: object) -> object:
    """What JSON has no form for. The tags never change."""
    if isinstance(value, datetime):
        return {"$": "time", "at": value.timestamp()}
    for tag, kind in _TAGS.items():
        if isinstance(value, kind):
            return {"$": tag, **vars(value)}
    raise TypeError(f"A letter cannot store a {type(value).__name__}.")


def _untagged(found: dict[str, Any]) -> object:
    tag = found.get("$")
    if not isinstance(tag, str) or tag not in ("time", *_TAGS):
        return found
    del found["$"]
    if tag == "time":
        return datetime.fromtimestamp(found["at"], UTC)
    if tag == "line":
        found["outcome"] = Fate(found["outcome"])
    return _TAGS[tag](**found)

"""`say`, `tell` and `dispute`: the orders whose text is kept as it was typed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pbem.orders.limits import MAX_MESSAGE_LENGTH, MAX_NAME_LENGTH
from pbem.orders.people import player_named, players_like
from pbem.orders.reading import Meaning, means, wrong
from pbem.orders.requests import Dispute, Say
from pbem.orders.vocabulary import COMMON
from pbem.orders.words import clean, fold, shorten, without_bullet

TALK_VERBS = ("say", "tell", "dispute")
_EVERYONE = ("all", "everyone", "everybody")
_GAP = r"[\s\u200b-\u200f\u2060\ufeff]"
_PIECE = re.compile(r"[^\s:,：]+")
_AFTER_VERB = re.compile(rf"{_GAP}*(?P<colon>[:：])?{_GAP}*")
_AFTER_NAME = re.compile(rf"{_GAP}*(?:(?P<colon>[:：])|,|[-–—](?=\s))?{_GAP}*")
_MAX_OPENING = 60
"""The verb ends within this many characters, whatever bullet stands before it."""


def overlong(text: str) -> Meaning | None:
    """The mistake, if the text is more than a message may hold."""
    if len(text) > MAX_MESSAGE_LENGTH:
        return wrong("too-many", what="message", most=MAX_MESSAGE_LENGTH)
    return None


class Talk(NamedTuple):
    """A message as far as its first line goes."""

    verb: str
    text: str
    takes_rest: bool
    to: str | None = None
    unknown: Meaning | None = None
    """The mistake, if no player has the name typed. Then `to` is the likely one, if any."""

    def meaning(self, text: str) -> Meaning:
        if mistake := overlong(text):
            return mistake
        if self.unknown:
            likely = (Say(text, self.to),) if self.to and text else None
            return self.unknown._replace(correction=likely)
        if not text:
            return wrong("empty-message", order=self.verb)
        return means(Dispute(text) if self.verb == "dispute" else Say(text, self.to))


def read_talk(verb: str, line: str, players: Sequence[str]) -> Talk | None:
    """The message on a line as typed, whose first word stands for the verb. None if it is chat."""
    line = line.strip()
    for piece in _PIECE.finditer(line):
        if piece.start() > _MAX_OPENING + line.count(" ", 0, piece.start()):
            return None
        word = without_bullet(clean(line[: piece.end()]) + " ").strip()
        if word:
            break
    else:
        return None
    rest = line[piece.end() :]
    if not word.isalpha() or rest.startswith(","):
        return None
    gap = _AFTER_VERB.match(rest)
    assert gap
    rest = rest[gap.end() :]
    if verb == "tell":
        return _tell(rest, players)
    return Talk(verb, rest, bool(gap["colon"]) and not rest)


def _tell(rest: str, players: Sequence[str]) -> Talk | None:
    ends = [piece.end() for piece in _PIECE.finditer(rest[: 2 * MAX_NAME_LENGTH])]
    if not ends:
        return Talk("tell", "", False)

    def talk(end: int, to: str | None, unknown: Meaning | None = None) -> Talk:
        gap = _AFTER_NAME.match(rest, end)
        assert gap
        text = rest[gap.end() :]
        return Talk("tell", text, bool(gap["colon"]) and not text, to, unknown)

    # A colon or comma ends the name, so `tell Ann: Lee is next` is not for Ann Lee.
    for player in sorted(players, key=len, reverse=True):
        if rest.startswith(f"{player}:"):
            return talk(len(player), player)
    stop = next((end for end in ends if rest[end : end + 1] in (":", ",")), ends[-1])
    ends = [end for end in ends if end <= stop]
    for end in reversed(ends[:8]):
        # The last piece must be part of the name, and not a smiley that the name's key ignores.
        if any(map(str.isalnum, rest[:end].split()[-1])) and (
            named := player_named(rest[:end], players)
        ):
            return talk(end, named)
    first = fold(rest[: ends[0]])
    if first in _EVERYONE and rest[ends[0] :].split()[:1] != ["your"]:
        return talk(ends[0], None)
    addressed = rest[stop : stop + 1] == ":" and len(ends) <= 3
    if first in COMMON and not (addressed and not rest[stop + 1 :]):
        return None
    spaced = max((player.count(" ") for player in players), default=0)
    for end in [stop] if addressed else reversed(ends[: spaced + 1]):
        near = players_like(rest[:end], players)
        if near or addressed:
            facts = {"name": shorten(rest[:end]), "players": near or list(players)}
            return talk(end, near[0] if len(near) == 1 else None, wrong("unknown-player", **facts))
    return None

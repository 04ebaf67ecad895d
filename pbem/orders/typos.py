"""Whether one word is a mistyping of another."""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pbem.orders.words import word_set

_KEYS = {
    key: (row, column + row / 2)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
# Words and names that are one slip away from an order, and that people do put on a line.
_REAL = word_set(
    """ned wes yee yeo chuck chick czech grade trace tirade tracey trader traded trades states
    statue design resin resigns resumes resumed presume records recode declined names gates fames
    gamez tules hell held kelp yelp dome donne bone dine donee lass pas pads past drew darw drawn
    shop atop step coin koin nack watches match wach rule game standing"""
)


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice within one slip of the word, or within two if the word is long."""
    slips = 2 if len(word) > 6 else 1
    found = process.extractOne(word, list(choices), scorer=OSA.distance, score_cutoff=slips)
    return found[0] if found else None


def is_slip(typed: str, meant: str) -> bool:
    """Whether a word with nothing around it to go by is a mistyping.

    Most short words are one letter from a name (end and Ed, join and Jon), so for those only
    slips of the finger count: letters swapped or doubled, or the next key hit.
    """
    if typed in _REAL or OSA.distance(typed, meant, score_cutoff=1) != 1:
        return False
    if len(meant) > 5 or meant in ("check", "queue") or sorted(typed) == sorted(meant):
        return True
    if len(typed) < len(meant):
        return len(meant) == 5
    at = next((i for i, letter in enumerate(meant) if typed[i] != letter), len(meant))
    if len(typed) > len(meant):
        return at > 0 and typed[at] == typed[at - 1]
    if typed[at] not in _KEYS or meant[at] not in _KEYS:
        return False
    (row, column), (meant_row, meant_column) = _KEYS[typed[at]], _KEYS[meant[at]]
    return abs(row - meant_row) <= 1 and abs(column - meant_column) <= 1

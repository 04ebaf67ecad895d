"""A line as a string of symbols, so that each order's grammar is a regular expression.

`3 armies on W US, 2 Peru` has the shape `#roN,#N`: N is a name, # a number, and the other
symbols are in vocabulary.py.
"""

from collections.abc import Iterator
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

from pbem.orders.names import Name, Names
from pbem.orders.vocabulary import KEYWORDS, ROLLS, is_keyword
from pbem.orders.words import NUMBER_WORDS, Words, fold, number

_MAX_SHAPES = 16
_MAX_RUN = 200
"""More words in a row than this, with no comma or keyword, are not a list of names."""


class Shape(NamedTuple):
    symbols: str
    names: list[Name]
    numbers: dict[int, int]
    """Position of a symbol -> its value."""

    @property
    def strange_words(self) -> int:
        """How many of the words belong in no order."""
        return sum(name.typed.count(" ") + 1 for name in self.names if not name.recognised)


def shapes(typed: Words, names: Names) -> Iterator[Shape]:
    """The ways to read these words, likeliest first.

    There is only one, unless the map has names like `Area 51` or `Road to Rome`, whose words may
    or may not be meant as a name here.
    """
    words = tuple(map(fold, typed))
    spans = []
    if names.has_keywords:
        spans = [span for span in names.spans(words) if any(map(is_keyword, words[slice(*span)]))]
    if not spans:
        yield _shape(typed, words, names, {})
        return
    # An ending such as `3 times` is the likeliest to be mistaken for part of a name.
    choices = chain.from_iterable(combinations(spans[::-1], n) for n in range(len(spans) + 1))
    for dropped in islice(choices, _MAX_SHAPES):
        yield _shape(typed, words, names, dict(set(spans).difference(dropped)))


def shape_of(typed: Words, names: Names) -> Shape:
    return next(shapes(typed, names))


def _shape(typed: Words, words: Words, names: Names, whole: dict[int, int]) -> Shape:
    symbols: list[str] = []
    found: list[Name] = []
    numbers: dict[int, int] = {}
    at = 0
    while at < len(words):
        word, end = words[at], at + 1
        if at in whole or word[0] == '"':
            end = whole.get(at, end)
            found.append(names.find(typed[at:end]))
            symbols.append("N")
        elif word in KEYWORDS:
            if word in ROLLS:
                numbers[len(symbols)] = ROLLS[word]
            symbols += KEYWORDS[word]
        elif (value := number(word)) is not None:
            units = NUMBER_WORDS.get(words[end], 0) if end < len(words) else 0
            if NUMBER_WORDS.get(word, 0) >= 20 and 0 < units < 10:
                value, end = value + units, end + 1
            numbers[len(symbols)] = value
            symbols.append("#")
        else:
            while end < len(words) and not (
                end in whole or words[end][0] == '"' or is_keyword(words[end])
            ):
                end += 1
            run = _names_in(typed[at:end], words[at:end], names)
            found += run
            symbols += "N" * len(run)
        at = end
    return Shape("".join(symbols), found, numbers)


def _names_in(typed: Words, words: Words, names: Names) -> list[Name]:
    """Words in a row are one name if they can be, or else the full names among them."""
    if len(typed) > _MAX_RUN:
        return [Name(" ".join(typed), weak=True)]
    name = names.find(typed)
    if name.candidates or name.likely or len(typed) == 1:
        return [name]
    cuts = sorted({0, len(typed), *chain.from_iterable(names.spans(words))})
    if len(cuts) == 2 and len(words[0]) > 4 and names.find(typed[:1]).likely:
        cuts.insert(1, 1)  # A misspelt name and some more words, as in `Ukrane now`.
    return [names.find(typed[start:end]) for start, end in pairwise(cuts)]

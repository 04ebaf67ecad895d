"""Plain text for letters: cleaned, wrapped, and never readable as an order."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pbem.mail.marks import LETTER_MARK
from pbem.orders import HELP, could_be_order
from pbem.orders.phrases import PHRASES

WIDTH = 70
"""With quote marks added, a line still fits the 72 columns at which some clients wrap again."""
GOES_ON = "… "
_NO_BREAK = "\xa0"

# Controls, surrogates, and the characters that hide text or turn it round. Joiners stay: Persian
# and emoji need them.
_UNSAFE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffc]"
)
_FAR = re.compile("[\u1100-\U0010ffff]")
_SEMICOLON = re.compile("([;；])")
_FIRST_WORD = re.compile(r" *(?:- )?([A-Za-z][A-Za-z0-9]{1,19})(?:[ \xa0:,.’][^;；]*)?")
_OPENERS = {
    *(phrase.split()[0] for phrase in PHRASES),
    *(example.split()[0] for order in HELP for example in order.examples),
    "please",
}
_OUR_MARK = re.compile(re.escape(LETTER_MARK), re.IGNORECASE)


def clean(text: str) -> str:
    """The text on one line, with single spaces, and as `harmless` leaves it."""
    return " ".join(harmless(text).split())


def harmless(text: str) -> str:
    """The text without hidden characters or the mark by which we know our own letters."""
    if not text.isprintable():
        text = _UNSAFE.sub("", text)
    if "[" in text:
        text = _OUR_MARK.sub(lambda found: f"({found[0][1:-1]})", text)
    return text


def cleaned(value: Any) -> Any:
    """The value, with every string in it on one clean line."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, Mapping):
        return {key: cleaned(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(cleaned, value))
    return value


def columns(text: str) -> int:
    """How wide the text is in a fixed-width font, where some scripts take two columns."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in _FAR.findall(text))


def looks_like_order(line: str) -> bool:
    """`could_be_order`, with a quick no for the many lines whose first word rules it out."""
    found = _FIRST_WORD.fullmatch(line)
    return (found is None or _may_open_order(found[1])) and could_be_order(line)


@lru_cache(maxsize=4096)
def _may_open_order(word: str) -> bool:
    return word.lower() in _OPENERS or could_be_order(word) or could_be_order(f"{word} game")


def without_order_after_semicolon(text: str) -> str:
    """A semicolon separates orders, so one that comes before an order's words becomes a comma."""
    if ";" not in text and "；" not in text:
        return text
    parts = _SEMICOLON.split(text)
    for at in range(1, len(parts), 2):
        if looks_like_order(parts[at + 1]):
            parts[at] = ","
    return "".join(parts)


def disarmed(line: str) -> str:
    """The line, changed if need be so that no part of it reads as an order."""
    if not looks_like_order(line):
        return line
    line = without_order_after_semicolon(line)
    if not looks_like_order(line):
        return line
    body = line.lstrip(" ")
    return line[: len(line) - len(body)] + GOES_ON + body


def wrapped(text: str, first: str = "", later: str = "", at: str = " ") -> list[str]:
    """Disarmed lines. `first` starts the first of them, and `later` each of the others.

    A no-break space holds its neighbours together, and comes out as a plain space.
    """
    lines, start = [], first
    while True:
        end = _break_at(text, WIDTH - len(start), at)
        if end < len(text) and GOES_ON not in later:
            end = _calmer_break(text, end)
        lines.append(disarmed(start + text[:end].replace(_NO_BREAK, " ")))
        text, start = text[end:].lstrip(" " + _NO_BREAK), later
        if not text:
            return lines


def _break_at(text: str, room: int, at: str) -> int:
    end = min(room, len(text))
    while (excess := columns(text[:end]) - room) > 0:
        end -= (excess + 1) // 2
    if end == len(text):
        return end
    for gap in (at, " ", _NO_BREAK):
        if (found := text.rfind(gap, 1, end + 1)) > 0:
            return found + len(gap) - 1
    return end


def _calmer_break(text: str, end: int) -> int:
    """An earlier break, if this one would start the next line with an order's word."""
    at = end
    for _ in range(3):
        if not looks_like_order(text[at : at + WIDTH]):
            return at
        if (at := text.rfind(" ", 1, at)) < 0:
            break
    return end

"""Plain text for letters: cleaned, wrapped, and never readable as an order."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from pbem.mail.reading import LETTER_MARK
from pbem.orders import could_be_order

WIDTH = 70
"""With quote marks added, a line still fits the 72 columns at which some clients wrap again."""
GOES_ON = "… "

# Controls, surrogates, and the characters that hide text or turn it round. Joiners stay: Persian
# and emoji need them.
_UNSAFE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffc]"
)
_SEMICOLON = re.compile("([;；])")
_OUR_MARK = re.compile(re.escape(LETTER_MARK), re.IGNORECASE)


def clean(text: str) -> str:
    """One line, without hidden characters or the mark by which we know our own letters."""
    if not text.isprintable():
        text = _UNSAFE.sub("", text)
    if "[" in text:
        text = _OUR_MARK.sub(lambda found: f"({found[0][1:-1]})", text)
    return " ".join(text.split())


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
    if text.isascii():
        return len(text)
    return len(text) + sum(_extra_columns(c) for c in text if c >= "\u1100")


def _extra_columns(character: str) -> int:
    return unicodedata.east_asian_width(character) in "WF"


def without_order_after_semicolon(text: str) -> str:
    """A semicolon separates orders, so one that comes before an order's words becomes a comma."""
    if ";" not in text and "；" not in text:
        return text
    parts = _SEMICOLON.split(text)
    for at in range(1, len(parts), 2):
        if could_be_order(parts[at + 1]):
            parts[at] = ","
    return "".join(parts)


def disarmed(line: str) -> str:
    """The line, changed if need be so that no part of it reads as an order."""
    if not could_be_order(line):
        return line
    line = without_order_after_semicolon(line)
    if not could_be_order(line):
        return line
    body = line.lstrip(" ")
    return line[: len(line) - len(body)] + GOES_ON + body


def wrapped(text: str, first: str = "", later: str = "") -> list[str]:
    """Disarmed lines. `first` starts the first of them, and `later` each of the others."""
    lines, start = [], first
    while True:
        end = _break_at(text, WIDTH - len(start))
        if end < len(text) and GOES_ON not in later:
            end = _calmer_break(text, end)
        lines.append(disarmed(start + text[:end]))
        text, start = text[end:].lstrip(" "), later
        if not text:
            return lines


def _break_at(text: str, room: int) -> int:
    end = min(room, len(text))
    while (excess := columns(text[:end]) - room) > 0:
        end -= (excess + 1) // 2
    if end == len(text):
        return end
    space = text.rfind(" ", 1, end + 1)
    return space if space > 0 else end


def _calmer_break(text: str, end: int) -> int:
    """An earlier break, if this one would start the next line with an order's word."""
    at = end
    for _ in range(3):
        if not could_be_order(text[at : at + WIDTH]):
            return at
        if (at := text.rfind(" ", 1, at)) < 0:
            break
    return end

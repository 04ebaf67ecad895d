"""Picking the newly typed lines out of a body, in one pass."""

import re

from pbem.mail.reading import phrases
from pbem.mail.reading.limits import MAX_TYPED_CHARS, Unreadable
from pbem.mail.reading.plain import without_armour
from pbem.mail.reading.quote_headers import (
    LETTER_END,
    LETTER_MARK,
    RULE,
    attribution_end,
    next_filled,
    quote_header_end,
)

_QUOTE_MARKS = (">", "|", "＞")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffc]")
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f]")
_STOCK_SIGNATURE = re.compile(rf"[(<\[*_]*(?=(?:{phrases.SENT})).*(?:{phrases.DEVICE})", re.I)
_LINK_TARGET = re.compile(r"(?<=\w)<(?:mailto|tel):[^<>\s]*>|\[(?:cid:|image: )[^\[\]]*\]")
_NARROWEST_WRAP, _WIDEST_WRAP = 70, 80
# How far to look for the signs that text after a quote header is still the sender's own.
_LOOK_AHEAD = 2_000


def typed_text(body: list[str], hard_wrapped: bool) -> str:
    """Raises Unreadable. A blank line stands wherever something was cut out."""
    text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", "\n".join(body)))
    written = without_armour(text.split("\n"))
    lines = [line.strip() for line in written]
    if hard_wrapped:
        _mend_quote_marks(lines, written)
    kept: list[str] = []
    budget = MAX_TYPED_CHARS
    in_signature = after_cut = False
    at = 0
    while at < len(lines):
        line, following = lines[at], at + 1
        if not line:
            if kept and not after_cut:
                kept.append("")
            at = following
            continue
        is_typed = False
        if line.startswith(_QUOTE_MARKS):
            in_signature = False
        elif (budget := budget - len(line) - 1) < 0:
            raise Unreadable("too-long")
        elif line.startswith(LETTER_MARK):
            following, in_signature = _letter_end(lines, at), False
        elif (header_end := quote_header_end(lines, at)) is not None:
            following, in_signature = _quote_end(lines, at, header_end), False
        elif line == "--":  # RFC 3676 section 4.3; the space after it is often lost
            in_signature = True
        elif line == "-----BEGIN PGP MESSAGE-----":
            raise Unreadable("encrypted")
        else:
            is_stock = len(line) < 150 and _STOCK_SIGNATURE.match(line)
            is_typed = not (in_signature or is_stock or RULE.fullmatch(line))
        if is_typed:
            kept.append(_LINK_TARGET.sub("", written[at]).rstrip())
        elif kept and kept[-1]:
            kept.append("")
        after_cut = not is_typed
        at = following
    typed = "\n".join(kept).strip()
    if len(typed) > MAX_TYPED_CHARS:
        raise Unreadable("too-long")
    return typed


def _ends_letter(line: str) -> bool:
    # Converters from HTML glue this line to the one before.
    return line.endswith(LETTER_END) and not line.startswith(_QUOTE_MARKS)


def _letter_end(lines: list[str], at: int) -> int:
    """The index after one of our letters that has lost its quote marks."""
    for index in range(at, len(lines)):
        if _ends_letter(lines[index]):
            return index + 1
    return len(lines)


def _quote_end(lines: list[str], start: int, header_end: int) -> int:
    """Where typed text may go on after a quote's header."""
    first = next_filled(lines, header_end)
    if first == len(lines) or lines[first].startswith(_QUOTE_MARKS):
        return first
    # The quote has no marks, so it runs to the end of the mail, unless it is one of our letters.
    # A second header means that it is somebody's reply to one, and their words may follow it.
    for index in range(first, min(first + _LOOK_AHEAD, len(lines))):
        line = lines[index]
        if line.startswith(LETTER_MARK) or _ends_letter(line):
            return _letter_end(lines, index)
        if line.startswith(_QUOTE_MARKS):
            # The player typed between the attribution and our quoted letter.
            is_letter = line.lstrip("> ").startswith(LETTER_MARK) and line.count(">", 0, 4) == 1
            return first if is_letter and attribution_end(lines, start) else len(lines)
        if line and quote_header_end(lines, index) is not None:
            break
    return len(lines)


def _mend_quote_marks(lines: list[str], written: list[str]) -> None:
    """Puts back the marks that wrapping lost, and removes the one that mbox escaping adds."""
    tails = []
    for at, line in enumerate(lines):
        before = lines[at - 1] if at else ""
        after = lines[at + 1] if at + 1 < len(lines) else ""
        if line.startswith(">From ") and before and before[0] != ">" and after[:1] != ">":
            if not before.endswith(":"):
                lines[at] = written[at] = line[1:]
        elif line and line[0] != ">" and before[:1] == ">" == after[:1]:
            was_full = len(before) + 1 + len(line.partition(" ")[0]) > _NARROWEST_WRAP
            if was_full and len(before) <= _WIDEST_WRAP and before[-1] not in ".!?:":
                tails.append(at)
    # One such line is more likely typed; a client that wraps quotes leaves a comb of them.
    if len(tails) > 1:
        for at in tails:
            lines[at] = ">"

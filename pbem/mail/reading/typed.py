"""Picking the newly typed lines out of a body, in one pass."""

import re

from pbem.mail.marks import LETTER_END, LETTER_MARK
from pbem.mail.reading import phrases
from pbem.mail.reading.limits import MAX_TYPED_CHARS, Refusal, Unreadable
from pbem.mail.reading.lookalikes import lookalike
from pbem.mail.reading.passages import Doubt, Passage, surely_typed
from pbem.mail.reading.plain import without_armour
from pbem.mail.reading.quote_headers import (
    INDENT_MARK,
    QUOTE_MARKS,
    RULE,
    QuoteHeader,
    Style,
    groupwise_header,
    next_filled,
    quote_header,
)
from pbem.mail.reading.quote_marks import mend_quote_marks

INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffc]")
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f]")
_STOCK_SIGNATURE = re.compile(rf"[(<\[*_]*(?=(?:{phrases.SENT})).*(?:{phrases.DEVICE})", re.I)
_LINK_TARGET = re.compile(r"(?<=\w)<(?:mailto|tel):[^<>\s]*>|\[(?:cid:|image: )[^\[\]]*\]")
# How far to look for the signs that text after a quote header is still the sender's own.
_LOOK_AHEAD = 2_000


def typed_passages(body: list[str], hard_wrapped: bool) -> list[Passage]:
    """The stretches of the body between its quotes and stock lines. Raises Unreadable."""
    text = _ODD_SPACE.sub(" ", INVISIBLE.sub("", "\n".join(body)))
    written = without_armour(text.split("\n"))
    lines = [line.strip() for line in written]
    if hard_wrapped:
        mend_quote_marks(lines, written)
    passages = _Body(lines, written).read()
    if len(surely_typed(passages)) > MAX_TYPED_CHARS:
        raise Unreadable(Refusal.TOO_LONG)
    return passages


class _Body:
    """Walks the lines, which are `written` stripped, and sorts them into passages."""

    def __init__(self, lines: list[str], written: list[str]) -> None:
        self.lines, self.written, self.budget = lines, written, MAX_TYPED_CHARS
        self.passages: list[Passage] = []
        self.rows: list[str] = []
        self.under_dashes = self.under_header = False
        self.announced = -1
        """The line at which a header has said that a quote starts."""

    def read(self) -> list[Passage]:
        at = 0
        while at < len(self.lines):
            if self.lines[at]:
                at = self.take(at)
            else:
                self.rows += [""] if self.rows else []
                at += 1
        self.cut()
        return self.passages

    def take(self, at: int) -> int:
        """Deals with what starts at this line, and returns the index after it."""
        lines, line = self.lines, self.lines[at]
        if line.startswith(INDENT_MARK):
            return self.take_indented(at)
        if line.startswith(QUOTE_MARKS):
            header = groupwise_header(lines, at)
            return self.skip_quote(at, header) if header else self.skip_to(at + 1)
        self.budget -= len(line) + 1
        if self.budget < 0:
            raise Unreadable(Refusal.TOO_LONG)
        if _ends_letter(line) and (self.under_header or self.under_dashes):
            # One of our letters, without its first line.
            self.skip_to(at)
            while self.passages and self.passages[-1].doubt:
                self.passages.pop()
            return at + 1
        if line.startswith(LETTER_MARK):
            return self.skip_to(_letter_end(lines, at))
        if header := quote_header(lines, at):
            return self.skip_quote(at, header)
        if line == "-----BEGIN PGP MESSAGE-----":
            raise Unreadable(Refusal.ENCRYPTED)
        if block := lookalike(lines, at):
            return self.take_lookalike(at, block.end, block.is_sure)
        if line == "--":  # RFC 3676 section 4.3; the space after it is often lost
            self.cut()
            self.under_dashes = True
        elif RULE.fullmatch(line) or (len(line) < 150 and _STOCK_SIGNATURE.match(line)):
            self.cut()
        else:
            self.rows.append(_LINK_TARGET.sub("", self.written[at]).rstrip())
        return at + 1

    def skip_to(self, end: int) -> int:
        self.cut()
        self.under_dashes = False
        return end

    def skip_quote(self, at: int, header: QuoteHeader) -> int:
        end = _quote_end(self.lines, header)
        self.budget -= min(end - at, _LOOK_AHEAD)
        self.announced = end
        return self.skip_to(end)

    def take_lookalike(self, at: int, end: int, is_sure: bool) -> int:
        lines = self.lines
        self.cut()
        self.budget -= sum(map(len, lines[at + 1 : end]))
        self.passages.append(Passage("\n".join(lines[at:end]), Doubt.IN_HEADER))
        if is_sure:
            return self.skip_quote(at, QuoteHeader(end, Style.BLOCK))
        self.announced = first = next_filled(lines, end)
        if first < len(lines):
            # If a quote that we know comes next, the block introduced it, or was a signature.
            is_marked = lines[first].startswith((*QUOTE_MARKS, LETTER_MARK))
            self.under_header |= not (is_marked or quote_header(lines, first))
        return first

    def take_indented(self, at: int) -> int:
        end = at
        while end < len(self.lines) and self.lines[end].startswith(INDENT_MARK):
            end += 1
        self.skip_to(end)
        inner = [line.replace(INDENT_MARK, "").strip() for line in self.lines[at:end]]
        size = sum(map(len, inner)) + len(inner)
        # Nobody indents more than can be typed, so that is a quote too.
        if at != self.announced and 2 * size < self.budget:
            self.budget -= size
            for text, doubt in _Body(inner, inner).read():
                self.passages.append(Passage(text, doubt or Doubt.INDENTED))
        return end

    def cut(self) -> None:
        """End the passage in hand."""
        if self.rows:
            dashes = Doubt.UNDER_DASHES if self.under_dashes else Doubt.NONE
            doubt = Doubt.UNDER_HEADER if self.under_header else dashes
            self.passages.append(Passage("\n".join(self.rows).rstrip("\n"), doubt))
            self.rows = []


def _ends_letter(line: str) -> bool:
    # Converters from HTML glue this line to the one before.
    return line.endswith(LETTER_END) and not line.startswith(QUOTE_MARKS)


def _letter_end(lines: list[str], at: int) -> int:
    """The index after one of our letters that has lost its quote marks."""
    for index in range(at, len(lines)):
        if _ends_letter(lines[index]):
            return index + 1
    return len(lines)


def _quote_end(lines: list[str], header: QuoteHeader) -> int:
    """Where typed text may go on after a quote's header."""
    first = next_filled(lines, header.end)
    if first == len(lines):
        return first
    if lines[first].startswith(QUOTE_MARKS):
        if header.style == Style.SEPARATOR:
            return _marked_run_end(lines, first)
        # Under a block, the marks are more likely the forwarded author's own.
        is_own = header.style == Style.ATTRIBUTION or _starts_quoted_letter(lines[first])
        return first if is_own else len(lines)
    # The quote has no marks, so it runs to the end of the mail, unless it is one of our letters.
    # A second header means that it is somebody's reply to one, and their words may follow it.
    for index in range(first, min(first + _LOOK_AHEAD, len(lines))):
        line = lines[index]
        if line.startswith(LETTER_MARK) or _ends_letter(line):
            return _letter_end(lines, index)
        if line.startswith(QUOTE_MARKS):
            typed_under_it = header.style == Style.ATTRIBUTION and _starts_quoted_letter(line)
            return first if typed_under_it else len(lines)
        if line and quote_header(lines, index):
            break
    return len(lines)


def _starts_quoted_letter(line: str) -> bool:
    return line[1:].lstrip().startswith(LETTER_MARK)


def _marked_run_end(lines: list[str], at: int) -> int:
    """The index after the last marked line of a forward's first paragraph.

    Nobody types into a forward without a blank line, so a bare line there lost its mark.
    """
    end = at
    while at < len(lines) and lines[at]:
        at += 1
        if lines[at - 1].startswith(QUOTE_MARKS):
            end = at
        if _starts_quoted_letter(lines[at - 1]):
            break  # a reply, whatever its separator says
    return end

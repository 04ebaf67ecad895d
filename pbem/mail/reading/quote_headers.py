"""The lines with which a client announces a quote: attributions, separators and header blocks."""

import re
from enum import StrEnum
from typing import NamedTuple

from pbem.mail.reading import phrases

QUOTE_MARKS = (">", "|", "＞")
INDENT_MARK = ">\0"
"""Starts each line of an HTML quote that may be only an indent. No mail's text has a NUL."""

# No client's line is longer, and the patterns below stay cheap up to here.
_LONGEST = 400
_MAX_WRAPPED = 4
_MAX_BLOCK = 16
_MAX_SEPARATORS = 4

_CLOCK = re.compile(r"(?<![\d.])\d{1,2}[:.h]\d\d(?!\d)")
_DAY = re.compile(r"(?<!\d)(?:(?:19|20)\d\d(?!\d)|\d{1,2}[/.]\d{1,2}[/.]\d\d)")
_ADDRESS = re.compile(r"[\w\"]@\w")
_ON = re.compile(rf"(?:-+ ?)?(?:{phrases.ON})(?![a-z])")
_ON_WEEKDAY = re.compile(r"On (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*, \w+ \w+,")
_STARTS_WITH_DATE = re.compile(r"(?:\w{1,3}\.? |\w+\.?, )?\d")
_VERB = rf"(?:(?<!\w)(?:{phrases.WROTE})(?!\w)|{phrases.WROTE_UNSPACED})"
_WROTE = re.compile(_VERB)
_ENDS_WROTE = re.compile(rf"{_VERB}[ :：-]*+$")
_NAME_WROTE = re.compile(rf"(?:\S+|(?:[A-Z]\S* ){{1,3}}[A-Z]\S*) {_VERB} ?:|Quoting .*@.*:")
# Notes and Open-Xchange: "Ada Example/Sales wrote on DATE:", "Ada hat am DATE geschrieben:".
_WROTE_ON = re.compile(rf"(?:[A-Z\"][^\s:]* ){{1,4}}(?:{_VERB}|hat) (?:on|am|le|op|el|il|den) \d")
# Gmail once wrote no verb and no colon.
_BARE_GMAIL = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d? (?:\d\d?:\d\d GMT\S* \S.*|.*<\S+@\S+>)")

_DASHED = re.compile(r"[*_ ]*+[-—–=_]{2,}+ ?([^-—–=_]{4,60})[-—–=_]{2}")
_MESSAGE = re.compile(phrases.MESSAGE, re.I)
_ORIGINAL = re.compile(phrases.ORIGINAL_OR_FORWARDED, re.I)
_FORWARD_TITLE = re.compile(
    r"(?:Begin forwarded|Forwarded|Original) message ?:?|.{0,40} processed by david\W{0,3}"
    r"|-{3,} ?(?:Forwarded by|Weitergeleitet von|Transféré par) .*\d.*-{3}",
    re.I,
)
RULE = re.compile(r"[-_=—–*~]{3,}")

_LABEL = re.compile(r"\*?([^\W\d][\w -]{0,24}?) ?\*?[:：]")
LABEL_KINDS = {
    label: kind for kind, labels in phrases.LABELS.items() for label in labels.split("|")
}


class Style(StrEnum):
    ATTRIBUTION = "attribution"  # On DATE, NAME wrote:
    SEPARATOR = "separator"  # -----Original Message-----
    BLOCK = "block"  # From:, Sent:, To: and Subject: lines


class QuoteHeader(NamedTuple):
    end: int  # the index of the line after it
    style: Style  # of its last piece


def quote_header(lines: list[str], at: int) -> QuoteHeader | None:
    """The header of a quote, if one starts at lines[at]. The lines are stripped."""
    separator = None
    # Several can stand for one quote: Outlook's rule and its box each count as one in HTML.
    for _ in range(_MAX_SEPARATORS):
        if at == len(lines) or not _is_separator(lines, at):
            break
        separator = QuoteHeader(at + 1, Style.SEPARATOR)
        at = next_filled(lines, at + 1)
        if at < len(lines) and RULE.fullmatch(lines[at]):
            at = next_filled(lines, at + 1)
    if end := _block_end(lines, at):
        return QuoteHeader(end, Style.BLOCK)
    if at < len(lines) and (end := _attribution_end(lines, at)):
        return QuoteHeader(end, Style.ATTRIBUTION)
    return separator


def groupwise_header(lines: list[str], at: int) -> QuoteHeader | None:
    """GroupWise's `>>> NAME DATE >>>` or `>>> On DATE, NAME wrote:`, whose quote has no marks."""
    if not lines[at].startswith(">>> ") or (at and lines[at - 1].startswith(">")):
        return None
    text = ""
    for index in range(at, min(at + _MAX_WRAPPED, len(lines))):
        line = lines[index][:_LONGEST]
        if index > at and line != ">>>" and line[:1] in ">":
            break
        text = f"{text} {line}"[:_LONGEST]
        if _CLOCK.search(text) and (text.endswith(">>>") or _is_attribution(text[5:])):
            return QuoteHeader(index + 1, Style.ATTRIBUTION)
    return None


def is_a_title(line: str) -> bool:
    """Whether it has the words of "Original message" or "Forwarded message", in any language."""
    return len(line) < 70 and bool(_ORIGINAL.search(line) and _MESSAGE.search(line))


def next_filled(lines: list[str], at: int) -> int:
    while at < len(lines) and not lines[at]:
        at += 1
    return at


def _is_separator(lines: list[str], at: int) -> bool:
    line = lines[at][:_LONGEST]
    if dashed := _DASHED.match(line):
        title = dashed[1]
        if is_a_title(title) or _FORWARD_TITLE.fullmatch(line):
            return True
        return title.strip() == "Original" or bool(_block_end(lines, next_filled(lines, at + 1)))
    if _FORWARD_TITLE.fullmatch(line):
        return True
    # Apple's title in another language is only believed before a header.
    if line.endswith(":") and len(line) < 50 and is_a_title(line):
        following = next_filled(lines, at + 1)
        return following < len(lines) and _kind(lines[following].lstrip("> ")) == "from"
    return False


def _kind(line: str) -> str | None:
    """The kind of field that a line is labelled as: "" for an unknown label, None for none."""
    label = _LABEL.match(line)
    return LABEL_KINDS.get(label[1].lower(), "") if label else None


def _block_end(lines: list[str], at: int) -> int | None:
    """The index after Outlook's From, Sent, To and Subject lines, if they start here."""
    first = _kind(lines[at]) if at < len(lines) else None
    if first is None or lines[at][0].islower():
        return None
    fields: list[tuple[str, str]] = []
    end = at
    for index in range(at, min(at + _MAX_BLOCK, len(lines))):
        line = lines[index][:_LONGEST]
        kind = _kind(line)
        if not line and first:
            continue
        if kind is None and index == end and "@" in line and not line.startswith(">"):
            fields[-1] = fields[-1][0], fields[-1][1] + line  # a wrapped address
        elif (
            kind is None or (not kind and index > end) or (kind == "from" and index > end > at + 1)
        ):
            break
        else:
            fields.append((kind, line))
        end = index + 1
    kinds = {kind for kind, _ in fields}
    if first:
        has_author = any(kind == "from" and _ADDRESS.search(line) for kind, line in fields)
        is_block = has_author or ("from" in kinds and bool(kinds & {"date", "subject"}))
        return end if is_block or kinds >= {"date", "to", "subject"} else None
    # In an unknown language: an author, then the moment of sending, then at least one more field.
    has_author = bool(_ADDRESS.search(fields[0][1])) or (at > 0 and bool(RULE.match(lines[at - 1])))
    is_dated = len(fields) > 2 and _DAY.search(fields[1][1]) and _CLOCK.search(fields[1][1])
    looks_typed = any(line[0].islower() or line.endswith(":") for _, line in fields)
    return end if has_author and is_dated and not looks_typed and "from" not in kinds else None


def _attribution_end(lines: list[str], at: int) -> int | None:
    """The index after `On DATE, NAME wrote:`, if it starts here. It may be wrapped."""
    text = lines[at]
    if len(text) > _LONGEST:
        return None
    if _is_attribution(text) and not _BARE_GMAIL.fullmatch(text):
        return at + 1
    if _opens_attribution(text) or (_ADDRESS.search(text) and _WROTE.search(text)):
        index = at
        for _ in range(_MAX_WRAPPED):
            index += 1
            if index + 1 < len(lines) and not lines[index] and lines[index + 1].startswith("<"):
                index += 1
            if index >= len(lines) or not _continues(text, lines[index]):
                break
            text += " " + lines[index]
            if _is_attribution(text) and text.count("<") <= text.count(">"):
                return index + 1
    return at + 1 if _BARE_GMAIL.fullmatch(lines[at]) else None


def _opens_attribution(line: str) -> bool:
    day, clock = _DAY.search(line), _CLOCK.search(line)
    if _ON.match(line):
        return bool(day or clock or _ON_WEEKDAY.match(line))
    return bool(day and clock and _STARTS_WITH_DATE.match(line))


def _continues(text: str, line: str) -> bool:
    """Whether the line goes on with a wrapped attribution. A typed line never has these signs."""
    if len(line) > _LONGEST or (_ON.match(line) and _opens_attribution(line)):
        return False
    if line.startswith(">"):
        return text.count("<") > text.count(">")
    is_verb_tail = line.endswith(":") and _ENDS_WROTE.search(f"{text[-20:]} {line}")
    return bool(is_verb_tail or line.endswith("<") or _ADDRESS.search(line) or _CLOCK.search(line))


def _is_attribution(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    if not text.endswith((":", "：")):
        is_dated = text[:1] in "-O" and _opens_attribution(text)
        is_notes = text.startswith("-----") and text.endswith("-----")
        ends_wrote = (is_dated or is_notes) and _ENDS_WROTE.search(text)
        return bool(ends_wrote or _BARE_GMAIL.fullmatch(text))
    day, clock, address = _DAY.search(text), _CLOCK.search(text), _ADDRESS.search(text)
    if _WROTE.search(text) and (address or _opens_attribution(text)):
        return True
    if day and clock and _WROTE_ON.match(text):
        return True
    if _ENDS_WROTE.search(text) and day and _STARTS_WITH_DATE.match(text):
        return True
    return bool((address and day and clock) or _NAME_WROTE.fullmatch(text))

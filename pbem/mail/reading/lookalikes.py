"""Lines that look like the header of a quote in any layout or language, by what they hold."""

import re
from enum import Flag, auto
from typing import NamedTuple

from pbem.mail.marks import LETTER_MARK
from pbem.mail.reading import phrases
from pbem.mail.reading.quote_headers import (
    LABEL_KINDS,
    QUOTE_MARKS,
    RULE,
    is_a_title,
    quote_header,
)

_LONGEST = 200
_LONGEST_BETWEEN = 60
_MAX_LINES = 30
_MAX_BETWEEN = 2

_LABEL = re.compile(r"\W{0,3}([^\W\d][^:：\t\d@]{0,24}?)[ *]*(?:[:：]|\t| {2}|$)[\s*]*")
_ADDRESS = re.compile(r"[^\s@]*\w@\w\S*")
_BRACKETED = re.compile(r"[<(\[][^\s@]+@\S+[>)\]]")
_CLOCK = re.compile(r"(?<![\d.:/-])\d{1,2}[:.h时時]\d\d(?::\d\d)?(?![\d/]|\.\d)")
_DAY = r"(?:[0-2]?\d|3[01])"
_DATE = re.compile(
    rf"(?<!\d)(?<!\d[.-])(?:{_DAY}([./-]) ?(?:{_DAY}|[^\W\d]{{3,4}})\1 ?(?:20)?\d\d"
    rf"|20\d\d\D{{1,2}}{_DAY}\D{{1,2}}{_DAY}|{_DAY}\D{{1,18}}20\d\d|20\d\d\. \w+\.? {_DAY})"
    r"(?![.-]?\d)"
)
_REPLY_SUBJECT = re.compile(rf"(?:^|[:：]\s*)(?:{phrases.REPLY_PREFIX})(?:\[\d\])? ?[:：]", re.I)
_WORD = re.compile(r"[^\W\d_]{3,}")
_NAME = re.compile(r"[^:]{1,25}: ?[^:]{1,40}|[^\d:]+[ /][^\d:]+")


class _Sign(Flag):
    NONE = 0
    ADDRESS = auto()
    DATE = auto()
    TIME = auto()
    SUBJECT = auto()
    TITLE = auto()
    FROM_LABEL = auto()
    TO_LABEL = auto()
    SUBJECT_LABEL = auto()
    OTHER_LABEL = auto()
    INTRODUCES = auto()
    """The line names an author or a moment, and leads into what follows."""


_OF_LABEL = {
    "from": _Sign.FROM_LABEL,
    "to": _Sign.TO_LABEL,
    "subject": _Sign.SUBJECT_LABEL | _Sign.SUBJECT,
}
_WHO = _Sign.ADDRESS | _Sign.FROM_LABEL
_WHEN = _Sign.DATE | _Sign.TIME
_WHAT = _Sign.SUBJECT | _Sign.TITLE
_OPENS = _Sign.ADDRESS | _WHEN | _WHAT | _Sign.INTRODUCES
_NOTES = _Sign.DATE | _Sign.TIME | _Sign.TO_LABEL | _Sign.SUBJECT_LABEL


class Lookalike(NamedTuple):
    end: int  # the index of the line after it
    is_sure: bool  # it has a moment and labels that we know, as Notes lays them out


def lookalike(lines: list[str], at: int) -> Lookalike | None:
    """The block that starts at lines[at], if it has two of an author, a date and a subject."""
    first = _signs(lines[at])
    if not (first & _OPENS or _is_an_author(lines, at, first)):
        return None
    found, end, between, labels = first, at + 1, 0, 0
    for index in range(at + 1, min(at + _MAX_LINES, len(lines))):
        line = lines[index]
        if not line:
            if found & _Sign.INTRODUCES:
                break
            continue
        if line.startswith((*QUOTE_MARKS, LETTER_MARK)) or quote_header(lines, index):
            break
        signs = _signs(line)
        # Once there is a header, a label after a gap is as likely to start the text under it.
        is_text = signs == _Sign.OTHER_LABEL and not lines[index - 1] and _is_a_header(found)
        if signs and not is_text:
            found, end, between, labels = found | signs, index + 1, 0, labels + 1
        elif not RULE.fullmatch(line):
            between += 1
            if between > _MAX_BETWEEN or len(line) > _LONGEST_BETWEEN:
                break
    is_a_form = labels > 1 and _Sign.DATE | _Sign.TIME | _Sign.OTHER_LABEL in found
    return Lookalike(end, _NOTES in found) if is_a_form or _is_a_header(found) else None


def _is_a_header(found: _Sign) -> bool:
    kinds = sum(bool(found & kind) for kind in (_WHO, _WHEN, _Sign.SUBJECT, _Sign.TITLE))
    return kinds > 1 or _Sign.INTRODUCES in found


def _is_an_author(lines: list[str], at: int, signs: _Sign) -> bool:
    """Whether it is a name, in a field or atop a paragraph, above a date or an address."""
    if at + 1 == len(lines):
        return False
    line = lines[at]
    is_a_field = ":" in line and ": " in lines[at + 1]
    if at and lines[at - 1] and not RULE.fullmatch(lines[at - 1]) and not is_a_field:
        return False
    if _Sign.FROM_LABEL in signs and not line.partition(":")[2]:
        return True
    if len(line) > _LONGEST_BETWEEN or line[0].islower() or not _NAME.fullmatch(line):
        return False
    return (is_a_field or not _small_words(line)) and bool(_signs(lines[at + 1]) & _OPENS)


def _signs(line: str) -> _Sign:
    """What the line holds. Sentences hold dates and addresses too, but among more small words."""
    if not line or len(line) > _LONGEST or line.endswith(("?", "!")) or _is_typed(line):
        return _Sign.NONE
    signs, value = _Sign.NONE, line
    if label := _LABEL.match(line):
        kind = LABEL_KINDS.get(label[1].lower())
        if kind or label[0].rstrip(" *") != line.rstrip(" *") or ":" in line:
            signs, value = _OF_LABEL.get(kind or "", _Sign.OTHER_LABEL), line[label.end() :]
    if _REPLY_SUBJECT.search(line):
        signs |= _Sign.SUBJECT
    if is_a_title(line) and _small_words(line) < 3:
        signs |= _Sign.TITLE
    if line.startswith("["):
        signs |= _Sign.OTHER_LABEL  # a subject's tag
    return signs | _held(line, value, is_subject=_Sign.SUBJECT in signs)


def _held(line: str, value: str, is_subject: bool) -> _Sign:
    rest, addresses = _ADDRESS.subn(" ", value) if "@" in value else (value, 0)
    date, clocks = _DATE.search(rest), len(_CLOCK.findall(rest))
    small = 0 if is_subject else _small_words(_DATE.sub(" ", rest))
    signs = _Sign.NONE
    if addresses == 1 and not small:
        signs |= _Sign.ADDRESS
    if date and small <= 2 * clocks:
        signs |= _Sign.DATE
    if clocks == 1 and small <= 2 * bool(date):
        signs |= _Sign.TIME
    is_named = bool(addresses and _BRACKETED.search(line))
    leads_in = line.endswith((":", "：", "--", "==", "**", ">>"))
    facts = is_named + bool(date) + (clocks == 1) + leads_in
    if small <= 5 and (facts + (addresses and not is_named) > 2 or (is_named and leads_in)):
        signs |= _Sign.INTRODUCES
    return signs


def _is_typed(line: str) -> bool:
    """Whether it starts with a small word. A client's line may start with an address or a day."""
    word = line.partition(" ")[0]
    if not line[0].islower() or "@" in word:
        return False
    return not (_DATE.match(line.partition(" ")[2]) and _CLOCK.search(line))


def _small_words(text: str) -> int:
    return sum(word.islower() for word in _WORD.findall(text))

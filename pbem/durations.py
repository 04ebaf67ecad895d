"""Lengths of time as people write them: 90s, 30m, 36h, 3d, 1d12h, 1 week."""

import re

from pbem.errors import Invalid

HOUR = 3600
DAY = 24 * HOUR
LONGEST = 366 * DAY
_UNITS = {"d": DAY, "h": HOUR, "m": 60, "s": 1}
_WEEK = {"w": 7 * DAY}
_COUNTS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_PART = re.compile(
    rf"(\d{{1,9}}(?:\.\d{{1,2}})?|(?:an|{'|'.join(_COUNTS)}) )\s*"
    r"(w(?:(?:ee)?ks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
    r"(?![a-z])\s*(?:(?:,\s*)?(?:and\s+)?(?=\w))?"
)


def parse_duration(text: str) -> int:
    """The length in seconds."""
    cleaned = text.strip().lower()
    if not cleaned or len(cleaned) > 60 or _PART.sub("", cleaned):
        raise Invalid("bad-duration", text=text)
    parts = _PART.findall(cleaned)
    seconds = round(sum(_count(count) * (_UNITS | _WEEK)[unit[0]] for count, unit in parts))
    if seconds > LONGEST:
        raise Invalid("duration-too-long", text=text)
    return seconds


def _count(text: str) -> float:
    if text[0].isdigit():
        return float(text)
    return 1 if text.strip() in ("a", "an") else _COUNTS.index(text.strip())


def format_duration(seconds: float) -> str:
    parts, left = [], round(seconds)
    for unit, size in _UNITS.items():
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"

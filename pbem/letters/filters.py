"""The filters that every template may use."""

import html
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from babel import Locale
from babel.dates import format_datetime
from babel.units import format_unit
from markupsafe import Markup

from pbem.resources import WORDS

_LOCALE = Locale.parse(WORDS["locale"])
_escaped = lru_cache(maxsize=4096)(html.escape)
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


@dataclass(frozen=True)
class ReaderClock:
    zone: tzinfo = UTC
    now: datetime | None = None
    seconds: bool = False
    """Turns are so short that seconds matter."""


READER_CLOCK = ContextVar("reader_clock", default=ReaderClock())  # noqa: B039 - it is frozen


def when(moment: datetime, zone: bool = True) -> str:
    """`Sat 18:00 CET` on the reader's clock, with the date if the weekday alone could mislead."""
    clock = READER_CLOCK.get()
    local = moment.astimezone(clock.zone)
    far = clock.now is None or abs(moment - clock.now) > timedelta(days=6)
    pattern = "EEE" + " d MMM" * far + " HH:mm" + ":ss" * clock.seconds
    text, name = _formatted(local.replace(tzinfo=None), pattern), local.tzname() or ""
    return f"{text} {name if name.isalpha() else 'UTC' + name}" if zone else text


@lru_cache(maxsize=64)
def _formatted(local: datetime, pattern: str) -> str:
    return format_datetime(local, pattern, locale=_LOCALE)


@lru_cache(maxsize=256)
def _amount(number: int, unit: str) -> str:
    return format_unit(number, f"duration-{unit}", format="0", locale=_LOCALE)


def duration(seconds: float) -> str:
    """`1 day 12 hours`: the largest unit, and the one after it."""
    left = max(0, round(seconds) if seconds < 3600 else round(seconds / 60) * 60)
    first = next((at for at, (_, size) in enumerate(_UNITS) if left >= size), len(_UNITS) - 1)
    parts: list[str] = []
    for unit, size in _UNITS[first : first + 2]:
        number, left = divmod(left, size)
        if number or not parts:
            parts.append(_amount(number, unit))
    return " ".join(parts)


def count(number: int, singular: str, plural: str | None = None) -> str:
    """`1 card`, `2 cards`."""
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def series(items: Iterable[Any], word: str = "and") -> str:
    """`Ada, Bob and Cy`. Babel's lists will not do, as hosts' templates pass any word."""
    *others, last = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {word} {last}" if others else last


def few(items: Iterable[Any], most: int, word: str = "more") -> list[Any]:
    """At most so many items, of which the last may stand for the rest: `Ada`, `Bob`, `3 more`."""
    every = list(items)
    return every if len(every) <= most else [*every[: most - 1], f"{len(every) - most + 1} {word}"]


def holdings(held: Iterable[tuple[str, int]]) -> Markup:
    """`Ural 3, Siberia 1`, with each number in bold and on the same line as its name."""
    return Markup(", ".join([f"{_escaped(name)}&nbsp;<b>{n}</b>" for name, n in held]))


FILTERS: dict[str, Callable[..., Any]] = {
    "when": when,
    "duration": duration,
    "count": count,
    "series": series,
    "few": few,
    "holdings": holdings,
    "armies": lambda number: count(number, *WORDS["armies"]),
    "territories": lambda number: count(number, *WORDS["territories"]),
}

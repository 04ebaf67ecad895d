"""A game's pace, and the arithmetic of its deadlines. Moments are POSIX timestamps."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pbem.durations import DAY, HOUR, parse_duration
from pbem.errors import Invalid

SHORTEST_TURN = 10
_SOME_ZONES = ("Europe/Paris", "America/Chicago")
_SATURDAY = 5
_TIME_TO_WAKE = HOUR
_MOST_DRIFT = HOUR
_LONGEST_QUIET = 16 * HOUR


@dataclass(frozen=True)
class Clock:
    length: int = DAY
    grace: float = HOUR
    timezone: str = "UTC"
    at: str | None = None
    """A fixed time of day for deadlines, as HH:MM."""
    quiet: str | None = None
    """HH:MM-HH:MM."""
    skip_weekends: bool = False
    holiday_days: int = 14

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def deadline_from(self, start: float) -> float:
        """When a turn that starts at that moment is due."""
        if self.at is None:
            return self.in_waking_hours(self._after(start, self.length))
        # A turn that starts just before the fixed time runs to the next one.
        earliest = self._after(start, max(self.length / 2, self.length - DAY / 2))
        return self._next(self.at, earliest)

    def on_the_hour(self, moment: float) -> float:
        """The moment, or the next fixed time of day if it has drifted far from that."""
        return max(moment, self._next(self.at, moment - _MOST_DRIFT)) if self.at else moment

    def _next(self, clock_time: str, earliest: float) -> float:
        day = self._local(earliest).date()
        while self._moment(day, clock_time) < earliest or self._is_weekend(day):
            day += timedelta(days=1)
        return self._moment(day, clock_time)

    def in_waking_hours(self, moment: float) -> float:
        """The moment, or else the first fit one after the quiet hours or weekend that it is in."""
        moment = math.ceil(moment)
        while True:
            local = self._local(moment)
            if self._is_weekend(local.date()):
                moment = (local + timedelta(days=1)).timestamp()
            elif night := self.night_around(moment):
                moment = night[1] + _TIME_TO_WAKE
            else:
                return moment

    def night_around(self, moment: float) -> tuple[float, float] | None:
        """The start and end of the quiet hours that the moment is in, if it is."""
        today = self._local(moment).date()
        nights = [*self._nights(today - timedelta(days=1)), *self._nights(today)]
        return next(((start, end) for start, end in nights if start <= moment < end), None)

    def _after(self, start: float, seconds: float) -> float:
        """When that much time has run. Weekends do not count, nor nights in a turn under a day."""
        skips_nights = self.quiet is not None and self.length < DAY
        if not (skips_nights or self.skip_weekends):
            return start + seconds
        day = self._local(start).date() - timedelta(days=1)
        while True:
            stops = list(self._nights(day)) if skips_nights else []
            midnight, next_midnight = (self._moment(day + timedelta(n), "00:00") for n in (0, 1))
            if self._is_weekend(day):
                stops.insert(0, (midnight, next_midnight))
            for begin, end in [*stops, (next_midnight, next_midnight)]:
                if start + seconds < begin:
                    return start + seconds
                seconds -= max(0, begin - start)
                start = max(start, end)
            day += timedelta(days=1)

    def _nights(self, day: date) -> Iterator[tuple[float, float]]:
        """The quiet hours that start on this day, at their widest if the clocks change in them."""
        if self.quiet:
            first, last = self.quiet.split("-")
            last_day = day + timedelta(days=last <= first)
            yield (
                min(self._moment(day, first, fold) for fold in (0, 1)),
                max(self._moment(last_day, last, fold) for fold in (0, 1)),
            )

    def _is_weekend(self, day: date) -> bool:
        return self.skip_weekends and day.weekday() >= _SATURDAY

    def _local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, ZoneInfo(self.timezone))

    def _moment(self, day: date, clock_time: str, fold: int = 0) -> float:
        hour = time.fromisoformat(clock_time).replace(fold=fold)
        return datetime.combine(day, hour, ZoneInfo(self.timezone)).timestamp()


def make_clock(choices: Mapping[str, Any]) -> Clock:
    """Read a clock from a host's or an organiser's words: deadline, grace, timezone and so on."""
    given = {key: str(value).strip() for key, value in choices.items() if value is not None}
    length = parse_duration(given.get("deadline", "24h"))
    if length < SHORTEST_TURN:
        raise Invalid("turn-too-short", least=SHORTEST_TURN)
    weekends = given.get("weekends", "play").lower()
    if weekends not in ("skip", "play"):
        raise Invalid("bad-weekends", text=weekends)
    clock = Clock(
        length=length,
        grace=parse_duration(given["grace"]) if "grace" in given else min(HOUR, length / 20),
        timezone=_zone_name(given.get("timezone", "UTC")),
        at=_time_of_day(given["at"]) if "at" in given else None,
        quiet=_quiet_hours(given["quiet"]) if "quiet" in given else None,
        skip_weekends=weekends == "skip",
        holiday_days=_days(given.get("holiday_days", "14")),
    )
    if clock.at and clock.quiet and _since(clock.quiet[:5], clock.at) < _span(clock.quiet):
        raise Invalid("deadline-in-quiet-hours", at=clock.at)
    return clock


def _days(text: str) -> int:
    if re.fullmatch(r"[0-9]{1,3}", text):
        return int(text)
    with suppress(Invalid):
        days, rest = divmod(parse_duration(text), DAY)
        if not rest:
            return days
    raise Invalid("bad-holiday-days", text=text)


def _zone_name(text: str) -> str:
    if text == "UTC":
        return text
    from pbem.orders.zones import read_zone  # slow, and showing a game does without it

    name, near = read_zone(text)
    if name is None:
        raise Invalid("bad-timezone", text=text, near=" or ".join(near), choices=_SOME_ZONES)
    return name


def _time_of_day(text: str) -> str:
    found = re.fullmatch(
        r"([01]?[0-9]|2[0-3])(?:[:.h]([0-5][0-9]))?(?::00)?\s*([ap]m)?", text.lower()
    )
    if not found or (found[3] and int(found[1]) > 12):
        raise Invalid("bad-time-of-day", text=text)
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
    return f"{hour:02}:{found[2] or '00'}"


def _quiet_hours(text: str) -> str:
    ends = re.split(r"[-–—]|\bto\b", text)
    if len(ends) != 2:
        raise Invalid("bad-quiet-hours", text=text)
    quiet = "-".join(_time_of_day(end.strip()) for end in ends)
    if not 0 < _span(quiet) <= _LONGEST_QUIET:
        raise Invalid("quiet-too-long", quiet=quiet)
    return quiet


def _span(quiet: str) -> int:
    return _since(*quiet.split("-"))


def _since(first: str, last: str) -> int:
    """Seconds from one time of day to the next coming of another."""
    start, end = (int(text[:2]) * HOUR + int(text[3:]) * 60 for text in (first, last))
    return (end - start) % DAY

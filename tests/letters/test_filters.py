from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from pbem.letters.filters import READER_CLOCK, ReaderClock, count, duration, series, when
from pbem.letters.sample_game import NOW


@pytest.mark.parametrize(
    ("zone", "days", "words"),
    [
        ("UTC", 1, "Sat 17:00 UTC"),
        ("Europe/Paris", 6, "Thu 18:00 CET"),
        ("Europe/Paris", 7, "Fri 15 Jan 18:00 CET"),
        ("Europe/Paris", -7, "Fri 1 Jan 18:00 CET"),
        ("Europe/Paris", 100, "Sun 18 Apr 19:00 CEST"),
        ("America/Sao_Paulo", 0, "Fri 14:00 UTC-03"),
    ],
)
def test_when(zone, days, words):
    token = READER_CLOCK.set(ReaderClock(ZoneInfo(zone), NOW))
    assert when(NOW + timedelta(days=days)) == words
    READER_CLOCK.reset(token)


def test_duration():
    assert [duration(seconds) for seconds in (0, 1, 90, 3600, 86460, 129600)] == [
        *("0 seconds", "1 second", "1 minute 30 seconds", "1 hour", "1 day", "1 day 12 hours")
    ]


def test_count_and_series():
    assert (count(1, "army", "armies"), count(3, "army", "armies")) == ("1 army", "3 armies")
    assert count(0, "card") == "0 cards"
    assert [series("ABC"[:size]) for size in range(4)] == ["", "A", "A and B", "A, B and C"]


def test_a_few_seconds_short_of_a_day_is_a_day():
    assert duration(86398) == "1 day"

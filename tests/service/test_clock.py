from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbem.durations import DAY, format_duration, parse_duration
from pbem.errors import UserError
from pbem.service.core.clock import make_clock
from pbem.service.core.timer import Cause, Timer

PARIS = ZoneInfo("Europe/Paris")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=PARIS).timestamp()


@pytest.mark.parametrize(
    ("choices", "start", "deadline"),
    [
        ({}, "2027-03-27 18:00", "2027-03-28 19:00"),  # 24 real hours, as the clocks go forward
        ({"at": "18:00"}, "2027-03-27 19:00", "2027-03-28 18:00"),
        ({"at": "6pm"}, "2027-10-30 19:00", "2027-10-31 18:00"),
        ({"at": "18:00"}, "2027-01-04 17:55", "2027-01-05 18:00"),
        ({"at": "18:00"}, "2027-01-04 05:00", "2027-01-04 18:00"),
        ({"at": "18:00", "deadline": "3d"}, "2027-01-04 19:00", "2027-01-07 18:00"),
        ({"at": "18:00", "weekends": "skip"}, "2027-01-08 19:00", "2027-01-11 18:00"),
        ({"weekends": "skip"}, "2027-01-08 15:00", "2027-01-11 15:00"),
        ({"weekends": "skip"}, "2027-03-26 15:00", "2027-03-29 15:00"),
        ({"weekends": "skip"}, "2027-01-09 15:00", "2027-01-12 00:00"),
        ({"quiet": "22:00-08:00"}, "2027-01-04 23:30", "2027-01-06 09:00"),
        ({"quiet": "22-8", "deadline": "2h"}, "2027-01-04 21:00", "2027-01-05 09:00"),
        ({"quiet": "22-8", "deadline": "2h"}, "2027-03-27 23:00", "2027-03-28 10:00"),
    ],
)
def test_deadlines(choices, start, deadline):
    clock = make_clock(choices | {"timezone": "europe/paris"})
    assert clock.deadline_from(at(start)) == at(deadline)


@given(
    start=st.integers(int(at("2027-01-01")), int(at("2028-01-01"))),
    length=st.sampled_from(["10m", "6h", "24h", "36h", "5d"]),
    quiet=st.sampled_from(["22:00-08:00", "02:30-09:00", "20:00-02:30", "09:00-17:00"]),
    stop=st.integers(0, 400_000),
)
def test_no_deadline_falls_in_quiet_hours_or_a_skipped_weekend(start, length, quiet, stop):
    choices = {"deadline": length, "quiet": quiet, "weekends": "skip", "timezone": "Europe/Paris"}
    clock = make_clock(choices)
    deadline = Timer(
        start, clock.deadline_from(start), {(Cause.HOLD, "1"): [start, start + stop]}
    ).deadline(clock)
    local = datetime.fromtimestamp(deadline, PARIS)
    first, last, time = *quiet.split("-"), f"{local:%H:%M}"
    assert not (first <= time < last if first < last else time >= first or time < last)
    assert local.weekday() < 5
    assert deadline >= start + clock.length + stop


NIGHTS = {"quiet": "22:00-08:00", "weekends": "skip"}


@pytest.mark.parametrize(
    ("choices", "label", "stop", "deadline"),
    [
        # The night had put the deadline off from Thursday 23:00 to Friday 09:00.
        (NIGHTS, "outage 1", ("2027-01-08 07:00", "2027-01-08 10:00"), "2027-01-08 12:00"),
        (NIGHTS, "away 1 ", ("2027-01-08 08:00", "2027-01-10 08:00"), "2027-01-11 09:00"),
        # These were due on Thursday at 18:00.
        ({"at": "18"}, "outage 1", ("2027-01-07 01:00", "2027-01-07 08:00"), "2027-01-08 18:00"),
        ({"at": "18"}, "outage 1", ("2027-01-07 01:00", "2027-01-07 01:05"), "2027-01-07 18:05"),
        ({"at": "18"}, "away 1 ", ("2027-01-07 01:00", "2027-01-07 03:00"), "2027-01-07 20:00"),
        (
            {"at": "18", "weekends": "skip"},
            "away 1 ",
            ("2027-01-07 01:00", "2027-01-09 01:00"),
            "2027-01-11 18:00",
        ),
    ],
)
def test_time_given_back(choices, label, stop, deadline):
    clock, start = make_clock(choices | {"timezone": "Europe/Paris"}), at("2027-01-06 23:00")
    timer = Timer(start, start + DAY if "quiet" in choices else clock.deadline_from(start))
    timer.stops[Cause(label.split()[0]), "1"] = list(map(at, stop))
    assert timer.deadline(clock) == at(deadline)


@given(
    start=st.integers(int(at("2027-01-01")), int(at("2028-01-01"))),
    choices=st.sampled_from([NIGHTS, NIGHTS | {"at": "18:00"}, {"weekends": "skip"}]),
    stops=st.lists(st.tuples(st.floats(0, 0.99), st.integers(1, 200_000)), max_size=3),
)
def test_a_stop_leaves_all_the_time_that_was_left_when_it_began(start, choices, stops):
    clock = make_clock(choices | {"timezone": "Europe/Paris"})
    timer, now = Timer(start, clock.deadline_from(start)), start
    for number, (share, seconds) in enumerate(stops):
        announced = timer.deadline(clock)
        began = now + 1 + int(share * (announced - now))
        now = began + seconds
        timer.stops[Cause.OUTAGE, str(number)] = [began, now]
        assert timer.deadline(clock) - now >= announced - began


def test_a_reminder_does_not_come_at_night():
    clock = make_clock({"quiet": "22:00-08:00", "timezone": "Europe/Paris"})
    timer = Timer(at("2027-01-04 10:00"), at("2027-01-05 10:00"))
    assert timer.reminder(clock) == at("2027-01-04 21:00")


def test_the_grace_is_a_twentieth_and_an_hour_at_most():
    assert [make_clock({"deadline": d}).grace for d in ("10s", "10h", "3d")] == [0.5, 1800, 3600]


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"deadline": "5s"}, "shorter than 10s"),
        ({"deadline": "soon"}, "like 90s"),
        ({"timezone": "Paris"}, "Europe/Paris"),
        ({"timezone": "GMT+1"}, "zone. Give a region and a large city"),
        ({"timezone": "UTC-05:00"}, "zone. Give a region and a large city"),
        ({"timezone": "BST"}, "mean Europe/London.$"),
        ({"timezone": "ART"}, "zone. Give a region and a large city"),
        ({"deadline": "1 month"}, "not a length of time"),
        ({"holiday_days": "36h"}, "number of days"),
        ({"at": "25:00"}, "like 18:00"),
        ({"quiet": "22:00"}, "like 22:00-08:00"),
        ({"quiet": "08:00-07:00"}, "up to 16 hours"),
        ({"quiet": "22:00-08:00", "at": "23:00"}, "quiet hours"),
        ({"weekends": "no"}, "skip or play"),
    ],
)
def test_a_bad_clock_names_the_fix(choices, words):
    with pytest.raises(UserError, match=words):
        make_clock(choices)


@pytest.mark.parametrize(
    "text",
    ["1d12h", "36H", " 1 day 12 hours ", "2160m", "1.5 days", "a day and 12 hrs", "one day, 12h"],
)
def test_durations(text):
    assert format_duration(parse_duration(text)) == "1d12h"


def test_a_week_is_a_length_of_time():
    clock = make_clock({"deadline": "1 week", "holiday_days": "2 Weeks", "grace": "an hour"})
    assert (clock.length, clock.holiday_days, clock.grace) == (7 * 86400, 14, 3600)
    assert parse_duration("1w2d") == parse_duration("a week and two days") == 9 * 86400


def test_a_zone_is_read_as_set_timezone_reads_it():
    assert make_clock({"timezone": "america / new york"}).timezone == "America/New_York"

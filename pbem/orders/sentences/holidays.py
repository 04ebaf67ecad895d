"""Holidays, as in "I'm away until Jan 3" and "on holiday for a week"."""

import re
from datetime import date, timedelta
from functools import cache

from pbem.orders.limits import MAX_AWAY_DAYS
from pbem.orders.requests import Away
from pbem.orders.sentences.clauses import Clause
from pbem.orders.sentences.lexicon import Tag
from pbem.orders.words import fold, folded_words, number
from pbem.resources import WORDS

_NOT_OF_A_DATE = re.compile(r"-|(?<=\d)(st|nd|rd|th)\b", re.IGNORECASE)
_DAYS_IN = {Tag.DAYS: 1, Tag.WEEKS: 7, Tag.FORTNIGHT: 14}
_NOT_MINE_OR_NOT_NOW = {
    *(Tag.NOT, Tag.OTHER, Tag.PLAYER, Tag.EACH, Tag.PAST, Tag.ASK, Tag.CAN, Tag.IF, Tag.FROM),
}


def holiday_in(clause: Clause, text: str, today: date) -> Away | None:
    """The holiday that the clause announces, if it starts now and has a clear end."""
    if not clause.has(Tag.AWAY) or clause.has(*_NOT_MINE_OR_NOT_NOW):
        return None
    if until := clause.all(Tag.UNTIL):
        typed = _NOT_OF_A_DATE.sub(" ", text[until[0].end : clause.tokens[-1].end])
        day = _date(folded_words(typed), today)
        return Away(until=day) if day else None
    units, numbers = clause.all(*_DAYS_IN), clause.all(Tag.NUMBER)
    if len(units) != 1 or len(numbers) > 1 or clause.has(Tag.SOME, Tag.HEDGE):
        return None
    days = _DAYS_IN[units[0].tag] * (numbers[0].value if numbers else 1)
    return Away(days) if 0 < days <= MAX_AWAY_DAYS else None


def _date(words: tuple[str, ...], today: date) -> date | None:
    """The next day that fits "3 January", "Jan 3rd", "2027-01-03", "the 3rd" or "Monday"."""
    months, weekdays = _names()
    numbers = [value for value in map(number, words) if value is not None]
    month = next((months[word] for word in words if word in months), None)
    weekday = next((weekdays[word] for word in words if word in weekdays), None)
    if len(numbers) == 3 and numbers[0] > 31:
        month, numbers = numbers[1], [numbers[2], numbers[0]]
    days, years = [n for n in numbers if n <= 31], [n for n in numbers if n > 31]
    if len(days) > 1 or (not days and (weekday is None or month)):
        return None
    for ahead in range(1, MAX_AWAY_DAYS + 1):
        day = today + timedelta(ahead)
        fits = days in ([], [day.day]) and years in ([], [day.year]) and month in (None, day.month)
        if fits and (days or day.weekday() == weekday):
            return day
    return None


@cache
def _names() -> tuple[dict[str, int], dict[str, int]]:
    from babel.dates import get_day_names, get_month_names  # large, and seldom needed

    months, weekdays = (
        {
            fold(name): value
            for width in ("wide", "abbreviated")
            for value, name in names(width, locale=WORDS["locale"]).items()
        }
        for names in (get_month_names, get_day_names)
    )
    return months, weekdays

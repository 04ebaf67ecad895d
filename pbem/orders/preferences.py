"""`away` and `set`."""

import re
from datetime import date

from pbem.addresses import clean_address
from pbem.orders.limits import MAX_AWAY_DAYS
from pbem.orders.people import without_links
from pbem.orders.reading import CHAT, Meaning, means, wrong
from pbem.orders.requests import Away, Set
from pbem.orders.typos import closest
from pbem.orders.words import number, shorten, within
from pbem.orders.zones import read_zone

_AWAY_FOR = re.compile(r"(?:for )?(-?\d+|[a-z]+ ) ?(d|days?|w|weeks?)?")
_AWAY_UNTIL = re.compile(r"(?:until|till|til|to) (.+)")
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_SET = re.compile(r"(?:my )?(time ?zone|[a-z-]+)(?: ?[:=] ?| to | |$)(.*)", re.IGNORECASE)
_KEYS = {key: key for key in ("timezone", "mail", "report", "address")} | {
    "time zone": "timezone",
    "time-zone": "timezone",
    "tz": "timezone",
}
_CHOICES = {"mail": ("all", "mine", "daily"), "report": ("json", "none")}


def read_away(rest: str) -> Meaning:
    rest = rest.lower().rstrip(".!*_ ")
    everywhere, rest = rest.endswith(" everywhere"), rest.removesuffix(" everywhere")
    if until := _AWAY_UNTIL.fullmatch(rest):
        day = _DATE.fullmatch(until[1])
        if not day:
            return wrong("bad-date", date=shorten(until[1])) if rest.count(" ") <= 3 else CHAT
        try:
            return means(Away(None, date(*map(int, day.groups())), everywhere))
        except ValueError:
            return wrong("bad-date", date=until[1])
    if length := _AWAY_FOR.fullmatch(rest):
        count = 1 if length[1] == "a " else number(length[1].strip())
        if count is not None:
            days = count * 7 if (length[2] or "").startswith("w") else count
            away = Away(within(days, MAX_AWAY_DAYS, "days"), None, everywhere)
            return means(away) if length[2] else wrong("malformed", (away,), order="away")
    counted = re.match(r"(?:for )?\d", rest) and rest.count(" ") <= 3
    return wrong("malformed", order="away") if counted or not rest else CHAT


def read_set(rest: str) -> Meaning:
    found = _SET.fullmatch(rest.rstrip(".!*_ "))
    if not found:
        return CHAT
    typed, value = found[1].lower(), without_links(found[2]).strip('" ')
    if value.count(" ") > 2:
        return CHAT
    if typed in _KEYS:
        return _setting(_KEYS[typed], value)
    key = closest(typed, _KEYS) if len(typed) > 3 else None
    likely = _setting(_KEYS[key], value).likely if key else None
    return wrong("misspelt-order", likely, word=typed, meant=key) if likely else CHAT


def _setting(key: str, value: str) -> Meaning:
    if not value:
        return wrong("malformed", order="set")
    if key == "timezone":
        return _timezone(value)
    if key == "address":
        try:
            return means(Set("address", clean_address(value)))
        except ValueError:
            return wrong("bad-address", address=shorten(value))
    choices = _CHOICES[key]
    choice = closest(value.lower(), choices)
    likely = (Set("mail" if key == "mail" else "report", choice),) if choice else None
    if likely and choice == value.lower():
        return Meaning(likely)
    return wrong("bad-choice", likely, order=f"set {key}", choices=list(choices))


def _timezone(value: str) -> Meaning:
    name, near = read_zone(value)
    if name:
        return means(Set("timezone", name))
    likely = (Set("timezone", near[0]),) if len(near) == 1 else None
    return wrong("bad-timezone", likely, zone=shorten(value), suggestions=near)

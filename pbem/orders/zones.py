"""Time zones as players and hosts type them."""

import re
import zoneinfo
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from pbem.orders.typos import closest
from pbem.orders.words import fold

# Only ever suggested, as several places share most of these.
_ABBREVIATIONS = {
    "bst": "Europe/London",
    "cest": "Europe/Paris Europe/Berlin",
    "eest": "Europe/Athens Europe/Helsinki",
    "edt": "America/New_York",
    "cst": "America/Chicago Asia/Shanghai",
    "cdt": "America/Chicago",
    "mdt": "America/Denver",
    "pst": "America/Los_Angeles",
    "pdt": "America/Los_Angeles",
    "ist": "Asia/Kolkata Europe/Dublin Asia/Jerusalem",
    "jst": "Asia/Tokyo",
    "aest": "Australia/Sydney Australia/Brisbane",
    "aedt": "Australia/Sydney",
}


class Zone(NamedTuple):
    name: str | None
    """None if the text names no zone."""
    near: list[str]
    """The zones that may then have been meant."""


def read_zone(text: str) -> Zone:
    """An offset such as GMT+1 gets no suggestion, since it says nothing of summer time."""
    zones, cities = _zones()
    key = fold(re.sub(" ?/ ?", "/", text.strip()).replace(" ", "_"))
    if key in zones:
        return Zone(zones[key], [])
    if key in _ABBREVIATIONS:
        return Zone(None, _ABBREVIATIONS[key].split())
    city = key.rpartition("/")[2]
    is_a_code = re.search(r"\d", key) or (len(key) < 4 and city not in cities)
    found = None if is_a_code else closest(city, cities)
    return Zone(None, cities[found] if found else [])


@cache
def _zones() -> tuple[dict[str, str], dict[str, list[str]]]:
    """The time zones by their names and by their cities, in lower case."""
    # These two are files beside the zones on some systems, and are nobody's zone.
    names = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    cities = defaultdict(list)
    for name in names:
        if not name.startswith("Etc/"):  # Etc/GMT+2 is two hours behind GMT, not ahead.
            cities[name.rpartition("/")[2].lower()].append(name)
    return {name.lower(): name for name in names}, cities

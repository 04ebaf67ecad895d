"""Reads a campaign's file."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, field_validator

from pbem.durations import parse_duration
from pbem.errors import HostError, UserError
from pbem.files import Section, read_bytes, read_toml, validate
from pbem.rules.options import MOST_PLAYERS
from pbem.service.campaigns.members import LARGEST_ROSTER
from pbem.service.campaigns.roster import read_roster
from pbem.service.campaigns.tally import Points
from pbem.service.campaigns.wording import LONGEST_TITLE, public_line
from pbem.service.core.clock import make_clock
from pbem.service.games.creation import Terms, make_terms
from pbem.store.statuses import Format

LONGEST_ROTATION = 50
LONGEST_NAME = 26
"""Leaves room in a game's name for its round and table."""
_SHEETS = (".csv", ".tsv", ".xls", ".xlsx", ".ods")
_MORNING = "09:00"
_START = re.compile(r"(?P<day>.*?\d{4}(?:[-/]\d\d?[-/]\d\d?)?)(?:(?:T|,? (?:at )?)(?P<time>\d.*))?")
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def _as_words(value: Any) -> Any:
    """TOML reads 18:00:00 and 14 as a time and a number. Their readers want them as typed."""
    return value if isinstance(value, list | dict) else str(value)


Words = Annotated[str | None, BeforeValidator(_as_words)]


class _Step(Section):
    map: Words = None
    rules: Words = None
    house_rules: dict[str, Any] = Field(default_factory=dict)
    talk: Words = None
    deadline: Words = None
    grace: Words = None
    timezone: Words = None
    at: Words = None
    quiet: Words = None
    weekends: Words = None
    holiday_days: Words = None

    def choices(self) -> dict[str, Any]:
        return self.model_dump(include=set(_Step.model_fields), exclude_none=True)


class _Final(_Step):
    players: int | None = Field(None, ge=2, le=LARGEST_ROSTER)


class _Season(Section):
    """The keys that the commands also take as flags."""

    title: Words = None
    starts: Words = None
    rounds: int | None = Field(None, ge=1, le=9999)
    break_between_rounds: Words = None
    format: Literal["league", "tables", "knockout"] = "league"
    final: _Final | None = None
    advance: int = Field(1, ge=1, le=MOST_PLAYERS - 1)

    @field_validator("final", mode="before")
    @classmethod
    def _a_number_is_the_players(cls, value: Any) -> Any:
        if isinstance(value, Mapping):
            return value
        return None if str(value).strip().lower() in ("0", "none", "false") else {"players": value}

    @field_validator("rounds", mode="before")
    @classmethod
    def _a_number_or_for_ever(cls, value: Any) -> Any:
        if "".join(str(value).lower().split()) == "forever":
            return None
        if not str(value).strip().lstrip("-").isdecimal():
            raise ValueError(f'should be a whole number or "forever", not {value!r:.40}.')
        return value


class _CampaignFile(_Step, _Season):
    """The whole file. A step's keys at its top apply to every step that does not set its own."""

    name: Words = None
    roster: Any
    points: Points = Points()
    rotation: list[dict[str, Any]] = Field([], max_length=LONGEST_ROTATION)

    @field_validator("rotation", mode="before")
    @classmethod
    def _one_step_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, Mapping) else value


@dataclass(frozen=True)
class Plan:
    """A campaign as its file describes it, checked."""

    name: str
    roster: list[tuple[str, str]]
    """Names and addresses."""
    rotation: list[Terms]
    points: Points
    rounds: int | None = None
    """Those of the league, before any final."""
    break_seconds: int = 0
    title: str | None = None
    starts_at: datetime | None = None
    format: Format = Format.LEAGUE
    finalists: int | None = None
    advance: int = 1
    final: Terms | None = None
    """Without terms of its own, the final takes its turn in the rotation."""

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.rotation[0].clock.timezone)

    @property
    def terms_of_final(self) -> Terms:
        return self.final or self.rotation[(self.rounds or 0) % len(self.rotation)]


def read_plan(path: Path, encoding: str | None = None, replaces: str | None = None) -> Plan:
    """Read a campaign file, or a roster alone. The files that it names are beside it.

    A file that `replaces` the plan of the campaign with that name needs no roster.
    """
    data = _read(path)
    if _names_teams(data):
        raise HostError("no-teams-in-campaigns", path=path)
    file = validate(_CampaignFile, {"roster": None} | data if replaces else data, path)
    if replaces and (file.name or replaces).lower() != replaces.lower():
        raise HostError("another-campaigns-file", path=path, name=file.name, campaign=replaces)
    if replaces and file.model_fields_set == {"roster"}:
        raise HostError("only-a-roster", path=path, campaign=replaces)
    with _blaming(str(path)):
        make_clock(file.choices())

    def terms(step: _Step, place: str) -> Terms:
        with _blaming(place):
            choices = file.choices() | step.choices()
            return make_terms(choices, file.house_rules | step.house_rules, path.parent, encoding)

    rotation = []
    for number, entry in enumerate(file.rotation or [{}], 1):
        place = f"{path}, rotation {number}" if file.rotation else str(path)
        rotation.append(terms(validate(_Step, entry, place), place))
    own_terms = file.final if file.final and file.final.model_fields_set - {"players"} else None
    final = terms(own_terms, f"{path}, final") if own_terms else None
    # A list of the host's own is taken as it stands, unless they ask to have it scaled.
    given = file.points.model_fields_set
    scale = file.points.scale if given & {"places", "scale"} else True
    points = Points.model_construct(given, **file.points.model_dump() | {"scale": scale})
    roster = [] if replaces else _roster(path, file.roster, encoding)
    plan = Plan(replaces or file.name or _name_from(path), roster, rotation, points, final=final)
    return _with_season(plan, file, f"{path}: ")


def with_changes(plan: Plan, flags: Mapping[str, Any]) -> Plan:
    """The plan with some of the file's keys, as typed. `rounds` may be like +2."""
    given = {key: value for key, value in flags.items() if value is not None}
    if more := re.fullmatch(r"\s*\+(\d{1,4})\s*", given.get("rounds", "")):
        if plan.rounds is None and plan.format != Format.KNOCKOUT:
            raise HostError("no-rounds-to-add-to")
        given["rounds"] = (plan.rounds or 0) + int(more[1])
    return _with_season(plan, validate(_Season, given, "the flags"), "")


def _with_season(plan: Plan, season: _Season, place: str) -> Plan:
    def read(key: str, reader: Callable[[str], Any], otherwise: Any = None) -> Any:
        with _blaming(place + key):
            text = getattr(season, key)
            return reader(text) if text and text.lower() not in ("0", "none") else otherwise

    values = {
        "title": {"title": read("title", lambda text: public_line(text, "title", LONGEST_TITLE))},
        "starts": {"starts_at": read("starts", lambda text: _moment(text, plan.zone))},
        "rounds": {"rounds": season.rounds},
        "break_between_rounds": {"break_seconds": read("break_between_rounds", parse_duration, 0)},
        "format": {"format": Format(season.format)},
        "final": {"finalists": season.final.players}
        if season.final
        else {"finalists": None, "final": None},
        "advance": {"advance": season.advance},
    }
    for key in season.model_fields_set & values.keys():
        plan = replace(plan, **values[key])
    return plan


def _moment(text: str, zone: ZoneInfo) -> datetime:
    """A date, with or without a time of day. 10/01/2027 is refused, since it has two readings."""
    with suppress(ValueError, OverflowError):
        if (exact := datetime.fromisoformat(text)).tzinfo:
            return exact.astimezone(UTC)
    found = _START.fullmatch(" ".join(text.split())[:60])
    day = re.sub(r",|(?<=\d)(st|nd|rd|th)\b", "", found["day"]) if found else ""
    for pattern in _DAYS if found else ():
        with suppress(ValueError, OverflowError):
            date = datetime.strptime(day, pattern).replace(tzinfo=zone).date()
            hour = make_clock({"at": (found and found["time"]) or _MORNING}).at
            return datetime.combine(date, time.fromisoformat(hour or ""), zone).astimezone(UTC)
    raise HostError("bad-start", text=text)


def _read(path: Path) -> dict[str, Any]:
    """The file's keys. A spreadsheet, or a list of names and addresses, is the roster."""
    suffix = path.suffix.lower()
    if suffix in _SHEETS or (suffix != ".toml" and b"=" not in read_bytes(path)):
        return {"roster": path.name}
    data = read_toml(path)
    people = (
        k.lower() not in _CampaignFile.model_fields and "@" in str(v) for k, v in data.items()
    )
    is_roster = data and all(people) and all(isinstance(value, str) for value in data.values())
    return {"roster": data} if is_roster else data


def _name_from(path: Path) -> str:
    """The file's name, as far as a campaign's name can hold it."""
    plain = unicodedata.normalize("NFKD", path.stem).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9-]+", "-", plain).lstrip("-")[:LONGEST_NAME] or "league"


def _names_teams(data: Any) -> bool:
    """At the top of the file, in its house rules, or in a step of its rotation."""
    if isinstance(data, list):
        return any(map(_names_teams, data))
    items = data.items() if isinstance(data, Mapping) else ()
    return any(
        key.lower() in ("team", "teams") or (key.lower() != "roster" and _names_teams(value))
        for key, value in items
    )


def _roster(path: Path, given: Any, encoding: str | None) -> list[tuple[str, str]]:
    if isinstance(given, str):
        return read_roster(path.parent / given.strip(), encoding)
    for key, value in given.items() if isinstance(given, Mapping) else ():
        if key.lower() in _CampaignFile.model_fields and "@" not in str(value):
            raise HostError("key-under-roster", path=path, key=key)
    if not given:
        raise HostError("roster-empty", path=path)
    if isinstance(given, Mapping) and all(isinstance(value, str) for value in given.values()):
        return list(given.items())
    raise HostError("bad-roster", path=path)


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None

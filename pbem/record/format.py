"""What a record holds. docs/proof.md describes it; a change of meaning needs a new VERSION."""

from datetime import datetime
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, AwareDatetime, Field, model_validator

from pbem.files import Section
from pbem.maps.checking import MAX_BONUS, MAX_BORDERS
from pbem.maps.draft import MAX_TERRITORIES
from pbem.maps.names import MAX_NAME, printable, tidy
from pbem.rules.map import Map
from pbem.rules.options import MOST_PLAYERS

FORMAT: Final = "pbem-record"
VERSION: Final = 1
SEEN_VERSION: Final = 2
"""Only a `SeenRecord` has it. Other records have gained fields, but kept their meaning."""


def _place_name(name: str) -> str:
    if not name or len(name) > MAX_NAME or tidy(name) != name:
        raise ValueError(f"{name!a:.80} is not a name that a map can have.")
    return name


def _plain(text: str) -> str:
    if printable(text) != text:
        raise ValueError("should hold printable characters only.")
    return text


def _plausible(moment: datetime) -> datetime:
    if not 1970 < moment.year < 9000:
        raise ValueError(f"the year {moment.year} is out of range.")
    return moment


PlaceName = Annotated[str, AfterValidator(_place_name)]
Label = Annotated[str, Field(min_length=1, max_length=255), AfterValidator(_plain)]
Hex = Annotated[str, Field(pattern="^([0-9a-fA-F]{2}){1,64}$")]
Count = Annotated[int, Field(ge=0, le=10**9)]
Time = Annotated[AwareDatetime, AfterValidator(_plausible)]


class _Territory(Section):
    name: PlaceName
    continent: PlaceName
    borders: list[str]
    figure: Literal["infantry", "cavalry", "artillery"]
    aliases: list[PlaceName]


class _Continent(Section):
    name: PlaceName
    bonus: int = Field(ge=-MAX_BONUS, le=MAX_BONUS)
    aliases: list[PlaceName]


class RecordedMap(Section):
    name: Label
    territories: list[_Territory] = Field(min_length=2, max_length=MAX_TERRITORIES)
    continents: list[_Continent] = Field(max_length=MAX_TERRITORIES)

    @model_validator(mode="after")
    def _check_consistent(self) -> Self:
        names = {territory.name for territory in self.territories}
        continents = sorted({territory.continent for territory in self.territories})
        borders = [name for territory in self.territories for name in territory.borders]
        if len(names) < len(self.territories):
            raise ValueError("two territories have the same name.")
        if continents != sorted(continent.name for continent in self.continents):
            raise ValueError("the continents are not those that the territories name.")
        if len(borders) > 2 * MAX_BORDERS or not names.issuperset(borders):
            raise ValueError("there are too many borders, or one leads to no territory.")
        return self

    def board(self) -> Map:
        return Map.from_json(self.model_dump())


class RecordedClock(Section):
    length: Count
    grace: float = Field(ge=0, le=10**9)
    timezone: Label
    at: Label | None = None
    quiet: Label | None = None
    skip_weekends: bool
    holiday_days: Count


class RecordedPerson(Section):
    address: Label
    aliases: list[Label] = Field([], max_length=100)
    game_aliases: list[Label] = Field(default_factory=list)
    timezone: Label | None = None
    mail: Literal["all", "mine", "daily"] = "all"
    report: Literal["json", "none"] = "none"


class RecordedHolder(Section):
    """One whose seat went to another when the game had `until` events."""

    name: Label
    until: int = Field(ge=1, le=10**9)
    ruled: bool = False


class RecordedSeal(Section):
    digest: Hex
    key: Hex | None = None


class RecordedSeat(Section):
    """A player or a spectator. A public record has only the names, role and level."""

    name: Label
    role: Literal["player", "bot", "spectator", "stand-in", "vacant"]
    level: Literal["easy", "normal", "hard"] = "normal"
    former: list[RecordedHolder] = Field([], max_length=1000)
    person: RecordedPerson | None = None
    organiser: bool = False
    joined: bool = True
    watching: bool = False
    since: Count = 0
    told: Count = 0
    acted_at: Count = 0
    missed: Count = 0
    missed_in_row: Count = 0
    queued: str | None = None
    away_until: Time | None = None
    holiday_used: Count = 0
    holds_used: Count = 0


class RecordedEvent(Section):
    """An event with its nonce, or a secret event's leaf alone."""

    event: Any = None
    nonce: Hex | None = None
    leaf: Hex | None = None
    link: Hex
    at: Time | None = None
    reason: str | None = Field(None, max_length=10_000)
    salt: Hex | None = None
    seals: dict[str, RecordedSeal] = Field({})

    @model_validator(mode="after")
    def _check_event_or_leaf(self) -> Self:
        given = [part is not None for part in (self.event, self.nonce, self.leaf)]
        if given not in ([True, True, False], [False, False, True]):
            raise ValueError("should have an event and its nonce, or else a leaf.")
        return self


class SeenEvent(Section):
    """An event as one reader in fog is told it."""

    event: Any
    reason: str | None = Field(None, max_length=10_000)


class _Heading(Section):
    format: Literal["pbem-record"]
    version: int
    scope: str
    name: Label
    rules: Label
    created_at: Time
    head: Hex
    players: list[RecordedSeat] = Field(max_length=MOST_PLAYERS)
    talk: Literal["all", "public", "none"]
    clock: RecordedClock
    options: dict[str, Any]
    map: RecordedMap


class Record(_Heading):
    version: Literal[1]
    scope: Literal["public", "complete"]
    finished_at: Time | None = None
    length: Count
    spectators: list[RecordedSeat] = Field([], max_length=1000)
    art: str = ""
    """Base64."""
    events: list[RecordedEvent]


class SeenRecord(_Heading):
    """What one reader has seen of an unfinished game in fog. It has no part of the chain but its
    head, since even the number of events would tell of hidden ones."""

    version: Literal[2]
    scope: Literal["seen"]
    reader: int | None = Field(ge=0, lt=MOST_PLAYERS)
    """A seat, or None for a spectator."""
    events: list[SeenEvent]

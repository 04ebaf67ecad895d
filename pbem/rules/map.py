"""A map: territories, their borders and their continents."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

FIGURES = ("infantry", "cavalry", "artillery")


@dataclass(frozen=True)
class Territory:
    name: str
    continent: str
    borders: tuple[str, ...]
    """The territories that it can attack. A one-way border is listed on one side only."""
    figure: str
    """What its card shows: one of FIGURES."""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Continent:
    name: str
    bonus: int
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Map:
    """Compared and hashed by identity, so that it is a cheap key for caches."""

    name: str
    territories: tuple[Territory, ...]
    continents: tuple[Continent, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(territory.name for territory in self.territories)

    @cached_property
    def borders(self) -> Mapping[str, tuple[str, ...]]:
        """Territory -> those that it can attack."""
        return {territory.name: territory.borders for territory in self.territories}

    @cached_property
    def attackers(self) -> Mapping[str, tuple[str, ...]]:
        """Territory -> those that can attack it."""
        found: dict[str, list[str]] = {name: [] for name in self.names}
        for territory in self.territories:
            for neighbour in territory.borders:
                found[neighbour].append(territory.name)
        return {name: tuple(sources) for name, sources in found.items()}

    @cached_property
    def continent_of(self) -> Mapping[str, str]:
        return {territory.name: territory.continent for territory in self.territories}

    @cached_property
    def members(self) -> Mapping[str, tuple[str, ...]]:
        """Continent -> its territories."""
        return {
            continent.name: tuple(t.name for t in self.territories if t.continent == continent.name)
            for continent in self.continents
        }

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Map":
        return cls(
            name=data["name"],
            territories=tuple(
                Territory(
                    t["name"], t["continent"], tuple(t["borders"]), t["figure"], tuple(t["aliases"])
                )
                for t in data["territories"]
            ),
            continents=tuple(
                Continent(c["name"], c["bonus"], tuple(c["aliases"])) for c in data["continents"]
            ),
        )

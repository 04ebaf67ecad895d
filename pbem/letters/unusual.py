"""What sets a game's rules apart from the classic ones."""

import tomllib
from dataclasses import fields
from functools import cache

from pbem.resources import CONFIG
from pbem.rules.options import Options

_FIRST = ("turns", "fog", "teams", "goal")
_TOLD_BY_OTHERS = ("min_players", "max_players", "card_cap")


def modes_of(options: Options) -> frozenset[str]:
    """The ways of playing that a host's template must say that it knows."""
    used = {"fog": options.fog, "teams": options.teams, options.goal: options.goal != "world"}
    return frozenset(mode for mode, is_used in used.items() if is_used)


def unusual_options(options: Options, players: int) -> list[str]:
    """The names of those that make a difference at this table, the weightiest first."""
    classic, sides = _classic(), options.sides(players)
    names = dict.fromkeys([*_FIRST, *(field.name for field in fields(Options))])
    differs = {name: getattr(options, name) != getattr(classic, name) for name in names}
    differs["neutral"] = sides > players
    differs["starting_armies"] = options.armies_on_the_world(sides) != classic.armies_on_the_world(
        max(sides, classic.min_players)
    )
    differs["territory_bonus"] &= options.cards != "none"
    return [name for name in names if differs[name] and name not in _TOLD_BY_OTHERS]


@cache
def _classic() -> Options:
    """Read here, since `presets` would bring all of pydantic into a process that only writes."""
    values = tomllib.loads((CONFIG / "rules" / "classic.toml").read_text("utf-8"))
    armies = {int(sides): number for sides, number in values.pop("starting_armies").items()}
    return Options(starting_armies=armies, **values)

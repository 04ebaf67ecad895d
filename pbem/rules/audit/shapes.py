"""The fields of each type of event, so that nothing later has to doubt a value's type."""

import re
from collections.abc import Callable
from typing import Any

from pbem.rules.audit.finding import require
from pbem.rules.cards import JOKER, new_deck
from pbem.rules.map import FIGURES
from pbem.rules.state import State

SECRET = ("ranking", "plan", "card", "hand", "defend")
_LARGEST = 10**9

_Test = Callable[[Any, State], bool]


def _between(least: int, most: int = _LARGEST) -> _Test:
    return lambda value, _: type(value) is int and least <= value <= most


def _below(size: Callable[[State], int]) -> _Test:
    return lambda value, state: type(value) is int and 0 <= value < size(state)


def _text(pattern: str) -> _Test:
    matches = re.compile(pattern).fullmatch
    return lambda value, _: isinstance(value, str) and matches(value) is not None


def _optional(test: _Test) -> _Test:
    return lambda value, state: value is None or test(value, state)


def _list(test: _Test, least: int = 0, most: int = _LARGEST) -> _Test:
    return lambda value, state: (
        isinstance(value, list)
        and least <= len(value) <= most
        and all(test(item, state) for item in value)
    )


def _each_territory(test: _Test) -> _Test:
    return lambda value, state: _list(test)(value, state) and len(value) == len(state.map.names)


def _table(key: _Test, test: _Test) -> _Test:
    return lambda value, state: (
        isinstance(value, dict) and all(key(k, state) and test(v, state) for k, v in value.items())
    )


def _territory(value: Any, state: State) -> bool:
    return isinstance(value, str) and value in state.map.borders


def _continent(value: Any, state: State) -> bool:
    return value in state.map.members


def _switch(value: Any, _: State) -> bool:
    return isinstance(value, bool)


def _seat_and_die(value: Any, state: State) -> bool:
    return _list(_count, 2, 2)(value, state) and _player(value[0], state) and _die(value[1], state)


_count, _armies, _die = _between(0), _between(1), _between(1, 6)
_player = _below(lambda state: state.players)
_side = _below(lambda state: len(state.sides))
_card = _below(lambda state: len(new_deck(state.map, state.options)))
_figure = _text("|".join((*FIGURES, JOKER)))
_digest, _word = _text("[0-9a-f]{64}"), _text("[a-z][a-z-]{0,29}")
_MOVE = {"seat": _player, "from": _territory, "to": _territory}

FIELDS: dict[str, dict[str, _Test]] = {
    "begin": {"players": _between(2, 6), "sides": _between(2, 6), "game": _digest},
    "seal": {"commitment": _digest},
    "unseal": {"commitment": _digest, "key": _digest},
    "commit": {"seat": _player, "commitment": _digest},
    "reveal": {"seat": _player, "commitment": _digest, "key": _digest},
    "first": {"seat": _player, "rolls": _list(_list(_seat_and_die, 2), 1)},
    "deal": {"owners": _each_territory(_optional(_side))},
    "position": {
        "seat": _player,
        "owners": _each_territory(_side),
        "armies": _each_territory(_armies),
        "sets_traded": _count,
    },
    "phase": {"phase": _word, "to_move": _list(_player), "to_place": _list(_count)},
    "ranking": {"seat": _player, "territories": _list(_territory), "any": _switch},
    "ready": {"seat": _player},
    "ask": {"seat": _player},
    "claim": {"seat": _player, "territory": _territory},
    "plan": {"seat": _player, "territory": _territory, "armies": _armies},
    "deploy": {"seat": _side, "placed": _table(_territory, _armies)},
    "turn": {
        "seat": _player,
        "round": _count,
        "armies": _count,
        "territories": _count,
        "base": _count,
        "continents": _table(_continent, _between(-_LARGEST)),
    },
    "trade": {
        "seat": _player,
        "cards": _list(_card, 3, 3),
        "figures": _list(_figure, 3, 3),
        "armies": _armies,
        "forced": _switch,
        "territory": _territory,
        "bonus": _armies,
    },
    "place": {"seat": _player, "territory": _territory, "armies": _armies},
    "roll": _MOVE
    | {
        "defender": _side,
        "attack": _list(_die, 1, 3),
        "defence": _list(_die, 1, 2),
        "n": _count,
        "salt": _text("[0-9a-z]{0,16}"),
    },
    "conquer": _MOVE | {"defender": _side, "armies": _armies},
    "advance": _MOVE | {"armies": _armies},
    "fortify": _MOVE | {"armies": _armies},
    "eliminate": {"seat": _player, "by": _player, "cards": _count},
    "reshuffle": {},
    "draw": {"seat": _player},
    "card": {"seat": _player, "card": _card, "figure": _figure},
    "end": {"seat": _player},
    "defend": {"seat": _player, "territory": _optional(_territory), "dice": _between(1, 2)},
    "finish": {"winners": _list(_player), "ending": _word},
    "timeout": {"seat": _player, "missed": _switch, "deadline": _optional(_text("[0-9TZ:-]{20}"))},
    "stand-in": {"seat": _player},
    "queued": {"seat": _player},
    "ruling": {"action": _word, "seat": _optional(_player)},
    "rollback": {"to_event": _count, "to_turn": _count},
    "amend": {"territory": _territory, "seat": _optional(_side), "armies": _count},
    "hand-size": {"seat": _player, "count": _between(0, 2000)},
    "hand": {"seat": _player, "cards": _list(_card), "figures": _list(_figure)},
}
_MAY_LACK = {
    "phase": {"to_place"},
    "trade": {"territory", "bonus"},
    "ruling": FIELDS["ruling"].keys() - {"action"},
}


def check_shape(state: State, event: Any) -> None:
    require(isinstance(event, dict) and isinstance(event.get("type"), str), "it is not an event")
    kind = event["type"]
    require(kind in FIELDS, f"this pbem knows no event of the type {kind!a:.40}")
    tests = FIELDS[kind] | {"type": _word, "turn": _count}
    if kind in SECRET:
        tests["seen_by"] = lambda seats, _: seats == [event["seat"]]
    for name, test in tests.items():
        if name in event:
            require(test(event[name], state), f"this {kind} event has an impossible {name!r}")
        else:
            require(name in _MAY_LACK.get(kind, ()), f"this {kind} event lacks its {name!r}")
    for name in event.keys() - tests.keys():
        require(False, f"{name!a:.40} has no place in this {kind} event")

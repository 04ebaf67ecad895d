"""How a game's state and its live keys are written in its row."""

import json
from typing import Any

from pbem.rules.state import State

Keys = tuple[dict[int, bytes], list[bytes]]
"""Turn keys by seat, and game keys."""


def state_text(state: State) -> str:
    return json.dumps(state.to_json(), separators=(",", ":"))


def keys_json(turn_keys: dict[int, bytes], game_keys: list[bytes]) -> dict[str, Any]:
    return {
        "turn": {str(seat): key.hex() for seat, key in turn_keys.items()},
        "game": [key.hex() for key in game_keys],
    }


def read_keys(stored: dict[str, Any]) -> Keys:
    return (
        {int(seat): bytes.fromhex(key) for seat, key in stored.get("turn", {}).items()},
        [bytes.fromhex(key) for key in stored.get("game", ())],
    )

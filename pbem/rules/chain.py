"""The hash chain that makes a rewritten past show."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from pbem.rules.map import Map
from pbem.rules.options import Options

NONCE_BYTES = 16
EMPTY_HEAD = bytes(32)
_MARK = b"pbem"
"""Tells a nonce from the random ones of the first release, so that seals cannot be stripped."""
_ENCODER = json.JSONEncoder(separators=(",", ":"), sort_keys=True)


def stored_bytes(value: Any) -> bytes:
    """A value as JSON with one spelling, so that a record verifies after any tool re-saves it."""
    return _ENCODER.encode(value).encode()


def nonce_of(salt: bytes, at: str, seals: Mapping[str, str]) -> bytes:
    """An event's nonce, which ties its time and the digests of its seals to the chain."""
    stamp = stored_bytes([at, seals])
    return (_MARK + hashlib.sha256(salt + stamp).digest())[:NONCE_BYTES]


def leaf_of(nonce: bytes, stored: bytes) -> bytes:
    return hashlib.sha256(nonce + stored).digest()


def extended(head: bytes, leaf: bytes) -> bytes:
    return hashlib.sha256(head + leaf).digest()


def fingerprint(board: Map, options: Options) -> str:
    """Ties the first event to the map and the rules.

    Options at their defaults are left out, so that adding one does not change an old game's.
    """
    defaults = Options().to_json()
    chosen = {key: value for key, value in options.to_json().items() if value != defaults.get(key)}
    territories = [[t.name, t.continent, t.borders, t.figure] for t in board.territories]
    bonuses = [[continent.name, continent.bonus] for continent in board.continents]
    text = json.dumps([chosen, territories, bonuses], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()

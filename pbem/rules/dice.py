"""Dice that anyone can check, and the keys that they come from."""

import hashlib
import hmac
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol


def commitment_of(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()


def salt_of(message_id: str) -> str:
    return hashlib.sha256(message_id.encode(errors="replace")).hexdigest()[:16]


def _number(key: bytes, label: str) -> int:
    return int.from_bytes(hmac.digest(key, label.encode(), "sha256"), "big")


def faces(key: bytes, n: int, salt: str, count: int) -> list[int]:
    """The dice of the key's n-th roll, the attacker's first."""
    number, dice = _number(key, f"{n}:{salt}"), []
    for _ in range(count):
        number, face = divmod(number, 6)
        dice.append(face + 1)
    return dice


def pick(game_key: bytes, label: str, size: int) -> int:
    """A number below size, for the deal, the roll for first player and the card draws."""
    return _number(game_key, label) % size


def losses(attack: Sequence[int], defence: Sequence[int]) -> tuple[int, int]:
    """The armies that the attacker and the defender lose."""
    return _losses(tuple(attack), tuple(defence))


@lru_cache(maxsize=11_000)  # every throw of up to three dice against two
def _losses(attack: tuple[int, ...], defence: tuple[int, ...]) -> tuple[int, int]:
    pairs = list(zip(sorted(attack, reverse=True), sorted(defence, reverse=True), strict=False))
    defender = sum(high > low for high, low in pairs)
    return len(pairs) - defender, defender


class Chance(Protocol):
    """All the randomness that the engine uses."""

    def roll(self, seat: int, n: int, salt: str, count: int) -> list[int]: ...

    def pick(self, label: str, size: int) -> int: ...

    def new_turn_key(self, seat: int) -> str:
        """Draw the seat's next key, and return its commitment."""

    def give_up_turn_key(self, seat: int) -> bytes | None:
        """The seat's key, if it has one. It is never used again."""

    def new_game_key(self) -> str: ...

    def give_up_game_keys(self) -> list[bytes]: ...


@dataclass
class Keyring:
    """The live keys of one game. It changes as the game goes on, and is stored with the state."""

    random_bytes: Callable[[int], bytes]
    turn_keys: dict[int, bytes]
    game_keys: list[bytes]
    """The last is in use. Those that it replaced stay secret too, since they tell the hands."""

    def roll(self, seat: int, n: int, salt: str, count: int) -> list[int]:
        return faces(self.turn_keys[seat], n, salt, count)

    def pick(self, label: str, size: int) -> int:
        return pick(self.game_keys[-1], label, size)

    def new_turn_key(self, seat: int) -> str:
        self.turn_keys[seat] = self.random_bytes(32)
        return commitment_of(self.turn_keys[seat])

    def give_up_turn_key(self, seat: int) -> bytes | None:
        return self.turn_keys.pop(seat, None)

    def new_game_key(self) -> str:
        self.game_keys.append(self.random_bytes(32))
        return commitment_of(self.game_keys[-1])

    def give_up_game_keys(self) -> list[bytes]:
        keys, self.game_keys = self.game_keys, []
        return keys

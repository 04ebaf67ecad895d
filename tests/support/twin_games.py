"""A script for two games in fog that differ only in what is hidden from Ada."""

import random
import re

import pytest

from pbem.rules.dice import Keyring
from pbem.rules.sight import around
from tests.support.games import world as world_map

BOARD = world_map()
CHANCE = re.compile(rb"[0-9a-f]{16,}|[a-z2-7]{37}")
"""Keys, commitments, salts, chain heads and tokens."""


@pytest.fixture(autouse=True)
def no_chance(monkeypatch):
    """A hidden roll or draw would change the next one. Here each side loses one in two."""
    monkeypatch.setattr(Keyring, "roll", lambda _, seat, n, salt, dice: [6, 2, 1, 4, 3][:dice])
    monkeypatch.setattr(Keyring, "pick", lambda _, label, size: size - 1)


def near(names):
    return set().union(*(around(BOARD, name) for name in names))


class Scene:
    """The places of the script, from a seed. Ada will see no more than `ever_seen`."""

    def __init__(self, seed):
        rng = random.Random(seed)
        while not self._cast(rng):
            pass

    def _cast(self, rng):
        def one(names):
            return rng.choice(sorted(names) or [None])

        self.home = one(BOARD.names)
        # Ada takes `prize`. Bob takes `outpost` from `camp`, in her sight.
        self.prize, self.outpost = one(near([self.home])), one(near([self.home]))
        self.ever_seen = near([self.home, self.prize, self.outpost])
        self.camp = one(near([self.outpost]) - {self.home, self.prize, self.outpost})
        # He takes Cy's `edge`, which she sees, from `lair`, which she does not.
        self.edge = one(near([self.home]) - {self.home, self.prize, self.outpost, self.camp})
        self.lair = one(near(filter(None, [self.edge])) - self.ever_seen)
        # In one of the games he also takes Cy's `far` from `farther`.
        deep = set(BOARD.names) - self.ever_seen - {self.lair}
        self.far = one(deep)
        self.farther = one(near([self.far]) & deep - {self.far})
        self.refuge = one(deep - {self.far, self.farther})
        places = [value for value in vars(self).values() if not isinstance(value, set)]
        return None not in places and len(set(places)) == len(places)

    def position(self, secret):
        rng = random.Random(secret)
        board = dict.fromkeys(self.ever_seen, ("Cy", 2))
        for name in sorted(set(BOARD.names) - self.ever_seen):
            board[name] = rng.choice(["Bob", "Cy"]), rng.randint(1, 12)
        board |= {self.home: ("Ada", 12), self.outpost: ("Ada", 2), self.camp: ("Bob", 9)}
        board |= {self.lair: ("Bob", 15 + 9 * secret), self.farther: ("Bob", 30)}
        board |= {self.far: ("Cy", 3), self.refuge: ("Cy", 5 + secret)}
        cards = {"Ada": ["infantry"], "Bob": ["cavalry"] * 2 * secret, "Cy": ["artillery"] * secret}
        return {
            "territories": {name: {"owner": who, "armies": n} for name, (who, n) in board.items()},
            "players": [{"name": name, "cards": hand} for name, hand in cards.items()],
            "to_move": ["Ada"],
        }

    def questions(self):
        beyond = min(near([self.edge]) - self.ever_seen)
        return [
            "status\nhistory\nrules\nrecord\ngames",
            f"odds {self.home} -> {self.edge} -> {beyond}",
            f"odds {self.farther} -> {self.far}",
            f"check\nplace all {self.home}\nattack {self.home} -> {self.edge} -> {beyond} once",
            f"place all {self.far}\nattack {self.far} from {self.farther}\nattack {self.refuge}",
            f"Everything on {self.home}, then move 2 from {self.home} to {self.lair}",
            "check\nauto",
        ]

    def bobs_orders(self, secret):
        orders = [
            f"place all {self.farther}",
            *[f"attack {self.far} from {self.farther}"] * secret,
            f"attack {self.outpost} from {self.camp} move 3",
            f"attack {self.edge} from {self.lair} move 3",
        ]
        return "\n".join([*orders, "end"])

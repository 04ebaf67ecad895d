"""Seeded games in mid-play, for the board and the story. Do not change one."""

from dataclasses import replace
from functools import cache

from pbem.letters.sample_game import NAMES, SampleGame
from pbem.maps import load_map
from pbem.presets import load_rules

MODES = {
    "in order": ("dealt", {"territory_bonus": 2}, 11),
    "draft in fog": ("draft", {"fog": True}, 9),
    "together": ("together", {}, 3),
    "fog": ("dealt", {"fog": True, "goal": "capitals"}, 13),
    "teams together in fog": ("together", {"fog": True, "teams": ("A", "B", "C") * 2}, 3),
}


@cache
def played(mode, names=NAMES):
    rules, changes, turn = MODES[mode]
    name, options = load_rules(rules)
    game = SampleGame(load_map("world"), (name, replace(options, **changes)), names)
    game.play_until(turn)
    assert not game.state.over
    return game

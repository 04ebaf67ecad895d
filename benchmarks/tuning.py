"""Tunes the hard player: plays games, then fits its weights so that they foretell the winners.

python -m benchmarks.tuning play FILE [--games 500] [--first-seed 100000] [--house-rule KEY=VALUE]
python -m benchmarks.tuning fit FILE...

`play` adds its games to FILE. `fit` rewrites pbem/bots/hard/weights.json for each kind of game in
the files. Repeat the two, so that the player learns from the positions that it gets into. The
release's player, the builder and the seeds below 100,000 stay out of the fit.

Play with turns in order and no fog: weights that are fitted to guessed boards play worse.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from functools import cache
from math import exp, log
from operator import mul
from pathlib import Path

from benchmarks.bots import turns
from benchmarks.opponents import PLAYERS
from pbem.bots.hard import weights
from pbem.bots.hard.model import Board
from pbem.bots.hard.outlook import Features, Outlook
from pbem.maps import load_map
from pbem.presets import load_rules
from pbem.rules import setup
from pbem.rules.dice import Keyring
from pbem.rules.play import Play
from pbem.rules.state import State
from pbem.rules.view import view_of

TABLES = [
    ("hard", "normal", "normal", "normal"),
    ("hard", "opportunist", "opportunist", "opportunist"),
    ("hard", "spoiler", "spoiler", "spoiler"),
    ("hard", "normal", "opportunist", "spoiler"),
    ("hard", "hard", "hard", "opportunist"),
]
STYLES = ("hard", "opportunist", "spoiler")
MOST_POSITIONS = 80
LAMBDA = 0.7
RIDGE = 0.3


def position(state, seat):
    """The board as the seat left it, before any trade that was forced on the next player."""
    board = Board.of(view_of(state, seat))
    for mover in state.to_move:
        forced = len(state.income_of(mover).get("sets", ()))
        board.cards[mover] += 3 * forced
        board.sets -= forced
    return [seat, board.owner, board.armies, board.cards, board.sets, board.has_set]


def play(given):
    rules = dict(rule.split("=") for rule in given.house_rule)
    board, (_, options), wins = load_map(given.map).map, load_rules("classic", rules), Counter()
    for seed in range(given.first_seed, given.first_seed + given.games):
        table = TABLES[seed % len(TABLES)]
        names, positions = random.Random(seed).sample(table, len(table)), []
        for state, seat, seconds in turns(board, options, [PLAYERS[n] for n in names], seed):
            if seconds is not None and not state.over:
                positions.append(position(state, seat))
        if state.winners:
            game = {"map": given.map, "rules": rules, "players": names, "winner": state.winners[0]}
            with given.file.open("a") as file:
                print(json.dumps(game | {"positions": positions}), file=file)
            wins[table] += names[state.winners[0]] == "hard"
    for table, won in sorted(wins.items()):
        print(f"{', '.join(table)}: hard won {won * len(TABLES) / given.games:.0%}")


@cache
def tables(map_name, rules, players):
    """What each seat of such a game knows from the start."""
    state = State(load_map(map_name).map, load_rules("classic", dict(rules))[1])
    start = Play(state, Keyring(random.Random(0).randbytes, {}, []))
    setup.start(start, players)
    return [Board.of(view_of(start.state, seat)).table for seat in range(players)]


def read_games(files):
    """For each kind of game: its winner, and each player's features in each position."""
    found = defaultdict(list)
    for line in (line for file in files for line in file.read_text().splitlines()):
        game, positions = json.loads(line), []
        names = game["players"]
        seats = tables(game["map"], tuple(game["rules"].items()), len(names))
        for seat, *held, has_set in game["positions"][-MOST_POSITIONS:]:
            features = Outlook(Board(seats[seat], *held, 0, False, has_set)).features()
            # `skill` is last. Two more columns keep a style's strength out of the other weights.
            positions.append(
                {
                    n: (*each[:-1], *(names[n] == style for style in STYLES))
                    for n, each in features.items()
                }
            )
        found[weights.kind_of(seats[0].options)].append((game["winner"], positions))
    return found


def dot(left, right):
    return sum(map(mul, left, right))


def solve(matrix, vector):
    """Gauss-Jordan, for a positive definite matrix."""
    rows = [[*row, value] for row, value in zip(matrix, vector, strict=True)]
    for n in range(len(rows)):
        pivot = [value / rows[n][n] for value in rows[n]]
        rows = [[a - row[n] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[n] = pivot
    return [row[-1] for row in rows]


def chances(found, players):
    odds = {seat: exp(dot(found, each)) for seat, each in players.items()}
    total = sum(odds.values())
    return {seat: each / total for seat, each in odds.items()}


def curvature(found, positions, every=5):
    """The second derivatives of the log loss, from a sample of the positions."""
    spreads = []
    for players in positions[::every]:
        shares = chances(found, players).values()
        mean = [dot(shares, column) for column in zip(*players.values(), strict=True)]
        for share, each in zip(shares, players.values(), strict=True):
            root = (every * share) ** 0.5
            spreads.append([root * (x - m) for x, m in zip(each, mean, strict=True)])
    columns = list(zip(*spreads, strict=True))
    return [[dot(a, b) + RIDGE * (a is b) for b in columns] for a in columns]


def fitted(games, start, steps=12):
    """Softmax regression by Newton's method, on TD(lambda) targets.

    A position is to foretell a blend of the winner and of what the next positions foretell, which
    has far less of the dice's noise in it than the winner alone.
    """
    found, everything = (
        [weight / 3 for weight in (*start, 0, 0)],
        [each for _, positions in games for each in positions],
    )
    columns = list(zip(*(each for players in everything for each in players.values()), strict=True))
    for step in range(steps):
        if step in (0, 2, 4):
            curve = curvature(found, everything)
        errors, loss = [], 0
        for winner, positions in games:
            target, backwards = {winner: 1}, []
            for players in reversed(positions):
                now = chances(found, players)
                backwards.append([target.get(seat, 0) - share for seat, share in now.items()])
                target = {n: now[n] + LAMBDA * (target.get(n, 0) - now[n]) for n in now}
                loss -= log(now[winner])
            errors += (error for each in reversed(backwards) for error in each)
        slope = [dot(errors, c) - RIDGE * w for c, w in zip(columns, found, strict=True)]
        found = [a + b for a, b in zip(found, solve(curve, slope), strict=True)]
    print(f"{len(games)} games, log loss {loss / len(everything):.4f}")
    return Features(*(round(weight, 2) for weight in found[:-2]))


def fit(given):
    stored = json.loads(weights.FILE.read_text())
    for kind, games in read_games(given.files).items():
        stored[kind] = fitted(games, [stored[kind].get(f, 0) for f in Features._fields])._asdict()
        print(kind, stored[kind])
    weights.FILE.write_text(json.dumps(stored, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    playing, fitting = commands.add_parser("play"), commands.add_parser("fit")
    playing.add_argument("file", type=Path)
    playing.add_argument("--games", type=int, default=500)
    playing.add_argument("--first-seed", type=int, default=100_000)
    playing.add_argument("--map", default="world")
    playing.add_argument("--house-rule", action="append", default=[])
    playing.set_defaults(run=play)
    fitting.add_argument("files", type=Path, nargs="+")
    fitting.set_defaults(run=fit)
    given = parser.parse_args()
    given.run(given)


if __name__ == "__main__":
    main()

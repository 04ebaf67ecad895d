"""One computer player alone against others, in seeded games with the seats rotated.

python -m benchmarks.bots [hard] [--against release] [--games 1000] [--first-seed 0]
    [--players 4] [--map world] [--rules classic] [--house-rule KEY=VALUE]
"""

import argparse
import random
import statistics
import time
from collections import Counter, defaultdict
from itertools import cycle

from benchmarks.opponents import PLAYERS
from pbem.bots.driver import play_through
from pbem.maps import load_map
from pbem.presets import load_rules
from pbem.rules import engine, setup
from pbem.rules.dice import Keyring
from pbem.rules.play import Play
from pbem.rules.state import State

MOST_ROUNDS = 200


def turns(board, options, players, seed):
    """Play a game. After each turn or set-up: the state, the seat, and a turn's CPU seconds."""
    play = Play(State(board, options), Keyring(random.Random(seed).randbytes, {}, []))
    setup.start(play, len(players))
    state = play.state

    def submit(orders):
        outcome = engine.submit(play, seat, orders)
        assert outcome.ran, (seed, seat, orders, outcome.review.problems)
        return outcome

    while not state.over and state.round <= MOST_ROUNDS:
        seat, in_turn, began = min(state.to_move), state.stage == "turn", time.process_time()
        play_through(state, seat, submit, players[seat])
        yield state, seat, time.process_time() - began if in_turn else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("alone", nargs="?", default="hard", choices=PLAYERS)
    parser.add_argument("--against", nargs="+", default=["release"], choices=PLAYERS)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--map", default="world")
    parser.add_argument("--rules", default="classic")
    parser.add_argument("--house-rule", action="append", default=[])
    given = parser.parse_args()
    _, options = load_rules(given.rules, dict(rule.split("=") for rule in given.house_rule))
    board, ends, rounds, times = load_map(given.map).map, Counter(), [], defaultdict(list)
    for seed in range(given.first_seed, given.first_seed + given.games):
        alone, others = seed % given.players, cycle(given.against)
        names = [given.alone if seat == alone else next(others) for seat in range(given.players)]
        for state, seat, seconds in turns(board, options, [PLAYERS[n] for n in names], seed):  # noqa: B007
            if seconds is not None:
                times[names[seat]].append(1000 * seconds)
        ends.update(won=alone in state.winners, unfinished=not state.over)
        rounds.append(state.round)

    share = ends["won"] / given.games
    margin = 1.96 * (share * (1 - share) / given.games) ** 0.5
    print(
        f"{given.alone} against {', '.join(given.against)}: won {ends['won']:d} of {given.games}, "
        f"{share:.1%} ± {margin:.1%}; {ends['unfinished']:d} unfinished; "
        f"rounds: median {statistics.median(rounds):.0f}, most {max(rounds)}"
    )
    for name, spent in times.items():
        print(
            f"  {name}, CPU ms a turn with review and dice: mean {statistics.mean(spent):.1f}, "
            f"99th percentile {statistics.quantiles(spent, n=100)[-1]:.0f}, most {max(spent):.0f}"
        )


if __name__ == "__main__":
    main()

import random
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from pbem.rules import battle, odds
from pbem.rules.dice import losses
from pbem.rules.odds import TooLarge, attack_odds, battle_odds, roll_odds
from pbem.rules.options import Options
from pbem.rules.orders import Attack
from pbem.rules.play import Play
from pbem.rules.setup import Position
from tests.support.games import grid, new_game, rules


def test_three_dice_against_two():
    assert roll_odds(3, 2) == {
        (0, 2): Fraction(2890, 7776),
        (1, 1): Fraction(2611, 7776),
        (2, 0): Fraction(2275, 7776),
    }
    assert roll_odds(1, 1) == {(0, 1): Fraction(15, 36), (1, 0): Fraction(21, 36)}


@pytest.mark.parametrize(("armies", "chance"), [(2, 0.363), (5, 0.506), (10, 0.568)])
def test_osbornes_table(armies, chance):
    assert round(battle_odds(rules(), armies + 1, armies), 3) == chance


def test_too_few_to_roll():
    assert battle_odds(rules(), 1, 1) == battle_odds(rules("draft"), 2, 1) == 0


@pytest.mark.parametrize(("attackers", "defenders"), [(10**6, [1]), (5, [1500, 1500])])
def test_too_many_to_work_out(attackers, defenders):
    with pytest.raises(TooLarge):
        attack_odds(rules(), Attack(None, ()), attackers, defenders)


class OutOfDice(Exception):
    pass


@cache
def throws(count, against):
    """One throw for each result, with the result's chance."""
    found = {}
    for throw in product(range(1, 7), repeat=count):
        result = losses(throw[:-against], throw[-against:])
        found[result] = list(throw), found.get(result, (None, 0))[1] + 6.0**-count
    return list(found.values())


def by_brute_force(options, order, attackers, defenders):
    """Every way that the dice can fall, each played through the engine."""
    armies = [attackers, *defenders, 1, 1, 1, 1][:5]
    start = new_game(options, 2, 0, grid(5, 1), Position([0, 1, 1, 1, 1], armies, [])).state
    start.sides[0].to_place = 0

    class Script:
        def __init__(self, dice):
            self.dice = dice

        def roll(self, seat, n, salt, count):
            if n == len(self.dice):
                raise OutOfDice(count)
            return self.dice[n]

    chances, waiting = [0.0] * len(defenders), [([], 1.0)]
    while waiting:
        dice, chance = waiting.pop()
        play = Play(start, Script(dice))
        try:
            unwon = battle.attack(play, 0, order)
        except OutOfDice as wanted:
            target = next(name for name in order.targets if play.state.owner[name])
            for throw, share in throws(*wanted.args, min(2, play.state.armies[target])):
                waiting.append(([*dice, throw], chance * share))
        else:
            for step in range(len(defenders) - len(unwon)):
                chances[step] += chance
    return chances


def random_attack(rng, targets, scale=1):
    def maybe(*values):
        return rng.choice(values) if rng.random() < 0.4 else None

    options = Options(
        attack_minimum=rng.choice([2, 2, 3, 4]),
        occupy=rng.choice(["source", "source", "survivors"]),
    )
    return options, Attack(
        "T0x0",
        tuple(f"T{x + 1}x0" for x in range(targets)),
        rolls=maybe(scale, 2 * scale, 3 * scale),
        dice=maybe(1, 2, 3),
        until=maybe(1, 2, 3),
        move=maybe("min", "all", 2),
        leave=maybe(1, 2, 3),
    )


def test_against_every_throw_through_the_engine():
    for seed in range(150):
        rng = random.Random(seed)
        defenders = [rng.randint(1, 3) for _ in range(rng.randint(1, 3))]
        case = (*random_attack(rng, len(defenders)), rng.randint(4, 8), defenders)
        assert attack_odds(*case) == pytest.approx(by_brute_force(*case), abs=1e-7), case


def by_plain_recursion(options, order, attackers, defenders):
    @cache
    def falls(step, armies, left, rolls):
        against = min(2, left)
        dice = battle.attack_dice(options, order, armies, left, against)
        if not dice or rolls == order.rolls:
            return 0.0
        total = 0.0
        for loss, kills, share in odds._outcomes(dice, against):
            if kills < left:
                total += share * falls(
                    step, armies - loss, left - kills, (order.rolls and rolls + 1) or 0
                )
            elif step + 1 < len(defenders):
                moved = battle.moving_in(options, order, armies, dice, last_step=False)
                total += share * falls(step + 1, moved, defenders[step + 1], 0)
            else:
                total += share
        return total

    return falls(0, attackers, defenders[0], 0)


def test_the_short_cuts_for_large_battles_change_nothing():
    uncertain = 0
    for seed in range(14):
        rng = random.Random(seed)
        defenders = [rng.randint(45, 70), rng.randint(1, 50)][: rng.randint(1, 2)]
        case = (*random_attack(rng, len(defenders), 25), sum(defenders) + 5, defenders)
        expected = by_plain_recursion(*case)
        assert attack_odds(*case)[-1] == pytest.approx(expected, abs=1e-6), case
        uncertain += 0.01 < expected < 0.99
    assert uncertain >= 4


def test_no_chance_is_lost_on_the_way_through_a_thousand_defenders():
    chances = attack_odds(rules(), Attack(None, ()), 2000, [500, 500])
    assert chances == pytest.approx([1, 1], abs=1e-5)

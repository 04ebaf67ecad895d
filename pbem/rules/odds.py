"""The chances of an attack, worked out and never rolled. The defender rolls the most dice.

While the attacker has armies to spare, the dice do not depend on how many. So each battle is
followed once for an endless army, and shifted to fit every number that may have arrived. Only the
last few armies need a calculation of their own. Branches too unlikely to show are dropped.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count, product

from pbem.rules.battle import MOST_DEFENCE_DICE, attack_dice, moving_in
from pbem.rules.dice import losses
from pbem.rules.options import Options
from pbem.rules.orders import Attack

MOST_ARMIES = 2000
_NEGLIGIBLE = 1e-10
# An attacker's last few armies beat more defenders than this less than once in 10**8 battles.
_HOPELESS = 40
_TO_THE_END = Attack(None, ())

_Wins = dict[tuple[int, int], float]
"""The armies on the source after the winning roll, and its dice -> the chance."""
_Stands = dict[tuple[int, int], dict[int, float]]
"""Attackers and defenders -> rolls made -> the chance."""


class TooLarge(Exception):
    """More than MOST_ARMIES attack, or defend along the whole chain."""


def roll_odds(attack_dice: int, defence_dice: int) -> dict[tuple[int, int], Fraction]:
    """The attacker's and the defender's losses in one roll -> the chance."""
    throws = product(range(6), repeat=attack_dice + defence_dice)
    tally = Counter(losses(throw[:attack_dice], throw[attack_dice:]) for throw in throws)
    return {lost: Fraction(ways, tally.total()) for lost, ways in sorted(tally.items())}


def attack_odds(
    options: Options, order: Attack, attackers: int, defenders: Sequence[int]
) -> list[float]:
    """The chance that each target of the chain falls. `attackers` is all that the source has."""
    if max(attackers, sum(defenders)) > MOST_ARMIES:
        raise TooLarge
    arrivals, chances = {attackers: 1.0}, []
    for armies in defenders:
        wins = _battle(options, order, arrivals, armies)
        chances.append(min(1.0, sum(wins.values(), 0.0)))
        arrivals = defaultdict(float)
        for (left, dice), chance in wins.items():
            if chance > _NEGLIGIBLE:
                arrivals[moving_in(options, order, left, dice, last_step=False)] += chance
    return chances


def battle_odds(options: Options, attackers: int, defenders: int) -> float:
    """The chance of a conquest if the attack goes on to the end."""
    return _battle_odds(options.attack_minimum, attackers, defenders)


@lru_cache(maxsize=8192)
def _battle_odds(attack_minimum: int, attackers: int, defenders: int) -> float:
    options = Options(attack_minimum=attack_minimum)
    return attack_odds(options, _TO_THE_END, attackers, [defenders])[0]


@lru_cache(maxsize=6)
def _outcomes(dice: int, against: int) -> list[tuple[int, int, float]]:
    return [(*lost, float(chance)) for lost, chance in roll_odds(dice, against).items()]


def _battle(options: Options, order: Attack, arrivals: dict[int, float], defenders: int) -> _Wins:
    plenty = MOST_ARMIES + (order.until or 0)
    dice = attack_dice(options, order, plenty, plenty, MOST_DEFENCE_DICE)
    # From this many armies up, every roll has all its dice.
    floor = next(
        armies
        for armies in count(order.until or 1)
        if all(attack_dice(options, order, armies, d, d) == dice for d in (1, MOST_DEFENCE_DICE))
    )
    stands: _Stands = defaultdict(lambda: defaultdict(float))
    for armies, chance in arrivals.items():
        if armies < floor and defenders <= _HOPELESS:
            stands[armies, defenders][0] = chance
    spare = max(arrivals, default=0) - floor
    price: dict[int, float] = defaultdict(float)
    for rolls, lost, left, chance in _endless_army(dice, defenders, order.rolls, spare):
        for loss, kills, odds in _outcomes(dice, min(left, MOST_DEFENCE_DICE)):
            if kills == left:
                price[lost] += chance * odds
            for short in range(loss):
                if arrived := arrivals.get(floor + lost + short):
                    stand = stands[floor + short - loss, left - kills]
                    stand[rolls + 1 if order.rolls else 0] += arrived * chance * odds
    wins = _last_stands(options, order, stands)
    for armies, chance in _after_paying(arrivals, price, floor):
        wins[armies, dice] = chance
    return wins


def _endless_army(
    dice: int, defenders: int, most_rolls: int | None, most_lost: int
) -> Iterator[tuple[int, int, int, float]]:
    """Each late moment of a battle before a roll: rolls made, losses, defenders left, chance."""
    rolls, moments = _opening(dice, defenders)
    while moments and (most_rolls is None or rolls < most_rolls):
        following: dict[tuple[int, int], float] = defaultdict(float)
        for (lost, left), chance in moments.items():
            if chance > _NEGLIGIBLE and lost <= most_lost:
                if left <= _HOPELESS:
                    yield rolls, lost, left, chance
                for loss, kills, odds in _outcomes(dice, min(left, MOST_DEFENCE_DICE)):
                    if kills < left:
                        following[lost + loss, left - kills] += chance * odds
        rolls, moments = rolls + 1, following


def _opening(dice: int, defenders: int) -> tuple[int, dict[tuple[int, int], float]]:
    """Hurry through the rolls that cannot decide anything, with a whole row of chances at once."""
    by_kills = {kills: odds for _, kills, odds in _outcomes(dice, MOST_DEFENCE_DICE)}
    none, one, two = (by_kills.get(kills, 0.0) for kills in range(3))
    rolls, fewest_kills, row = 0, 0, [1.0]
    while defenders - fewest_kills - len(row) >= _HOPELESS:
        shifted = zip([*row, 0.0, 0.0], [0.0, *row, 0.0], [0.0, 0.0, *row], strict=True)
        row = [none * x + one * y + two * z for x, y, z in shifted]
        rolls += 1
        while row[-1] < _NEGLIGIBLE:
            row.pop()
        while row[0] < _NEGLIGIBLE:
            fewest_kills += 1
            del row[0]
    fallen = rolls * min(dice, MOST_DEFENCE_DICE)
    return rolls, {
        (fallen - kills, defenders - kills): chance
        for kills, chance in enumerate(row, fewest_kills)
    }


def _after_paying(
    arrivals: dict[int, float], price: dict[int, float], floor: int
) -> Iterator[tuple[int, float]]:
    """The armies left, and the chance, for the battles that were won without going below floor."""
    if not price:
        return
    fewest, most = min(arrivals), max(arrivals)
    row = [arrivals.get(armies, 0.0) for armies in range(most, fewest - 1, -1)]
    left = [0.0] * (len(row) + max(price))
    for lost, chance in price.items():
        span = slice(lost, lost + len(row))
        left[span] = [x + chance * y for x, y in zip(left[span], row, strict=True)]
    yield from zip(range(most, floor - 1, -1), left, strict=False)


def _last_stands(options: Options, order: Attack, stands: _Stands) -> _Wins:
    """Follow the battles in which the attacker has so few armies that the dice depend on them."""
    wins: _Wins = defaultdict(float)
    while stands:
        attackers, defenders = max(stands)
        moments = stands.pop((attackers, defenders))
        against = min(defenders, MOST_DEFENCE_DICE)
        dice = attack_dice(options, order, attackers, defenders, against)
        for rolls, chance in moments.items():
            if not dice or rolls == order.rolls or chance < _NEGLIGIBLE:
                continue
            for loss, kills, odds in _outcomes(dice, against):
                if kills == defenders:
                    wins[attackers, dice] += chance * odds
                else:
                    stand = stands[attackers - loss, defenders - kills]
                    stand[rolls + 1 if order.rolls else 0] += chance * odds
    return wins

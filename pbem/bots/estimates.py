"""Quick figures for planning: what a conquest costs, and how likely a march is to get through."""

from collections import Counter
from math import erf, sqrt
from statistics import median

from pbem.rules.odds import battle_odds
from pbem.rules.options import Options
from pbem.rules.view import View

# With three dice against two, the attacker loses this many armies for each defender ...
EXCHANGE = 0.853
# ... less a little, since the last defender rolls one die; and this is the spread around it.
_LAST_STAND = 0.25
_SPREAD = 1.45
_EXACT_UP_TO = 30
_CROWD = 4
_MOST = 2 / 3


def expected_loss(defenders: float) -> float:
    return EXCHANGE * defenders - _LAST_STAND


def chance(options: Options, attackers: float, loss: float) -> float:
    """The chance that the attackers get through battles which are expected to cost `loss`."""
    defenders = max(1, round((loss + _LAST_STAND) / EXCHANGE))
    if max(attackers, defenders) <= _EXACT_UP_TO:
        return battle_odds(options, max(1, round(attackers)), defenders)
    margin = attackers - options.attack_minimum - loss
    return (1 + erf(margin / (_SPREAD * sqrt(2 * defenders)))) / 2


def reserve(options: Options, loss: float) -> float:
    """The armies beyond the expected loss that make success likely."""
    return options.attack_minimum - 1 + sqrt(loss)


def is_crowded(view: View) -> bool:
    """Whether the usual territory has so many armies that no conquest pays for itself at once."""
    seen = [name for name in view.armies if name not in view.hidden]
    if not seen or median(view.armies[name] for name in seen) < _CROWD:
        return False
    # Against a side with most of the map, the others do better to save their armies.
    return max(Counter(view.owner[name] for name in seen).values()) < _MOST * len(view.owner)

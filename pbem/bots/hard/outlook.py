"""Looks one round ahead from the end of a turn, and gives the player's chance to win the game.

It works out how far each player's armies could get, and from that who could eliminate whom and
break which continent. Each player's score is a weighted sum of such features.
"""

from collections.abc import Sequence
from math import exp, log, sqrt
from operator import mul
from typing import NamedTuple

from pbem.bots.hard.model import FAR, Board, likelihood, set_chance, set_worth, toll
from pbem.rules.cards import FULL_HAND
from pbem.rules.turn import LEAST_INCOME, TERRITORIES_PER_ARMY

_RELIANCE = 0.5
"""How far it counts on others to break a rival's continent. If all did, nobody would break it."""


class Features(NamedTuple):
    """What counts towards a player's chance. From `land` to `tempo`, each is a share of power."""

    power: float
    """The logarithm of its armies, its cards' worth and two turns' income."""
    power_in_duel: float
    land: float
    income: float
    safe_bonus: float
    unsafe_bonus: float
    prospects: float
    """The bonuses of continents that it is near to holding."""
    cards: float
    card_worth: float
    next_set: float
    stack: float
    """Its largest army that can attack."""
    exposed: float
    """That army, if another player can destroy it."""
    tempo: float
    """Its next turn's armies, the more the sooner it moves."""
    next_in_duel: float
    reach: float
    """The share of the map that its armies can get to."""
    survival: float
    """The logarithm of its chance to live until its turn."""
    later_danger: float
    """The chance that it is eliminated after its turn, within the round."""
    kills: float
    """How many players it can expect to eliminate before anyone else does."""
    loot: float
    """The worth of their cards, over the average power."""
    later_loot: float
    """The same for those who move before it does."""
    chain: float
    """The chance that the cards of one victim pay for another in the same turn."""
    skill: float
    """1 for the hard player."""


def chance_to_win(board: Board, weights: Sequence[float]) -> float:
    table = board.table
    scores = {
        seat: sum(map(mul, weights, each)) for seat, each in Outlook(board).features().items()
    }
    top = max(scores.values())
    shares = {seat: exp(score - top) for seat, score in scores.items()}
    return sum(shares.get(seat, 0) for seat in table.teams[table.seat]) / sum(shares.values())


class Outlook:
    """The round that follows if the player ends the turn on this board."""

    def __init__(self, board: Board) -> None:
        table, sides = board.table, range(board.table.players + 1)
        self.board, self.table = board, table
        self.tolls = tolls = [toll(armies) for armies in board.armies]
        self.land: list[list[int]] = [[] for _ in sides]
        for n, owner in enumerate(board.owner):
            self.land[owner].append(n)
        seats = ((table.seat + 1 + n) % table.players for n in range(table.players))
        self.order = [seat for seat in seats if self.land[seat]]
        self.armies = [sum(map(board.armies.__getitem__, land)) for land in self.land]
        self.cost = [sum(map(tolls.__getitem__, land)) for land in self.land]
        self.base = [max(LEAST_INCOME, len(land) // TERRITORIES_PER_ARMY) for land in self.land]
        self.income = self.base[:]
        self.continents: list[tuple[int, int, list[int]]] = []
        self.prospects = [0.0 for _ in sides]
        self._survey_continents()
        self.cards = board.cards[:]
        draws = board.conquered and table.options.cards != "none"
        self.cards[table.seat] += draws
        self.ready = [set_chance(cards) for cards in self.cards]
        if board.has_set is not None:
            self.ready[table.seat] = board.has_set or draws * self.ready[table.seat]
        self.set = [0.0 for _ in sides]
        self.ways: dict[int, tuple[list[float], list[int]]] = {}
        sets = float(board.sets)
        for seat in self.order:
            self.set[seat] = set_worth(table.options, round(sets))
            sets += self.ready[seat] * (not table.options.together)
            most = self.income[seat] + self.set[seat] * bool(self.ready[seat])
            self.ways[seat] = board.shortfalls(seat, self.land[seat], tolls, most)
        self._regions: dict[int, list[list[int]]] = {}

    def _survey_continents(self) -> None:
        owner, armies, tolls = self.board.owner, self.board.armies, self.tolls
        for bonus, members in self.table.continents:
            if (holder := self.board.holder(members)) is not None:
                self.income[holder] += bonus
                self.continents.append((holder, bonus, members))
                continue
            force: dict[int, float] = {}
            cost, total = [0.0] * len(self.land), 0.0
            for n in members:
                side = owner[n]
                force[side] = force.get(side, 3) + armies[n] - 1
                cost[side] += tolls[n]
                total += tolls[n]
            for side, own in force.items():
                self.prospects[side] += bonus * (own / (own + total - cost[side])) ** 2

    def features(self) -> dict[int, Features]:
        """For each player who is still in."""
        board, order, options = self.board, self.order, self.table.options
        card = set_worth(options, board.sets + len(order) // 2) / 3
        power = {s: self.armies[s] + 2 * self.income[s] + card * self.cards[s] for s in order}
        survival, later_danger, kills, loot, later_loot, chain = self._eliminations()
        worth = card * len(order) / sum(power.values())
        safe, duel, found = self._safe_bonuses(), len(order) == 2, {}
        for place, seat in enumerate(order):
            stack, exposure = self._stack(seat)
            whole, next_set = power[seat], self.ready[seat] * self.set[seat]
            soon = 0.5 if options.together else 1 - place / max(1, len(order) - 1)
            pool = self.income[seat]
            found[seat] = Features(
                log(whole),
                log(whole) * duel,
                len(self.land[seat]) / whole,
                self.base[seat] / whole,
                safe[seat] / whole,
                (pool - self.base[seat] - safe[seat]) / whole,
                self.prospects[seat] / whole,
                self.cards[seat] / whole,
                self.cards[seat] * card / whole,
                next_set / whole,
                stack / whole,
                stack * exposure / whole,
                soon * (pool + next_set) / whole,
                soon * duel,
                len([need for need in self.ways[seat][0] if need < pool]) / len(board.owner),
                log(0.05 + 0.95 * survival[seat]),
                later_danger[seat],
                kills[seat],
                loot[seat] * worth,
                later_loot[seat] * worth,
                chain[seat],
                seat == self.table.seat,
            )
        return found

    def _can_pay(self, seat: int, need: float, spread: float) -> float:
        """The chance that the seat's next turn brings enough armies, with a set or without."""
        margin, ready = self.income[seat] - need, self.ready[seat]
        chance = likelihood(margin / spread)
        if ready:
            chance += ready * (likelihood((margin + self.set[seat]) / spread) - chance)
        return chance

    def _safe_bonuses(self) -> list[float]:
        """Each side's bonuses, times the chance that nobody can break them."""
        safe = [0.0] * len(self.land)
        for holder, bonus, members in self.continents:
            holds, has_moved = 1.0, False
            for seat in self.order:
                has_moved |= seat == holder and not self.table.options.together
                if (need := min(map(self.ways[seat][0].__getitem__, members))) < FAR:
                    # One who would gain no more than is spent is less likely to bother.
                    keen = (0.3 if has_moved else 0.85) * min(1, 0.4 + (bonus - need) / 12)
                    holds *= 1 - max(0.15, keen) * self._can_pay(seat, need + 1, 2.5)
            if holder not in self.table.teams[self.table.seat]:
                holds = 1 - _RELIANCE * (1 - holds)
            safe[holder] += bonus * holds
        return safe

    def _stack(self, seat: int) -> tuple[float, float]:
        """The seat's largest army at a front, and the best chance that a rival has against it."""
        board = self.board
        for n in sorted(self.land[seat], key=board.armies.__getitem__, reverse=True):
            if board.targets(n):
                spread = 1.5 * sqrt(board.armies[n]) + 1
                needs = ((rival, ways[0][n]) for rival, ways in self.ways.items())
                chances = [
                    self._can_pay(rival, need, spread) for rival, need in needs if need < FAR
                ]
                return board.armies[n] - 1, max(chances, default=0)
        return 0, 0

    def _eliminations(self) -> list[list[float]]:
        """Go round the table, giving each player their chances against those who may be left."""
        found = [[0.0] * len(self.land) for _ in range(6)]
        survival, later_danger, kills, loot, later_loot, chain = found
        alive, moved, together = [1.0] * len(self.land), set(), self.table.options.together
        for seat in self.order:
            survival[seat] = alive[seat]
            prey = [other for other in self.order if other not in self.table.teams[seat]]
            force = self.armies[seat] - len(self.land[seat]) + self.income[seat]
            force += self.set[seat] * bool(self.ready[seat])
            chances = []
            for victim in prey:
                late = together or victim in moved
                extra = late * 0.6 * (self.income[victim] + self.ready[victim] * self.set[victim])
                if force > 0.72 * (self.cost[victim] + extra):
                    need = self._need_to_eliminate(seat, victim) + extra
                    spread = sqrt(1.7 * self.armies[victim] + 2) + extra / 2
                    chances.append((self._can_pay(seat, need, spread), victim, need, late))
            free = alive[seat]
            for chance, victim, need, late in sorted(chances, reverse=True):
                chance *= free * chance**0.3  # few would try at long odds
                free -= chance * alive[victim] * 0.7
                kill = chance * alive[victim]
                kills[seat] += kill
                (later_loot if late else loot)[seat] += kill * self.cards[victim]
                alive[victim] -= kill
                if kill > 0.03 and len(prey) > 1 and (armies := self._windfall(seat, victim)):
                    armies += max(2, self.income[seat] + self.ready[seat] * self.set[seat] - need)
                    second = min((p for p in prey if p != victim), key=self.cost.__getitem__)
                    cost = 1.1 * self.cost[second] + 2
                    kill *= likelihood((armies - cost) / (2 * sqrt(cost))) * alive[second]
                    chain[seat] += kill
                    alive[second] -= kill
            moved.add(seat)
        for seat in self.order:
            later_danger[seat] = survival[seat] - alive[seat]
            survival[seat] = alive[seat] if together else survival[seat]
        return found

    def _windfall(self, seat: int, victim: int) -> float:
        """The armies that the victim's cards would bring in the same turn."""
        if self.table.options.together:
            return 0
        trades = self.ready[seat] > 0.5
        sets = (self.cards[seat] - 3 * trades + self.cards[victim] - FULL_HAND + 3) // 3
        return sum(set_worth(self.table.options, self.board.sets + trades + n) for n in range(sets))

    def _need_to_eliminate(self, seat: int, victim: int) -> float:
        """The new armies that it takes, region by region, beyond those that can get there."""
        board, tolls, (needs, before) = self.board, self.tolls, self.ways[seat]
        owner, attackers = board.owner, self.table.map.attackers
        if victim not in self._regions:
            self._regions[victim] = self.table.map.regions(self.land[victim])
        spare: dict[int, float] = {}
        crossed: set[int] = set()
        need = 0.0
        gates = [min((needs[n] - tolls[n], n) for n in land) for land in self._regions[victim]]
        for (distance, gate), region in sorted(zip(gates, self._regions[victim], strict=True)):
            cost = sum(map(tolls.__getitem__, region)) + 0.8 + 0.15 * len(region)
            if distance > FAR / 2:
                need += cost + self.income[seat] + self.set[seat]
                continue
            start, detour, way, joined = before[gate], 0.0, [], False
            while owner[start] != seat:
                joined = joined or start in crossed or owner[start] == victim
                if not joined:
                    detour += tolls[start]
                    way.append(start)
                start = before[start]
            left = spare.setdefault(start, board.armies[start] - 1)
            # The army that gets there with most may be spent, and a neighbour then does better.
            if left < cost + detour:
                for near in {m for n in region for m in attackers[n] if owner[m] == seat}:
                    if (has := spare.get(near, board.armies[near] - 1)) > left - detour:
                        start, left, detour, way = near, has, 0.0, []
            crossed.update(way)
            spare[start] = max(0, left - cost - detour)
            need += max(0, cost + detour - left)
        return need or -max(spare.values())

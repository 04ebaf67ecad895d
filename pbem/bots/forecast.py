"""The board as the computer expects it to be once its plans so far have run."""

from collections import Counter
from collections.abc import Mapping

from pbem.bots import goals
from pbem.bots.estimates import is_crowded
from pbem.rules.cards import set_value
from pbem.rules.view import View

# All worth is counted in armies.
_LAND = 0.9
_CONTINENT = 3.0
_BREAKING = 1.5
_PATIENCE = 12
_GOAL_BONUS = 4
"""A capital, or a continent of the mission, counts as if it paid so many armies more."""
_RELIEF = 0.3


class Forecast:
    """Owners and armies, which planned attacks change, and what each territory is worth."""

    def __init__(self, view: View, placed: Mapping[str, int] | None = None) -> None:
        self.view, self.map, self.options, self.seat = view, view.map, view.options, view.seat
        self.team = view.team
        self.owner = dict(view.owner)
        self.armies: dict[str, float] = dict(view.armies)
        for name, armies in (placed or {}).items():
            self.armies[name] += armies
        self.has_card = view.conquered
        self.bonus = {c.name: c.bonus * view.options.continent_bonus for c in view.map.continents}
        self.mission, self.pull = goals.mission_of(view), goals.pull(view)
        for continent in self.mission.continents:
            self.bonus[continent] += _GOAL_BONUS
        self.garrison = max(1, self.mission.armies)
        """The armies to leave on each territory."""
        self.kept: Counter[str] = Counter()
        """Guards that take no part in attacks, and are not counted in `armies`."""
        self.shares = {
            continent: Counter(self.owner[name] for name in names)
            for continent, names in view.map.members.items()
        }
        self.card_worth = (
            0.0 if view.options.cards == "none" else set_value(view.options, view.sets_before) / 3
        )
        self.strength: Counter[int | None] = Counter()
        for name, owner in self.owner.items():
            self.strength[owner] += view.armies[name]
        # In a long game or on a crowded board, the player is bolder and picks on the weakest.
        self.impatience = min(2.0, max(is_crowded(view), view.round / _PATIENCE - 1))
        self.rivals = [seat for seat in view.alive if seat not in self.team]
        self.weakest = min(self.rivals, key=self.strength.__getitem__, default=None)
        self.kill_worth = self._kill_worths()
        if self.mission.eliminate is not None:
            self.kill_worth[self.mission.eliminate] = 1.0
        self.appeal = {continent: self._appeal(continent) for continent in self.shares}

    def _kill_worths(self) -> dict[int | None, float]:
        """What killing one army of each seat is worth: most in a duel, or of a strong rival."""
        view = self.view
        rivals = sum(self.strength[seat] for seat in self.rivals)
        ahead = sum(self.strength[seat] for seat in self.team) + view.to_place > rivals
        boldness = 1.0 if ahead else self.impatience
        return {
            seat: 0.0 if seat == view.neutral else min(1.0, armies / max(1, rivals) + boldness)
            for seat, armies in self.strength.items()
        }

    def _appeal(self, continent: str) -> float:
        """What a step towards the continent is worth: more, the less stands in the way."""
        names = self.map.members[continent]
        ours = sum(self.armies[name] for name in names if self.is_friendly(name))
        theirs = sum(self.armies[name] + 1 for name in names if not self.is_friendly(name))
        ours += self.view.to_place
        return self.prize(continent) / len(names) * (ours / (ours + theirs)) ** 2

    def prize(self, continent: str) -> float:
        return _CONTINENT * self.bonus[continent]

    def is_own(self, name: str) -> bool:
        return self.owner[name] == self.seat

    def is_friendly(self, name: str) -> bool:
        return self.owner[name] in self.team

    def holder(self, continent: str) -> int | None:
        """Who has all of it, if anyone. For a team, one of its members."""
        names = self.map.members[continent]
        first = self.owner[names[0]]
        team = () if first is None else self.options.team_of(first)
        return first if sum(self.shares[continent][seat] for seat in team) == len(names) else None

    def targets(self, name: str) -> list[str]:
        """The enemy territories that this one can attack."""
        owner, team = self.owner, self.team
        return [other for other in self.map.borders[name] if owner[other] not in team]

    def keep(self, name: str, guard: int) -> None:
        """Set so many of the territory's armies aside, if it has them."""
        self.kept[name] = max(0, min(guard, int(self.armies[name])) - 1)
        self.armies[name] -= self.kept[name]

    def allied_front(self) -> list[str]:
        """The allies' territories that can attack."""
        allies = self.team - {self.seat}
        return [
            name for name, owner in self.owner.items() if owner in allies and self.targets(name)
        ]

    def front(self) -> list[str]:
        """The own territories that can attack."""
        return [
            name for name, owner in self.owner.items() if owner == self.seat and self.targets(name)
        ]

    def threat(self, name: str, apart_from: str = "") -> float:
        """The largest army that could attack the territory."""
        harmless = (*self.team, self.view.neutral)
        return max(
            (
                self.armies[other]
                for other in self.map.attackers[name]
                if self.owner[other] not in harmless and other != apart_from
            ),
            default=0,
        )

    def bonus_at_stake(self, name: str) -> int:
        """The bonus that is lost with the territory."""
        continent = self.map.continent_of[name]
        bonus = self.bonus[continent] if self.holder(continent) in self.team else 0
        return bonus + _GOAL_BONUS * (name in self.view.capitals.values())

    def worth(self, name: str) -> float:
        """What taking the territory is worth by itself, the enemy's dead included."""
        kills = self.kill_worth[self.owner[name]] * self.armies[name]
        land = _LAND + self.impatience * (self.owner[name] == self.weakest)
        for_others = self.pull.get(name, 0) + self._relief(name)
        return land + self.appeal[self.map.continent_of[name]] + kills + for_others

    def _relief(self, name: str) -> float:
        """What it is worth to be rid of an army that outnumbers an ally next to it."""
        if len(self.team) == 1 or self.owner[name] == self.view.neutral:
            return 0.0
        allied = (n for n in self.map.borders[name] if self.is_friendly(n) and not self.is_own(n))
        leads = (self.armies[name] - self.armies[other] for other in allied)
        return _RELIEF * max(0, max(leads, default=0))

    def break_worth(self, continent: str) -> float:
        """What it is worth to deny the continent to the player who holds it."""
        holder = self.holder(continent)
        if holder in (None, *self.team, self.view.neutral):
            return 0.0
        return _BREAKING * self.bonus[continent] * (0.5 + self.kill_worth[holder])

    def take(self, name: str, armies: float) -> None:
        shares = self.shares[self.map.continent_of[name]]
        shares[self.owner[name]] -= 1
        shares[self.seat] += 1
        self.owner[name], self.armies[name], self.has_card = self.seat, armies, True

    def rally_point(self) -> str:
        """Where spare armies do most: with others, and next to what is worth having."""

        def merit(name: str) -> float:
            near = max(self.appeal[self.map.continent_of[other]] for other in self.targets(name))
            inside = self.appeal[self.map.continent_of[name]]
            goal = max(self.pull.get(other, 0) for other in self.targets(name))
            return (0.2 + near + inside + goal) * (self.armies[name] + 3)

        front = self.front() or self.allied_front()
        return max(front, key=merit, default=self.view.held(self.seat)[0])

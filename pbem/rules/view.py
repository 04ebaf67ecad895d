"""What one player may see. Letters and bots get this, never the state, so they cannot leak."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, NamedTuple

from pbem.rules import variant
from pbem.rules.cards import best_set, figure_of, set_value, territory_of
from pbem.rules.event import Event
from pbem.rules.map import Map
from pbem.rules.missions import Mission, mission_of
from pbem.rules.options import Options
from pbem.rules.orders import BoardOrder, order_to_json
from pbem.rules.state import Side, Stage, State
from pbem.rules.turn import income_of
from pbem.rules.victory import is_a_draw


class Phase(StrEnum):
    CLAIM = auto()
    DEPLOY = auto()
    REINFORCE = auto()
    ATTACK = auto()
    PLAN = auto()
    OVER = auto()


class Sighting(NamedTuple):
    owner: int
    armies: int
    turn: int


@dataclass(frozen=True)
class View:
    map: Map
    options: Options
    seat: int | None
    """None for a spectator."""
    players: int
    neutral: int | None
    owner: Mapping[str, int | None]
    armies: Mapping[str, int]
    """As everyone sees them: without the starting armies in `planned`."""
    card_counts: tuple[int | None, ...]
    """In fog, None for the other teams."""
    sets_traded: int
    phase: Phase
    turn: int
    round: int
    first: int
    to_move: frozenset[int]
    alive: tuple[int, ...]
    income: Mapping[str, Any]
    """Where the armies of the turn in progress came from: territories, base, continents, sets.

    With turns together, it is the reader's own.
    """
    attacked: bool
    conquered: bool
    fortified: bool
    last_conquest: tuple[str, ...]
    recent_attacks: tuple[tuple[str, str, int, bool], ...]
    commitments: tuple[str, ...]
    winners: tuple[int, ...]
    ending: str
    hand: tuple[int, ...]
    to_place: int
    planned: Mapping[str, int]
    defence: Mapping[str, int]
    asked_again: bool
    hidden: frozenset[str] = frozenset()
    """Territories that the reader cannot see. They have no owner and no armies here."""
    initiative: tuple[int, ...] = ()
    """With turns together, the living players in this round's order."""
    plan: tuple[BoardOrder, ...] | None = None
    """The reader's own plan for this round. The board and `to_place` are as without it."""
    last_seen: Mapping[str, Sighting] = field(default_factory=dict)
    """The hidden territories that the reader once saw."""
    allied_hands: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    allied_plans: Mapping[int, tuple[BoardOrder, ...]] = field(default_factory=dict)
    missions: Mapping[int, Mission] = field(default_factory=dict)
    """The reader's own, and once the game is over, everyone's."""
    dealt_missions: Mapping[int, Mission] = field(default_factory=dict)
    """The same, as they were before anyone's target fell to someone else."""
    mission_was_given: bool = False
    """A position gave the reader's, so it can be won in round 1."""
    capitals: Mapping[int, str] = field(default_factory=dict)
    named_capital: str = ""
    """The reader's choice, while the set-up lasts."""

    @property
    def team(self) -> frozenset[int]:
        """The reader and their allies."""
        return frozenset() if self.seat is None else self.options.team_of(self.seat)

    @property
    def mission(self) -> Mission | None:
        return None if self.seat is None else self.missions.get(self.seat)

    @property
    def is_draw(self) -> bool:
        return is_a_draw(self.options, self.winners, self.ending)

    def knows_all_of(self, seat: int) -> bool:
        """Whether `held`, `income_of` and `card_counts` give the whole truth about this side."""
        return self.card_counts[seat] is not None if seat < self.players else not self.hidden

    @property
    def plans_in(self) -> list[int]:
        """Those who have a plan in for this round."""
        return [seat for seat in sorted(self.initiative) if seat not in self.to_move]

    @property
    def sets_before(self) -> int:
        """The count that sets the value of the reader's next set."""
        own = self.income.get("sets", ()) if self.options.together else ()
        return self.sets_traded + len(own)

    @property
    def figures(self) -> list[str]:
        return [figure_of(self.map, card) for card in self.hand]

    def board_only(self) -> "View":
        """The board as this reader sees it, without their seat or what only it knows."""
        together = self.options.together
        return replace(
            self,
            seat=None,
            hand=(),
            to_place=0,
            planned={},
            defence={},
            asked_again=False,
            income={} if together else self.income,
            plan=None if together else self.plan,
            allied_hands={},
            allied_plans={},
            missions={},
            named_capital="",
            dealt_missions={},
            mission_was_given=False,
        )

    def held(self, seat: int | None) -> list[str]:
        return [name for name, owner in self.owner.items() if owner == seat]

    def income_of(self, seat: int) -> int:
        return income_of(self.map, self.options, self.owner, seat).armies

    def trade_value(self) -> int:
        """The armies that a bare `trade` would bring; 0 without a set."""
        cards = best_set(self.map, self.options, self.hand, self.held(self.seat))
        figures = [figure_of(self.map, card) for card in cards or ()]
        return set_value(self.options, self.sets_before, figures) if cards else 0

    def to_json(self, names: Sequence[str]) -> dict[str, Any]:
        """The board's share of a game's JSON. `names` has one name for each side."""
        modes: dict[str, Any] = {}
        if self.options.together:
            modes["initiative"] = [names[seat] for seat in self.initiative]
        if self.options.fog:
            modes["last_seen"] = {
                name: seen._asdict() | {"owner": names[seen.owner]}
                for name, seen in self.last_seen.items()
            }
        return modes | {
            "turn": self.turn,
            "to_move": [names[seat] for seat in sorted(self.to_move)],
            "phase": None if self.phase == Phase.OVER else self.phase,
            "to_place": self.to_place,
            "sets_traded": self.sets_traded,
            "winner": names[self.winners[0]] if len(self.winners) == 1 else None,
            "winners": [names[seat] for seat in self.winners],
            "players": [self._player_json(seat, names) for seat in range(self.players)],
            "territories": {name: self._territory_json(name, names) for name in self.owner},
        }

    def _player_json(self, seat: int, names: Sequence[str]) -> dict[str, Any]:
        player: dict[str, Any] = {"name": names[seat]}
        if seat == self.seat:
            player["cards"] = self.figures
        else:
            player["card_count"] = self.card_counts[seat]
        if seat in self.allied_hands:
            player["cards"] = [figure_of(self.map, card) for card in self.allied_hands[seat]]
        if seat in self.allied_plans:
            player["plan"] = list(map(order_to_json, self.allied_plans[seat]))
        if self.options.teams:
            player["team"] = self.options.teams[seat]
        if self.options.goal == "capitals":
            player["capital"] = self.capitals.get(seat)
        if seat == self.seat and self.mission:
            player["mission"] = self.mission.to_json(names)
        return player

    def _territory_json(self, name: str, names: Sequence[str]) -> dict[str, Any]:
        if name in self.hidden:
            return {"owner": None, "armies": None, "hidden": True}
        owner = self.owner[name]
        return {
            "owner": None if owner is None else names[owner],
            "armies": self.armies[name] + self.planned.get(name, 0),
        }

    def details_json(self, names: Sequence[str]) -> dict[str, Any]:
        """What a player's own tool needs besides the board, to choose a legal move."""
        modes: dict[str, Any] = {}
        if self.options.together:
            modes["plan"] = None if self.plan is None else list(map(order_to_json, self.plan))
        if self.options.fog:
            modes["alive"] = [names[seat] for seat in self.alive]
        if self.options.goal == "capitals":
            modes["named_capital"] = self.named_capital or None
        return modes | {
            "options": self.options.to_json(),
            "borders": dict(self.map.borders),
            "continents": {
                c.name: {"bonus": c.bonus, "territories": self.map.members[c.name]}
                for c in self.map.continents
            },
            "round": self.round,
            "first": names[self.first],
            "neutral": None if self.neutral is None else names[self.neutral],
            "attacked": self.attacked,
            "conquered": self.conquered,
            "fortified": self.fortified,
            "last_conquest": self.last_conquest,
            "ending": self.ending or None,
            "card_territories": [territory_of(self.map, card) for card in self.hand],
            "planned": dict(self.planned),
        }


def _phase(state: State) -> Phase:
    if state.stage != Stage.TURN:
        return Phase(state.stage)
    if state.options.together:
        return Phase.PLAN
    return Phase.REINFORCE if any(state.sides[s].to_place for s in state.to_move) else Phase.ATTACK


def events_seen(state: State, seat: int | None, events: Sequence[Event]) -> list[Event]:
    """Those of the events that this seat, or a spectator, may be told of."""
    return variant.of(state.options).visibility.events(state, seat, events)


def view_of(state: State, seat: int | None) -> View:
    """What this seat may see, or with None a spectator."""
    own = Side() if seat is None else state.sides[seat]
    players = state.sides[: state.players]
    visibility = variant.of(state.options).visibility
    hidden, known = visibility.hidden(state, seat), visibility.totals_known(state, seat)
    allies = [ally for ally in sorted(visibility.confidants(state, seat)) if ally != seat]
    alive, playing = state.alive(), state.stage == Stage.TURN
    # What a turn has brought so far is told only with the mover's totals.
    mover = state if known >= state.to_move else State(state.map, state.options)
    memory = own.last_seen if seat in alive else {}
    with_missions = range(state.players) if state.over else [] if seat is None else [seat]
    missions = {n: mission for n in with_missions if (mission := mission_of(state, n))}
    return View(
        map=state.map,
        options=state.options,
        seat=seat,
        players=state.players,
        neutral=state.neutral,
        owner=state.owner | dict.fromkeys(hidden),
        armies=state.armies | dict.fromkeys(hidden, 0),
        card_counts=tuple(len(s.hand) if n in known else None for n, s in enumerate(players)),
        sets_traded=state.sets_traded,
        phase=_phase(state),
        turn=state.turn,
        round=state.round,
        first=state.first,
        to_move=frozenset(state.to_move),
        alive=tuple(alive),
        income=own.income or mover.income,
        attacked=mover.attacked,
        conquered=mover.conquered,
        fortified=mover.fortified,
        last_conquest=tuple(mover.last_conquest),
        recent_attacks=tuple(_attacks_seen(state, seat)),
        commitments=tuple(side.commitment for side in players),
        winners=tuple(state.winners),
        ending=state.ending,
        hand=tuple(own.hand),
        to_place=0 if state.over else own.to_place,
        planned=dict(own.planned),
        defence=dict(own.defence),
        asked_again=own.asked_again,
        hidden=hidden,
        initiative=tuple(other for other in state.initiative if playing and other in alive),
        plan=own.planned_orders(),
        last_seen={n: Sighting(*memory[n]) for n in sorted(hidden.intersection(memory))},
        allied_hands={ally: tuple(state.sides[ally].hand) for ally in allies},
        allied_plans={n: plan for n in allies if (plan := state.sides[n].planned_orders())},
        missions=missions,
        dealt_missions={n: Mission.from_json(state.sides[n].mission) for n in missions},
        mission_was_given=own.mission_was_given,
        capitals={n: side.capital for n, side in enumerate(players) if side.capital},
        named_capital=own.named_capital,
    )


def _attacks_seen(state: State, seat: int | None) -> Iterator[tuple[str, str, int, bool]]:
    for source, target, attacker, fell, *watchers in state.recent_attacks:
        if not watchers or state.over or (seat in watchers[0] and seat in state.alive()):
            yield source, target, attacker, fell

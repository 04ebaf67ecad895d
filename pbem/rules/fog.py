"""The visibility of `fog = true`. Nothing that a reader is told depends on what they cannot see."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pbem.rules import events, sight
from pbem.rules.cards import FULL_HAND, UNSEEN
from pbem.rules.dice import losses
from pbem.rules.event import Event
from pbem.rules.events import Changed
from pbem.rules.state import Side, State
from pbem.rules.visibility import Visibility

_ONLY_THE_TEAM_SEES = (events.Earned, events.Drew, events.HandSized)
"""They would tell a side's income, or how many cards it has."""


class Fog(Visibility):
    def hidden(self, state: State, reader: int | None) -> frozenset[str]:
        if not sight.is_foggy(state):
            return frozenset()
        return frozenset(state.owner).difference(sight.in_sight(state, reader))

    def totals_known(self, state: State, reader: int | None) -> frozenset[int]:
        if state.over:
            return super().totals_known(state, reader)
        return self.confidants(state, reader)

    def as_known(self, state: State, seat: int) -> State:
        """Hidden land is nobody's and has one army, and other teams hold all the cards they may."""
        hidden, team = self.hidden(state, seat), self.confidants(state, seat)
        known = state.copy()
        known.owner |= dict.fromkeys(hidden)
        known.armies |= dict.fromkeys(hidden, 1)
        most_cards = 0 if state.options.cards == "none" else FULL_HAND - 1
        for other in set(state.alive()) - team:
            known.sides[other] = Side(hand=[UNSEEN] * most_cards)
        return known

    def happen(self, state: State, event: Event) -> Event:
        """Add who could see each of its territories, just before it or just after."""
        names = event.touches(state.map)
        # Before the deal nobody holds anything, so nobody sees anything.
        before = {name: sight.watchers(state, name) for name in names}
        event.apply(state)
        if not (names and sight.is_foggy(state)):
            return event
        if not isinstance(event, events.Rolled):  # a roll changes no owner
            before = {name: before[name] | sight.watchers(state, name) for name in names}
        return replace(event, sight={name: sorted(before[name]) for name in names})

    def events(self, state: State, reader: int | None, events: Sequence[Event]) -> list[Event]:
        allowed = super().events(state, reader, events)
        if state.over:
            return allowed
        team, told = self.confidants(state, reader), list[Event]()
        for event in allowed:
            for part in _as_seen(event, reader, team, state):
                _add(told, part)
        return told


def _add(told: list[Event], event: Event) -> None:
    """Changes to one territory are summed, so that they do not count the rolls behind them."""
    last = told[-1] if told else None
    if isinstance(event, Changed) and isinstance(last, Changed) and last.is_continued_by(event):
        event = replace(event, armies=last.armies + event.armies)
        told.pop()
    told.append(event)


def _as_seen(
    event: Event, reader: int | None, team: frozenset[int], state: State
) -> Iterator[Event]:
    """What the reader gets of an event: all, a part, its effect on what they see, or nothing."""
    seen = {name for name, seats in (event.sight or {}).items() if reader in seats}
    is_partly_hidden = len(seen) < len(event.sight or ())
    match event:
        case events.Dealt(owners=owners) if event.sight:
            yield event.changed(owners=_where_seen(owners, seen, state))
        case events.LaidOut(owners=owners, armies=armies):
            yield event.changed(
                owners=_where_seen(owners, seen, state), armies=_where_seen(armies, seen, state)
            )
        case events.Deployed(placed=placed):
            yield event.changed(placed={name: n for name, n in placed.items() if name in seen})
        case events.Traded(seat=seat) if seat not in team:
            yield from _changes(event, seen)
        case _ if is_partly_hidden:
            yield from _changes(event, seen)
        case _ if (shown_part := _without_secrets(event, reader, team, state)) is not None:
            yield shown_part


def _where_seen(values: Sequence[int | None], seen: set[str], state: State) -> list[int | None]:
    pairs = zip(state.map.names, values, strict=True)
    return [value if name in seen else None for name, value in pairs]


def _changes(event: Event, seen: set[str]) -> Iterator[Changed]:
    """What an event did to the territories in sight, without its cause."""
    taken_by = None
    effects: Mapping[str, int] = {}
    match event:
        case events.Rolled():
            attacker, defender = losses(event.attack, event.defence)
            effects = {event.source: -attacker, event.target: -defender}
        case events.Move():
            effects = {event.source: -event.armies, event.target: event.armies}
            taken_by = event.seat if isinstance(event, events.Conquered) else None
        case events.Traded(territory=str(name), bonus=int(bonus)):
            effects = {name: bonus}
    for name, armies in effects.items():
        if name in seen and armies:
            yield Changed(event.turn, name, armies, taken_by if armies > 0 else None)


def _without_secrets(
    event: Event, reader: int | None, team: frozenset[int], state: State
) -> Event | None:
    """An event whose territories are all in sight, less what would tell of other things."""
    is_theirs = isinstance(event, events.SeatEvent) and event.seat not in team
    is_own = isinstance(event, events.SeatEvent) and event.seat == reader
    if isinstance(event, events.Reshuffled) or (
        is_theirs and isinstance(event, _ONLY_THE_TEAM_SEES)
    ):
        return None
    match event:
        case events.KeyShown() if not is_own:
            return None
        case events.Rolled() if not is_own:
            return event.without("n", "salt")
        case events.PlanMade() if not is_own:
            return event.without("salt")
        case events.StepBegan() if is_theirs:
            return event.without("pass_number")
        case events.TurnBegan() if is_theirs:
            return event.without("armies", "territories", "base", "continents")
        case events.Eliminated() if is_theirs and event.by not in team:
            # With turns in order, everyone knows whose turn it was.
            return event.without("cards", *["by"] * state.options.together)
        case events.PhaseBegan():
            return event.without("to_place")
        case events.RolledBack():
            return event.without("to_event")
    return event.changed() if event.sight else event

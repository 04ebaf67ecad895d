"""A game's past: its events with their times, and the boards that they led to."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import select

from pbem.errors import UserError
from pbem.record.holders import Holders
from pbem.rules.event import Event
from pbem.rules.events import Earned, PhaseBegan, PlanMade, Traded
from pbem.rules.history import in_force, replay
from pbem.rules.state import State
from pbem.rules.view import events_seen
from pbem.service.core.game_log import MOVES_ON
from pbem.service.core.sealing import reasons_of
from pbem.service.core.work import LoadedGame
from pbem.service.games import plans
from pbem.service.games.reports import iso
from pbem.store.tables import EventRow


class Entry(NamedTuple):
    number: int
    event: Event
    at: datetime
    reason: str | None
    """The host's, for a ruling."""
    undone: bool

    def to_json(self, holders: Holders) -> dict[str, Any]:
        event, seat = self.event, getattr(self.event, "seat", None)
        names, handover = holders.names_at(self.number), holders.ruled_at(self.number)
        return (
            {"type": event.type, "turn": event.turn}
            | dict(sorted(event.items()))
            | {"event": self.number, "at": iso(self.at)}
            | ({} if seat is None else {"player": names[seat]})
            | ({"player": handover.old, "newcomer": handover.new} if handover else {})
            | ({} if self.reason is None else {"reason": self.reason})
            | ({"undone": True} if self.undone else {})
        )


def entries_of(game: LoadedGame) -> list[Entry]:
    """Every event, with those that this transaction has added."""
    reasons, events = reasons_of(game.session, game.row.id), game.log.events_from()
    kept = set(in_force(events))
    stored = select(EventRow.seq, EventRow.at).where(EventRow.game_id == game.row.id)
    times = dict(game.session.exec(stored).all())
    return [
        Entry(number, event, times.get(number, game.now), reasons.get(number), number not in kept)
        for number, event in enumerate(events)
    ]


def seen_by_all(game: LoadedGame, entries: list[Entry]) -> list[Entry]:
    """What a spectator in fog may be told of them. Of what touches land, that is nothing."""
    return [
        entry._replace(event=event)
        for entry in entries
        if not entry.event.sight
        for event in events_seen(game.state, None, [entry.event])
    ]


def history_json(game: LoadedGame, unplayed_plans: bool = False) -> list[dict[str, Any]]:
    """Every event. A plan that was not played loses its content, unless that is asked for."""
    holders, entries = game.holders(), entries_of(game)
    shown = [entry.to_json(holders) for entry in entries]
    played = plans.played([entry.event for entry in entries])
    for entry in () if unplayed_plans else entries:
        if isinstance(entry.event, PlanMade) and entry.number not in played:
            shown[entry.number] |= {"orders": None, "salt": None, "hidden": True}
    return shown


def is_forced(event: Event) -> bool:
    """Whether it is a trade that the server made, as the hand was full."""
    return isinstance(event, Traded) and event.forced


def _opens_a_turn(event: Event) -> bool:
    return isinstance(event, Earned) or is_forced(event)


def start_of_turn(game: LoadedGame, events: list[Event], turn: int) -> int:
    """The last event before anyone acted in that turn, in the history that is in force."""
    line = in_force(events)
    for place, index in enumerate(line):
        if isinstance(events[index], MOVES_ON) and events[index].turn == turn:
            while place + 1 < len(line) and _opens_a_turn(events[line[place + 1]]):
                place += 1
            return line[place]
    first = 0 if any(isinstance(event, PhaseBegan) for event in events) else 1
    reach = f"Its turns are {first} to {game.state.turn}." if events else "It has not started."
    raise UserError(f"{game.row.name} has no turn {turn}. {reach}")


def state_after(game: LoadedGame, events: list[Event], index: int) -> State:
    return replay(game.state.map, game.state.options, events[: index + 1])

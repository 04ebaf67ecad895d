"""A game's events: those that are stored, and those that this transaction adds."""

import json
from datetime import datetime

from sqlmodel import Session

from pbem.rules.dice import Keyring
from pbem.rules.event import Event
from pbem.rules.events import AskedAgain, PhaseBegan, RolledBack, RoundBegan, TurnBegan
from pbem.rules.options import Options
from pbem.rules.play import Play
from pbem.rules.state import State
from pbem.service.core.sealing import seal_with
from pbem.service.core.server import Server
from pbem.store.event_log import append_events, load_events
from pbem.store.game_columns import keys_json, read_keys, state_text
from pbem.store.tables import Game

MOVES_ON = (TurnBegan, RoundBegan, PhaseBegan)
"""A turn, a round played together or a phase of the set-up begins."""
BEGINS_A_TURN = (*MOVES_ON, AskedAgain, RolledBack)
"""After one of these, board orders in reply to earlier letters no longer count."""


class GameLog:
    def __init__(self, server: Server, session: Session, row: Game) -> None:
        self._session, self._row, self._stored = session, row, row.length
        board, _ = server.stored_map(session, row.map_digest)
        state = State.from_json(board, Options.from_json(row.options), json.loads(row.state))
        self.keyring = Keyring(server.random_bytes, *read_keys(row.keys))
        self.play = Play(state, self.keyring)
        self.alive_before = state.alive()

    @property
    def length(self) -> int:
        return self._stored + len(self.play.events)

    @property
    def began_a_turn(self) -> bool:
        """Whether a turn or a set-up phase has begun in this transaction."""
        return any(isinstance(event, BEGINS_A_TURN) for event in self.play.events)

    @property
    def turn_start(self) -> int:
        """The number of the event that began the present turn or set-up phase."""
        new = enumerate(self.play.events, self._stored)
        starts = (number for number, event in new if isinstance(event, BEGINS_A_TURN))
        return max(starts, default=self._row.turn_start)

    def events_from(self, start: int = 0) -> list[Event]:
        """The events from that number on, whether stored yet or not."""
        if start >= self._stored:
            return self.play.events[start - self._stored :]
        stored = load_events(self._session, self._row.id, start)
        return stored[: self._stored - start] + self.play.events

    def save(self, now: datetime) -> None:
        """Put the new events on the chain, and store the state and the keys that follow."""
        if self.play.events:
            row, keyring = self._row, self.keyring
            row.turn_start = self.turn_start
            events = self.play.events
            seals = seal_with(self._session, row, events, self.play.state.started)
            append_events(self._session, row, events, now, keyring.random_bytes, seals)
            row.state = state_text(self.play.state)
            row.keys = keys_json(keyring.turn_keys, keyring.game_keys)

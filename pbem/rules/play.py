"""A change in progress: a copy of the state, and the events that have changed it so far."""

from typing import Any

from pbem.rules.dice import Chance, Keyring, commitment_of
from pbem.rules.events import Event, evolve
from pbem.rules.orders import BoardOrder
from pbem.rules.state import State


class Illegal(Exception):
    """An order that the rules forbid. The words for each code are in templates/illegal.txt.

    `fix` is the one likely correction, if there is one: the orders to put in its place.
    """

    def __init__(self, code: str, fix: tuple[BoardOrder, ...] | None = None, **facts: Any) -> None:
        super().__init__(code)
        self.code, self.fix, self.facts = code, fix, facts


class Play:
    def __init__(self, state: State, chance: Chance, salt: str = "") -> None:
        self.state = state.copy()
        self.chance = chance
        self.salt = salt
        self.events: list[Event] = []

    def emit(self, kind: str, **fields: Any) -> None:
        event = {"type": kind, "turn": self.state.turn} | fields
        evolve(self.state, event)
        self.events.append(event)

    def emit_secret(self, kind: str, seat: int, **fields: Any) -> None:
        self.emit(kind, seat=seat, seen_by=[seat], **fields)

    def commit_key(self, seat: int) -> None:
        self.emit("commit", seat=seat, commitment=self.chance.new_turn_key(seat))

    def reveal_key(self, seat: int) -> None:
        if key := self.chance.give_up_turn_key(seat):
            self.emit("reveal", seat=seat, commitment=commitment_of(key), key=key.hex())

    def commit_all_keys(self) -> None:
        self.emit("seal", commitment=self.chance.new_game_key())
        for seat in range(self.state.players):
            self.commit_key(seat)

    def finish(self, winners: list[int], ending: str) -> None:
        """End the game. Several winners share a draw; a game that was given up has none."""
        if self.state.stage == "turn":
            self.reveal_key(min(self.state.to_move))
        self.emit("finish", winners=winners, ending=ending)
        for key in self.chance.give_up_game_keys():
            self.emit("unseal", commitment=commitment_of(key), key=key.hex())


def scratch_play(state: State) -> Play:
    """For trying things out. It has none of the game's keys."""
    return Play(state, Keyring(bytes, {}, [bytes(32)]))

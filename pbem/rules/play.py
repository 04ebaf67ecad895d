"""A change in progress: a copy of the state, and the events that have changed it so far."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

from pbem.messages import Refused
from pbem.rules import events, variant
from pbem.rules.dice import Chance, Keyring, commitment_of
from pbem.rules.event import Event
from pbem.rules.orders import BoardOrder
from pbem.rules.state import Ending, Stage, State

Fields = ParamSpec("Fields")
MOST_ROLLS = 5_000
"""For a mail, for a turn that needs none, and for each plan in a round."""


class Illegal(Refused):
    """An order that the rules forbid. The words for each code are in templates/illegal.txt.

    `fix` is the one likely correction, if there is one: the orders to put in its place.
    """

    def __init__(self, code: str, fix: tuple[BoardOrder, ...] | None = None, **facts: Any) -> None:
        super().__init__(code, **facts)
        self.code, self.fix, self.facts = code, fix, facts


class OutOfRolls(Illegal):
    """An attack would go on, but the limit on rolls has been reached."""

    def __init__(self) -> None:
        super().__init__("roll-limit", most=MOST_ROLLS)


class Play:
    def __init__(self, state: State, chance: Chance, salt: str = "") -> None:
        self.state = state.copy()
        self.chance = chance
        self.salt = salt
        self.events: list[Event] = []
        self.rolls_made = 0
        self.rolls_left = MOST_ROLLS
        """Each turn that begins, and each plan of a round, has its own."""
        self._visibility = variant.of(state.options).visibility

    def add(
        self,
        kind: Callable[Concatenate[int, Fields], Event],
        *args: Fields.args,
        **fields: Fields.kwargs,
    ) -> None:
        """Let an event of that kind happen, in the present turn."""
        self.append(kind(self.state.turn, *args, **fields))

    def append(self, event: Event) -> None:
        self.events.append(self._visibility.happen(self.state, event))

    def emit(self, kind: str, **fields: Any) -> None:
        """`add`, for users' programs that spell an event as a record does."""
        self.append(events.from_json({"type": kind, "turn": self.state.turn} | fields))

    def emit_secret(self, kind: str, seat: int, **fields: Any) -> None:
        self.emit(kind, seat=seat, **fields)

    def commit_key(self, seat: int) -> None:
        self.add(events.KeyFixed, seat, self.chance.new_turn_key(seat))

    def reveal_key(self, seat: int) -> None:
        if key := self.chance.give_up_turn_key(seat):
            self.add(events.KeyShown, seat, commitment_of(key), key.hex())

    def commit_all_keys(self) -> None:
        """Fix new keys. Any plans go, since a key must be older than the salt that it meets."""
        state = self.state
        for seat in state.initiative:
            if seat not in state.to_move:
                self.add(events.PlanWithdrawn, seat, forced=True)
        self.add(events.GameKeyFixed, self.chance.new_game_key())
        for seat in range(state.players):
            self.commit_key(seat)

    def reveal_game_keys(self) -> None:
        for key in self.chance.give_up_game_keys():
            self.add(events.GameKeyShown, commitment_of(key), key.hex())

    def finish(self, winners: list[int], ending: Ending) -> None:
        """End the game. Several winners share a draw; a game that was given up has none."""
        if self.state.stage == Stage.TURN:
            for seat in self.state.initiative or sorted(self.state.to_move):
                self.reveal_key(seat)
        self.add(events.Finished, winners, ending)
        self.reveal_game_keys()


def scratch_play(state: State) -> Play:
    """For trying things out. It has none of the game's keys."""
    return Play(state, Keyring(bytes, {}, [bytes(32)]))

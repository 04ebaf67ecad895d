"""Reads a player's text, and accounts for each of its lines as its orders are checked and run."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from pbem.bots.driver import play_within_limit
from pbem.bots.planning import complete_plan
from pbem.letters.content import AnswerLine
from pbem.log import without_tokens
from pbem.messages import Message
from pbem.orders import Line, Order, read_orders, write_order
from pbem.orders.requests import Command
from pbem.orders.sentences import Asked, Situation, read_reply
from pbem.rules import turn_order
from pbem.rules.event import Event
from pbem.rules.moves import Fate, Result
from pbem.rules.orders import Attack, BoardOrder, End, Fortify
from pbem.rules.play import MOST_ROLLS
from pbem.rules.review import Review, review
from pbem.rules.state import Stage, State
from pbem.rules.view import view_of
from pbem.service.core.work import LoadedGame, is_planning, number_of
from pbem.service.games.submit import submit
from pbem.store.tables import Seat

AUTO, QUEUE = Command("auto"), Command("queue")


def read_lines(game: LoadedGame | None, text: str) -> Sequence[Line]:
    """Text in the strict language alone."""
    # Lines are echoed and relayed, and a token must never stand in a letter's body.
    text = without_tokens(text)
    if game is None:
        return read_orders(text, None).lines
    return read_orders(text, game.state.map, [seat.name for seat in game.players]).lines


def read_typed(
    game: LoadedGame | None, seat: Seat | None, text: str, today: date, asked: Asked = Asked.NOTHING
) -> Sequence[Line]:
    """What a person wrote: strict lines and plain sentences, read against their own view."""

    def read(next_round: bool) -> Sequence[Line]:
        situation = Situation(today, asked=asked)
        if game:
            names = [player.name for player in game.players]
            situation = replace(situation, map=game.state.map, players=names)
            if seat and seat.joined and seat.number is not None and game.state.started:
                state = state_at_their_turn(game.state, seat.number, next_round)
                view = view_of(state, seat.number)
                situation = replace(situation, view=view, ahead=state is not game.state)
        return read_reply(without_tokens(text), situation)

    lines = read(next_round=False)
    # Only the reading tells which round a plan is for.
    return read(True) if game and game.planning and QUEUE in likely_orders(*lines) else lines


def state_at_their_turn(state: State, seat: int, next_round: bool = False) -> State:
    """The state itself, or for a player who is waiting for a turn, as if that began now.

    `next_round` is for a queued plan, which waits whether or not its player may order now.
    """
    rule = turn_order.of(state.options)
    waits = (next_round and is_planning(state)) or not rule.may_order(state, seat)
    playing = state.stage == Stage.TURN and seat in state.alive()
    return rule.as_if_to_move(state, seat) if playing and waits else state


def likely_orders(*lines: Line) -> list[Order]:
    """The orders as they were typed, or else as they were probably meant."""
    return [order for line in lines for order in line.orders or line.correction or ()]


def as_proposal(orders: Sequence[Order]) -> list[str]:
    """The orders as a letter offers them. A message of several lines takes the rest, so is last."""
    return sorted(map(write_order, orders), key=lambda text: "\n" in text)


def is_a_move(order: Order) -> bool:
    """Whether only the player who is to move may give it."""
    return isinstance(order, BoardOrder) or order == AUTO


def ends_turn(orders: Sequence[Order]) -> bool:
    return any(isinstance(order, End | Fortify) or order == AUTO for order in orders)


class Account:
    """What becomes of each line of a text. Keys are indexes into the lines."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.errors: dict[int, Message | None] = {}
        self.results: dict[int, Result] = {}
        """For the lines that did not simply run."""
        self._orders: list[BoardOrder | None] = []
        """None stands for a line that could not be read."""
        self._line_of: list[int] = []
        self._auto_line = 0
        self.auto = False
        """The computer player is to play what the board orders leave."""
        for index, line in enumerate(lines):
            found: list[BoardOrder | None] = [
                o for o in likely_orders(line) if isinstance(o, BoardOrder)
            ]
            if line.mistake:
                self.errors[index] = line.mistake
                found = [None] if line.correction is None else found
            if self.auto and any(order not in (None, End()) for order in found):
                self.errors.setdefault(index, Message("after-auto"))
            elif self.auto and None not in found:
                continue
            if AUTO in likely_orders(line):
                self.auto, self._auto_line = True, index
            self._orders += found
            self._line_of += [index] * len(found)
        self.board = None if None in self._orders else [order for order in self._orders if order]
        """The board orders as they would run, corrected if need be. None if that is not known."""

    @property
    def moves(self) -> list[Order]:
        return [*(self.board or ()), *[AUTO] * self.auto]

    def check(self, state: State, seat: int) -> None:
        """Review the board orders without running them."""
        self._complete_plan(state, seat)
        self._note(review(state, seat, self._orders))

    def warn(self, state: State, seat: int) -> None:
        """`check` for queued orders. The board will have changed by then, so faults only warn."""
        # On a twin, since `auto` must stay in the queue, to plan for the board of its day.
        twin = Account(self.lines)
        twin.check(state, seat)
        faults = twin.errors.keys() - self.errors.keys()
        self.results |= {line: Result(reason=twin.errors[line]) for line in faults}

    def run(self, game: LoadedGame, seat: Seat, salt: str, because: Event | None = None) -> None:
        """Submit the moves, and note what became of each."""
        moment = game.state.turn, game.state.stage
        self._complete_plan(game.state, number_of(seat))
        outcome = submit(game, seat, self.board or (), salt, because)
        self._note(outcome.review)
        for index, result in zip(self._line_of, outcome.results, strict=False):
            if result.reason:
                self.results.setdefault(index, result)
        limit = outcome.roll_limit
        if self.auto and limit:
            self.results[self._auto_line] = Result(Fate.SKIPPED, Message("after-roll-limit"))
        elif self.auto and outcome.ran and moment == (game.state.turn, game.state.stage):
            submit_batch = partial(submit, game, seat, salt=salt)
            if limit := play_within_limit(game.state, number_of(seat), submit_batch):
                self.results[self._auto_line] = replace(limit, outcome=Fate.REDUCED)
        if limit:
            game.drafts.to(seat).tell("out-of-rolls", most=MOST_ROLLS)

    def set_fate(self, order: Order, fate: Fate) -> None:
        self.results |= {
            n: Result(fate) for n, line in enumerate(self.lines) if order in line.orders
        }

    def report(self, usual: Fate) -> list[AnswerLine]:
        """The lines as an answer shows them. `usual` is for those with nothing special to say."""
        return [self._report(index, line, usual) for index, line in enumerate(self.lines)]

    def _complete_plan(self, state: State, seat: int) -> None:
        """Put the computer player's orders in place of `auto`, as a plan is taken only whole."""
        if not (self.auto and is_planning(state)) or self.board is None:
            return
        # By identity, as two lines may hold equal orders.
        typed = dict(zip(map(id, self._orders), self._line_of, strict=True))
        self.board = complete_plan(view_of(state.while_planning(seat), seat), self.board)
        self._line_of = [typed.get(id(order), self._auto_line) for order in self.board]
        self._orders, self.auto = [*self.board], False

    def _note(self, checked: Review) -> None:
        for place, problem in checked.problems.items():
            self.errors.setdefault(self._line_of[place], problem)
        if None not in self._orders:
            self.board = checked.correction if checked.problems else checked.orders
        if any(self._is_guessed_twice(*problem) for problem in checked.problems.items()):
            self.board = None

    def _is_guessed_twice(self, place: int, problem: Message) -> bool:
        """Whether an attack was misspelt and is illegal even so. To mend both would invent one."""
        misread = self.lines[self._line_of[place]].mistake is not None
        return misread and isinstance(self._orders[place], Attack) and problem.code != "unplaced"

    def _report(self, index: int, line: Line, usual: Fate) -> AnswerLine:
        understood = ", ".join(write_order(order).partition("\n")[0] for order in line.orders)
        shown = AnswerLine(line.number, line.text, Fate.IGNORED, None, understood, line.plain)
        if index in self.errors:
            return replace(shown, outcome=Fate.ERROR, reason=self.errors[index])
        if usual == Fate.QUEUED and not any(map(is_a_move, line.orders)):
            usual = Fate.RAN
        result = self.results.get(index, Result())
        fate = usual if result.outcome == Fate.RAN else result.outcome
        return shown if line.is_chat else replace(shown, outcome=fate, reason=result.reason)

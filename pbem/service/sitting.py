"""A transaction's work in progress: the games that it has locked, and the letters that it owes."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from pbem.errors import UserError
from pbem.files import suggest
from pbem.letters.content import Answer, Kind, Notice
from pbem.rules.dice import Keyring
from pbem.rules.events import Event
from pbem.rules.options import Options
from pbem.rules.play import Play
from pbem.rules.state import State
from pbem.service.deadlines.clock import Clock, Timer
from pbem.service.people import NEUTRAL
from pbem.service.server import Server
from pbem.store.event_log import append_events, load_events
from pbem.store.game_columns import keys_json, read_keys, state_text
from pbem.store.tables import Game, Letter, Person, Seat

BEGINS_A_STINT = ("turn", "phase", "ask", "rollback")
TO_ALL, TO_NOBODY = -1, -2
"""Where plain words in reply to a message go, if not to a seat number."""

_GAME = select(Game).where(Game.id == bindparam("id")).execution_options(populate_existing=True)
# FOR NO KEY UPDATE, so that arriving mail can still be tagged with the game.
_GAME_WHEN_FREE = _GAME.with_for_update(key_share=True)
_GAME_IF_FREE = _GAME.with_for_update(key_share=True, skip_locked=True)
_SEATS = (
    select(Seat, Person)
    .outerjoin(Person)
    .where(Seat.game_id == bindparam("game"))
    .order_by(col(Seat.id))
    .execution_options(populate_existing=True)
)


@dataclass
class Draft:
    """The one letter that a reader gets from this transaction. Everything for them goes in it."""

    kind: Kind = "info"
    notices: list[Notice] = field(default_factory=list)
    shows_board: bool = False
    needed: bool = False
    """It goes even to a reader who asked for only what needs them."""
    personal: bool = False
    """It goes even to a reader who is out of the game."""
    answer: Answer | None = None
    topics: list[Literal["help", "rules", "history"]] = field(default_factory=list)
    proposal: list[str] = field(default_factory=list)
    confirms: bool = False
    answers_to: int | None = None
    files: list[tuple[str, str, bytes]] = field(default_factory=list)
    """Name, content type and content."""
    once_saved: dict[str, Callable[[], None]] = field(default_factory=dict)
    """What adds to the letter after all of this transaction's events are on the chain."""
    in_reply_to: str | None = None
    address: str | None = None
    """Where it goes, if not to the reader's usual address."""
    campaign_id: int | None = None

    def tell(self, code: str, words: str = "", /, **facts: Any) -> None:
        self.notices.append(Notice(code, facts, words))


class Work:
    """Made by transaction.working, which also finishes it."""

    def __init__(self, server: Server, session: Session) -> None:
        self.server, self.session, self.now = server, session, server.now()
        self.sittings: dict[int, Sitting] = {}

    def sit(self, game_id: int) -> "Sitting":
        """Lock a game, waiting for it if need be."""
        sitting = self.try_to_sit(game_id, wait=True)
        assert sitting
        return sitting

    def try_to_sit(self, game_id: int, wait: bool = False) -> "Sitting | None":
        if game_id not in self.sittings:
            query = _GAME_WHEN_FREE if wait else _GAME_IF_FREE
            game = self.session.exec(query, params={"id": game_id}).first()
            if game is None:
                return None
            self.sittings[game_id] = Sitting(self, game)
        return self.sittings[game_id]

    def sit_named(self, name: str) -> "Sitting":
        return self.sit(find_game(self.session, name).id)

    def look_at(self, name: str) -> "Sitting":
        """A game to read. It is not locked, and changes to it are not saved."""
        return Sitting(self, find_game(self.session, name))


@contextmanager
def looking(server: Server) -> Iterator[Work]:
    """Work that only reads."""
    with server.database.read() as session:
        yield Work(server, session)


def find_game(session: Session, name: str) -> Game:
    game = session.exec(select(Game).where(Game.lower_name == name.strip().lower())).first()
    if game is None:
        names = session.exec(select(Game.name).order_by(col(Game.id).desc()).limit(1000)).all()
        raise UserError(f"There is no game called {name!r:.60}. {suggest(name, names)}")
    return game


class Sitting:
    """One game, loaded."""

    def __init__(self, work: Work, game: Game) -> None:
        self.work, self.game = work, game
        self.server, self.session, self.now = work.server, work.session, work.now
        rows = self.session.exec(_SEATS, params={"game": game.id}).all()
        self.seats = [seat for seat, _ in rows]
        self.people = {person.id: person for _, person in rows if person}
        board, self.art = self.server.stored_map(self.session, game.map_digest)
        self.keyring = Keyring(self.server.random_bytes, *read_keys(game.keys))
        state = State.from_json(board, Options.from_json(game.options), json.loads(game.state))
        self.play = Play(state, self.keyring)
        self.clock = Clock(**game.clock)
        self.timer = Timer(**json.loads(json.dumps(game.timer))) if game.timer else None
        self.length_before = game.length
        self.alive_before = state.alive()
        self.finished_before = game.status == "finished"
        self.drafts: dict[int, Draft] = {}
        self.ruled = False
        """Whether the host has made a ruling, of which everyone must hear."""
        self.silent = False
        self.held_up = False
        """Whether the deadline has passed, but may not be enforced yet."""

    @property
    def state(self) -> State:
        return self.play.state

    @property
    def players(self) -> list[Seat]:
        """By seat number."""
        seated = (seat for seat in self.seats if seat.number is not None)
        return sorted(seated, key=lambda seat: seat.number or 0)

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.players] + [NEUTRAL] * (self.state.neutral is not None)

    @property
    def movers(self) -> list[Seat]:
        return [seat for seat in self.players if seat.number in self.state.to_move]

    @property
    def humans(self) -> list[Seat]:
        """The people who are still playing."""
        alive = self.state.alive()
        return [seat for seat in self.players if seat.role == "player" and seat.number in alive]

    @property
    def length(self) -> int:
        return self.length_before + len(self.play.events)

    @property
    def stint_event(self) -> int | None:
        """The index in play.events of the last event to begin a turn or a phase."""
        events = self.play.events
        starts = (n for n in reversed(range(len(events))) if events[n]["type"] in BEGINS_A_STINT)
        return next(starts, None)

    @property
    def stint(self) -> int:
        index = self.stint_event
        return self.game.stint if index is None else self.length_before + index

    def person(self, seat: Seat) -> Person | None:
        return self.people.get(seat.person_id or 0)

    def seat_named(self, name: str) -> Seat:
        wanted = " ".join(name.split()).casefold()
        for seat in self.players:
            if seat.name.casefold() == wanted:
                return seat
        hint = suggest(name, (seat.name for seat in self.players))
        raise UserError(f"{self.game.name} has no player called {name!r:.60}. {hint}")

    def events_from(self, start: int = 0) -> list[Event]:
        """The stored events from that one on, and those of this sitting."""
        if start >= self.length_before:
            return self.play.events[start - self.length_before :]
        stored = load_events(self.session, self.game.id, start)
        return stored[: self.length_before - start] + self.play.events

    def draft(self, seat: Seat) -> Draft:
        return self.drafts.setdefault(seat.id, Draft())

    def announce(
        self,
        code: str,
        words: str = "",
        /,
        *,
        needed: bool = False,
        but: Seat | None = None,
        **facts: Any,
    ) -> None:
        for seat in self.seats:
            if seat is not but:
                self.draft(seat).tell(code, words, **facts)
                self.draft(seat).needed |= needed

    def redirect_answers(self, numbers: Mapping[int | None, int | None]) -> None:
        """Keep answers to private messages going to who spoke, or nowhere, as seats change."""
        query = select(Letter).where(Letter.game_id == self.game.id, col(Letter.answers_to) >= 0)
        messages: list[Letter | Draft] = [*self.session.exec(query), *self.drafts.values()]
        for message in messages:
            if message.answers_to not in (None, TO_ALL):
                number = numbers.get(message.answers_to)
                message.answers_to = TO_NOBODY if number is None else number

    def save(self) -> None:
        game, keyring = self.game, self.keyring
        game.timer = vars(self.timer).copy() if self.timer else {}
        if not self.play.events:
            return
        game.stint = self.stint
        append_events(self.session, game, self.play.events, self.now, self.server.random_bytes)
        game.state = state_text(self.state)
        game.keys = keys_json(keyring.turn_keys, keyring.game_keys)


def number_of(seat: Seat) -> int:
    assert seat.number is not None, "a spectator has no seat number"
    return seat.number

"""A unit of work, and the games that it has loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from pbem.errors import Invalid, UserError, nearest
from pbem.files import suggest
from pbem.record.holders import Holders
from pbem.rules import turn_order
from pbem.rules.options import Options
from pbem.rules.state import Stage, State
from pbem.service.core.clock import Clock
from pbem.service.core.drafts import Drafts
from pbem.service.core.game_log import GameLog
from pbem.service.core.holders import former_holders
from pbem.service.core.outages import Span, counts_from
from pbem.service.core.seated import SeatedGame
from pbem.service.core.server import Server
from pbem.service.core.stored_outages import outages_of
from pbem.service.core.timer import Timer
from pbem.store.late_lock import late_lock
from pbem.store.statuses import Role
from pbem.store.tables import Game, Person, Seat

_GAME = select(Game).where(Game.id == bindparam("id")).execution_options(populate_existing=True)
# FOR NO KEY UPDATE, so that arriving mail can still be tagged with the game.
_GAME_WHEN_FREE = _GAME.with_for_update(key_share=True)
_GAME_IF_FREE = _GAME.with_for_update(key_share=True, skip_locked=True)
_VERSION = select(Game.version, Game.nudged, Game.wake_at).where(Game.id == bindparam("id"))
_SEATS = (
    select(Seat, Person)
    .outerjoin(Person)
    .where(Seat.game_id == bindparam("game"))
    .order_by(col(Seat.id))
    .execution_options(populate_existing=True)
)


class UnitOfWork:
    """One database transaction, at one moment. `transaction` opens and closes those that write."""

    def __init__(self, server: Server, session: Session) -> None:
        self.server, self.session, self.now = server, session, server.now()
        self.games: dict[int, LoadedGame] = {}

    def lock_game(self, game_id: int) -> "LoadedGame":
        """Lock a game, waiting for it if need be."""
        game = self.try_lock_game(game_id, wait=True)
        assert game
        return game

    def try_lock_game(self, game_id: int, wait: bool = False) -> "LoadedGame | None":
        """Lock and load a game. None if another worker has it."""
        if game_id not in self.games:
            lock = late_lock(self.session)
            if lock and wait and ("game", game_id) not in lock.reserved:
                lock.hold()
            elif not reserve_game(self.session, game_id):
                return None
            query = _GAME_WHEN_FREE if wait else _GAME_IF_FREE
            row = self.session.exec(query, params={"id": game_id}).first()
            if row is None:
                return None
            self.games[game_id] = LoadedGame(self, row)
        return self.games[game_id]

    def lock_game_named(self, name: str) -> "LoadedGame":
        return self.lock_game(find_game(self.session, name).id)

    def read_game(self, name: str) -> "LoadedGame":
        """A game to read. It is not locked, and changes to it are not saved."""
        return LoadedGame(self, find_game(self.session, name))


def reserve_game(session: Session, game_id: int) -> bool:
    """On SQLite, keep a game from this process's other workers. False if one has it."""
    lock = late_lock(session)
    return lock is None or lock.reserve(("game", game_id), _VERSION, {"id": game_id})


@contextmanager
def read_only(server: Server) -> Iterator[UnitOfWork]:
    """A unit of work that only reads."""
    with server.database.read() as session:
        yield UnitOfWork(server, session)


def find_game(session: Session, name: str) -> Game:
    game = session.exec(select(Game).where(Game.lower_name == name.strip().lower())).first()
    if game is None:
        names = session.exec(select(Game.name).order_by(col(Game.id).desc()).limit(1000)).all()
        raise UserError(f"There is no game called {name!r:.60}. {suggest(name, names)}")
    return game


class LoadedGame(SeatedGame):
    """A game's rows as objects. Its events are in `log`, and the letters it owes in `drafts`."""

    def __init__(self, work: UnitOfWork, row: Game) -> None:
        self.work, self.row = work, row
        self.server, self.session, self.now = work.server, work.session, work.now
        seated = self.session.exec(_SEATS, params={"game": row.id}).all()
        self.seats = [seat for seat, _ in seated]
        self.people = {person.id: person for _, person in seated if person}
        self.log = GameLog(self.server, self.session, row)
        self.play = self.log.play
        self.clock = Clock(**row.clock)
        self.timer = Timer.from_json(row.timer) if row.timer else None
        self.drafts = Drafts(self.seats)
        self.finished_before = row.finished

    @cached_property
    def outages(self) -> list[Span]:
        """Those that may count for the game, as they stood when they were first asked for."""
        return outages_of(self.session, self.row.id, counts_from(self.row) or self.now)

    @property
    def art(self) -> bytes:
        """The map's drawing."""
        return self.server.stored_map(self.session, self.row.map_digest)[1]

    @property
    def state(self) -> State:
        return self.play.state

    def holders(self) -> Holders:
        """The names through the game's past, for telling of events."""
        return Holders(self.names, former_holders(self.session, self.row.id))

    @property
    def movers(self) -> list[Seat]:
        return [seat for seat in self.players if seat.number in self.state.to_move]

    @property
    def planning(self) -> bool:
        """Whether board orders now make a plan for a round that is played together."""
        return is_planning(self.state)

    def has_a_plan(self, seat: Seat) -> bool:
        return seat.number in self.state.plans_in()

    def may_order(self, seat: Seat) -> bool:
        """Whether the seat is to move, or has a plan that it may still replace."""
        rule = turn_order.of(self.state.options)
        return seat.number is not None and rule.may_order(self.state, seat.number)

    @property
    def humans(self) -> list[Seat]:
        """The people who are still playing."""
        alive = self.state.alive()
        return [seat for seat in self.players if seat.role == Role.PLAYER and seat.number in alive]

    def is_in(self, seat: Seat) -> bool:
        """Whether the seat has not been eliminated. Before the start, every seat is in."""
        return not self.state.started or seat.number in self.state.alive()

    def reader(self, seat: Seat) -> int | None:
        """Whose view the seat's letters show. One that was given up sees no more secrets."""
        return None if seat.role == Role.VACANT or not seat.joined else seat.number

    def team_name(self, seat: Seat) -> str | None:
        teams = self.state.options.teams
        return teams[seat.number] if teams and seat.number is not None else None

    def allies(self, seat: Seat) -> list[Seat]:
        """The others in the seat's team, the eliminated too."""
        team = () if seat.number is None else self.state.options.team_of(seat.number)
        return [other for other in self.players if other.number in team and other is not seat]

    def set_options(self, options: Options) -> None:
        """Only before the start, since the first event fixes them."""
        assert not self.log.length
        self.row.options = options.to_json()
        self.log = GameLog(self.server, self.session, self.row)
        self.play = self.log.play

    def person(self, seat: Seat) -> Person | None:
        return self.people.get(seat.person_id or 0)

    def seat_named(self, name: str) -> Seat:
        wanted = " ".join(name.split()).casefold()
        for seat in self.players:
            if seat.name.casefold() == wanted:
                return seat
        names = [seat.name for seat in self.players]
        raise Invalid(
            "no-such-player",
            game=self.row.name,
            text=name,
            near=nearest(name, names),
            choices=names,
        )

    def save(self) -> None:
        self.row.timer = self.timer.to_json() if self.timer else {}
        self.log.save(self.now)
        self.row.version += 1


def is_planning(state: State) -> bool:
    return state.options.together and state.stage == Stage.TURN


def number_of(seat: Seat) -> int:
    assert seat.number is not None, "a spectator has no seat number"
    return seat.number

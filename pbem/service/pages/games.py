"""A game as one visitor may see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlmodel import col, select

from pbem.letters.content import Content, Kind
from pbem.orders import Order
from pbem.orders.limits import MAX_MESSAGE_LENGTH
from pbem.orders.requests import Command, Set
from pbem.rules.event import Event
from pbem.rules.history import replay
from pbem.rules.view import View, events_seen, view_of
from pbem.service.core import prepared_maps
from pbem.service.core.forms import Form
from pbem.service.core.game_log import MOVES_ON
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.games import remarks
from pbem.service.games.lines import likely_orders, read_lines, state_at_their_turn
from pbem.service.games.reports import is_away, view_json
from pbem.service.games.snapshots import snapshot_of
from pbem.service.incoming.offers import has_lapsed
from pbem.store.campaign_tables import Campaign, Fixture
from pbem.store.statuses import GameStatus, Role
from pbem.store.tables import Game, Letter, Person, Seat
from pbem.writing.contents import facts_of

_FINISHED_LISTED = 20
_LIVE_LISTED = 200


@dataclass(frozen=True)
class Offer:
    orders: Sequence[str]
    by_mail_only: bool


@dataclass(frozen=True)
class GamePage:
    """All that the page is made from. Nothing in it is secret from its reader."""

    content: Content
    """As for a letter. Its story is what has happened since the reader last moved."""
    before: View | None
    """The reader's view where that story starts."""
    at_their_turn: View | None
    """A living player's view, as if their turn began now if they are waiting for it."""
    art: bytes
    view_json: dict[str, Any] | None
    seat: Seat | None
    may_order: bool
    """Board orders would run now. Otherwise a player can only queue them."""
    away_until: datetime | None
    offer: Offer | None
    form: Form | None
    campaign: Campaign | None


def visit(
    work: UnitOfWork, name: str, person: Person | None
) -> tuple[LoadedGame, Seat | None] | None:
    """The game and the visitor's place in it. None if there is no such game for them."""
    row = work.session.exec(select(Game).where(Game.lower_name == name.lower())).first()
    if row is None:
        return None
    seats: Sequence[Seat] = ()
    if person:
        theirs = select(Seat).where(Seat.game_id == row.id, Seat.person_id == person.id)
        seats = [seat for seat in work.session.exec(theirs) if _has_a_place(seat, row)]
    if not (seats or row.public):
        return None
    return LoadedGame(work, row), min(seats, key=lambda seat: seat.number is None, default=None)


def _has_a_place(seat: Seat, game: Game) -> bool:
    """Whoever gave their seat up sees the game again once it is over, as by mail."""
    played = game.finished and seat.joined and seat.number is not None
    return seat.role != Role.VACANT or played


def game_page(game: LoadedGame, seat: Seat | None) -> GamePage:
    state, person = game.state, game.person(seat) if seat else None
    reader = game.reader(seat) if seat else None
    events = game.log.events_from()
    start = _story_start(game, events, seat if reader is not None else None)
    then = replay(state.map, state.options, events[:start])
    if not then.started:
        start = 0  # The deal is part of the story, as there is no view of it before play begins.
    content = Content(
        Kind.STATUS,
        reader=seat.name if seat else "",
        timezone=(person and person.timezone) or game.clock.timezone,
        now=game.now,
        game=facts_of(
            snapshot_of(game), state, prepared_maps.load(game.server, game.row.map_digest)
        ),
        view=view_of(state, reader) if state.started else None,
        story=events_seen(state, reader, events[start:]),
        talk=remarks.seen_by(game, seat, MAX_MESSAGE_LENGTH),
    )
    letter = _letter_with_offer(game, seat) if seat else None
    offer = None
    if letter and letter.proposal:
        offer = Offer(letter.proposal.split("\n"), _is_for_mail(game, letter))
        letter = None if offer.by_mail_only else letter
    at_their_turn = None
    if (
        game.row.playing
        and reader is not None
        and state.started
        and game.is_in(game.players[reader])
    ):
        at_their_turn = view_of(state_at_their_turn(state, reader), reader)
    its_campaign = select(Campaign).join(Fixture).where(Fixture.game_id == game.row.id)
    return GamePage(
        content,
        before=view_of(then, reader) if then.started else None,
        at_their_turn=at_their_turn,
        art=game.art,
        view_json=view_json(game, seat) if state.started else None,
        seat=seat,
        may_order=bool(seat and reader is not None and game.row.playing and game.may_order(seat)),
        away_until=seat.away_until if seat and is_away(game, seat) else None,
        offer=offer,
        form=_form(game, seat, letter) if seat else None,
        campaign=game.session.exec(its_campaign).first(),
    )


def _story_start(game: LoadedGame, events: Sequence[Event], seat: Seat | None) -> int:
    """The start of the reader's last turn or round, but no more than two rounds ago."""
    starts = [number for number, event in enumerate(events) if isinstance(event, MOVES_ON)]
    a_round = 1 if game.state.options.together else max(1, len(game.state.alive()))
    recent = starts[-(a_round * (2 if seat else 1) + 1) :]
    if seat is None or not recent:
        return next(iter(recent), 0)
    # The turn in progress is told along with what led to it.
    own = (start for start in recent[:-1] if start < seat.acted_at)
    begun_now = seat.acted_at > recent[-1]
    return max(
        seat.since, recent[-(a_round + 1) :][0] if begun_now else max(own, default=recent[0])
    )


def _letter_with_offer(game: LoadedGame, seat: Seat) -> Letter | None:
    """The newest letter of this turn to which a `yes` would mean something."""
    theirs = Letter.game_id == game.row.id, Letter.seat_id == seat.id
    query = select(Letter).where(*theirs, Letter.person_id == seat.person_id)
    query = query.where(Letter.turn_start == game.row.turn_start, col(Letter.proposal) != "")
    query = query.where(col(Letter.asks_about).is_(None), Letter.kind != Kind.MESSAGE)
    letter = game.session.exec(query.order_by(col(Letter.id).desc()).limit(1)).first()
    return letter if letter and not has_lapsed(letter, game.now, game, seat) else None


def _is_for_mail(game: LoadedGame, letter: Letter) -> bool:
    """Whether it asks about something that a stolen cookie must not be able to do."""
    orders = likely_orders(*read_lines(game, letter.proposal or ""))
    return letter.confirms and any(map(_gives_everything_up, orders))


def _gives_everything_up(order: Order) -> bool:
    moves_house = isinstance(order, Set) and order.key == "address"
    return moves_house or order in (Command("resign"), Command("unsubscribe"))


def _form(game: LoadedGame, seat: Seat, offer: Letter | None) -> Form:
    row = game.row
    return Form(
        id=game.server.new_salt(),
        seat_id=seat.id,
        turn=game.state.turn,
        turn_start=row.turn_start,
        told_to=row.length,
        deadline=game.deadline,
        made_at=game.now,
        offer=offer.ref if offer else None,
    )


@dataclass(frozen=True)
class Listed:
    """One line of a person's list of games."""

    name: str
    status: str
    invited: bool
    moves: bool
    movers: Sequence[str]
    deadline: datetime | None
    round: int
    plays: bool
    is_out: bool
    winners: Sequence[str]


def games_of(work: UnitOfWork, person: Person) -> list[Listed]:
    """Their games, the most pressing first."""
    theirs = select(Game.name).where(
        col(Game.id).in_(select(Seat.game_id).where(Seat.person_id == person.id))
    )
    live = theirs.where(Game.status != GameStatus.FINISHED).order_by(col(Game.deadline))
    over = theirs.where(Game.status == GameStatus.FINISHED).order_by(col(Game.finished_at).desc())
    names = [
        *work.session.exec(live.limit(_LIVE_LISTED)),
        *work.session.exec(over.limit(_FINISHED_LISTED)),
    ]
    visits = filter(None, (visit(work, name, person) for name in names))
    listed = [_listed(game, seat) for game, seat in visits if seat]
    return sorted(listed, key=_pressure)


def _listed(game: LoadedGame, seat: Seat) -> Listed:
    row, state = game.row, game.state
    return Listed(
        name=row.name,
        status=row.status,
        invited=not (seat.joined or row.finished),
        moves=row.playing and seat.joined and seat in game.movers,
        movers=[mover.name for mover in game.movers],
        deadline=game.deadline if row.playing or row.inviting else None,
        round=state.round if state.turn else 0,
        plays=seat.number is not None,
        is_out=seat.number is not None and not game.is_in(seat),
        winners=[game.names[winner] for winner in state.winners],
    )


def _pressure(game: Listed) -> tuple[bool, bool, bool, float]:
    due = game.deadline.timestamp() if game.deadline else float("inf")
    return not game.moves, not game.invited, game.status == GameStatus.FINISHED, due

"""Keeps the names of those who held a seat before its present holder."""

from collections import defaultdict

from sqlmodel import Session, col, select

from pbem.record.format import RecordedHolder
from pbem.store.tables import FormerHolder, Game, Seat


def keep_holder(session: Session, game: Game, seat: Seat, until: int) -> FormerHolder:
    """Note who has held the seat, before it changes hands."""
    former = FormerHolder(
        game_id=game.id, seat_id=seat.id, person_id=seat.person_id, name=seat.name, until=until
    )
    session.add(former)
    game.sealed = False
    return former


def former_holders(session: Session, game_id: int) -> dict[int, list[RecordedHolder]]:
    """By the seat's number, oldest first. An invitee of whom no event tells is left out."""
    columns = select(Seat.number, FormerHolder.name, FormerHolder.until, FormerHolder.ruled)
    query = columns.join(Seat, col(Seat.id) == FormerHolder.seat_id).where(
        FormerHolder.game_id == game_id, FormerHolder.until > 0
    )
    found = defaultdict(list)
    for number, name, until, ruled in session.exec(query.order_by(col(FormerHolder.id))):
        if number is not None:
            found[number].append(RecordedHolder(name=name, until=until, ruled=ruled))
    return dict(found)

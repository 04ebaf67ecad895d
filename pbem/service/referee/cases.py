"""Lists the cases that players have opened, and closes them."""

from typing import Any

from sqlmodel import Session, col, select

from pbem.errors import HostError
from pbem.service.core.timer import Cause
from pbem.service.core.work import find_game
from pbem.service.games.reports import iso
from pbem.service.referee.ruling import Ruling
from pbem.store.tables import Dispute, FormerHolder, Game, Seat

LARGEST_ID = 2**31 - 1


def find_case(session: Session, number: int) -> Dispute:
    case = session.get(Dispute, number) if 0 < number <= LARGEST_ID else None
    if case is None:
        raise HostError("no-such-case", number=number)
    return case


def game_of(session: Session, number: int) -> str:
    return session.get_one(Game, find_case(session, number).game_id).name


def list_cases(session: Session, game: str | None, closed_too: bool) -> list[dict[str, Any]]:
    query = select(Dispute).order_by(col(Dispute.id))
    if game:
        query = query.where(Dispute.game_id == find_game(session, game).id)
    if not closed_too:
        query = query.where(col(Dispute.resolved_at).is_(None))
    return [case_json(session, case) for case in session.exec(query).all()]


def case_json(session: Session, case: Dispute) -> dict[str, Any]:
    return {
        "case": case.id,
        "game": session.get_one(Game, case.game_id).name,
        "player": _disputer(session, case),
        "turn": case.turn,
        "text": case.text,
        "status": "closed" if case.resolved_at else "open",
        "opened": iso(case.opened_at),
        "hold_until": iso(case.hold_until),
        "resolved": iso(case.resolved_at),
        "resolution": case.resolution,
    }


def _disputer(session: Session, case: Dispute) -> str:
    seat = session.get_one(Seat, case.seat_id)
    if case.length >= seat.since:
        return seat.name
    earlier = select(FormerHolder.name).where(
        FormerHolder.seat_id == seat.id, FormerHolder.until > case.length
    )
    name = session.exec(earlier.order_by(col(FormerHolder.id))).first()
    return name or f"the player before {seat.name}"


def resolve(ruling: Ruling, number: int) -> None:
    """Close a case, and lift its hold on the clock."""
    game, row, now = ruling.game, ruling.game.row, ruling.game.now
    case = find_case(game.session, number)
    if case.resolved_at:
        raise HostError("closed-already", number=number, at=case.resolved_at)
    case.resolved_at, case.resolution = now, ruling.reason
    seat, player = game.session.get_one(Seat, case.seat_id), _disputer(game.session, case)
    ruling.say("case-closed", number=number, player=player)
    was_held = row.held_until is not None and row.held_until > now
    if was_held:
        still_open = select(Dispute.hold_until).where(
            Dispute.game_id == row.id, col(Dispute.resolved_at).is_(None)
        )
        holds = [until for until in game.session.exec(still_open) if until and until > now]
        if (held_until := max(holds, default=None)) != row.held_until:
            if game.timer:
                game.timer.cut_short(now.timestamp(), Cause.HOLD)
            row.held_until = held_until
        ruling.say("hold-changed", until=held_until)
    released = was_held and row.held_until is None
    # The event names a seat, which would point to the wrong person if that has changed hands.
    theirs = seat if case.length >= seat.since else None
    ruling.record("resolve", seat=theirs, case=number, player=player, released=released)
    if theirs and seat.joined:
        game.drafts.to(seat).personal = True

"""Who in a game is not getting its letters."""

from collections.abc import Iterator

from sqlmodel import col, select

from pbem.service.core.work import LoadedGame
from pbem.store.statuses import CAME_BACK, LetterStatus, PersonStatus, Role
from pbem.store.tables import Letter, Seat


def unreachable(game: LoadedGame) -> Iterator[dict[str, str]]:
    """Each such person's name and address, why, and what the server said."""
    for seat in game.seats:
        person = game.person(seat)
        if person is None or person.status == PersonStatus.ERASED:
            continue
        if not person.gets_mail:
            trouble: tuple[str, str] | None = (person.status, "")
        else:
            trouble = None if seat.role == Role.VACANT else _trouble(game, seat, person.address)
        if trouble:
            why, detail = trouble
            yield {"name": seat.name, "address": person.address, "why": why, "detail": detail}


def _trouble(game: LoadedGame, seat: Seat, address: str) -> tuple[str, str] | None:
    """What became of the last letter that was tried, unless it left and stayed away."""
    tried = select(Letter).where(Letter.game_id == seat.game_id, Letter.seat_id == seat.id)
    tried = tried.where(Letter.recipient == address, col(Letter.attempts) > 0)
    letter = game.session.exec(tried.order_by(col(Letter.id).desc()).limit(1)).first()
    if letter is None:
        return None
    detail = letter.detail or ""
    if letter.status == LetterStatus.QUEUED:
        return "refused", detail
    failed = letter.status in (LetterStatus.BOUNCED, LetterStatus.FAILED)
    return ("bounced", detail) if failed or detail.startswith(CAME_BACK) else None

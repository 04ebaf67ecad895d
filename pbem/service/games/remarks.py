"""The talk of a game, stored so that `history` can show it. It is no part of the game's events."""

from collections.abc import Sequence

from sqlmodel import col, or_, select

from pbem.letters.content import Said
from pbem.orders.words import shorten
from pbem.service.core.work import LoadedGame
from pbem.store.tables import Recipient, Remark, Seat

MOST_SHOWN = 30
LONGEST_SHOWN = 500


def keep(game: LoadedGame, speaker: Seat, text: str, private_to: Sequence[Seat]) -> None:
    """Store a message. With nobody in `private_to`, it was for everyone."""
    remark = Remark(
        game_id=game.row.id,
        person_id=_person_in(speaker),
        name=speaker.name,
        turn=game.state.turn,
        said_at=game.now,
        private=bool(private_to),
        text=text,
    )
    game.session.add(remark)
    game.session.flush()
    game.session.add_all(
        Recipient(remark_id=remark.id, person_id=_person_in(seat), name=seat.name)
        for seat in private_to
    )


def _person_in(seat: Seat) -> int:
    assert seat.person_id is not None, "a computer player neither talks nor listens"
    return seat.person_id


def seen_by(game: LoadedGame, seat: Seat | None, longest: int = LONGEST_SHOWN) -> list[Said]:
    """The latest messages that the seat's present holder, or the public, may see, oldest first."""
    if seat and not seat.joined:
        return []
    reader = seat.person_id if seat else None
    got_it = select(Recipient).where(
        Recipient.remark_id == Remark.id, Recipient.person_id == reader
    )
    visible = select(Remark).where(
        Remark.game_id == game.row.id,
        or_(~col(Remark.private), Remark.person_id == reader, got_it.exists()),
    )
    latest = game.session.exec(visible.order_by(col(Remark.id).desc()).limit(MOST_SHOWN)).all()
    of_these = col(Recipient.remark_id).in_([remark.id for remark in latest])
    recipients = game.session.exec(select(Recipient).where(of_these)).all()
    return [
        Said(
            remark.turn,
            remark.name,
            to=sorted(one.name for one in recipients if one.remark_id == remark.id),
            text=shorten(remark.text, longest),
        )
        for remark in reversed(latest)
    ]

"""What the inbox asks the server about its reader, since letters say it only in prose."""

from typing import Any

from sqlmodel import col, select

from pbem.service.core.logins import new_login
from pbem.service.core.server import Server
from pbem.service.core.work import UnitOfWork, read_only
from pbem.service.incoming.offers import has_lapsed
from pbem.service.pages.signing_in import signed_in
from pbem.service.transaction import transaction
from pbem.store.tables import Game, Letter, Person

_NEWCOMER = select(Person).order_by(col(Person.id)).limit(1)


def state_of(server: Server) -> dict[str, Any]:
    """Whether the game is over, whether they unsubscribed, and which letters take a `yes`."""
    with read_only(server) as work:
        person, game = work.session.exec(_NEWCOMER).one(), work.read_game(_newest_game(work))
        seat = next((seat for seat in game.seats if seat.person_id == person.id), None)
        offers = select(Letter).where(Letter.game_id == game.row.id, col(Letter.proposal) != "")
        return {
            "over": game.row.finished,
            "unsubscribed": not person.gets_mail,
            "offers": [
                letter.message_id
                for letter in work.session.exec(offers)
                if not has_lapsed(letter, work.now, game, seat)
            ],
        }


def sign_in(server: Server, cookie: str | None) -> tuple[str, str]:
    """A cookie for the web page, and the path of the board."""
    with transaction(server) as work:
        # One that still holds is kept, as the forms in other tabs are tied to it.
        if not (cookie and signed_in(work, cookie)):
            cookie = new_login(work, work.session.exec(_NEWCOMER).one())
        return cookie, f"/games/{_newest_game(work)}"


def _newest_game(work: UnitOfWork) -> str:
    """After `rematch` there is more than one."""
    return work.session.exec(select(Game.name).order_by(col(Game.id).desc()).limit(1)).one()

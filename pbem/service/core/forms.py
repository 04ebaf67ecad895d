"""Orders from the web page are stored as mail. The page stands in for the letter answered."""

from datetime import datetime

from pydantic import BaseModel
from sqlmodel import Session

from pbem.letters.content import Kind
from pbem.service.core import tokens
from pbem.store.tables import Letter, Mail


class Form(BaseModel):
    """What a page showed when its form was made."""

    id: str
    seat_id: int | None = None
    turn: int = 0
    turn_start: int = 0
    told_to: int = 0
    deadline: datetime | None = None
    made_at: datetime
    offer: str | None = None
    """The ref of the letter whose offer it showed."""


def answered_letter(session: Session, mail: Mail) -> Letter | None:
    """The letter that a mail answers, unless it has been pruned. A page's is not stored."""
    if mail.form is None:
        return tokens.named_letter(session, mail.token) if mail.token else None
    form = Form.model_validate(mail.form)
    if form.offer and (offer := tokens.named_letter(session, form.offer)):
        return offer
    return Letter(
        **form.model_dump(include={"turn", "turn_start", "told_to", "deadline"}),
        game_id=mail.game_id,
        seat_id=mail.seat_id,
        person_id=mail.person_id,
        kind=Kind.INFO,
        created_at=form.made_at,
    )


def salt_from_page(mail: Mail) -> str | None:
    """The salt that the page showed, which is used as it is."""
    return mail.form["salt"] if mail.form else None

"""Puts orders from the web page in the inbox, where they run as a mail's do."""

import base64
import hashlib
from dataclasses import dataclass
from email.utils import format_datetime

from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from pbem.mail.compose import encode_headers
from pbem.resources import WORDS
from pbem.service import written
from pbem.service.core import tokens
from pbem.service.core.forms import Form
from pbem.service.core.server import Server
from pbem.service.core.tokens import Holder
from pbem.service.core.work import UnitOfWork
from pbem.store.statuses import MailStatus
from pbem.store.tables import Mail, Person


@dataclass(frozen=True)
class Sent:
    """What has become of orders from the page."""

    id: str
    status: MailStatus
    outcome: str
    answer: str | None
    salt: str
    text: str


def send(server: Server, holder: Holder, form: Form, text: str, salt: str) -> bool:
    """Store the orders. False if this form has been sent before with other words."""
    person, seat, now = holder.person, holder.seat, server.now()
    headers = [
        ("From", person.address),
        ("To", server.settings.address),
        ("Subject", WORDS["orders_from_page"]),
        ("Date", format_datetime(now)),
        ("Content-Type", "text/plain; charset=utf-8"),
        ("Content-Transfer-Encoding", "base64"),
    ]
    body = base64.encodebytes(text.encode(errors="replace")).replace(b"\n", b"\r\n")
    mail = Mail(
        key=_key(person, form.id),
        received_at=now,
        envelope_from=person.address,
        sender=person.address,
        token=tokens.reply_token(server, tokens.new_ref(server, holder), holder),
        game_id=seat.game_id if seat else None,
        seat_id=seat.id if seat else None,
        person_id=person.id,
        raw=encode_headers(headers) + b"\r\n" + body,
        form=form.model_dump(mode="json") | {"salt": salt},
    )
    try:
        with server.database.write() as session:
            session.add(mail)
    except IntegrityError:
        with server.database.read() as session:
            first = session.exec(select(Mail).where(Mail.key == _key(person, form.id))).one()
        return _text_of(first) == text
    return True


def sent_with(work: UnitOfWork, person: Person, form_id: str) -> Sent | None:
    mail = work.session.exec(select(Mail).where(Mail.key == _key(person, form_id))).first()
    if mail is None or mail.form is None:
        return None
    letter = tokens.named_letter(work.session, mail.answer) if mail.answer else None
    content = written.content_of(work.server, work.session, letter) if letter else None
    answer = work.server.writer.for_page(content, "answer_to")[0] if content else None
    return Sent(form_id, mail.status, mail.outcome, answer, mail.form["salt"], _text_of(mail))


def is_waiting(work: UnitOfWork, person: Person, form_id: str) -> bool:
    status = select(Mail.status).where(Mail.key == _key(person, form_id))
    return work.session.exec(status).first() == MailStatus.WAITING


def _key(person: Person, form_id: str) -> bytes:
    return hashlib.sha256(ascii(("form", person.id, form_id)).encode()).digest()[:20]


def _text_of(mail: Mail) -> str:
    return base64.b64decode((mail.raw or b"").partition(b"\r\n\r\n")[2]).decode()

"""Stores each mail, synced to disk and tagged with its game, before its sender hears `250`."""

import hashlib
import re
from dataclasses import dataclass, replace

from sqlalchemy import insert
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, select

from pbem.log import log
from pbem.mail.arrival import Arrival
from pbem.mail.reading import Headers, condensed_apart, read_headers, read_mail
from pbem.mail.reading.boilerplate import without_boilerplate
from pbem.mail.trace import stamped
from pbem.service.core import tokens
from pbem.service.core.server import Server
from pbem.service.core.tokens import Holder, Purpose
from pbem.service.incoming.postmaster import is_postmaster
from pbem.store.tables import LONGEST_HEADER, Mail

_MOST_TOKENS_TRIED = 20


@dataclass(frozen=True)
class Tag:
    """Which of our addresses a mail came to, and whom its token stands for."""

    purpose: Purpose = Purpose.REPLY
    token: str | None = None
    holder: Holder | None = None


def accepts(server: Server, recipient: str) -> bool:
    settings = server.settings
    return bool(tokens.read_address(settings, recipient)) or is_postmaster(settings, recipient)


def tag_of(server: Server, session: Session, headers: Headers, envelope: tuple[str, ...]) -> Tag:
    """The first good token: in the recipient, else In-Reply-To, else the newest reference."""
    if any(is_postmaster(server.settings, one) for one in envelope):
        return Tag(Purpose.POSTMASTER)
    addresses = (*envelope, *headers.delivered_to, *headers.recipients)
    ours = [found for one in addresses if (found := tokens.read_address(server.settings, one))]
    if ours and ours[0][0] != Purpose.REPLY:
        return Tag(ours[0][0], next(iter(tokens.find_tokens([ours[0][1]])), None))
    for token in tokens.find_tokens([headers.subject])[:1]:
        if tokens.unsubscriber(server, session, token):
            return Tag(Purpose.UNSUBSCRIBE, token)
    places = [*(rest for _, rest in ours), *headers.in_reply_to, *reversed(headers.references)]
    candidates = tokens.find_tokens(places)[:_MOST_TOKENS_TRIED]
    for token in candidates:
        holder = tokens.named_holder(session, token)
        if holder and tokens.is_good(server, token, holder):
            return Tag(Purpose.REPLY, token, holder)
    return Tag(Purpose.REPLY, next(iter(candidates), None))


def keep(server: Server, arrival: Arrival) -> bool:
    """Store a mail, twice if it is for both postmaster and a game. False if it was here already."""
    # Before the write lock, for which every other mail's 250 has to wait.
    arrival = replace(arrival, raw=condensed_apart(arrival.raw, arrival.sender))
    office = tuple(one for one in arrival.recipients if is_postmaster(server.settings, one))
    rest = tuple(one for one in arrival.recipients if one not in office)
    if office and rest:
        _keep_once(server, replace(arrival, recipients=office))
    return _keep_once(server, replace(arrival, recipients=rest or office))


def _keep_once(server: Server, arrival: Arrival) -> bool:
    headers = read_headers(arrival.raw)
    first = _store(server, arrival, headers)
    if first is None:
        return True
    # Some clients use one Message-ID for many mails.
    if headers.message_id and _store(server, arrival, headers, first) is None:
        return True
    log("mail in", sender=headers.sender, outcome="duplicate")
    return False


def _store(
    server: Server, arrival: Arrival, headers: Headers, first: Mail | None = None
) -> Mail | None:
    """Store a mail, or return its earlier copy. `first` is the first mail with its Message-ID."""
    received_at, key = server.now(), None
    words = first and _words(arrival.raw)
    is_repeated = first and (not first.raw or words == _words(first.raw))
    try:
        with server.database.write() as session:
            tag = tag_of(server, session, headers, arrival.recipients)
            seat = tag.holder.seat if tag.holder else None
            key = _identity(arrival, headers, tag)
            if first and is_repeated and first.token in (None, tag.token):
                return first
            if first:
                key = hashlib.sha256(key + ascii((tag.token, words)).encode()).digest()[:20]
            row = {
                "key": key,
                "received_at": received_at,
                "envelope_from": _shortened(arrival.sender),
                "sender": headers.sender,
                "message_id": _shortened(headers.message_id),
                "purpose": tag.purpose,
                "token": tag.token,
                "game_id": seat.game_id if seat else None,
                "seat_id": seat.id if seat else None,
                "person_id": tag.holder.person.id if tag.holder else None,
                "raw": stamped(arrival, received_at),
            }
            session.connection().execute(insert(Mail), row)
    except IntegrityError:
        with server.database.read() as session:
            if earlier := session.exec(select(Mail).where(Mail.key == key)).first():
                return earlier
        raise
    return None


def _words(raw: bytes) -> str:
    """What the sender wrote, whatever encoding, wrapping or banner a gateway gave it."""
    text = "\n\n".join(passage.text for passage in read_mail(raw).passages)
    return "".join(without_boilerplate(text).split())


def _identity(arrival: Arrival, headers: Headers, tag: Tag) -> bytes:
    """What two copies of a mail share, whatever way each came.

    It includes the token's holder, so that nobody can use up a player's Message-ID beforehand.
    """
    holder = tag.holder
    whose = (holder.person.id, holder.seat and holder.seat.id) if holder else tag.token
    if tag.purpose == Purpose.POSTMASTER:
        whose = tag.purpose
    digest = hashlib.sha256(ascii((headers.sender, whose, headers.message_id)).encode())
    if headers.message_id is None:
        body = re.split(rb"\n\r?\n", arrival.raw, maxsplit=1)[-1]
        digest.update(ascii((tag.token, headers.date)).encode() + body.replace(b"\r", b"").strip())
    return digest.digest()[:20]


def _shortened(text: str | None) -> str | None:
    return text and text[:LONGEST_HEADER]

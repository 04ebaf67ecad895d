"""Puts letters in the outbox: their headers, and what each is to say. They are written later."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from email.utils import format_datetime
from typing import Any

from sqlalchemy import bindparam, insert, update
from sqlmodel import col, select

from pbem.letters.content import ROUTINE, Kind
from pbem.mail.compose import encode_headers, encode_part, format_address
from pbem.service.core import tokens
from pbem.service.core.drafts import Draft
from pbem.service.core.tokens import Holder, Purpose
from pbem.service.core.work import UnitOfWork
from pbem.settings import Settings
from pbem.store.campaign_tables import Campaign, RotationStep
from pbem.store.tables import QUEUED, Game, Letter, Part, Person
from pbem.writing.briefs import Brief, Snapshot

URGENT, LATER = 0, 1
"""A letter's priority."""
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{3,800}>")
# A locked letter is with a sender already, and waiting for it could deadlock.
_AHEAD = (
    select(Letter.id)
    .where(QUEUED, col(Letter.lane).in_(bindparam("lanes", expanding=True)))
    .with_for_update(skip_locked=True)
)
_HURRY = update(Letter).where(col(Letter.id).in_(_AHEAD)).values(priority=URGENT)


def lane_of(game_id: int | None, reader: int | str) -> str:
    """Names the letters of one game to one reader, which leave in order."""
    return f"{game_id or 0} {reader}"


@dataclass
class Batch:
    """The letters of one moment. They share one stored snapshot of their game."""

    work: UnitOfWork
    game: Game | None = None
    turn: int = 0
    snapshot: Snapshot | None = None
    _letters: list[dict[str, Any]] = field(default_factory=list)
    _parts: list[dict[str, Any]] = field(default_factory=list)
    _snapshot_key: str = ""

    def add(
        self,
        holder: Holder | None,
        draft: Draft,
        brief: Brief,
        *,
        calls_to_move: bool = False,
        told_from: int | None = None,
    ) -> None:
        """Add a letter, with its headers and tokens."""
        server, game = self.work.server, self.game
        path = draft.link or (game and f"/games/{game.name}")
        if path and server.settings.web:
            brief = replace(brief, link=server.settings.page(path))
        ref = tokens.new_ref(server, holder)
        if draft.for_page:
            draft.for_page.answer = ref
        token = tokens.reply_token(server, ref, holder)
        recipient = draft.address or (holder.person.address if holder else "")
        message_id = f"<{token}@{server.settings.domain}>"
        headers = [
            ("From", format_address(server.settings.sender_name, server.settings.address)),
            ("To", format_address(brief.reader if holder else "", recipient)),
            ("Date", format_datetime(self.work.now)),
            ("Message-ID", message_id),
            *self._reply_headers(holder, draft, token),
            ("X-PBEM-Game", game.name if game else "-"),
            ("X-PBEM-Turn", str(self.turn)),
            ("X-PBEM-Letter", brief.kind),
        ]
        self._store(ref, brief.to_bytes(), encode_headers(headers))
        if self.snapshot and not self._snapshot_key:
            self._snapshot_key = self._store(f"{ref}.s", self.snapshot.to_bytes())
        attached = [
            self._store(f"{ref}.f{number}", encode_part(data, content_type, name))
            for number, (name, content_type, data) in enumerate(draft.files)
        ]
        bounce_token = tokens.sign(server, ref, Purpose.BOUNCE)
        urgent = calls_to_move or brief.kind not in ROUTINE
        self._letters.append(
            {
                "ref": ref,
                "message_id": message_id,
                "game_id": game.id if game else None,
                "seat_id": holder.seat.id if holder and holder.seat else None,
                "person_id": holder.person.id if holder else None,
                "recipient": recipient,
                "envelope_from": tokens.address_for(server.settings, Purpose.BOUNCE, bounce_token),
                "kind": brief.kind,
                "subject": "",
                "created_at": self.work.now,
                "inline": self._snapshot_key,
                "attached": " ".join(attached),
                "turn": self.turn,
                "stint": game.turn_start if game else 0,
                "deadline": game.deadline if game else None,
                "told_from": told_from,
                "told_to": game.length if game else 0,
                "calls_to_move": calls_to_move,
                "proposal": "\n".join(draft.proposal) or None,
                "confirms": draft.confirms,
                "asks_about": draft.asks_about,
                "answers_to": draft.answers_to,
                "campaign_id": draft.campaign_id,
                "lane": self._lane(holder, brief, recipient),
                "priority": URGENT if urgent else LATER,
            }
        )

    def post(self) -> None:
        """Put the letters in the outbox."""
        if not self._letters:
            return
        connection = self.work.session.connection()
        lanes = [letter["lane"] for letter in self._letters if letter["priority"] == URGENT]
        if lanes:
            # A lane keeps its order, so what stands before an urgent letter is urgent too.
            connection.execute(_HURRY, {"lanes": lanes})
        connection.execute(insert(Part), self._parts)
        connection.execute(insert(Letter), self._letters)

    def _lane(self, holder: Holder | None, brief: Brief, recipient: str) -> str:
        if holder and (self.game or brief.kind == Kind.SIGN_IN):
            return lane_of(self.game.id if self.game else None, holder.person.id)
        return recipient

    def _store(self, key: str, data: bytes, headers: bytes = b"") -> str:
        made = {"game_id": self.game.id if self.game else None, "created_at": self.work.now}
        self._parts.append({"key": key, "headers": headers, "data": data} | made)
        return key

    def _reply_headers(
        self, holder: Holder | None, draft: Draft, token: str
    ) -> Sequence[tuple[str, str]]:
        server = self.work.server
        settings = server.settings
        parent = [draft.in_reply_to] if _MESSAGE_ID.fullmatch(draft.in_reply_to or "") else []
        headers = [
            # RFC 3834 section 5, and Exchange's own way of saying the same.
            ("Auto-Submitted", "auto-replied" if draft.in_reply_to else "auto-generated"),
            ("X-Auto-Response-Suppress", "OOF, AutoReply, RN, NRN"),
            *(("In-Reply-To", message_id) for message_id in parent if message_id),
        ]
        if holder is None:
            return headers
        thread = [f"<game.{self.game.lower_name}@{settings.domain}>"] if self.game else []
        references = [*thread, f"<{token}.ref@{settings.domain}>", *filter(None, parent)]
        reply_address = tokens.address_for(settings, Purpose.REPLY, token)
        return [
            *headers,
            ("Reply-To", format_address(settings.sender_name, reply_address)),
            ("References", " ".join(references)),
            *_unsubscribe_headers(settings, tokens.unsubscribe_token(server, holder.person)),
        ]


def _unsubscribe_headers(settings: Settings, token: str) -> list[tuple[str, str]]:
    address = tokens.address_for(settings, Purpose.UNSUBSCRIBE, token)
    # RFC 2369 section 3.2. The subject carries the token where the address cannot.
    by_mail, web = f"<mailto:{address}?subject=unsubscribe%20{token}>", settings.web
    # RFC 8058 needs HTTPS, for which loopback is as good.
    if not (web and web.is_private):
        return [("List-Unsubscribe", by_mail)]
    return [
        ("List-Unsubscribe", f"<{web.url}/unsubscribe/{token}>, {by_mail}"),
        ("List-Unsubscribe-Post", "List-Unsubscribe=One-Click"),
    ]


def post_alone(work: UnitOfWork, person: Person | None, draft: Draft) -> None:
    """Post a letter that belongs to no game. Without a person, it cannot be answered."""
    step = work.session.get(RotationStep, (draft.campaign_id, 0)) if draft.campaign_id else None
    if step and not draft.link:
        draft.link = f"/campaigns/{work.session.get_one(Campaign, step.campaign_id).name}"
    brief = Brief(
        draft.kind,
        reader=person.name if person else "",
        timezone=(person and person.timezone) or (step.clock["timezone"] if step else "UTC"),
        now=work.now,
        notices=draft.notices,
        answer=draft.answer,
        topics=draft.topics,
    )
    work.session.flush()
    batch = Batch(work)
    batch.add(Holder(person) if person else None, draft, brief)
    batch.post()

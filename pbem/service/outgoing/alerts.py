"""Tells the host, or a game's organiser, that something needs a person."""

import logging
from datetime import timedelta
from typing import Any

from pbem.letters.content import Kind
from pbem.log import log
from pbem.messages import Message
from pbem.service.core.drafts import Draft
from pbem.service.core.work import LoadedGame, UnitOfWork
from pbem.service.outgoing.posting import post_alone
from pbem.store.marks import within_cap
from pbem.store.statuses import Role

_QUIET_PERIOD = timedelta(days=1)


def alert_host(
    work: UnitOfWork, topic: str | None, code: str, words: str = "", /, **facts: Any
) -> None:
    """Write to the host, or only log without `host_address`. One topic goes once a day at most."""
    alert_host_of(work, topic, [Message(code, facts, words)])


def alert_host_of(work: UnitOfWork, topic: str | None, notices: list[Message]) -> None:
    """Like `alert_host`, with several notices in the one letter."""
    if topic and not within_cap(work.session, f"alert {topic}", work.now, 1, _QUIET_PERIOD):
        return
    for notice in notices:
        log("alert", level=logging.WARNING, what=notice.code, **notice.facts)
    if work.server.settings.host_address:
        draft = Draft(Kind.ALERT, notices, address=work.server.settings.host_address)
        post_alone(work, None, draft)


def tell_organiser(game: LoadedGame, code: str, /, host_too: bool = False, **facts: Any) -> None:
    """Tell a game's organiser, or the host if it has none who is still in it."""
    row = game.row
    facts |= {"game": row.name, "inviting": row.inviting}
    for seat in game.seats:
        if row.organiser_id and seat.person_id == row.organiser_id and seat.role != Role.VACANT:
            game.drafts.to(seat).tell(code, by_mail=True, **facts)
            game.drafts.to(seat).needed = game.drafts.to(seat).personal = True
            if not host_too:
                return
    alert_host(game.work, None, code, by_mail=False, **facts)

"""The forms that send orders. Each becomes text, which is read as a mail's is."""

import asyncio
import re
from collections.abc import Mapping
from functools import partial

from aiohttp import web

from pbem.orders import write_order
from pbem.orders.requests import Say
from pbem.service.core.forms import Form
from pbem.service.core.tokens import Holder
from pbem.service.core.work import read_only
from pbem.service.pages import orders
from pbem.service.pages.signing_in import signed_in
from pbem.store.tables import Person
from pbem.web import games
from pbem.web.site import Refusal, Visit, see_other

routes = web.RouteTableDef()
_SALT = re.compile("[0-9a-f]{16}")
_BUTTONS = ("yes", "no", "join", "decline", "back", "withdraw", "queue clear")
_PREFERENCES = ("timezone", "mail", "report")
_PAUSES = (0.02, 0.03, 0.05, 0.1, 0.1, 0.2, 0.5, 1, 1, 2)
"""Between looks at whether the orders have run."""


@routes.post("/games/{name}")
async def to_a_game(request: web.Request) -> web.Response:
    visit = Visit(request)
    fields = await visit.fields()

    def find() -> tuple[Holder, str]:
        with read_only(visit.server) as work:
            game, seat, person = games.find(visit, work)
        if not (seat and person):
            raise Refusal(403, "only-looking")
        return Holder(person, seat), f"/games/{game.row.name}"

    holder, path = await visit.run(find)
    text = _text_of(fields)
    try:
        form = _form_of(visit, fields, holder)
    except Refusal:
        # Such as after signing in again in another tab. What was typed is not lost.
        page = await visit.run(partial(games.game_page, visit, "", fields.get("orders") or " "))
        page.set_status(403)
        return page
    if await _send(visit, holder, form, text, fields.get("salt", "")):
        return see_other(f"{path}?sent={form.id}")
    return await visit.run(partial(games.game_page, visit, form.id, text))


@routes.post("/preferences")
async def preferences(request: web.Request) -> web.Response:
    visit = Visit(request)
    fields = await visit.fields()

    def find() -> Person | None:
        with read_only(visit.server) as work:
            return signed_in(work, visit.cookie)

    if (person := await visit.run(find)) is None:
        raise Refusal(403, "sign-in-first")
    form = _form_of(visit, fields, Holder(person))
    changed = {key: value for key in _PREFERENCES if (value := _one_line(fields.get(key, "")))}
    lines = [f"set {key} {new}" for key, new in changed.items() if new != getattr(person, key)]
    if lines:
        await _send(visit, Holder(person), form, "\n".join(lines), "")
    return see_other(f"/?sent={form.id}" if lines else "/")


def _form_of(visit: Visit, fields: Mapping[str, str], holder: Holder) -> Form:
    form = visit.unseal(fields)
    if form.seat_id != (holder.seat.id if holder.seat else None):
        raise Refusal(403, "stale-form")
    # Each of a page's forms can be sent once.
    action = re.sub("[^a-z]", "", fields.get("do", ""))[:10]
    known = fields.get("do") in (*_BUTTONS, "say", "away")
    return form.model_copy(update={"id": f"{form.id}-{action}"}) if known else form


def _text_of(fields: Mapping[str, str]) -> str:
    match action := fields.get("do", ""):
        case "say":
            words = fields.get("words", "").replace("\r\n", "\n").strip()
            return write_order(Say(words, _one_line(fields.get("to", "")) or None))
        case "away":
            everywhere = " everywhere" if fields.get("everywhere") else ""
            return f"away {_one_line(fields.get('days', ''))} days{everywhere}"
    return action if action in _BUTTONS else fields.get("orders", "").replace("\r\n", "\n")


def _one_line(text: str) -> str:
    """A small field's value, which must not be able to start another order."""
    return " ".join(text.replace(";", " ").split())[:100]


async def _send(visit: Visit, holder: Holder, form: Form, text: str, salt: str) -> bool:
    """Store the orders, and wait a few seconds for them to run. False if the form was used."""
    server = visit.server
    salt = salt if _SALT.fullmatch(salt) else server.new_salt()

    def store() -> bool:
        is_new = orders.send(server, holder, form, text, salt)
        visit.site.wake_worker()
        return is_new

    def is_waiting() -> bool:
        with read_only(server) as work:
            return orders.is_waiting(work, holder.person, form.id)

    if not await visit.run(store):
        return False
    for pause in _PAUSES:
        await asyncio.sleep(pause)
        if not await visit.run(is_waiting):
            break
    return True

"""/games/NAME, with its view.json and its replay."""

import json
from functools import partial

from aiohttp import web

from pbem.board import board_html, story_html
from pbem.record import Record
from pbem.replay import replay_of
from pbem.service.core.work import LoadedGame, UnitOfWork, read_only
from pbem.service.games.reports import view_json
from pbem.service.pages import games
from pbem.service.pages.orders import sent_with
from pbem.service.pages.signing_in import signed_in
from pbem.service.records.exporting import record_of
from pbem.store.tables import Person, Seat
from pbem.web.pages import without_addresses
from pbem.web.site import Refusal, Visit
from pbem.web.turn import battles_with, moment_of, turn_json

routes = web.RouteTableDef()
_PARTS = ("now", "plan_in", "own", "players", "rules")


def find(visit: Visit, work: UnitOfWork) -> tuple[LoadedGame, Seat | None, Person | None]:
    """The request's game. One that is private is refused just as one that does not exist."""
    person = signed_in(work, visit.cookie)
    found = games.visit(work, visit.request.match_info["name"], person)
    if found is None:
        raise Refusal(404, "not-yours" if person else "sign-in-first")
    return *found, person


@routes.get("/games/{name}")
async def board(request: web.Request) -> web.Response:
    visit = Visit(request)
    return await visit.run(partial(game_page, visit, request.query.get("sent", "")))


def game_page(visit: Visit, sent_id: str, unsent: str | None = None) -> web.Response:
    """The page, with the answer to one form. `unsent` is text that must go back in the box."""
    with read_only(visit.server) as work:
        game, seat, person = find(visit, work)
        page = games.game_page(game, seat)
        sent = sent_with(work, person, sent_id) if person and seat and sent_id else None
    content, parts = page.content, _PARTS if page.content.view else ("rules",)
    view, facts = content.view, content.game
    assert facts
    return visit.render(
        "game",
        409 if unsent else 200,
        zone=content.timezone,
        now=content.now,
        token=visit.seal(page.form) if person else None,
        page=page,
        parts=dict(zip(parts, visit.server.writer.for_page(content, *parts), strict=True)),
        board=board_html(facts.map, page.art, view, facts.names, facts.prepared),
        story=story_html(page.before, content.story, view, facts.names) if view else "",
        turn=turn_json(page),
        moment=moment_of(page),
        battles=battles_with(sent.salt, view.seat, content.story) if sent and view else [],
        salt=visit.server.new_salt(),
        sent=sent,
        unsent=unsent,
    )


@routes.get("/games/{name}/view.json")
async def view(request: web.Request) -> web.Response:
    visit = Visit(request)

    def as_json() -> str:
        with read_only(visit.server) as work:
            game, seat, _ = find(visit, work)
            if not game.state.started:
                raise Refusal(409, "not-started")
            return json.dumps(view_json(game, seat), ensure_ascii=False)

    return web.json_response(text=await visit.run(as_json))


@routes.get("/games/{name}/replay")
async def replay(request: web.Request) -> web.Response:
    visit = Visit(request)

    def page() -> web.Response:
        with read_only(visit.server) as work:
            game, _, _ = find(visit, work)
            if not (game.row.finished and game.state.started):
                raise Refusal(404, "no-replay")
            record, art = record_of(game, public=True), game.art
        assert isinstance(record, Record)
        made = replay_of(record, art, visit.server.settings.templates)
        return web.Response(
            text=without_addresses(made.page.decode()),
            content_type="text/html",
            headers={"Content-Security-Policy": made.policy},
        )

    return await visit.run(page)

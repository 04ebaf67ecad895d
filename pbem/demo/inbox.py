"""The newcomer's mail program: a page on loopback that shows the letters and sends the replies."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import Template

from pbem.daemon.background import in_thread
from pbem.demo.local_game import LocalGame, local_game, person, seated
from pbem.demo.received import LOOPBACK, ReceivedLetter
from pbem.errors import UserError
from pbem.files import read_text
from pbem.resources import TEMPLATES
from pbem.service.games.creation import Entrant, Terms, make_terms
from pbem.web.serving import serving

NEWCOMER = person("Alex")
OPPONENTS = ("Hal", "Eve", "Max", "Ida", "Kit", "Lev", "Nia", "Oz", "Pia", "Rex", "Sol")
LARGEST_REPLY = 100_000
_LONGEST_POLL = 25
_IDLE_SECONDS = 30
_FOLDER = TEMPLATES / "demo"
_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
_LETTER_POLICY = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)
_LETTER_HEADERS = {"Content-Security-Policy": _LETTER_POLICY}
_NOT_FOUND = "There is no such page or letter."
_GAME = web.AppKey("game", LocalGame)
_OPPONENTS = web.AppKey("opponents", tuple[str, ...])
_ALLIES = web.AppKey("allies", tuple[str, ...])
_routes = web.RouteTableDef()


@contextmanager
def open_inbox(port: int = 0, terms: Terms | None = None, teams: bool = False) -> Iterator[str]:
    """Start a game against the computer, and give the address of its inbox page."""
    app = web.Application(middlewares=[_only_from_our_page])
    app.add_routes(_routes)
    app.on_response_prepare.append(_add_headers)
    terms = terms or make_terms({"rules": "classic"})
    players = seated(terms, [NEWCOMER, *map(Entrant, OPPONENTS)], teams)
    app[_ALLIES] = tuple(p.name for p in players[1:] if teams and p.team == players[0].team)
    app[_OPPONENTS] = tuple(p.name for p in players[1:] if p.name not in app[_ALLIES])
    with local_game(terms, players, invite=False) as app[_GAME], ExitStack() as stack:
        site = in_thread(serving(app, LOOPBACK, port, _IDLE_SECONDS), "inbox")
        try:
            port = stack.enter_context(site)
        except OSError as error:
            raise UserError(
                f"Cannot serve the inbox on port {port}: {os.strerror(error.errno or 0)}. "
                "Choose another with --port, or leave it out to get a free one."
            ) from None
        yield f"http://{LOOPBACK}:{port}/"


@web.middleware
async def _only_from_our_page(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refuse other sites: any that the browser has open can send requests, or take our address."""
    host = request.headers.get("Host", "").lower()
    own_origin = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
    own_site = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    if not (_OUR_HOST.fullmatch(host) and own_origin and (own_site or request.raw_path == "/")):
        raise web.HTTPForbidden(text="Open the address that pbem demo printed.")
    if request.match_info.http_exception:
        raise web.HTTPNotFound(text=_NOT_FOUND)
    return await handler(request)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
    response.headers.update({"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"})


@_routes.get("/")
async def _page(request: web.Request) -> web.Response:
    page = Template(read_text(_FOLDER / "inbox.html.jinja"), autoescape=True)
    text = page.render(you=NEWCOMER, opponents=request.app[_OPPONENTS], allies=request.app[_ALLIES])
    return web.Response(text=text, content_type="text/html")


@_routes.get(r"/{file:inbox\.(?:css|js)}")
async def _asset(request: web.Request) -> web.Response:
    file = _FOLDER / request.match_info["file"]
    kind = "text/css" if file.suffix == ".css" else "text/javascript"
    return web.Response(text=read_text(file), content_type=kind)


@_routes.get("/letters")
async def _new_letters(request: web.Request) -> web.Response:
    """List the letters after the first `?after=N`. If there are none yet, wait a while for one."""
    if not re.fullmatch("after=[0-9]{1,9}", request.query_string):
        raise web.HTTPNotFound(text=_NOT_FOUND)
    known, letters = int(request.query["after"]), request.app[_GAME].relay.letters
    with suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_POLL):
            while len(letters) <= known:  # another thread adds them
                await asyncio.sleep(0.02)
    return web.json_response([_summary(*each) for each in enumerate(letters[known:], known)])


@_routes.get("/letters/{number:[0-9]{1,9}}/html")
async def _html(request: web.Request) -> web.Response:
    html = _letter(request).html
    return web.Response(text=html, content_type="text/html", headers=_LETTER_HEADERS)


@_routes.get("/letters/{number:[0-9]{1,9}}/picture")
async def _picture(request: web.Request) -> web.Response:
    if not (picture := _letter(request).picture):
        raise web.HTTPNotFound(text=_NOT_FOUND)
    return web.Response(body=picture, content_type="image/png", headers=_LETTER_HEADERS)


@_routes.post("/letters/{number:[0-9]{1,9}}/reply")
async def _reply(request: web.Request) -> web.Response:
    letter = _letter(request)
    if not letter.reply_to:
        raise web.HTTPNotFound(text="There is no such letter to reply to.")
    if request.content_length is None:
        raise web.HTTPLengthRequired(text="The request has no Content-Length.")
    if request.content_length > LARGEST_REPLY:
        why = f"A reply here holds {LARGEST_REPLY:,} bytes at most. Shorten it."
        return web.Response(status=413, text=why)
    try:
        body = await asyncio.wait_for(request.read(), _IDLE_SECONDS)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    reply = letter.reply(body.decode(errors="replace"))
    try:
        await asyncio.to_thread(request.app[_GAME].send, reply)
    except OSError as error:  # as smtplib's errors are
        raise web.HTTPBadGateway(text=f"The server did not take the reply: {error}") from None
    return web.json_response({"message_id": reply.message_id})


def _letter(request: web.Request) -> ReceivedLetter:
    try:
        return request.app[_GAME].relay.letters[int(request.match_info["number"])]
    except IndexError:
        raise web.HTTPNotFound(text=_NOT_FOUND) from None


def _summary(number: int, letter: ReceivedLetter) -> dict[str, Any]:
    return {
        "number": number,
        "kind": letter.kind,
        "subject": letter.header("Subject"),
        "date": letter.header("Date"),
        "in_reply_to": letter.in_reply_to,
        "reply_to": letter.reply_to,
        "text": letter.text,
        "example": letter.example,
        "has_picture": bool(letter.picture),
    }

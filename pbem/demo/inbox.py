"""The newcomer's mail program: a page on loopback that shows the letters and sends the replies."""

import asyncio
import hmac
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from aiohttp import web
from jinja2 import Template

from pbem.demo import newcomer
from pbem.demo.local_game import LocalGame, local_game, person, seated
from pbem.demo.loopback import FORBIDDEN, IDLE_SECONDS, NOT_FOUND, free_port, served
from pbem.demo.received import ReceivedLetter
from pbem.files import read_text
from pbem.resources import TEMPLATES
from pbem.service.games.creation import Entrant, Terms, make_terms
from pbem.settings import Web
from pbem.web.site import cookie_name

NEWCOMER = person("Alex")
OPPONENTS = ("Hal", "Eve", "Max", "Ida", "Kit", "Lev", "Nia", "Oz", "Pia", "Rex", "Sol")
LARGEST_REPLY = 100_000
_LONGEST_POLL = 25
_FOLDER = TEMPLATES / "demo"
_LETTER_POLICY = (
    "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; frame-ancestors 'self'"
)
_LETTER_HEADERS = {"Content-Security-Policy": _LETTER_POLICY}
_SITE_PATH = re.compile("/(games|campaigns)/[A-Za-z0-9-]+(/replay)?")
_GAME = web.AppKey("game", LocalGame)
_KEY = web.AppKey("key", str)
"""A secret of this run, which only our own pages can read."""
_OPPONENTS = web.AppKey("opponents", tuple[str, ...])
_ALLIES = web.AppKey("allies", tuple[str, ...])
_routes = web.RouteTableDef()


@contextmanager
def open_inbox(
    port: int = 0,
    terms: Terms | None = None,
    teams: bool = False,
    keep: Path | None = None,
    level: str = "normal",
) -> Iterator[str]:
    """Start a game against the computer, and give the address of its inbox page."""
    free_port(port)  # before anything is written to `keep`
    app = web.Application()
    app.add_routes(_routes)
    terms = terms or make_terms({"rules": "classic"})
    players = seated(terms, [NEWCOMER, *(Entrant(name, level=level) for name in OPPONENTS)], teams)
    app[_KEY] = secrets.token_hex(16)
    app[_ALLIES] = tuple(p.name for p in players[1:] if teams and p.team == players[0].team)
    app[_OPPONENTS] = tuple(p.name for p in players[1:] if p.name not in app[_ALLIES])
    game = local_game(terms, players, invite=False, keep=keep, web_port=free_port())
    with game as app[_GAME], served(app, port) as url:
        yield url


@_routes.get("/")
async def _page(request: web.Request) -> web.Response:
    app = request.app
    return _render(
        "inbox",
        you=NEWCOMER,
        opponents=app[_OPPONENTS],
        allies=app[_ALLIES],
        key=app[_KEY],
        site=_site(request).url,
    )


@_routes.get("/board")
async def _board(request: web.Request) -> web.Response:
    """Sign the newcomer in to the web page, and go to the board or to the path `?to=`."""
    if not hmac.compare_digest(ascii(request.query.get("key")), ascii(request.app[_KEY])):
        raise web.HTTPForbidden(text=FORBIDDEN)
    site, wanted = _site(request), request.query.get("to", "")
    server, name = request.app[_GAME].server, cookie_name(site)
    cookie, board = await asyncio.to_thread(newcomer.sign_in, server, request.cookies.get(name))
    # A cookie reaches every port of its host, but localhost's does not reach 127.0.0.1.
    host = request.host.partition(":")[0]
    place = f"http://{host}:{site.port}{wanted if _SITE_PATH.fullmatch(wanted) else board}"
    response = web.Response(status=303, headers={"Location": place})
    response.set_cookie(name, cookie, httponly=True, samesite="Lax")
    return response


@_routes.get("/state")
async def _state(request: web.Request) -> web.Response:
    state = await asyncio.to_thread(newcomer.state_of, request.app[_GAME].server)
    return web.json_response(state | {"key": request.app[_KEY]})


@_routes.get(r"/{file:inbox\.(?:css|js)}")
async def _asset(request: web.Request) -> web.Response:
    file = _FOLDER / request.match_info["file"]
    kind = "text/css" if file.suffix == ".css" else "text/javascript"
    return web.Response(text=read_text(file), content_type=kind)


@_routes.get("/letters")
async def _new_letters(request: web.Request) -> web.Response:
    """List the letters after the first `?after=N`. If there are none yet, wait a while for one."""
    if not re.fullmatch("after=[0-9]{1,9}", request.query_string):
        raise web.HTTPNotFound(text=NOT_FOUND)
    known, letters = int(request.query["after"]), request.app[_GAME].relay.letters
    with suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_POLL):
            while len(letters) <= known:  # another thread adds them
                await asyncio.sleep(0.02)
    return web.json_response([_summary(*each) for each in enumerate(letters[known:], known)])


@_routes.get("/letters/{number:[0-9]{1,9}}/html")
async def _html(request: web.Request) -> web.Response:
    by_board = f'target="_blank" rel="noopener" href="/board?key={request.app[_KEY]}&amp;to='
    html = _letter(request).html.replace(f'href="{_site(request).url}', by_board)
    return web.Response(text=html, content_type="text/html", headers=_LETTER_HEADERS)


@_routes.get("/letters/{number:[0-9]{1,9}}/picture")
async def _picture(request: web.Request) -> web.Response:
    if not (picture := _letter(request).picture):
        raise web.HTTPNotFound(text=NOT_FOUND)
    return web.Response(body=picture, content_type="image/png", headers=_LETTER_HEADERS)


@_routes.get("/letters/{number:[0-9]{1,9}}/map")
async def _large_map(request: web.Request) -> web.Response:
    """A page, since a browser shrinks a bare picture until it fits."""
    if not _letter(request).picture:
        raise web.HTTPNotFound(text=NOT_FOUND)
    return _render("map")


@_routes.get("/letters/{number:[0-9]{1,9}}/attachments/{name}")
async def _attachment(request: web.Request) -> web.Response:
    if (data := _letter(request).attachments.get(request.match_info["name"])) is None:
        raise web.HTTPNotFound(text=NOT_FOUND)
    return web.Response(body=data, headers={"Content-Disposition": "attachment"})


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
        body = await asyncio.wait_for(request.read(), IDLE_SECONDS)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    reply = letter.reply(body.decode(errors="replace"))
    try:
        await asyncio.to_thread(request.app[_GAME].send, reply)
    except OSError as error:  # as smtplib's errors are
        raise web.HTTPBadGateway(text=f"The server did not take the reply: {error}") from None
    return web.json_response({"message_id": reply.message_id})


def _render(name: str, **values: object) -> web.Response:
    page = Template(read_text(_FOLDER / f"{name}.html.jinja"), autoescape=True)
    return web.Response(text=page.render(values), content_type="text/html")


def _site(request: web.Request) -> Web:
    site = request.app[_GAME].server.settings.web
    assert site
    return site


def _letter(request: web.Request) -> ReceivedLetter:
    try:
        return request.app[_GAME].relay.letters[int(request.match_info["number"])]
    except IndexError:
        raise web.HTTPNotFound(text=NOT_FOUND) from None


def _summary(number: int, letter: ReceivedLetter) -> dict[str, Any]:
    return {
        "number": number,
        "kind": letter.kind,
        "subject": letter.header("Subject"),
        "date": letter.header("Date"),
        "message_id": letter.message_id,
        "in_reply_to": letter.in_reply_to,
        "reply_to": letter.reply_to,
        "text": letter.text,
        "example": letter.example,
        "has_picture": bool(letter.picture),
        "attachments": list(letter.attachments),
    }

"""Serves the demo's own pages on loopback, and keeps other sites from using them."""

import os
import re
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from pbem.daemon.background import in_thread
from pbem.demo.received import LOOPBACK
from pbem.errors import UserError
from pbem.web.serving import serving

IDLE_SECONDS = 30
NOT_FOUND = "There is no such page or letter."
FORBIDDEN = "Open the address that pbem demo printed."
_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
# A letter's frame counts as another site. So /board takes its links, and asks them for a key.
_OPEN_TO_LINKS = ("/", "/board")


def free_port(wanted: int = 0) -> int:
    """That port if it is free, or for 0 any that is."""
    with _naming_the_port(wanted), socket.create_server((LOOPBACK, wanted)) as trial:
        return int(trial.getsockname()[1])


@contextmanager
def served(app: web.Application, port: int) -> Iterator[str]:
    """Serve the application from a thread, and give its address."""
    app.middlewares.append(_only_from_our_page)
    app.on_response_prepare.append(_add_headers)
    site = in_thread(serving(app, LOOPBACK, port, IDLE_SECONDS), "pages")
    with ExitStack() as stack:
        with _naming_the_port(port):
            port = stack.enter_context(site)
        yield f"http://{LOOPBACK}:{port}/"


@contextmanager
def open_replay(page: bytes, port: int) -> Iterator[str]:
    async def replay(_: web.Request) -> web.Response:
        # The page carries the rest of its policy itself.
        policy = {"Content-Security-Policy": "connect-src 'none'; frame-ancestors 'none'"}
        return web.Response(body=page, content_type="text/html", charset="utf-8", headers=policy)

    app = web.Application()
    app.router.add_get("/", replay)
    with served(app, port) as url:
        yield url


@contextmanager
def _naming_the_port(port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot serve the page on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --port, or leave it out to get a free one."
        ) from None


@web.middleware
async def _only_from_our_page(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refuse other sites: any that the browser has open can send requests, or take our address."""
    host = request.headers.get("Host", "").lower()
    own_origin = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
    own_site = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    if not (
        _OUR_HOST.fullmatch(host) and own_origin and (own_site or request.path in _OPEN_TO_LINKS)
    ):
        raise web.HTTPForbidden(text=FORBIDDEN)
    if request.match_info.http_exception:
        raise web.HTTPNotFound(text=NOT_FOUND)
    return await handler(request)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers.update({"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"})

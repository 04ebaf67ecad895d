"""The web page's application: its routes, and the guards that stand before all of them."""

import logging
import math
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from pbem.errors import UserError
from pbem.log import log
from pbem.service.core.server import Server
from pbem.store.database import PASSING_FAULTS
from pbem.web import campaigns, games, home, orders, sign_in, unsubscribe
from pbem.web.limits import LARGEST_REQUEST
from pbem.web.pages import Pages
from pbem.web.serving import serving
from pbem.web.site import SITE, Refusal, Site, Visit

_IDLE_SECONDS = 30
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_CODES = {404: "not-found", 405: "not-found", 413: "too-large"}


@asynccontextmanager
async def serving_pages(
    server: Server, wake_worker: Callable[[], None], wake_sender: Callable[[], None]
) -> AsyncIterator[int]:
    """Serve the web page on the running loop, and give its port."""
    settings = server.settings.web
    assert settings
    async with AsyncExitStack() as stack:
        thread = ThreadPoolExecutor(1, "web")
        stack.callback(thread.shutdown, cancel_futures=True)
        app = web.Application(middlewares=[_guard], client_max_size=LARGEST_REQUEST)
        app[SITE] = Site(server, settings, Pages(server.settings), thread, wake_worker, wake_sender)
        for module in (home, sign_in, games, orders, campaigns, unsubscribe):
            app.add_routes(module.routes)
        app.router.add_get("/static/{name}", _static)
        app.on_response_prepare.append(_add_headers)
        try:
            site = serving(app, settings.host, settings.port, _IDLE_SECONDS)
            port = await stack.enter_async_context(site)
        except OSError as error:
            raise UserError(
                f"The web page cannot listen on {settings.host}:{settings.port}: "
                f"{error.strerror}. Change host or port under [web]."
            ) from None
        log("serving pages", host=settings.host, port=port)
        yield port


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    visit = Visit(request)
    try:
        _count(visit)
        if request.method == "POST":
            _check_post(visit)
        return await handler(request)
    except Refusal as refused:
        refusal = refused
    except web.HTTPClientError as error:
        refusal = Refusal(error.status, _CODES.get(error.status, "bad-form"))
    except PASSING_FAULTS:
        refusal = Refusal(503, "busy", 5)
    except Exception:
        # The route's pattern, as its path may hold a secret.
        route = request.match_info.route.resource
        log("page failed", level=logging.ERROR, trace=True, route=route and route.canonical)
        refusal = Refusal(500, "fault")
    response = visit.render("problem", refusal.status, code=refusal.code)
    if refusal.retry_after:
        response.headers["Retry-After"] = str(math.ceil(refusal.retry_after))
    return response


def _count(visit: Visit) -> None:
    limits, client, now = visit.site.limits, visit.client, visit.now
    counted = [limits.requests]
    if not (visit.cookie or visit.request.path.startswith("/static/")):
        counted.append(limits.without_cookie)
    if wait := max(one.wait(client, now) for one in (*counted, limits.milliseconds)):
        raise Refusal(429, "too-many", wait)
    for allowance in counted:
        allowance.spend(client, now)


def _check_post(visit: Visit) -> None:
    request = visit.request
    if (request.content_length or 0) > LARGEST_REQUEST:
        raise Refusal(413, "too-large")
    # Its address is its own secret, and it comes from a mail provider.
    if request.path.startswith("/unsubscribe/"):
        return
    ours = visit.site.settings.url
    origin = request.headers.get("Origin", ours)
    own_origin = origin == ours or origin.partition("://")[2] == request.host
    if not own_origin or request.headers.get("Sec-Fetch-Site", "none") not in (
        "none",
        "same-origin",
    ):
        raise Refusal(403, "cross-site")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


async def _static(request: web.Request) -> web.Response:
    found = request.app[SITE].pages.static.get(request.match_info["name"])
    if found is None:
        raise Refusal(404, "not-found")
    data, content_type, version = found
    lasts = "max-age=31536000, immutable" if request.query_string == version else "no-cache"
    headers = {"Cache-Control": lasts}
    return web.Response(body=data, content_type=content_type, charset="utf-8", headers=headers)

"""/sign-in and /sign-out."""

import re
from concurrent.futures import Future
from functools import partial

from aiohttp import web

from pbem.log import log
from pbem.service.core.logins import COOKIE_LASTS
from pbem.service.pages import signing_in
from pbem.web.site import Refusal, Visit, see_other

routes = web.RouteTableDef()
_PAGE = re.compile(
    r"https?://[^/]*(/(?:games|campaigns)/[A-Za-z0-9-]{1,40}(?:/replay)?)(?:[?#].*)?"
)


@routes.get("/sign-in")
async def form(request: web.Request) -> web.Response:
    return Visit(request).render("sign-in", step="ask")


@routes.post("/sign-in")
async def ask(request: web.Request) -> web.Response:
    visit = Visit(request)
    site, fields = visit.site, await visit.fields()
    if wait := site.limits.sign_ins.wait(visit.client, visit.now):
        raise Refusal(429, "too-many", wait)
    site.limits.sign_ins.spend(visit.client, visit.now)
    # The form does not name the page that it stands on, which would then differ for each game.
    came_from = _PAGE.fullmatch(request.headers.get("Referer", ""))
    address, leads_to = fields.get("address", "")[:300], came_from[1] if came_from else "/"

    def sent(job: Future[None]) -> None:
        site.wake_sender()
        if not job.cancelled() and job.exception():
            log("sign-in failed", error=type(job.exception()).__name__)

    # Not awaited, so that not even the time of the answer tells whether the address is known.
    site.thread.submit(signing_in.mail_link, visit.server, address, leads_to).add_done_callback(
        sent
    )
    return visit.render("sign-in", step="sent")


@routes.get("/sign-in/{secret}")
async def button(request: web.Request) -> web.Response:
    """Only a button, since mail scanners fetch links."""
    visit, secret = Visit(request), request.match_info["secret"]
    name = await visit.run(partial(signing_in.name_behind_link, visit.server, secret))
    if name is None:
        return visit.render("sign-in", 410, step="spent")
    return visit.render("sign-in", step="button", reader=name)


@routes.post("/sign-in/{secret}")
async def enter(request: web.Request) -> web.Response:
    visit, secret = Visit(request), request.match_info["secret"]
    used = await visit.run(partial(signing_in.use_link, visit.server, secret))
    if used is None:
        return visit.render("sign-in", 410, step="spent")
    if visit.cookie:
        await visit.run(partial(signing_in.sign_out, visit.server, visit.cookie))
    cookie, leads_to = used
    return _with_cookie(visit, see_other(leads_to), cookie, int(COOKIE_LASTS.total_seconds()))


@routes.post("/sign-out")
async def leave(request: web.Request) -> web.Response:
    visit = Visit(request)
    if visit.cookie:
        visit.unseal(await visit.fields())
        await visit.run(partial(signing_in.sign_out, visit.server, visit.cookie))
    response = _with_cookie(visit, see_other("/"), "", 0)
    response.headers["Clear-Site-Data"] = '"storage"'  # a draft of secret orders
    return response


def _with_cookie(visit: Visit, response: web.Response, value: str, seconds: int) -> web.Response:
    site = visit.site
    response.set_cookie(
        site.cookie_name,
        value,
        max_age=seconds,
        httponly=True,
        samesite="Lax",
        secure=site.settings.is_secure,
    )
    return response

"""A mail program's Unsubscribe button, by HTTPS (RFC 8058)."""

from aiohttp import web

from pbem.service.core import tokens
from pbem.service.core.work import read_only
from pbem.service.delivery import unsubscribing
from pbem.service.transaction import transaction
from pbem.web.site import Refusal, Visit

routes = web.RouteTableDef()


@routes.get("/unsubscribe/{token:[a-z2-7]{37}}")
@routes.post("/unsubscribe/{token:[a-z2-7]{37}}")
async def unsubscribe(request: web.Request) -> web.Response:
    """A GET only shows a button, since mail scanners fetch links."""
    visit, token, pressed = Visit(request), request.match_info["token"], request.method == "POST"

    def act() -> None:
        with read_only(visit.server) as work:
            if not tokens.unsubscriber(work.server, work.session, token):
                raise Refusal(404, "old-link")
        if pressed:
            with transaction(visit.server) as work:
                unsubscribing.unsubscribe(work, token)

    await visit.run(act)
    return visit.render("unsubscribe", done=pressed)

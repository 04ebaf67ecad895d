"""/campaigns/NAME."""

from aiohttp import web

from pbem.service.core.work import read_only
from pbem.service.pages.campaigns import campaign_page
from pbem.service.pages.signing_in import signed_in
from pbem.web.site import Refusal, Visit

routes = web.RouteTableDef()


@routes.get("/campaigns/{name}")
async def standings(request: web.Request) -> web.Response:
    visit = Visit(request)

    def page() -> web.Response:
        with read_only(visit.server) as work:
            person = signed_in(work, visit.cookie)
            campaign = campaign_page(work, request.match_info["name"], person)
        if campaign is None:
            raise Refusal(404, "not-yours" if person else "sign-in-first")
        token = visit.seal() if person else None
        zone = campaign["timezone"]
        return visit.render("campaign", zone=zone, now=work.now, token=token, campaign=campaign)

    return await visit.run(page)

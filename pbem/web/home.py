"""/: a player's games and preferences, or for a stranger the sign-in form."""

from aiohttp import web

from pbem.service.core.work import read_only
from pbem.service.pages.campaigns import campaigns_of
from pbem.service.pages.games import games_of
from pbem.service.pages.orders import sent_with
from pbem.service.pages.signing_in import signed_in
from pbem.web.site import Visit

routes = web.RouteTableDef()


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    visit = Visit(request)

    def page() -> web.Response:
        with read_only(visit.server) as work:
            person = signed_in(work, visit.cookie)
            if person is None:
                return visit.render("sign-in", step="ask")
            return visit.render(
                "home",
                zone=person.timezone or "UTC",
                now=work.now,
                token=visit.seal(),
                you=person.model_dump(include={"name", "timezone", "mail", "report"}),
                games=games_of(work, person),
                campaigns=campaigns_of(work, person),
                sent=sent_with(work, person, request.query.get("sent", "")),
            )

    return await visit.run(page)

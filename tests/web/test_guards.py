"""Who gets nothing, and the limits that keep visitors from delaying the mail."""

import json
import re
import socket
from contextlib import ExitStack

import pytest

from pbem.store.tables import Mail, Person
from pbem.web import games, home, orders
from pbem.web.limits import LARGEST_REQUEST
from pbem.web.serving import MOST_CONNECTIONS
from tests.support.desk import desk  # noqa: F401
from tests.support.site import serving
from tests.support.world import position

GAME = "/games/friday"
NAMED = [r for module in (games, home, orders) for r in module.routes if "{name}" in r.path]


def outsiders(site):
    site.world.create("other", players=("Dee", "Eli", "Fay"))
    signed_out = site.signed_in("Bob")
    cookie = signed_out.cookie
    signed_out.submit(signed_out.get("/"), "button.plain")
    signed_out.cookie = cookie
    return site.visitor(), site.signed_in("Dee"), signed_out


def test_no_route_tells_an_outsider_that_a_game_exists(friday, ada, desk):  # noqa: F811
    _, fields = ada.get(GAME).form("#orders")
    desk.rule("game end friday --winner Ada")
    assert ada.get(f"{GAME}/replay").status == 200 and len(NAMED) >= 4
    for visitor in outsiders(friday):
        for route in NAMED:
            real, none = (
                visitor.get(path) if route.method == "GET" else visitor.post(path, **fields)
                for path in (route.path.format(name=name) for name in ("friday", "sunday"))
            )
            assert (real.status, real.html) == (404, none.html), route
            assert real.headers.keys() == none.headers.keys()
        assert "friday" not in visitor.get("/").html
    assert friday.world.rows(Mail) == []


def test_whoever_has_lost_the_seat_has_lost_the_page(friday, ada, desk):  # noqa: F811
    desk.rule("game replace friday Ada Dee=dee@players.test --no-invite")
    assert ada.get(GAME).status == 404
    assert "8 armies to place" in friday.signed_in("Dee").get(GAME).text()


def test_a_public_game_shows_what_a_spectator_sees(site):
    world, cards = site.world, {"Ada": ["joker"]}
    world.create(position=position(cards), public=True, invite=True)
    assert "This game is public" in world.last("Ada").text
    for name in ("Ada", "Bob", "Cy"):
        world.send(name, "join")
    world.send("Ada", "say Hello all\ntell Bob Only for you")
    stranger = site.visitor()
    page, view = stranger.get(GAME), json.loads(stranger.get(f"{GAME}/view.json").html)
    assert page.text(".talk") == "Ada Hello all" and not page.tree.css("#orders")
    assert view["players"][0] == {"name": "Ada", "card_count": 1} and "@" not in page.html
    assert stranger.post(GAME, orders="end").status == 403
    assert stranger.get(f"{GAME}/replay").status == 404


def test_view_json_is_the_attachment(world, ada):
    letter = world.ask("Ada", "set report json", world.last("Ada", "friday"))
    assert json.loads(ada.get(f"{GAME}/view.json").html) == letter.view


def test_a_post_from_another_site_does_nothing(friday, ada):
    action, fields = ada.get(GAME).form("#orders")
    _, bobs = friday.signed_in("Bob").get(GAME).form("#orders")
    for headers, token in [
        ({"Origin": "https://evil.test"}, fields["token"]),
        ({"Origin": "null"}, fields["token"]),
        ({"Sec-Fetch-Site": "same-site"}, fields["token"]),
        ({}, bobs["token"]),
        ({}, ""),
    ]:
        for path in (action, "/preferences", "/sign-out"):
            assert ada.post(path, headers, token=token, orders="auto", mail="mine").status == 403
    assert ada.post("/sign-in", {"Origin": "https://evil.test"}, address="x").status == 403
    assert friday.world.rows(Mail) == [] and ada.get(GAME).status == 200


def test_every_answer_has_the_headers_and_loads_nothing_from_elsewhere(friday, ada):
    for path in ("/", GAME, f"{GAME}/view.json", "/sign-in", "/nowhere", "/static/../x"):
        page = ada.get(path)
        policy = page.headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert page.headers["Cache-Control"] == "no-store"
        assert not re.search(r'(src|href)="(https?:)?//| style="|@players', page.html)


def test_a_request_that_is_too_large_or_malformed_is_refused(ada):
    assert ada.request("POST", GAME, "x", {"Content-Length": LARGEST_REQUEST + 1}).status == 413
    for kind in ("application/x-www-form-urlencoded; charset=nope", "multipart/form-data"):
        assert ada.request("POST", GAME, b"orders=\xff", {"Content-Type": kind}).status == 400


@pytest.mark.parametrize(("proxies", "apart"), [((), False), (("127.0.0.1",), True)])
def test_a_flood_is_refused_by_the_address_that_our_proxy_gives(world, proxies, apart):
    with serving(world, proxies=proxies) as site:
        visitor = site.visitor()

        def status(forwarded):
            return visitor.get("/sign-in", {"X-Forwarded-For": forwarded}).status

        statuses = [status(f"10.0.0.{n}, 192.0.2.1") for n in range(151)]
        assert statuses == [200] * 150 + [429]
        assert status("192.0.2.2") == (200 if apart else 429)
        world.wait("1s")
        assert status("192.0.2.1") == 200


def test_idle_connections_give_way(site):
    with ExitStack() as stack:
        idle = [
            stack.enter_context(socket.create_connection(("127.0.0.1", site.port), timeout=10))
            for _ in range(MOST_CONNECTIONS - 1)
        ]
        for _ in range(3):
            idle.append(stack.enter_context(socket.create_connection(("127.0.0.1", site.port))))
            assert site.visitor().get("/").status == 200
        assert idle[0].recv(1) == b""


def test_one_click_unsubscribes_but_a_get_does_not(friday):
    world, letter = friday.world, friday.world.last("Ada")
    assert letter.message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    path = re.search(r"<http://[^/]+(/[^>]+)>", letter.message["List-Unsubscribe"])[1]
    assert friday.visitor().get(path).status == 200
    assert friday.visitor().post(path[:-5] + "aaaaa").status == 404
    assert world.rows(Person)[0].status == "active"
    assert friday.visitor().post(path, **{"List-Unsubscribe": "One-Click"}).status == 200
    world.run()
    assert world.rows(Person)[0].status == "unsubscribed"
    assert world.show()["players"][0]["role"] == "stand-in"

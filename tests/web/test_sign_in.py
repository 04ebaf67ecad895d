"""Signing in by a mailed link, and all that ends it."""

import logging
import re
from datetime import timedelta

import pytest

from pbem.service.privacy.erasing import erase_person
from tests.support.letters import address_of
from tests.support.site import serving
from tests.support.world import position

GAME = "/games/friday"


def links(world):
    return [letter for letter in world.letters if letter.kind == "sign-in"]


def test_the_form_answers_the_same_whether_or_not_the_address_is_known(friday):
    addresses = (" ADA@players.test ", "nobody@players.test", "not an address", "")
    answers = [friday.visitor().post("/sign-in", address=address) for address in addresses]
    friday.settle()
    assert len({(answer.status, answer.html) for answer in answers}) == 1
    assert [letter.recipient for letter in links(friday.world)] == ["ada@players.test"]


@pytest.mark.databases("sqlite", "postgres")
def test_a_get_only_shows_a_button_and_the_link_works_once(friday, caplog):
    caplog.set_level(logging.DEBUG)
    link, scanner, ada = friday.link_for("Ada"), friday.visitor(), friday.visitor()
    assert scanner.get(link).status == 200 and scanner.get(GAME).status == 404
    cookie = ada.post(link).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    assert ada.get(GAME).status == 200
    assert scanner.post(link).status == 410 and not scanner.cookie
    assert link[-30:] not in caplog.text


def test_a_link_is_no_cookie_and_lasts_thirty_minutes(friday):
    link, visitor = friday.link_for("Ada"), friday.visitor()
    visitor.cookie = f"{friday.signed_in('Bob').cookie.partition('=')[0]}={link.rpartition('/')[2]}"
    assert visitor.get(GAME).status == 404
    friday.world.wait("30m")
    assert visitor.post(link).status == 410


def test_the_link_leads_back_to_the_page_and_is_built_from_the_settings(world):
    with serving(world, url="HTTPS://Risk.example.org:443/") as site:
        world.create(position=position())
        assert "\nhttps://risk.example.org/games/friday\n" in world.last("Ada").text
        headers = {"Host": "evil.test", "Referer": "https://risk.example.org/games/friday"}
        site.visitor().post("/sign-in", headers, address=address_of("Ada"))
        site.settle()
        link = re.search(r"https://risk.example.org(/sign-in/\w{40})\n", world.last("Ada").text)
        answer = site.visitor().post(link[1])
    assert answer.headers["Location"] == GAME and "Secure" in answer.headers["Set-Cookie"]


def sign_out(site, ada):
    cookie = ada.cookie
    ada.submit(ada.get("/"), "button.plain")
    ada.cookie = cookie


def change_address(site, ada):
    site.world.send("Ada", "set address new@players.test", site.world.last("Ada", "friday"))
    site.world.send("Ada", "yes")
    site.world.send("new", "yes")


@pytest.mark.parametrize(
    "end",
    [
        sign_out,
        change_address,
        lambda site, _: site.world.send("Ada", "revoke", site.world.last("Ada", "friday")),
        lambda site, _: erase_person(site.world.server, address_of("Ada")),
        lambda site, _: setattr(site.world, "now", site.world.now + timedelta(days=30)),
    ],
    ids=["sign-out", "new address", "revoke", "erasure", "time"],
)
def test_what_ends_a_cookie(friday, ada, end):
    page = ada.get(GAME)
    end(friday, ada)
    events = len(friday.world.history())
    assert ada.get(GAME).status == ada.submit(page, "#orders", orders="auto").status == 404
    assert ada.get("/").tree.css("#address") and len(friday.world.history()) == events


def test_revoke_ends_a_link_too(friday):
    link = friday.link_for("Ada")
    friday.world.send("Ada", "revoke")
    assert friday.visitor().post(link).status == 410


def test_links_are_capped_for_an_address(friday):
    for _ in range(5):
        friday.visitor().post("/sign-in", address=address_of("Ada"))
    friday.settle()
    assert len(links(friday.world)) == 3
    friday.link_for("Bob")


def test_links_leave_a_daily_limit_to_the_games(world):
    world.restart(relay={"host": "127.0.0.1", "daily_limit": 20})
    with serving(world) as site:
        world.create(position=position())
        for name in ("Ada", "Bob", "Cy") * 3:
            site.visitor().post("/sign-in", address=address_of(name))
        site.settle()
    assert len(links(world)) == 2

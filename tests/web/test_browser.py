"""Turns by tapping, in Chromium, on a phone and on a desktop."""

import re

import pytest

from pbem.store.tables import Mail
from tests.support.browser import chromium  # noqa: F401
from tests.support.tapping import SCREENS, visit  # noqa: F401
from tests.support.world import position

on_each_screen = pytest.mark.parametrize("screen", SCREENS)


def held(world, territory):
    return tuple(world.show()["territories"][territory].values())


@on_each_screen
def test_a_turn_in_order_in_two_sends(world, visit, screen):  # noqa: F811
    world.create(position=position({"Ada": ["cavalry"] * 3}, Siberia=("Bob", 2), Ural=("Bob", 9)))
    ada = visit("Ada", screen)
    ada.page.get_by_role("link", name="friday").click()
    ada.page.wait_for_load_state()
    send, size = ada.button("Send").bounding_box(), ada.page.viewport_size
    assert send["y"] + send["height"] <= size["height"]
    assert ada.page.evaluate("document.documentElement.scrollWidth") == size["width"]
    ada.press("Trade cards +4")
    ada.tap("Scandinavia", "Scandinavia")
    ada.press("Take one back")
    ada.tap("Ukraine")
    ada.press("Place five")
    assert "5 armies left" in ada.text(".prompt")
    ada.press("Place all")
    ada.tap("Ural")
    assert "Ukraine (41) → Ural (9): over 99.9%" in ada.text(".prompt")
    ada.tap("Siberia")
    ada.choose("How many move in", "Move fewest")
    assert ada.orders == [
        "trade",
        "place 1 Scandinavia",
        "place 11 Ukraine",
        "attack Ukraine -> Ural -> Siberia move min",
    ]
    salt = ada.text(".salt code")
    assert re.fullmatch("[0-9a-f]{16}", salt) and "drawn by your browser" in ada.text(".salt")
    ada.submit()
    assert {roll["salt"] for roll in world.history("roll")} == {salt, ada.text(".used-salt code")}
    assert "Siberia is conquered" in ada.text("#answer") and ada.orders == []

    ada.press("Advance from Ural into Siberia", "One fewer", "Fortify")
    ada.tap("Scandinavia", "Iceland")
    ada.submit()
    assert (held(world, "Ural"), held(world, "Iceland")) == (("Ada", 2), ("Ada", 2))
    assert world.show()["to_move"] == ["Bob"]

    if screen == "phone":
        ada.page.get_by_text("What has happened").tap()
    ada.press("From the start", "Next", "Next")
    assert ada.page.get_by_role("button", name="Ukraine: Ada, 30 armies").count() == 1
    assert "an earlier moment" in ada.text(".prompt")


@on_each_screen
def test_a_plan_in_fog_is_made_withdrawn_and_replaced(world, visit, screen):  # noqa: F811
    world.create(position=position(), rules="together", house_rules={"fog": True})
    ada = visit("Ada", screen)
    ada.open()
    ada.tap("Ukraine")
    assert ada.button("Send").is_disabled()
    ada.press("Place all")
    ada.submit()
    assert world.show()["to_move"] == ["Bob", "Cy"]
    ada.press("Change it")
    ada.tap("Ukraine", "Ural", "Siberia")
    assert "no odds in the fog" in ada.text(".prompt")
    ada.choose("The least chance", "Only if 60%")
    ada.submit()
    assert "place 8 Ukraine attack Ukraine -> Ural -> Siberia if 60%" in ada.text("#take-back")
    ada.submit("Withdraw")
    assert "Ada" in world.show()["to_move"]

    world.send("Bob", "place all Siam")
    world.send("Cy", "place all Peru")
    ada.tap("Ukraine")
    ada.press("Place all")
    ada.tap("Afghanistan")
    ada.choose("How long to roll", "Until 5 left")
    ada.tap("Ukraine", "Iceland")
    ada.press("Fortify here from Ukraine")
    ada.submit()
    assert world.show()["turn"] == 2 and held(world, "Afghanistan")[0] == "Ada"
    assert held(world, "Iceland") == ("Ada", 5)


@on_each_screen
def test_a_draft_a_capital_and_the_starting_armies(world, visit, screen):  # noqa: F811
    world.create(rules="draft", house_rules={"goal": "capitals"})
    ada = visit("Ada", screen)
    ada.open()
    ada.tap("Peru", "Egypt", "Egypt", "Brazil")
    ada.press("All of South America")
    assert ada.orders == ["claim Peru, Brazil, Venezuela, Argentina, any"]
    world.send("Bob", "claim Asia, Australia, any")
    world.send("Cy", "claim Europe, North America, any")
    ada.submit()
    ada.tap("Brazil")
    ada.press("Make capital")
    ada.tap("Peru")
    ada.press("Place all")
    ada.submit()
    world.send("Bob", "auto")
    world.send("Cy", "auto")
    assert world.show()["players"][0]["capital"] == "Brazil" and held(world, "Peru") == ("Ada", 21)


@on_each_screen
def test_a_queued_turn_wins_the_game_and_the_replay_opens(world, visit, screen):  # noqa: F811
    board = position(to_move="Cy")
    for player, capital in zip(board["players"], ("Ukraine", "Ural", "Egypt"), strict=True):
        player["capital"] = capital
    world.create(position=board, house_rules={"goal": "capitals"})
    ada = visit("Ada", screen)
    ada.open()
    ada.tap("Ukraine")
    ada.press("Place all")
    ada.tap("Ural")
    ada.press("End turn")
    assert ada.orders == ["queue", "place 8 Ukraine", "attack Ukraine -> Ural", "end"]
    ada.submit()
    assert "Your next turn is queued" in ada.text(".prompt") and ada.orders == []
    for name, home in (("Cy", "Peru"), ("Bob", "Siam"), ("Cy", "Peru")):
        world.send(name, f"place all {home}; end", world.last(name, "friday"))
    assert held(world, "Ural")[0] == "Ada"

    ada.open()
    ada.tap("Ural")
    ada.press("Place all")
    ada.tap("Afghanistan", "Middle East", "Egypt")
    ada.submit()
    assert world.show()["winner"] == "Ada" and not ada.page.locator("#turn").count()
    with ada.page.expect_navigation() as opened:
        ada.page.get_by_role("link", name="Watch the replay").click()
    assert "frame-ancestors 'none'" in opened.value.headers["content-security-policy"]
    assert ada.page.locator(".board-live").is_visible()


def test_a_draft_lasts_until_it_has_run_and_keeps_typed_lines(friday, world, visit):  # noqa: F811
    ada = visit("Ada")
    ada.open()
    typed = ["PLACE 2 on russia, 1 iceland", "atack Ural from Ukraine", "say:", "end"]
    ada.page.fill("#orders", "\n".join(typed))
    assert "place 5 armies" in ada.text(".prompt") and "line 2." in ada.text("#unread")
    ada.tap("Iceland")
    mixed = ["place 2 Ukraine", "place 2 Iceland", *typed[1:]]
    ada.page.reload()
    assert ada.orders == mixed
    ada.press("Undo")
    assert ada.orders == typed

    ada.page.fill("#orders", "plase 3 Ukraine")
    ada.submit()
    assert "Nothing ran" in ada.text("#answer") and ada.orders == ["plase 3 Ukraine"]
    assert "drawn by your browser" in ada.text(".offer .salt")
    ada.submit("Yes")
    assert held(world, "Ukraine") == ("Ada", 33) and ada.orders == []
    assert not ada.page.is_visible("#old-draft")

    ada.tap("Iceland")
    world.send("Ada", "place all Ukraine; end")
    ada.page.reload()
    assert ada.orders == [] and ada.text("#old-draft pre") == "place 1 Iceland"
    ada.press("Put it in the box")
    assert ada.orders == ["place 1 Iceland"]
    ada.submit("Sign out")
    assert ada.page.evaluate("localStorage.length") == 0


def test_a_turn_by_keyboard_and_a_double_click_sends_it_once(friday, world, visit):  # noqa: F811
    ada, posts = visit("Ada"), []
    ada.open()
    ada.page.on("request", lambda request: request.method == "POST" and posts.append(request))
    keys = ada.page.keyboard

    def tab_to(name):
        for _ in range(20):
            keys.press("Tab")
            if name in ada.page.locator(":focus").aria_snapshot().partition("\n")[0]:
                return keys.press("Enter")
        pytest.fail(f"Tab does not lead to {name}")

    tab_to("Ukraine")
    assert "7 armies left" in ada.page.get_by_role("status").first.inner_text()
    for name in ("Place all", "Attack Ural", "End turn"):
        tab_to(name)
    assert ada.orders == ["place 8 Ukraine", "attack Ukraine -> Ural", "end"]
    with ada.page.expect_navigation():
        ada.button("Send").dblclick()
    assert len(posts) == len(world.rows(Mail)) == 1 and world.show()["to_move"] == ["Bob"]

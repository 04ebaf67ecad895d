"""The board and the story in a real browser, under the site's policy."""

from dataclasses import replace
from itertools import combinations

import pytest

from pbem.board import board_html, story_html
from pbem.letters.sample_game import NAMES
from pbem.maps import load_map
from pbem.resources import TEMPLATES
from pbem.rules.events import Placed
from pbem.rules.history import replay
from pbem.rules.map import Continent, Map, Territory
from pbem.rules.view import events_seen, view_of
from tests.support.boards import played
from tests.support.browser import chromium  # noqa: F401

# ruff: noqa: F811
POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:"
HEAD = """<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width">
<link rel=icon href="data:,"><link rel=stylesheet href=board.css>
<script defer src=board.js></script><script defer src=story.js></script>"""
LISTEN = """window.heard = [];
for (const type of ["board:choose", "board:time"])
  addEventListener(type, (e) => heard.push(e.detail));"""
NAMES_SHOWN = """[...document.querySelectorAll(".board-name:not(.board-hidden)")].map((name) => ({
  ...name.getBoundingClientRect().toJSON(),
  size: parseFloat(getComputedStyle(name).fontSize) * name.getScreenCTM().a }))"""
HOSTILE = "</script><img src=x>\"'{owner}$&"


@pytest.fixture
def show(chromium):
    """Opens markup on a phone. The browser may object to nothing."""
    contexts, trouble = [], []

    def open_page(markup, **options):
        def answer(route):
            if name := route.request.url.rpartition("/")[2]:
                return route.fulfill(path=TEMPLATES / "board" / name)
            body = HEAD + str(markup) + "<br>" * 80
            return route.fulfill(
                body=body, content_type="text/html", headers={"Content-Security-Policy": POLICY}
            )

        phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
        contexts.append(chromium.new_context(reduced_motion="reduce", **phone | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.add_init_script(LISTEN)
        page.route("**/*", answer)
        page.goto("http://127.0.0.1/")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def board_of(game):
    return board_html(game.state.map, load_map("world").art, game.view(0), game.names)


def camera(page):
    """The middle of the view, and its width."""
    left, top, width, height = map(float, page.get_attribute(".board-map", "viewBox").split())
    return left + width / 2, top + height / 2, width


def touch(page, *fingers):
    """Moves each finger from one point to another."""
    session = page.context.new_cdp_session(page)
    for step in range(5):
        places = [start + (end - start) * step / 4 for start, end in fingers]
        points = [{"x": at.real, "y": at.imag, "id": n} for n, at in enumerate(places)]
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.evaluate("new Promise(requestAnimationFrame)")


def titles(page):
    return page.locator(".board-territory > title").all_text_contents()


def test_names_can_be_read_on_a_phone_and_never_overlap(show):
    page = show(board_of(played("in order")))
    home = page.locator(".board-territory[tabindex='0']")
    assert ": Ada" in home.text_content() and 0 < home.bounding_box()["x"] < 330
    counts = []
    for _ in range(2):
        names = page.evaluate(NAMES_SHOWN)
        counts.append(len(names))
        assert min(name["size"] for name in names) >= 11.9
        for a, b in combinations(names, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 3.5
        page.get_by_label("Whole map").click(force=True)
    assert counts[0] == 42 and 0 < counts[1] < 42
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_fingers_pan_pinch_and_tap_and_still_scroll_the_page(show):
    page = show(board_of(played("in order")))
    page.get_by_label("Whole map").click()
    whole = camera(page)
    touch(page, (160 + 180j, 100 + 180j), (200 + 180j, 260 + 180j))
    x, y, width = camera(page)
    assert width == pytest.approx(whole[2] / 4, rel=0.05)
    touch(page, (200 + 200j, 100 + 150j))
    assert camera(page) == pytest.approx(
        (x + 100 * width / 344, y + 50 * width / 344, width), abs=1
    )
    assert page.evaluate("[heard, scrollY]") == [[], 0]

    page.evaluate("Board.mount().flyTo(['Egypt'], {close: true})")
    page.locator("[data-name=Egypt] polygon").tap()
    assert page.evaluate("heard") == [{"name": "Egypt", "keyboard": False}]
    for _ in range(2):
        touch(page, (200 + 330j, 200 + 30j))
    assert page.evaluate("scrollY") > 0


def test_a_mouse_drags_without_choosing_and_zooms(show):
    page = show(board_of(played("in order")), viewport={"width": 1000, "height": 800})
    whole, ural = camera(page), page.locator("[data-name=Ural] polygon")
    ural.dblclick()
    assert camera(page)[2] == pytest.approx(whole[2] / 2)
    page.evaluate("heard.length = 0; addEventListener('board:choose', (e) => e.preventDefault())")
    before = camera(page)
    ural.hover()
    page.mouse.down()
    page.mouse.move(400, 300, steps=2)
    page.mouse.up()
    assert camera(page) != before and page.evaluate("heard") == []
    ural.dblclick()
    assert camera(page)[2] == before[2] and len(page.evaluate("heard")) == 2
    page.mouse.wheel(0, -100)
    page.evaluate("new Promise(requestAnimationFrame)")
    assert camera(page)[2] < before[2]


def test_the_keyboard_reaches_and_chooses_territories(show):
    page = show(board_of(played("in order")))
    for key in ("Tab", "Home", "ArrowRight", "Enter", "j", "Space"):
        page.keyboard.press(key)
    assert [(e["name"], e["keyboard"]) for e in page.evaluate("heard")] == [
        ("Northwest Territory", True),
        ("Japan", True),
    ]
    japan = page.get_by_role("button", name="Japan: ")
    assert 0 < japan.bounding_box()["x"] < 330 and japan.get_attribute("tabindex") == "0"
    assert page.locator(".board-map [tabindex='0']").count() == 1
    x, _, width = camera(page)
    page.keyboard.press("+")
    page.keyboard.press("Shift+ArrowLeft")
    assert camera(page)[0] < x and camera(page)[2] < width
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.ariaLabel") == "Zoom in"


def test_a_script_changes_the_board_and_its_table(show):
    page = show(board_of(played("in order")))
    sent = titles(page)
    page.evaluate("""const board = Board.mount();
        board.set("Alaska", {owner: 1, armies: 123});
        board.mark("selected", ["Alaska"]);
        board.arrows([{from: "Alaska", to: "Kamchatka", kind: "attack"}])""")
    assert titles(page)[0] == "Alaska: Bob, 123 armies, selected"
    assert page.locator("tr[data-place='0'] td").all_text_contents()[:2] == ["Bob", "123"]
    assert page.locator(".board-arrows > g").count() == 2  # out by one edge, and in by the other
    page.evaluate("Board.mount().reset()")
    assert titles(page) == sent and page.locator(".board-arrows > g").count() == 0


@pytest.mark.parametrize("mode", ["in order", "together", "fog"])
def test_a_story_ends_on_the_present_board(show, mode):
    game = played(mode)
    start = game.since(2)
    before = view_of(replay(game.state.map, game.state.options, game.events[:start]), 0)
    story = events_seen(game.state, 0, game.events[start:])
    page = show(board_of(game) + story_html(before, story, game.view(0), game.names))
    present, steps = titles(page), page.locator(".story li").all_text_contents()
    assert all(f">{title}<" in board_of(game) for title in present)
    page.get_by_role("button", name="From the start").click()
    assert titles(page) != present and page.text_content(".story-words") == steps[0]
    page.locator(".story li[data-kind=roll]").first.click()
    assert page.locator(".board-arrows [data-kind=attack]").count()
    assert page.locator(".story-dice svg").count()
    page.locator("input").fill(str(len(steps) - 1))
    page.get_by_role("button", name="Next").click()
    assert [t for t in titles(page) if "fog" not in t] == [t for t in present if "fog" not in t]
    page.get_by_role("button", name="Next").click()
    assert titles(page) == present
    assert page.evaluate("heard") == [{"present": False}, {"present": True}]


def test_it_can_be_read_without_scripts(show):
    game = played("fog")
    story = story_html(None, events_seen(game.state, 0, game.events), game.view(0), game.names)
    page = show(board_of(game) + story, java_script_enabled=False)
    assert page.locator("[data-name=Ural] .board-name").bounding_box()["height"] >= 11
    assert (
        page.locator(".story li").first.is_visible() and not page.locator("button:visible").count()
    )


def test_hostile_names_stay_text(show):
    game = played("in order", (HOSTILE, *NAMES[1:]))
    land = [
        Territory(HOSTILE, HOSTILE, ("B",), "infantry"),
        Territory("B", HOSTILE, (HOSTILE,), "cavalry"),
    ]
    tiny = Map(HOSTILE, tuple(land), (Continent(HOSTILE, 1),))
    view = replace(game.view(0), map=tiny, owner={HOSTILE: 0, "B": 1}, armies={HOSTILE: 2, "B": 1})
    view = replace(view, options=replace(view.options, teams=(HOSTILE, "B") * 3))
    story = story_html(view, [Placed(1, 0, HOSTILE, 1)], view, game.names)
    page = show(board_html(tiny, b"", view, game.names) + story)
    page.get_by_role("button", name="Back", exact=True).click()
    assert titles(page)[0] == f"{HOSTILE}: {HOSTILE}, 3 armies"
    assert page.inner_text(".story-words") == f"{HOSTILE} placed 1 on {HOSTILE}."
    assert page.locator("img").count() == 0

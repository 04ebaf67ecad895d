"""The inbox page in Chromium, with the real daemon behind it."""

import json
import re
from base64 import b64encode
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from pbem.demo.inbox import open_inbox
from pbem.service.games.creation import make_terms
from tests.support.browser import chromium, page  # noqa: F401
from tests.support.demo import ask
from tests.support.programs import wait_until

# ruff: noqa: F811 (a fixture's name is also its argument's)

expect.set_options(timeout=30_000)


@pytest.fixture
def inbox(page):
    with open_inbox() as url:
        page.goto(url)
        expect(page.get_by_role("status")).to_contain_text("New here?")
        yield page


def letter(page):
    return page.frame_locator("iframe").locator("body")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def send(page, text):
    count = page.locator("#letters li").count()
    page.get_by_label("Your reply").fill(text)
    press(page, "Send")
    expect_letters(page, count + 1)


def expect_status(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)


def follow(page, link):
    with page.context.expect_page() as opened:
        link.click()
    opened.value.wait_for_load_state()
    return opened.value


def open_board(page, link=None):
    board = follow(page, link or page.get_by_role("link", name="Board", exact=True))
    assert urlsplit(board.url).path == "/games/demo"
    expect(board.locator("[name=orders]")).to_have_count(1)
    return board


def expect_letters(page, count):
    expect(page.locator("#letters li")).to_have_count(count)


def test_four_clicks_make_an_attack(inbox):
    picture = letter(inbox).locator("img").first
    expect(picture).to_have_js_property("complete", True)
    assert picture.evaluate("picture => picture.naturalWidth") > 500
    press(inbox, "Use the example")
    inbox.get_by_role("button", name="Send").dblclick()
    expect(letter(inbox)).to_contain_text("Line 1: place")
    expect(inbox.get_by_label("Your reply")).to_be_empty()
    press(inbox, "Send")  # a double click that is slower than the server
    expect_status(inbox, "The answer has come")
    press(inbox, "Use the example")
    expect(inbox.get_by_label("Your reply")).to_have_value(re.compile("^attack ", re.MULTILINE))
    press(inbox, "Send")
    expect(letter(inbox)).to_contain_text(re.compile(r"Line 2: attack [^(]+\(ran\)"))
    expect_letters(inbox, 3)

    inbox.reload()
    expect(letter(inbox)).to_contain_text("Line 2: attack")
    inbox.locator("#letters button").last.click()
    expect(letter(inbox)).to_contain_text("21 starting armies")
    expect(inbox.get_by_role("status")).to_contain_text("not your newest")


def test_a_mistake_stays_in_the_box_and_typed_markup_stays_text(inbox):
    typed = "<b id=typed>hello</b>\nplace 3 Urall"
    inbox.get_by_label("Your reply").fill(typed)
    press(inbox, "Send")
    expect(inbox.get_by_role("status")).to_contain_text("Nothing ran")
    expect(letter(inbox)).to_contain_text("<b id=typed>hello</b>")
    expect(inbox.get_by_label("Your reply")).to_have_value(typed)
    assert inbox.frames[1].evaluate("origin") == "null"
    press(inbox, "Plain text")
    expect(inbox.get_by_label("The letter as plain text")).to_contain_text("Line 1: <b id=typed>")
    expect(inbox.locator("iframe")).to_be_hidden()
    expect(inbox.locator("#typed")).to_have_count(0)


def test_by_keyboard_on_a_phone(inbox):
    inbox.set_viewport_size({"width": 360, "height": 640})

    def tab_to(selector):
        for _ in range(12):
            inbox.keyboard.press("Tab")
            if inbox.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab never reaches {selector}")

    for selector in ("iframe", "#board", "#orders", "#example", "#send", "#status", "#show-list"):
        expect(inbox.locator(selector)).to_be_in_viewport(ratio=1)
    assert inbox.locator("iframe").bounding_box()["height"] > 320
    for frame in inbox.frames:
        # The letter's frame has a process of its own, which learns the new size a little later.
        wait_until(lambda f=frame: f.evaluate("document.documentElement.scrollWidth") <= 360)
    tab_to("#example")
    inbox.keyboard.press("Enter")
    inbox.keyboard.press("Control+Enter")
    expect(letter(inbox)).to_contain_text("Line 1: place")
    tab_to("#show-list")
    inbox.keyboard.press("Enter")
    tab_to("#letters li:last-child button")
    inbox.keyboard.press("Enter")
    expect(letter(inbox)).to_contain_text("21 starting armies")
    expect(inbox.locator("#show-list")).to_be_focused()


def test_a_reload_keeps_the_draft_and_what_was_read_and_the_example_can_be_undone(inbox):
    box = inbox.get_by_label("Your reply")
    send(inbox, "status")
    box.fill("half a thought")
    subject = inbox.locator("#subject").inner_text()
    ask(inbox.url, "/letters/0/reply", b"help")
    expect_status(inbox, "not your newest")
    inbox.reload()
    expect_letters(inbox, 3)
    expect(inbox.locator("#letters .unread")).to_have_count(1)
    expect(inbox.locator("#subject")).to_have_text(subject)
    expect(box).to_have_value("half a thought")

    press(inbox, "Use the example")
    inbox.keyboard.press("Control+z")
    expect(box).to_have_value("half a thought")
    press(inbox, "Use the example")
    press(inbox, "Use the example")
    inbox.reload()
    expect(box).to_have_value(re.compile("^place"))
    press(inbox, "Undo")
    expect(box).to_have_value("half a thought")


def test_yes_takes_an_offer_in_place_of_refused_text_and_unsubscribing_is_told(inbox):
    box = inbox.get_by_label("Your reply")
    box.fill("half a thought")
    press(inbox, "Use the example")
    send(inbox, box.input_value().replace("place", "plaec", 1))
    expect_status(inbox, "press “Yes”")
    inbox.get_by_role("button", name="Send").dispatch_event("click", {"detail": 2})
    press(inbox, "Yes")
    expect(inbox.locator("#subject")).to_contain_text("round 1")
    expect(box).to_be_empty()
    expect(inbox.locator("#yes:visible, #undo:visible")).to_have_count(0)
    expect_letters(inbox, 3)

    send(inbox, "unsubscribe")
    press(inbox, "Yes")
    expect_status(inbox, "You have unsubscribed")
    box.fill("status")
    with inbox.expect_response("**/reply"):
        press(inbox, "Send")
    expect_status(inbox, "You have unsubscribed")
    send(inbox, "join")
    expect_status(inbox, "The game is over")


def test_the_board_is_one_click_away_whatever_became_of_the_cookie(inbox):
    board = open_board(inbox)
    cookies = inbox.context.cookies()
    with open_inbox() as other_url:
        other = inbox.context.new_page()
        other.goto(other_url.replace("127.0.0.1", "localhost"))
        open_board(other)
        other.goto(other_url)
        open_board(other)
    open_board(inbox, letter(inbox).get_by_role("link").first)
    assert cookies[0] in inbox.context.cookies()

    board.goto(board.url.removesuffix("games/demo"))
    press(board, "Sign out")
    expect(board.locator("[name=address]")).to_be_visible()
    press(inbox, "Plain text")
    open_board(inbox, inbox.locator("#text a").first)


def test_at_the_end_the_status_the_large_map_and_the_record_are_right(page):
    page.set_viewport_size({"width": 360, "height": 640})
    with open_inbox(terms=make_terms({"rules": "dealt"}, {"round_limit": 1})) as url:
        page.goto(url)
        press(page, "Use the example")
        press(page, "Send")
        expect_status(page, "The game is over")
        large = follow(page, page.get_by_role("link", name="Large map")).locator("img")
        large.page.set_viewport_size({"width": 360, "height": 640})
        assert large.bounding_box()["width"] >= 3 * 360
        in_letter = letter(page).get_by_alt_text("The map.").get_attribute("src")
        shown = ask(url, urlsplit(large.evaluate("picture => picture.src")).path)[1]
        assert in_letter.partition(",")[2] == b64encode(shown).decode()

        send(page, "record")
        page.reload()
        expect_status(page, "The game is over")
        with page.expect_download() as download:
            page.get_by_role("link", name="demo-record.json").click()
        assert download.value.suggested_filename == "demo-record.json"
        assert json.loads(download.value.path().read_text())["name"] == "demo"


def test_a_stopped_demo_says_so_until_another_takes_its_port(page):
    with open_inbox() as url:
        page.goto(url)
        expect_letters(page, 1)
        send(page, "status")
        page.get_by_label("Your reply").fill("half a thought")
    expect_status(page, "has stopped")
    page.locator("#letters button").last.click()
    expect(page.locator("#text")).to_be_visible()
    expect_status(page, "has stopped")
    expect(page.locator("#send")).to_be_disabled()
    with open_inbox(urlsplit(url).port):
        expect_status(page, "New here?")
        expect(page.get_by_label("Your reply")).to_be_empty()

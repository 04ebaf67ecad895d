"""The replay page, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from pbem.letters.sample_game import TWELVE_NAMES
from pbem.maps.loading import shipped_maps
from pbem.replay import replay_page
from pbem.service.core.work import read_only
from pbem.service.records.exporting import record_of
from tests.support.browser import chromium, page  # noqa: F401
from tests.support.hosting import host  # noqa: F401
from tests.support.plans import plans_from
from tests.support.world import position

# ruff: noqa: F811
HOSTILE = "</script><img src=x>Zoë"


@pytest.fixture
def replay(world, host, page):
    """Exports the game and opens it. The page may ask for nothing else, and log no error."""
    trouble = []
    page.on("request", lambda r: r.url.endswith("replay.html") or trouble.append(r.url))
    page.on("console", lambda message: trouble.append(message.text))

    def open_page():
        host("game", "export", "friday", "-o", "replay.html")
        page.goto((world.folder / "replay.html").as_uri())
        return page

    yield open_page
    assert trouble == []


def on_the_map(page):
    titles = page.locator("[data-state=held] > title").all_text_contents()
    return {re.sub(r" arm(y|ies)(, a capital)?$", "", title) for title in titles}


def in_the_game(shown):
    return {f"{name}: {t['owner']}, {t['armies']}" for name, t in shown["territories"].items()}


def test_every_control_steps_through_a_whole_game(world, host, replay):
    world.create(players=["Ada"], bots=["Hal"], rules="classic-two")
    end, page = world.play_out(), replay()
    title = page.locator("#title")
    assert title.inner_text() == "Set-up" and on_the_map(page) == set()
    page.keyboard.press("End")
    assert on_the_map(page) == in_the_game(end)
    assert f"{end['winner']} won the game." in page.inner_text("#lines")
    page.keyboard.press("Home")
    for _ in range(3):
        page.click("#turn-next")
    third = host("game", "show", "friday", "--turn", "3", "--json")
    assert title.inner_text() == f"Turn 3: {third['to_move'][0]}"
    assert on_the_map(page) == in_the_game(third)
    place = int(page.input_value("#slider"))
    page.click("#next")
    page.keyboard.press("ArrowRight")
    page.click("#back")
    assert int(page.input_value("#slider")) == place + 1
    page.locator("#slider").fill(str(place))
    assert on_the_map(page) == in_the_game(third)

    assert page.locator("#armies polyline").count() == 3
    page.click("#territories", position={"x": 5, "y": 50})
    assert title.inner_text() == "Set-up"
    page.locator("#slider").fill(str(int(page.get_attribute("#slider", "max")) - 3))
    for _ in range(3):
        page.click("#speed")
    page.keyboard.press("Space")
    expect(title).to_have_text("The end")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")


def test_twelve_who_plan_together(world, host, replay):
    world.create(players=["Ada"], bots=TWELVE_NAMES[1:], rules="together")
    end, page = world.play_out(), replay()
    assert f"{end['turn']} rounds" in page.inner_text("header")
    marks = page.locator("#sides polygon").all()
    assert len({mark.get_attribute("points") for mark in marks}) == 12
    for _ in range(3):
        page.click("#turn-next")
    assert page.inner_text("#title") == "Round 3"
    assert "Round 3 began, in this order" in page.inner_text("#lines")
    assert on_the_map(page) == in_the_game(host("game", "show", "friday", "--turn", "3", "--json"))
    steps = json.loads(page.text_content("#game"))["steps"]
    battles = [(step["title"], step["arrow"][1]) for step in steps if "dice" in step]
    names = list(end["territories"])
    assert battles == [
        (f"Round {e['turn']}, pass {e['pass']}: {e['player']}", names.index(e["to"]))
        for e in world.history("step")
    ]
    told = sum("was dropped" in line for step in steps for line in step["lines"])
    assert told == len(world.history("drop")) > 0
    page.keyboard.press("End")
    assert page.inner_text("#title") == "The end" and on_the_map(page) == in_the_game(end)


def test_a_live_replay_shows_no_plan_and_no_dropped_step(together, host, replay):
    plans_from(together, "Ada", "Cy")
    together.send("Bob", "place all Ural\nattack Ural > Ukraine")
    together.send("Ada", "place all Iceland")
    assert together.history("drop")
    steps = json.loads(replay().text_content("#game"))["steps"]
    lines = " ".join(line for step in steps for line in step["lines"])
    assert "Ada took Ural" in lines and "dropped" not in lines and "Iceland" not in lines


def test_a_hosts_older_words_serve_a_round_too(together, host, tmp_path):
    (tmp_path / "own" / "replay").mkdir(parents=True)
    (tmp_path / "own" / "replay" / "words.jinja").write_text('{% set neutral = "Grey" %}')
    with read_only(together.server) as work:
        game = work.read_game("friday")
        page = replay_page(record_of(game, public=True), game.art, tmp_path / "own")
    assert b"Armies to place: Ada 8" in page


def test_a_battle_shows_its_dice_and_a_live_game_no_cards(game, host, replay):
    game.send("Ada", "place 8 Ukraine\nattack Ukraine > Ural\nend")
    page = replay()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#lines") == "Ada drew a card."
    page.keyboard.press("ArrowLeft")
    assert "Ada took Ural from Bob" in page.inner_text("#lines")
    assert [row.get_attribute("aria-label") for row in page.locator("#dice svg").all()] == [
        f"{' '.join(sorted(map(str, roll['attack']), reverse=True))} against {roll['defence'][0]}"
        for roll in game.history("roll")
    ]
    figure = game.history("card")[0]["figure"]
    assert figure not in page.content() and "players.test" not in page.content()
    host("game", "end", "friday", "--winner", "Ada", "--reason", "Agreed.", "--yes")
    assert f"Ada drew a card: {figure}." in replay().content()


def test_a_rollback_is_shown_and_users_text_stays_text(world, host, replay):
    board = position()
    board["players"][2]["name"] = HOSTILE
    for held in board["territories"].values():
        held["owner"] = HOSTILE if held["owner"] == "Cy" else held["owner"]
    world.create(players=["Ada", "Bob"], bots=[HOSTILE], position=board)
    world.send("Ada", "place 8 Ukraine\nattack Ukraine > Ural\nend")
    host("game", "rollback", "friday", "--to-turn", "1", "--reason", f"<!-- {HOSTILE}", "--yes")
    page = replay()
    page.keyboard.press("End")
    assert on_the_map(page) == in_the_game(world.show())
    assert f"“<!-- {HOSTILE}”" in page.inner_text("#lines")
    assert HOSTILE in page.inner_text("header") and page.locator("img").count() == 0
    assert "took Ural" not in page.content()


@pytest.mark.parametrize("name", shipped_maps())
def test_it_fits_a_phone(world, page, replay, name):
    world.create(players=["Ada"], bots=["W" * 30], rules="dealt", map=name)
    world.play("Ada")
    page.set_viewport_size({"width": 320, "height": 640})
    replay().keyboard.press("End")
    assert on_the_map(page) == in_the_game(world.show())
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    for button in page.locator("nav button").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 44 and box["y"] + box["height"] <= 640


def test_a_game_that_has_not_started_has_no_replay(world, host):
    world.create(invite=True)
    assert "has not started" in host("game", "export", "friday", "--html", status=1)


def about(page):
    return page.locator("#sides small").all_inner_texts()


def test_teams_and_capitals_are_shown_once_the_fog_has_lifted(world, replay):
    teams = {"Red": ["Ada", "Hal"], "<b>": ["Kit", "Max"]}
    house_rules = {"fog": True, "goal": "capitals", "round_limit": 2}
    world.create(players=["Ada"], bots=["Kit", "Hal", "Max"], teams=teams, house_rules=house_rules)
    end, page = world.play_out(), replay()
    assert "Ada and Hal against Kit and Max" in page.inner_text("header")
    assert (
        about(page) == ["Team Red", "Team <b>"] * 2
        and not page.locator(".board-pin .board-crown").count()
    )
    page.keyboard.press("End")
    assert about(page) == [f"Team {p['team']} · Capital: {p['capital']}" for p in end["players"]]
    crowned = page.locator(".board-territory:has(.board-crown) title").all_text_contents()
    assert {title.split(":")[0] for title in crowned} == {p["capital"] for p in end["players"]}
    assert on_the_map(page) == in_the_game(end)


def test_missions_are_shown_only_after_the_end_and_as_they_stood(world, host, replay):
    board = position(Ural=("Cy", 1))
    for name, held in board["territories"].items():
        held["owner"] = "Bob" if held["owner"] == "Cy" and name != "Ural" else held["owner"]
    given = [
        {"continents": ["Asia", "Africa"]},
        {"eliminate": "Cy"},
        {"territories": 9, "armies": 2},
    ]
    for player, mission in zip(board["players"], given, strict=True):
        player["mission"] = mission
    world.create(position=board, house_rules={"goal": "missions"})
    world.send("Ada", "place all Ukraine\nattack Ukraine > Ural\nend")
    assert "ission" not in replay().text_content("#game")
    world.send("Bob", "place all Siam\nend")
    page = replay()
    page.keyboard.press("End")
    assert about(page)[1] == "Mission: hold 24 territories"
    page.locator("#slider").fill("2")
    assert "Bob was given a mission: eliminate Cy." in page.inner_text("#lines")
    assert about(page) == [
        "Mission: hold Asia and Africa",
        "Mission: eliminate Cy",
        "Mission: hold 9 territories with 2 armies on each",
    ]

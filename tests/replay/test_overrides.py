"""The replay under its header, with the shipped templates and with a host's copies of old ones."""

import subprocess
from itertools import combinations
from pathlib import Path

import pytest

from pbem.replay import replay_of
from pbem.service.core.work import read_only
from pbem.service.records.exporting import record_of
from tests.support.browser import chromium, page  # noqa: F401

# ruff: noqa: F811
ROOT = Path(__file__).parent
RELEASE = "be146e2"
FILES = ("page.jinja", "page.css", "player.js")


def served(world, page, overrides=None):
    """Opens the replay at its last battle. The browser may object to nothing."""
    with read_only(world.server) as work:
        game = work.read_game("friday")
        replay = replay_of(record_of(game, public=True), game.art, overrides)
    trouble, headers = [], {"Content-Security-Policy": replay.policy}
    page.on("console", lambda message: trouble.append(message.text))
    page.route(
        "**/*",
        lambda route: route.fulfill(body=replay.page, headers=headers, content_type="text/html"),
    )
    page.goto("http://127.0.0.1/replay")
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    assert "Ada took Ural" in page.inner_text("#lines") and page.locator("#dice svg").count()
    assert page.locator(".board title", has_text="Ural: Ada").count() == 1
    assert page.locator(".board svg").first.bounding_box()["height"] > 400
    assert trouble == []
    return replay


def test_the_policy_allows_the_page_and_nothing_else(game, page):
    game.send("Ada", "place 8 Ukraine\nattack Ukraine > Ural\nend")
    policy = served(game, page).policy
    assert "unsafe" not in policy and "frame-ancestors 'none'" in policy
    assert page.locator(".board-arrows [data-kind=attack]").count() == 1


def test_any_of_the_first_releases_templates_work_with_the_rest(game, page, tmp_path):
    game.send("Ada", "place 8 Ukraine\nattack Ukraine > Ural\nend")
    old = {}
    for name in (*FILES, "words.jinja"):
        command = ["git", "show", f"{RELEASE}:templates/replay/{name}"]
        shown = subprocess.run(command, capture_output=True, check=False, cwd=ROOT)
        if shown.returncode:
            pytest.skip("The git history is missing.")
        old[name] = shown.stdout
    for n, names in enumerate([*combinations(FILES, 1), *combinations(FILES, 2), old]):
        (folder := tmp_path / f"own{n}" / "replay").mkdir(parents=True)
        for name in names:
            (folder / name).write_bytes(old[name].replace(b"\n", b"\r\n"))
        served(game, page, folder.parent)

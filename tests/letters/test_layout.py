"""A letter's HTML stays small and fits a phone, whatever the game."""

import quopri
import re
from dataclasses import replace

import pytest

from pbem.letters.content import Answer, AnswerLine
from pbem.letters.sample_game import NAMES, SampleGame
from pbem.letters.samples import sample_letters
from pbem.maps import load_map
from pbem.messages import Message
from pbem.presets import load_rules
from pbem.rules import setup
from pbem.rules.orders import Attack, End, Place
from tests.support.browser import chromium  # noqa: F401


def sent_size(letter):
    return len(quopri.encodestring(letter.html.encode()).replace(b"\n", b"\r\n"))


def rolls_in(letter):
    return len(re.findall(r"\b[1-6]{1,3}-[1-6]{1,2}\b", letter.text))


@pytest.fixture(scope="module")
def huge_map(tmp_path_factory):
    """A grid of 40 by 25, in Domination's format."""
    lines = ["[continents]", *(f"Realm_{n} 3 red" for n in range(50)), "[countries]"]
    for n in range(1000):
        lines.append(f"{n + 1} Province_{n} {n // 20 + 1} {20 + n % 40 * 40} {20 + n // 40 * 40}")
    lines.append("[borders]")
    for n in range(1000):
        near = [m for m in (n - 40, n + 40) if 0 <= m < 1000]
        near += [m for m in (n - 1, n + 1) if m // 40 == n // 40]
        lines.append(" ".join(str(m + 1) for m in (n, *near)))
    path = tmp_path_factory.mktemp("maps") / "grid.map"
    path.write_text("\n".join(lines))
    return load_map(str(path))


@pytest.mark.parametrize("alternate", [False, True], ids=["one battle", "500 battles"])
def test_a_turn_of_500_rolls(writer, world, alternate):
    game = SampleGame(world, load_rules("classic"), NAMES[:3])
    owners = [{"Peru": 0, "Siam": 2}.get(name, 1) for name in world.map.names]
    game.change(lambda play: setup.start(play, 3, setup.Position(owners, [2000] * 42, [])))
    since = len(game.events)
    attacks = [Attack("Peru", (name,), rolls=1) for name in ("Brazil", "Argentina")] * 250
    attacks = attacks if alternate else [Attack("Peru", ("Brazil",), rolls=500)]
    game.run([Place("Peru", "all"), *attacks, End()])
    letter = writer.write(game.letter("your-turn", 1, since))
    assert sent_size(letter) < 30_000 and len(letter.text) < 6000 and rolls_in(letter) == 0
    asked = game.letter("info", 1, view=None, topics=["history"], history=game.events)
    history = writer.write(asked)
    assert sent_size(history) < 60_000 and " 499, Peru against" in history.text
    assert rolls_in(history) == (80 if alternate else 500)
    assert ("== The latest rolls ==" if alternate else "== Every roll ==") in history.text
    key = next(event["key"] for event in game.events[since:] if event["type"] == "reveal")
    assert key in letter.html and "Your orders" in letter.html


def test_a_whole_games_news_makes_no_long_letter(writer, world):
    game = SampleGame(world, load_rules("classic"), NAMES, seed=3)
    game.play_until(70)
    digests = [game.letter("digest", seat, 0) for seat in range(6)]
    game.play_until(400)
    assert game.state.over and len(game.events) > 1500
    for content in [*digests, *(game.letter("game-over", seat, 0) for seat in range(6))]:
        assert len(writer.write(content).text.split()) < 1000


def test_history_is_bounded_however_long_the_game(writer, game):
    def history(repeats):
        events = [replace(e, turn=e.turn + 6 * n) for n in range(repeats) for e in game.events]
        return writer.write(game.letter("info", 0, view=None, topics=["history"], history=events))

    assert len(history(150).text) < 1.1 * len(history(20).text) < 25_000


def test_a_battle_of_any_length_gives_history_its_last_600_rolls(writer, world):
    game = SampleGame(world, load_rules("classic"), NAMES[:3])
    owners = [{"Peru": 0, "Siam": 2}.get(name, 1) for name in world.map.names]
    game.change(lambda play: setup.start(play, 3, setup.Position(owners, [2000] * 42, [])))
    game.run([Place("Peru", "all"), Attack("Peru", ("Brazil",), rolls=900), End()])
    letter = writer.write(
        game.letter("info", 1, view=None, topics=["history"], history=game.events)
    )
    assert rolls_in(letter) == 600 and "Rolls 300 to 899" in letter.text


def test_a_map_of_1000_territories(writer, huge_map):
    game = SampleGame(huge_map, load_rules("classic"), NAMES)
    game.play_until(2)
    letter = writer.write(game.letter("your-turn", game.mover, 0))
    assert sent_size(letter) < 60_000
    assert len(letter.text.split("== The whole board ==")[0]) < 6000
    asked = writer.write(game.letter("info", game.mover))
    assert sent_size(asked) < 60_000
    assert "The rest is in this letter's plain text part" in asked.html
    assert "Your orders" in letter.html and game.facts().chain_head in letter.html
    board = " ".join(letter.text.split("== The whole board ==")[1].split())
    assert all(f" {name} {armies}" in board for name, armies in game.state.armies.items())


def test_long_messages_in_another_script(writer, game):
    notices = [Message("test-note", {"sender": "Bob"}, "Привет, мир! " * 150)] * 12
    letter = writer.write(game.letter("status", 0, 0, notices=notices))
    assert sent_size(letter) < 60_000
    assert letter.text.count("Привет") == 12 * 150


@pytest.fixture(scope="module")
def phone(chromium):  # noqa: F811
    return chromium.new_page(viewport={"width": 360, "height": 740})


OVERFLOWING = """() => {
    const range = document.createRange();
    return [...document.querySelectorAll("#pbem-letter *")].filter(element => {
        range.selectNodeContents(element);
        const boxes = [range.getBoundingClientRect(), element.getBoundingClientRect()];
        return boxes.some(box => box.left < -0.5 || box.right > 360.5);
    }).map(element => element.outerHTML.slice(0, 80));
}"""

LEAST_CONTRAST = """() => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(n => ((n / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const ground = element => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? ground(element.parentElement) : colour;
    };
    return Math.min(...[...document.querySelectorAll("#pbem-letter td *")].map(element => {
        const ratio = light(getComputedStyle(element).color) / light(ground(element));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


def test_nothing_overflows_at_360_pixels(writer, letters, phone):
    long = sample_letters(["W" * 40, "王" * 30, "Maximiliana Wolkenstein-Rodenegg"])
    word = "x" * 200
    long["rejected"] = replace(
        long["rejected"],
        answer=Answer([AnswerLine(1, word, "ignored")], [word]),
        notices=[Message("test-note", {"sender": word}, word)],
    )
    for letter in [*letters.values(), *map(writer.write, long.values())]:
        phone.set_content(letter.html)
        assert phone.evaluate(OVERFLOWING) == [], letter.subject


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_asks(letters, phone, scheme):
    phone.emulate_media(color_scheme=scheme)
    for letter in letters.values():
        phone.set_content(letter.html)
        assert phone.evaluate(LEAST_CONTRAST) >= 4.5, letter.subject

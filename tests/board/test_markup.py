"""The board's markup, and the shapes that it is made from."""

import re

import pytest
from PIL import Image, ImageDraw

from pbem.board import board_html
from pbem.maps import load_map
from pbem.maps.loading import shipped_maps
from pbem.pictures.vector import vector_map
from pbem.rules.view import view_of
from tests.support.artwork import painted
from tests.support.boards import played


@pytest.mark.parametrize("name", shipped_maps())
def test_a_shipped_map_is_all_vectors(name):
    loaded = load_map(name)
    html = board_html(loaded.map, loaded.art, None, ["Ada", "Bob"])
    assert not re.search(r"<image|<style| style=|<script>", html)
    for part in ('<path id="board-land-', 'class="board-name"', '<th scope="row">'):
        assert html.count(part) == len(loaded.map.names)
    assert html.count('class="board-title"') == len(loaded.map.continents)


def test_hidden_land_changes_nothing():
    game, art = played("fog"), load_map("world").art
    view, other = game.view(0), game.state.copy()
    for name in view.hidden:
        other.owner[name], other.armies[name] = 1 + other.owner[name] % 5, 99
    html = board_html(view.map, art, view, game.names)
    assert html == board_html(view.map, art, view_of(other, 0), game.names)
    name, seen = next(iter(view.last_seen.items()))
    assert f"{name}: in fog, last seen with {game.names[seen.owner]}, {seen.armies} arm" in html


@pytest.mark.parametrize("kind", ["outlines", "picture", "diagram"])
def test_each_marker_of_a_community_map_stands_on_its_own_land(samples, tmp_path, kind):
    source = samples / "maps" / "risk.map"
    loaded = (
        load_map(str(source))
        if kind == "diagram"
        else painted(source, tmp_path, kind == "outlines")[0]
    )
    vector = vector_map(loaded.map, loaded.art)
    assert vector.kind == kind and bool(vector.picture) == (kind == "picture")
    lands = Image.new("L", vector.layout.size)
    for level, path in enumerate(vector.lands.values(), 1):
        for ring in path.split("Z")[:-1]:
            ImageDraw.Draw(lands).polygon([float(n) for n in re.findall(r"-?[\d.]+", ring)], level)
    anchors = [vector.layout.anchors[name] for name in vector.lands]
    assert [lands.getpixel((at.real, at.imag)) for at in anchors] == list(range(1, 43))

import hashlib
import math
import zlib
from dataclasses import replace

import PIL
import pytest
from PIL import Image

from pbem.letters import illustrations
from pbem.letters.sample_game import SampleGame
from pbem.maps import load_map
from pbem.maps.art import Art
from pbem.pictures import PREPARED_VERSION, Painter, outlines, prepare
from pbem.pictures.cache import SizedCache
from pbem.pictures.prepared import empty_board
from pbem.pictures.scene import sample_scene
from pbem.presets import load_rules
from tests.support.map_files import DOMINATION, grid, write

PILLOW = "13.0.0"
DIGESTS = {1: "846491a96c91987b", 2: "df8729cc39414491"}
"""By version. Add a line for a new version, and never change one."""


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    """A map of each kind, with what `prepare` gives for it."""
    folder = tmp_path_factory.mktemp("maps")
    Image.new("RGB", (400, 280), "#206020").save(folder / "tiny.png")
    regions = Image.new("L", (400, 280), 255)
    regions.paste(1, (0, 0, 200, 140))
    regions.save(folder / "regions.png")
    maps = {
        "outlines": load_map("isle"),
        "diagram": load_map(write(folder, grid(9, 3, spacing=0))),
        "artwork": load_map(write(folder, DOMINATION)),
    }
    return {kind: (one, prepare(one.map, one.art)) for kind, one in maps.items()}


@pytest.mark.parametrize("kind", ["outlines", "diagram", "artwork"])
def test_a_prepared_map_gives_the_same_pictures(kinds, kind):
    loaded, prepared = kinds[kind]
    fresh, stored = Painter(loaded.map, loaded.art), Painter(loaded.map, b"unread", prepared)
    assert empty_board(loaded.map, b"unread", prepared)[0] == fresh.layout
    assert stored.outline() == fresh.outline()
    first, second, *_ = loaded.map.names
    scene = replace(sample_scene(loaded.map), hidden=frozenset([first]), capitals=(second,))
    assert stored.draw(scene) == fresh.draw(scene)


@pytest.mark.skipif(PIL.__version__ != PILLOW, reason="Another Pillow may set letters otherwise.")
def test_the_version_goes_up_when_the_result_changes(kinds):
    contents = b"".join(zlib.decompress(data.partition(b"\n")[2]) for _, data in kinds.values())
    assert hashlib.sha256(contents).hexdigest()[:16] == DIGESTS[PREPARED_VERSION]


def test_another_versions_result_is_not_read(kinds):
    loaded, prepared = kinds["outlines"]
    scene = sample_scene(loaded.map)
    painter = Painter(loaded.map, loaded.art, b"pbem-prepared 0 3\nold")
    assert painter.draw(scene) == Painter(loaded.map, loaded.art, prepared).draw(scene)


def test_a_letter_draws_from_the_prepared_map_alone(kinds, monkeypatch):
    loaded, prepared = kinds["outlines"]
    game = SampleGame(loaded, load_rules("dealt"))
    fresh = illustrations.draw_board(game.facts(), game.view(0), game.names)
    monkeypatch.delattr(outlines, "prepare")
    stored = illustrations.draw_board(game.facts(prepared=prepared), game.view(0), game.names)
    assert stored.png == fresh.png


def test_the_cache_keeps_the_latest_that_fit():
    cache = SizedCache(10)
    for key in "abc":
        cache.put(key, key, 3)
    cache.get("a")
    cache.put("c", "grown", 5)
    assert [cache.get(key) for key in "abc"] == ["a", None, "grown"]
    assert cache.size == 8
    cache.put("d", "too large", 11)
    assert [cache.get(key) for key in "acd"] == [None, None, "too large"]
    cache.put("a", "a", 3)
    assert cache.size == 3


def test_arrows_outlast_their_painter(kinds, monkeypatch):
    loaded, prepared = kinds["outlines"]
    scene = sample_scene(loaded.map, seed=5)
    first = Painter(loaded.map, loaded.art, prepared).draw(scene)
    monkeypatch.delattr(Painter, "_new_arrow")
    assert scene.attacks and Painter(loaded.map, loaded.art, prepared).draw(scene) == first


def test_many_maps_stay_within_the_memory_for_painters(kinds, monkeypatch):
    loaded, _ = kinds["outlines"]
    painters = SizedCache(4_000_000)
    monkeypatch.setattr(illustrations, "_PAINTERS", painters)
    game, art = SampleGame(loaded, load_rules("dealt")), Art.from_bytes(loaded.art)
    arts = [replace(art, size=(art.size[0], art.size[1] + n)).to_bytes() for n in range(3)]
    for one in arts:
        illustrations.draw_board(game.facts(art=one), game.view(0), game.names)
    kept = [painters.get((loaded.map.territories, loaded.map.continents, one)) for one in arts]
    assert not kept[0] and kept[-1].memory > 2 * math.prod(kept[-1].layout.size)

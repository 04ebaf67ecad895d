import subprocess
import sys
from collections import Counter

import pytest

from pbem.maps import check_map, load_map, shipped_maps


def test_the_world_is_the_classic_one():
    world = load_map("World").map
    assert [(c.name, c.bonus, len(world.members[c.name])) for c in world.continents] == [
        ("North America", 5, 9),
        ("South America", 2, 4),
        ("Europe", 5, 7),
        ("Africa", 3, 6),
        ("Asia", 7, 12),
        ("Australia", 2, 4),
    ]
    assert sum(map(len, world.borders.values())) == 2 * 83
    assert world.borders == world.attackers
    assert set(Counter(t.figure for t in world.territories).values()) == {14}
    assert "Russia" in world.territories[world.names.index("Ukraine")].aliases


@pytest.mark.parametrize(("name", "size"), [("isle", 14), ("straits", 25), ("world", 42)])
def test_shipped_maps_are_clean_and_load_alike_each_time(name, size):
    report = check_map(name)
    assert name in shipped_maps()
    assert (report.faults, report.warnings, len(report.loaded.map.names)) == ((), (), size)
    assert report.loaded.art == load_map(name).art


def test_maps_and_seat_styles_need_no_pillow():
    code = "import sys, pbem.maps, pbem.pictures; pbem.maps.load_map('world'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pbem.pictures.styles" in modules
    assert "PIL" not in modules

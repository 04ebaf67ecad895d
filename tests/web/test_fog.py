"""Two games that differ only in what is hidden give Ada, and the public, the same pages."""

import re

import pytest

from tests.support.site import serving
from tests.support.twin_games import CHANCE, Scene, no_chance  # noqa: F401
from tests.support.world import World

GAME = "/games/friday"
SEALED = re.compile(r"gAAAA[\w=-]+")


def pages_in(folder, scene, house_rules, secret):
    folder.mkdir()
    world, pages = World(folder, f"sqlite:///{folder}/pbem.db"), []
    with serving(world, url="http://risk.example.org") as site:
        world.create(position=scene.position(secret), house_rules=house_rules, public=True)
        ada = site.signed_in("Ada")

        def look():
            for visitor in (ada, site.visitor()):
                pages.extend(visitor.get(path) for path in ("/", GAME, f"{GAME}/view.json"))

        look()
        pages.append(ada.order(f"place all {scene.home}\nattack {scene.prize} move 3\nend"))
        world.send("Bob", scene.bobs_orders(secret))
        look()
        pages.append(ada.order(scene.questions()[3]))
        world.send("Cy", f"place all {scene.refuge}\nend")
        assert len(world.history("conquer")) == 3 + secret
        look()
        pages.extend(map(ada.order, scene.questions()))
    world.server.close()
    assert {page.status for page in pages} == {200}
    # A sealed form keeps its length, which must tell nothing either.
    opaque = (SEALED.sub(lambda found: str(len(found[0])), page.html) for page in pages)
    return [CHANCE.sub(b"?", html.encode()).decode() for html in opaque]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "rules"), [(1, {"goal": "missions"}), (2, {"turns": "together"})])
def test_no_page_depends_on_what_is_hidden(tmp_path, seed, rules):
    rules = {"fog": True} | rules
    one, other = (pages_in(tmp_path / str(n), Scene(seed), rules, n) for n in (0, 1))
    for first, second in zip(one, other, strict=True):
        assert first.splitlines() == second.splitlines()


@pytest.mark.slow
def test_without_fog_the_pages_differ(tmp_path):
    one, other = (pages_in(tmp_path / str(n), Scene(1), {}, n) for n in (0, 1))
    assert one[1] != other[1] and one[2] != other[2]

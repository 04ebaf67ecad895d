"""Two games that differ only in what is hidden from Ada give her the same letters."""

import pytest

from tests.support.twin_games import CHANCE, Scene, no_chance  # noqa: F401
from tests.support.world import World


def letters_in(folder, scene, rules, secret):
    """All that Ada and a spectator get, in a game whose hidden part depends on `secret`."""
    folder.mkdir()
    world = World(folder, f"sqlite:///{folder}/pbem.db")
    house_rules = {"fog": True} | rules
    board = scene.position(secret)
    world.create(position=board, house_rules=house_rules, spectators=["Sam"], deadline="5d")
    world.send("Ada", "set report json")
    world.send("Sam", "set mail daily")
    for question in scene.questions():
        world.send("Ada", question)
    world.send("Ada", f"place all {scene.home}\nattack {scene.prize} from {scene.home} move 3\nend")
    assert world.ask("Bob", scene.bobs_orders(secret)).kind != "rejected"
    world.send("Cy", f"place all {scene.refuge}\nend")
    world.wait("25h")
    assert len(world.history("conquer")) == 3 + secret
    for question in scene.questions():
        world.send("Ada", question)
    world.send("Sam", "status\nhistory\nrecord")
    world.wait("3d")
    world.send("Cy", "say Hello")
    world.send("Ada", "dispute Who took my land?")
    world.server.close()
    return world.to("Ada") + world.to("Sam")


def contents(letter):
    """Its subject and each part, pictures too."""
    parts = [part for part in letter.message.walk() if not part.is_multipart()]
    bodies = [letter.subject.encode(), *(part.get_payload(decode=True) for part in parts)]
    return [CHANCE.sub(b"?", body) for body in bodies]


@pytest.mark.parametrize(
    ("seed", "rules"),
    [
        (1, {}),
        (2, {"turns": "together"}),
        (3, {"goal": "missions"}),
        (4, {"turns": "together", "goal": "missions", "cards": "fixed"}),
    ],
)
def test_nothing_that_a_reader_gets_depends_on_what_is_hidden(tmp_path, seed, rules):
    scene = Scene(seed)
    one, other = (letters_in(tmp_path / str(secret), scene, rules, secret) for secret in (0, 1))
    assert [letter.kind for letter in one] == [letter.kind for letter in other]
    assert {n.kind for n in one} >= {"your-turn", "rejected", "info", "reminder", "digest"}
    for first, second in zip(one, other, strict=True):
        assert CHANCE.sub(b"?", first.text.encode()) == CHANCE.sub(b"?", second.text.encode())
        assert contents(first) == contents(second), first


def test_the_same_games_without_fog_give_other_letters(tmp_path):
    one, other = (letters_in(tmp_path / str(n), Scene(1), {"fog": False}, n) for n in (0, 1))
    assert contents(one[0]) != contents(other[0])

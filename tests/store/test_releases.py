"""Each release's saved database must open, verify and play on. See tests/fixtures."""

import json
import lzma
from pathlib import Path

import pytest

from pbem.service.records.proof import verify_game
from pbem.store.tables import Dispute, Letter, Mail, Seat
from tests.support.campaigns import shown
from tests.support.letters import SERVER, Received
from tests.support.world import PLAYERS, World

RELEASES = sorted(Path(__file__).parents[1].glob("fixtures/*/pbem.db.xz"))
STANDING = {
    "inviting": ["inviting", None],
    "claim": ["playing", "claim"],
    "deploy": ["playing", "deploy"],
    "reinforce": ["playing", "reinforce"],
    "attack": ["playing", "attack"],
    "paused": ["paused", "reinforce"],
}


def test_there_is_a_release_to_open():
    assert RELEASES


@pytest.mark.parametrize("saved", RELEASES, ids=lambda path: path.parent.name)
def test_a_release_opens_and_plays_to_the_end(saved, tmp_path, request):
    seen = json.loads(saved.with_name("seen.json").read_text())
    (tmp_path / "pbem.db").write_bytes(lzma.decompress(saved.read_bytes()))
    world = World(tmp_path, f"sqlite:///{tmp_path / 'pbem.db'}")
    request.addfinalizer(world.server.close)
    for headers in seen["letters"]:
        raw = "".join(f"{name}: {value}\r\n" for name, value in headers.items()) + "\r\n"
        world.letters.append(Received(SERVER, headers["To"], raw.encode()))

    assert {name: seen["games"][name][:2] for name in STANDING} == STANDING
    for name, (status, phase, head) in seen["games"].items():
        game = world.show(name)
        assert (game["status"], game["phase"], game["chain"]["head"]) == (status, phase, head)
        assert verify_game(world.server, name).ok
    assert any(seat.queued for seat in world.rows(Seat))
    assert [case.resolved_at for case in world.rows(Dispute)] == [None]
    unsent = {letter.message_id for letter in world.rows(Letter) if letter.status == "queued"}
    assert unsent and world.rows(Mail)[-1].status == "waiting"

    assert unsent < {letter.message_id for letter in world.run()}
    for name in ("Bob", "Cy"):
        world.send(name, "join", world.last(name, "inviting"))
    world.send("Ada", "resume", world.last("Ada", "paused"))
    for name in PLAYERS:
        # Fewer letters make for a quicker test.
        world.send(name, "set mail mine")
    for name in seen["games"]:
        world.play_out(name)
        assert verify_game(world.server, name).ok
    campaign = shown(world)
    assert any(row["points"] for row in campaign["standings"])
    # It keeps the scoring that it began with.
    assert not campaign["points"]["scale"] and "head-to-head" not in campaign["tie_breaks"]
    assert campaign["games"][0]["result"][0]["points"] == campaign["points"]["places"][0]

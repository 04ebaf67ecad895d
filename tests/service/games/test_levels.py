"""A computer player's level, from where it is typed to where it plays and is shown."""

import json

import pytest

from pbem.bots import next_orders
from tests.support.desk import desk  # noqa: F401
from tests.support.letters import compose

pytestmark = pytest.mark.databases("sqlite")
ADA = "--player Ada=ada@players.test"


def levels(world, game="friday"):
    return {p["name"]: p["level"] for p in world.show(game)["players"] if "level" in p}


def test_the_host_gives_levels_and_other_colons_stay_in_the_name(world, desk, monkeypatch):  # noqa: F811
    asked = set()

    def noting(view, level):
        asked.add((view.seat, level))
        return next_orders(view, level)

    monkeypatch.setattr("pbem.service.games.flow.next_orders", noting)
    bots = "--bot Hal:easy --bot 'R2:D2: HARD' --bot Eve:hrad --bot hard"
    said = desk(f"game create friday {ADA} {bots} --no-invite")
    assert "Eve:hrad is all name" in said and "R2" not in said
    assert levels(world) == {"Hal": "easy", "R2:D2": "hard", "Eve:hrad": "normal", "hard": "normal"}
    assert asked == {(1, "easy"), (2, "hard"), (3, "normal"), (4, "normal")}
    assert "easy bot" in desk("game show friday")
    world.run()
    assert all(map(world.last("Ada").says, ["(easy bot)", "(hard bot)", "(bot)"]))


def test_a_ruling_seats_a_level_or_changes_it(world, desk):  # noqa: F811
    world.create()
    desk.rule("game replace friday Bob --bot Hal:hard")
    desk.rule("game replace friday Cy --bot :easy")
    assert levels(world) == {"Hal": "hard", "Cy": "easy"}
    for same in ("--bot", "--bot :hard"):
        assert "computer player already" in desk.refuses(f"game replace friday Hal {same}")
    desk.rule("game replace friday Hal --bot :normal")
    desk.rule("game replace friday Cy Dan=dan@players.test")
    assert levels(world) == {"Hal": "normal"}


@pytest.mark.parametrize("bots", ["Hal:hard, Eve: Easy", "\nHal:hard,\nEve:easy"])
def test_a_new_game_mail_gives_levels(world, bots):
    world.restart(organisers=["players.test"])
    people = "players: Ada ada@players.test, Bob bob@players.test"
    text = f"new game club\n{people}\nbots: {bots}\nteams: Ada, Hal / Bob, Eve"
    world.deliver(compose(text, From="ada@players.test"))
    assert world.last("Ada").says("Hal will play at the hard level. Eve will play at the easy")
    world.send("Ada", "yes")
    assert levels(world, "club") == {"Hal": "hard", "Eve": "easy"}
    assert world.last("Bob").says("(hard bot)")


def test_a_record_and_a_rematch_keep_the_level(world, desk, tmp_path):  # noqa: F811
    world.create(players=["Ada"], bots=["Hal:hard"], rules="dealt", map="isle")
    world.play_out()
    world.send("Ada", "rematch")
    assert levels(world, "friday-2") == {"Hal": "hard"}
    record = desk("game export friday")
    assert [player.get("level") for player in json.loads(record)["players"]] == [None, "hard"]
    (tmp_path / "record.json").write_text(record)
    desk(f"game import {tmp_path / 'record.json'} --name copy")
    assert levels(world, "copy") == {"Hal": "hard"}

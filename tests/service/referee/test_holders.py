"""After a seat changes hands, the past keeps the names of its time."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from pbem.store.tables import FormerHolder
from tests.support.world import position

pytestmark = pytest.mark.databases("sqlite")


@pytest.fixture
def thrice(game, desk):
    """Ada takes Ural, Dan ends her turn with Afghanistan, and Eve has the seat from turn 2."""
    game.send("Ada", "place 8 Ukraine\nattack Ural from Ukraine move 10")
    game.send("Ada", "dispute I must go")
    desk.rule("game replace friday Ada Dan=dan@players.test --no-invite")
    game.send("Dan", "attack Afghanistan from Ukraine\nend")
    desk.rule("game replace friday Dan Eve=eve@players.test --no-invite")
    return game


def steps(desk):
    page = desk("game export friday --html")
    return page, json.loads(re.search(r'id="game"[^>]*>(.*?)</script>', page, re.DOTALL)[1])[
        "steps"
    ]


def test_the_hosts_views(thrice, desk):
    out = desk("game history friday")
    for words in (
        "The game began, with Ada, Bob and Cy.",
        "Ada took Ural",
        "The host gave the seat of Ada to Dan.",
        "Dan took Afghanistan",
        "The host gave the seat of Dan to Eve.",
    ):
        assert words in out
    assert out.count("Eve") == 1
    rulings = [(e["player"], e["newcomer"]) for e in thrice.history("ruling")]
    assert rulings == [("Ada", "Dan"), ("Dan", "Eve")]
    then = desk("game show friday --turn 1 --json")
    assert then["to_move"] == ["Ada"] and then["territories"]["Ukraine"]["owner"] == "Ada"
    assert "Ada, then Dan, then Eve" in desk("game dice friday")
    out = desk("dispute show 1")
    for words in ("from Ada in turn 1", "Turn 1 (Ada, Dan)", "Ada, Ukraine -> Ural", "Dan, Ukr"):
        assert words in out
    desk.rule("game rollback friday --to-turn 1")
    assert "Ada, Ukraine -> Ural" in desk.out and "Dan, Ukraine -> Afg" in desk.out


def test_the_letters(thrice):
    assert thrice.to("Bob")[-3].says("Ural to Ada") and thrice.to("Cy")[-3].says("Ada took Ural")
    assert thrice.to("Cy")[-2].says("Dan took Afghanistan")
    answer = thrice.ask("Eve", "history")
    for words in ("Ada took Ural", "Dan took over the seat of Ada", "Dan took Afghanistan"):
        assert answer.says(words), answer.text
    assert answer.says("Eve took over the seat of Dan") and answer.says("Turn 1, Ada, salt")
    assert not answer.says("Eve took Ural") and not answer.says("Turn 1, Eve")


def test_the_replay_and_the_record(thrice, desk):
    page, shown = steps(desk)
    lines = " ".join(line for step in shown for line in step["lines"])
    for words in ("began, with Ada", "Ada took Ural", "seat of Ada to Dan", "Dan took Afg"):
        assert words in lines
    assert "Eve (after Ada and Dan)" in page and shown[0]["names"][0] == "Ada"
    former = json.loads(desk("game export friday --public"))["players"][0]["former"]
    assert [(n["name"], n["until"] - 1) for n in former] == [
        (e["player"], e["event"]) for e in thrice.history("ruling")
    ]


def test_computer_players_and_a_seat_that_changed_hands_before_the_start(world, desk):
    world.create(invite=True, position=position())
    desk.rule("game replace friday Ada Dan=dan@players.test --no-invite")
    for name in ("Bob", "Cy"):
        world.send(name, "join")
    desk.rule("game replace friday Cy --bot Hal")
    desk.rule("game replace friday Hal Eve=eve@players.test")
    out = desk("game history friday")
    for words in ("of Ada to Dan", "with Dan, Bob and Cy", "of Cy to Hal", "of Hal to Eve"):
        assert words in out


def test_the_organisers_handover(game, desk):
    with game.server.database.write() as session:
        session.connection().exec_driver_sql("UPDATE game SET organiser_id = 2")
    game.send("Ada", "place 8 Ukraine\nattack Ural from Ukraine\nend")
    game.send("Ada", "resign")
    game.send("Ada", "yes")
    game.send("Bob", "replace Ada with Dan dan@players.test")
    assert "sealed with the next event" in desk("game verify friday")
    game.send("Bob", "place all China\nend")
    assert desk("game verify friday --json")["unsealed"] == []
    for text in (desk("game history friday"), json.dumps(steps(desk)[1])):
        assert "Ada took Ural" in text and "Dan took over the seat of Ada" in text


@pytest.mark.parametrize("turns", [{}, {"turns": "together"}])
def test_in_fog_the_record_does_not_count_hidden_events(world, desk, turns):
    world.create(position=position(), house_rules={"fog": True} | turns)
    world.send("Ada", "place 8 Ukraine\nattack Ural from Ukraine\nend")
    if turns:
        desk.rule("game skip friday")
    desk.rule("game replace friday Ada Dan=dan@players.test --no-invite")
    record = json.loads(world.ask("Cy", "record").attachment("friday-record.json"))
    (former,) = record["players"][0]["former"]
    assert record["events"][former["until"] - 1]["event"]["action"] == "replace"
    assert former["until"] < world.rows(FormerHolder)[0].until
    answer = world.ask("Bob", "history")
    assert answer.says("Ada took Ural") and answer.says("Dan took over the seat of Ada")


def test_an_upgrade_finds_those_who_had_left(thrice):
    expected, path = thrice.history(), thrice.server.database.path
    with closing(sqlite3.connect(path)) as file:
        file.executescript(
            "DROP TABLE former_holder; DROP TABLE seal; ALTER TABLE game DROP COLUMN sealed;"
            "DROP INDEX ix_outage_game; DROP TABLE prepared_map;"
            "ALTER TABLE game DROP COLUMN version; ALTER TABLE seat DROP COLUMN level;"
            "ALTER TABLE event DROP COLUMN salt; UPDATE alembic_version SET version_num = '0005'"
        )
    thrice.restart()
    assert thrice.history() == expected

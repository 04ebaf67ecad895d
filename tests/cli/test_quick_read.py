"""`pbem game show` prints the same whether it reads with the ORM or without."""

import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from pbem.service.games.quick_read import read_quickly
from tests.support.desk import desk as desk
from tests.support.world import position

pytestmark = pytest.mark.databases("sqlite")


def is_quick(world, name="friday"):
    return read_quickly(world.server.settings.database, name, world.now) is not None


def compare(desk):
    assert is_quick(desk.world)
    for flags in ("", "--secrets", "--json"):
        desk(f"game show ' FRIDAY' {flags}")
        quick = desk.out
        with patch("pbem.cli.game_show.read_quickly", return_value=None):
            desk(f"game show ' FRIDAY' {flags}")
        assert quick == desk.out


def change(world, statement):
    with closing(sqlite3.connect(world.server.database.path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    "choices",
    [
        {"invite": True, "spectators": ["Sam"]},
        {"players": ["Ada", "Bob"], "rules": "classic-two", "quiet": "23:00-06:00"},
        {"rules": "together", "house_rules": {"fog": "true"}, "bots": ["Hal"]},
        {"house_rules": {"goal": "missions"}, "spectators": ["Sam"]},
        {"bots": ["Di"], "teams": {"Red": ["Ada", "Cy"], "Blue": ["Bob", "Di"]}},
    ],
)
def test_each_kind_of_game_before_and_after_an_outage(world, desk, choices):
    world.create(**choices)
    compare(desk)
    before = world.show()["deadline"]
    world.outage("5h")
    assert before is None or world.show()["deadline"] > before
    compare(desk)


def test_a_game_from_a_holiday_to_its_end(world, desk):
    world.create(position=position(cards={"Ada": ["infantry"]}))
    world.send("Bob", "away 3 days")
    assert world.show()["players"][1]["away_until"]
    compare(desk)
    for ruling in ("pause", "resume", "end"):
        desk.rule(f"game {ruling} friday")
        compare(desk)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE person SET standing = 'suspended' WHERE name = 'Bob'",
        "UPDATE letter SET status = 'queued'",
        "UPDATE letter SET status = 'failed'",
        "UPDATE letter SET detail = 'came back: 5.1.1'",
    ],
)
def test_someone_who_gets_no_letters_is_left_to_the_orm(world, desk, statement):
    world.create()
    change(world, statement)
    assert desk("game show friday --json")["unreachable"]


def test_so_are_an_unknown_game_another_schema_and_a_missing_file(world):
    world.create()
    assert is_quick(world) and not is_quick(world, "fridy") and not is_quick(world, "\udcff")
    change(world, "UPDATE alembic_version SET version_num = '0002'")
    assert not is_quick(world)
    missing = world.folder / "missing.db"
    assert read_quickly(f"sqlite:///{missing}", "friday", world.now) is None
    assert not missing.exists()

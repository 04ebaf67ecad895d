"""An outage of the whole server costs a game nothing until it is touched or due."""

from datetime import timedelta

import pytest
from sqlalchemy import event

from pbem.service import sweep
from pbem.service.core.work import read_only
from pbem.service.deadlines import uptime
from pbem.service.games import reports
from pbem.service.games.listing import list_games
from pbem.service.pages.games import game_page, games_of
from pbem.service.referee.evidence import gather
from pbem.service.upkeep.health import what_is_stuck
from pbem.service.upkeep.pruning import prune
from pbem.store.tables import Game, Outage
from tests.support.world import MONDAY, kinds, position

DUE = MONDAY + timedelta(hours=24)
on_sqlite = pytest.mark.databases("sqlite")


def test_no_row_is_written_and_yet_every_reader_has_the_new_deadline(game):
    before = [row.model_dump() for row in game.rows(Game)]
    assert game.outage("2h") == []
    due = DUE + timedelta(hours=2)
    assert game.deadline() == due
    assert list_games(game.server)[0]["deadline"] == reports.iso(due)
    with read_only(game.server) as work:
        loaded = work.read_game("friday")
        seat = loaded.seat_named("Ada")
        page = game_page(loaded, seat)
        assert page.content.game.deadline == page.form.deadline == due
        assert page.view_json["deadline"] == reports.iso(due)
        assert games_of(work, loaded.person(seat))[0].deadline == due
    assert [row.model_dump() for row in game.rows(Game)] == before


@on_sqlite
def test_a_case_shows_the_new_deadline(game):
    game.send("Bob", "dispute the dice are odd")
    game.wait("49h")
    game.outage("2h")
    with read_only(game.server) as work:
        (turn,) = gather(work, 1, None, False)["turns"]
    assert turn["deadline"] == reports.iso(DUE + timedelta(hours=50))


@on_sqlite
def test_a_touch_announces_it_once_and_games_lists_it_for_an_untouched_game(game):
    letter = game.last("Bob")
    game.create("other", position=position(), deadline="48h")
    game.outage("2h")
    letters = game.send("Bob", "games", letter)
    assert set(kinds(letters)) == {"ada", "bob", "cy"}
    assert all(letter.says("The deadline is now Tue 14:00") for letter in letters)
    assert game.last("Bob").says("Wed 14:00")
    assert set(kinds(game.send("Bob", "status"))) == {"bob"}


@on_sqlite
def test_it_is_announced_when_due_and_nothing_comes_early(game):
    game.outage("2h")
    told = game.wait(MONDAY + timedelta(hours=21, minutes=11))
    assert kinds(told) == {"ada": "info", "bob": "info", "cy": "info"}
    assert kinds(game.wait("1m")) == {"ada": "reminder"}
    game.outage("1h")
    game.wait(DUE + timedelta(hours=3, minutes=59))
    assert game.show()["turn"] == 1
    game.wait("1m")
    assert game.show()["turn"] == 2


def test_pruning_keeps_an_outage_that_an_untouched_invitation_needs(world):
    world.restart(keep_mail_days=0)
    world.create(invite=True)
    world.wait("4d")
    world.outage("2d")
    world.outage("1m")
    assert prune(world.server)["outages"] == 0
    assert world.wait("47h") == []
    assert world.rows(Game)[0].deadline == MONDAY + timedelta(days=8)


@on_sqlite
def test_the_regular_jobs_and_a_start_read_games_only_through_an_index(game):
    game.restart(keep_mail_days=0)
    game.outage("1h")
    game.outage("1h")
    prune(game.server)
    game.now += timedelta(hours=1)
    asked = []
    engine = game.server.database.engine

    def note(connection, cursor, statement, values, context, many):
        asked.append((statement, values[0] if many else values))

    event.listen(engine, "before_cursor_execute", note)
    uptime.beat(game.server, "test", starting=True)
    uptime.beat(game.server, "test")
    sweep.pending(game.server)
    sweep.sweep_next(game.server)
    what_is_stuck(game.server, "test", game.now)
    prune(game.server)
    event.remove(engine, "before_cursor_execute", note)
    with engine.connect() as connection:
        steps = [
            step[-1]
            for statement, values in asked
            for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", values)
        ]
    of_games = {step for step in steps if {"game", "seat", "event"} & set(step.split())}
    assert of_games and len(game.rows(Outage)) == 3
    assert [step for step in of_games if "SCAN" in step or "ix_game_status" in step] == []

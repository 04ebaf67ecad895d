"""Tampering with the database, and the record that a player gets by mail."""

import gzip
import json
import re

import pytest
from sqlalchemy import text
from sqlmodel import delete, update

from pbem.record import Record, check_record
from pbem.service import written
from pbem.service.records.proof import verify_game
from pbem.store.tables import EventRow, Game, Note
from tests.support.forgery import another_die_with_the_same_result, index_of, rewrite
from tests.support.hosting import host  # noqa: F401
from tests.support.world import position

ONLY_SQLITE = pytest.mark.databases("sqlite")


@pytest.fixture
def played(world):
    """Ada has had a turn, and Bob is in the middle of his."""
    world.create(position=position(cards={"Cy": ["joker"]}))
    world.send("Ada", "place 8 Ukraine\nattack Ukraine > Ural\nend")
    world.send("Bob", "defend 1\nplace all Middle East\nattack Middle East > Egypt")
    return world


def execute(world, statement):
    with world.server.database.write() as session:
        session.exec(statement)


def set_event(world, seq, **values):
    execute(world, update(EventRow).where(EventRow.seq == seq).values(**values))


def mailed_record(world, name="Ada", orders="record"):
    letter = world.ask(name, orders)
    return letter, letter.attachment("friday-record.json")


def test_the_host_checks_even_the_turn_in_progress(played):
    finding = verify_game(played.server, "friday")
    assert (finding.problem, finding.unchecked, finding.draws) == (None, [], 1)
    assert finding.rolls == len(played.history("roll")) > 1


def test_a_changed_die_is_caught_with_and_without_a_new_chain(played):
    events = [json.loads(row.data) for row in played.rows(EventRow)]
    index, honest = another_die_with_the_same_result(events), played.rows(EventRow)
    set_event(played, index, data=json.dumps(events[index]).encode())
    finding = verify_game(played.server, "friday")
    assert finding.event == index and "does not fit the chain" in finding.problem

    set_event(played, index, data=honest[index].data)
    rewrite(played.server, another_die_with_the_same_result)
    finding = verify_game(played.server, "friday")
    assert finding.event == index and "not those that the key gives" in finding.problem


@ONLY_SQLITE
def test_invented_income_is_caught_under_a_new_chain(played):
    def enrich(events):
        events[index := index_of(events, "turn", 1)]["armies"] += 5
        events[index_of(events, "place", 1)]["armies"] += 5
        return index

    assert rewrite(played.server, enrich) == verify_game(played.server, "friday").event


@ONLY_SQLITE
def test_a_rewritten_past_shows_against_the_head_in_a_letter(played):
    head = re.search(r"event chain.*?([0-9a-f]{64})", played.last("Cy").text, re.DOTALL)[1]
    assert verify_game(played.server, "friday", [head]).heads.keys() == {head}
    rewrite(played.server, lambda events: events[index_of(events, "defend")].update(dice=2))
    assert verify_game(played.server, "friday").ok
    assert "not on this chain" in verify_game(played.server, "friday", [head]).problem


@ONLY_SQLITE
@pytest.mark.parametrize(
    ("statement", "event", "words"),
    [
        ("DELETE FROM event WHERE seq = 7", 7, "missing"),
        ("DELETE FROM event WHERE seq >= 8", 8, "missing"),
        (
            "UPDATE event SET data = (SELECT data FROM event WHERE seq = 3) WHERE seq = 2",
            2,
            "chain",
        ),
        ("UPDATE event SET data = 'not JSON', nonce = 5 WHERE seq = 4", 4, "chain"),
        ("UPDATE event SET link = x'' WHERE seq = 4", 4, "chain"),
        ("UPDATE game SET length = 9", 9, "added after"),
        ("UPDATE game SET state = json_set(state, '$.armies[0]', 50)", None, "armies of Alaska"),
        ("UPDATE game SET state = json_set(state, '$.owner[0]', 0)", None, "owner of Alaska"),
        ("UPDATE game SET state = json_set(state, '$.sides[2].hand[#]', 1)", None, "hand"),
        ("UPDATE game SET state = '[1'", None, "cannot be read"),
        ("UPDATE game SET state = '{}'", None, "stored state differs"),
        ("UPDATE game SET status = 'finished'", None, "stored as 'finished'"),
        ("UPDATE game SET keys = json_set(keys, '$.turn.2', 'ab')", None, "key of seat 2"),
        ("UPDATE game SET options = json_set(options, '$.card_cap', 9)", 0, "rules"),
        ("UPDATE game SET options = 'x'", None, "cannot be read"),
        ("UPDATE map SET definition = json_set(definition, '$.continents[0].bonus', 9)", 0, "map"),
    ],
)
def test_a_changed_row_is_caught(game, statement, event, words):
    game.send("Ada", "place 8 Ukraine\nattack Ukraine > Ural")
    execute(game, text(statement))
    finding = verify_game(game.server, "friday")
    assert finding.event == event and words in finding.problem


@ONLY_SQLITE
def test_rulings_verify_for_the_host_and_for_a_player(played, host):  # noqa: F811
    for ruling in (
        ("amend", "--armies", "Peru=9", "--cards", "Ada=infantry,cavalry"),
        ("rollback", "--to-turn", "1"),
        ("rollback", "--undo"),
        ("skip",),
        ("end", "--winner", "Ada"),
        ("rollback", "--to-turn", "2"),
        ("rollback", "--undo"),
    ):
        host("game", ruling[0], "friday", *ruling[1:], "--reason", "Agreed.", "--yes")
        finding = verify_game(played.server, "friday")
        assert (finding.problem, finding.unchecked) == (None, []), ruling
        public = host("game", "export", "friday", "--public")
        assert check_record(Record.model_validate_json(public))[0].problem is None, ruling
        assert "Agreed." in host("game", "export", "friday", "--html")
    assert len(finding.rulings) == 7

    execute(played, delete(Note))
    assert "its reason is not" in verify_game(played.server, "friday").problem


def test_a_players_record_has_no_secret_and_verifies(played):
    _, data = mailed_record(played)
    (game,), rows = played.rows(Game), played.rows(EventRow)
    secret = [row for row in rows if b"seen_by" in row.data]
    assert len(secret) == 3
    for row in secret:
        assert json.loads(data)["events"][row.seq].keys() == {"leaf", "link"}
    keys = [*game.keys["turn"].values(), *game.keys["game"]]
    for word in (*keys, *(row.nonce.hex() for row in secret), "@", "joker", "seen_by"):
        assert word.encode() not in data
    finding, _ = check_record(Record.model_validate_json(data))
    assert finding.ok and finding.rolls and "of the turn in progress" in finding.unchecked[0]


@ONLY_SQLITE
def test_the_record_reaches_the_head_in_its_own_letter(game):
    letter, data = mailed_record(game, orders="record\nrecord\nplace 8 Ukraine\nend")
    assert json.loads(data)["head"] == game.show()["chain"]["head"]
    assert letter.text.count(json.loads(data)["head"]) == 2


@ONLY_SQLITE
def test_after_the_end_the_record_has_everything_but_addresses(played, monkeypatch):
    for name in ("Ada", "Bob", "Cy"):
        played.send(name, "vote draw")
    monkeypatch.setattr(written, "LARGEST_UNPACKED", 1000)
    data = gzip.decompress(played.ask("Cy", "record").attachment("friday-record.json.gz"))
    assert b"joker" in data and b"@" not in data
    finding, _ = check_record(Record.model_validate_json(data))
    assert (finding.problem, finding.unchecked, finding.draws) == (None, [], 1)


@ONLY_SQLITE
def test_a_game_that_never_starts_verifies(world):
    world.create(invite=True)
    assert verify_game(world.server, "friday").ok
    world.wait("30d")
    assert world.show()["status"] == "finished" and verify_game(world.server, "friday").ok

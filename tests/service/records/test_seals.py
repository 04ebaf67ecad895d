"""Every field of a record is either covered by `verify`, or listed by it as not checked."""

import json
from copy import deepcopy
from datetime import datetime, timedelta

import pytest
from pydantic import ValidationError
from sqlmodel import update

from pbem.record import Record, check_record
from pbem.record import format as formats
from pbem.store.tables import EventRow, FormerHolder, Game, Note, Seal, Seat
from tests.support.desk import desk  # noqa: F401
from tests.support.forgery import without_seals
from tests.support.world import position

# ruff: noqa: F811
pytestmark = pytest.mark.databases("sqlite")

NOT_CHECKED = {
    "scope": "scope",
    "role": "role",
    "spectators": "spectators",
    "queued": "queued orders",
    "person": "addresses, preferences",
    **dict.fromkeys(("away_until", "holiday_used"), "holidays"),
    **dict.fromkeys(("organiser", "joined", "watching"), "role"),
    **dict.fromkeys(("since", "told", "acted_at", "missed", "missed_in_row"), "counts of a seat"),
    "holds_used": "counts of a seat",
}
"""Field -> the words that list it."""
OTHER = {"scope": "public", "role": "stand-in", "talk": "none", "figure": "cavalry"}


@pytest.fixture
def ended(world, desk):
    world.create(position=position(), spectators=["Di"])
    world.send("Ada", "place 8 Ukraine\nattack Ural from Ukraine\nend")
    world.wait("1h")
    desk("game replace friday Ada Dan=dan@players.test --no-invite --reason 'Ada has moved.' -y")
    world.wait("1h")
    desk("game end friday --winner Bob --reason 'It is spring.' -y")
    world.run()
    return world


def exported(desk, flags=""):
    return json.loads(desk(f"game export friday {flags}"))


def checked(record):
    return check_record(Record.model_validate(record))[0]


def edited(key, value):
    if key in OTHER:
        return OTHER[key]
    if key in ("at", "created_at", "finished_at") and "T" in (value or ""):
        return (datetime.fromisoformat(value) + timedelta(seconds=1)).isoformat()
    if isinstance(value, bool):
        return not value
    if isinstance(value, str):
        return value[:-1] + ("1" if value.endswith("0") else "0")
    if isinstance(value, list):
        return [*value, value[0] if value else "x"]
    return "00" if value is None else value + 1


def leaves(value, path=()):
    """The path of each field, in the first of each list, and in every kind of event."""
    if isinstance(value, dict) and value:
        for key, part in value.items():
            yield from leaves(part, (*path, key))
    elif path == ("events",):
        kinds = {entry["event"]["type"]: n for n, entry in reversed(list(enumerate(value)))}
        for number in kinds.values():
            entry = {k: v for k, v in value[number].items() if k != "event" and v != {}}
            yield from leaves(entry | {"event": {"turn": 0}}, (*path, number))
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        yield from leaves(value[0], (*path, 0))
    else:
        yield path


def test_each_field_is_covered_or_listed(ended, desk):
    good = Record.model_validate(exported(desk)).model_dump(mode="json")
    listed, paths = " ".join(checked(good).unsealed), list(leaves(good))
    assert checked(good).ok and len(checked(good).unsealed) == 1
    models = (Record, formats.RecordedSeat, formats.RecordedEvent, formats.RecordedHolder)
    assert {key for model in models for key in model.model_fields} <= {k for p in paths for k in p}
    passed = []
    for path in paths:
        place = record = deepcopy(good)
        for key in path[:-1]:
            place = place[key]
        place[path[-1]] = edited(path[-1], place[path[-1]])
        try:
            if path[0] != "options" and checked(record).ok:
                passed.append(path)
        except ValidationError:
            continue
    for path in passed:
        assert NOT_CHECKED[path[0] if path[0] != "players" else path[2]] in listed, path
    assert ("players", 0, "role") in passed


def test_edits_by_hand_are_named(ended, desk, tmp_path):
    good = exported(desk, "--public")
    at = next(n for n, entry in enumerate(good["events"]) if "reason" in entry)
    ada, bob = good["players"][0]["former"][0], {"name": "Bob", "until": at}

    def strip(record):
        for entry in record["events"]:
            entry.pop("salt"), entry.pop("seals", None)

    def pass_off_as_erased(record):
        record["players"][1]["name"] = "Eve"
        record["events"][0]["seals"]["name:1:0"].pop("key")

    for change, words in (
        (pass_off_as_erased, "given as Eve"),
        (lambda r: r["players"][1].update(name="Eve"), "the name in seat 1, given as Eve"),
        (lambda r: r["players"].reverse(), "left out"),
        (lambda r: r["players"][0].pop("former"), "left out"),
        (lambda r: r["players"][0].update(former=[ada | {"until": 3}]), "seat 0 from event 3"),
        (lambda r: r["players"][1].update(name="Eve", former=[bob]), "given as Eve"),
        (lambda r: r["events"][at].update(reason="Ada cheated."), f"event {at}: its reason"),
        (lambda r: r["events"][at].pop("reason"), f"event {at}: its reason"),
        (lambda r: r["events"][2].update(reason="Why not."), "is no ruling"),
        (lambda r: r["events"][5].update(at="2027-01-01T00:00:00Z"), "event 5: its time"),
        (lambda r: r["events"][5].pop("at"), "event 5: its time"),
        (lambda r: r["options"].update(cards="none"), "event 0"),
        (strip, "event 0: its time or its seals"),
    ):
        change(record := deepcopy(good))
        (tmp_path / "r.json").write_text(json.dumps(record))
        desk(f"verify {tmp_path / 'r.json'}", status=1)
        assert words in desk.out


def test_a_time_may_be_written_in_another_zone(ended, desk):
    record = exported(desk)
    record["events"][0]["at"] = "2027-01-04T13:00:00+01:00"
    assert checked(record).ok


@pytest.mark.parametrize(
    "edit",
    [
        update(Seat).where(Seat.number == 1).values(name="Eve"),
        update(FormerHolder).values(name="Eve"),
        update(Note).values(text="Because."),
        update(EventRow)
        .where(EventRow.seq == 4)
        .values(at=datetime.fromisoformat("2027-01-01T00:00Z")),
        update(Game).values(talk="none"),
    ],
)
def test_the_hosts_check_finds_such_edits_in_the_database(ended, desk, edit):
    assert "Not checked" not in desk("game verify friday")
    with ended.server.database.write() as session:
        session.exec(edit)
    desk("game verify friday", status=1)


@pytest.mark.databases("sqlite", "postgres")
def test_erasure_leaves_no_name_nor_a_key_to_test_guesses_with(ended, desk, tmp_path):
    head, before = ended.show()["chain"]["head"], exported(desk)
    desk("player erase ada@players.test --yes")
    text = desk("game export friday")
    assert "Ada" not in text + desk("game history friday") + desk("game export friday --html")
    gone = {(seal.seq, seal.subject) for seal in ended.rows(Seal) if seal.key is None}
    assert sorted(subject for _, subject in gone) == ["name:0:0", "reason"]
    assert not any(before["events"][n]["seals"][subject]["key"] in text for n, subject in gone)
    (tmp_path / "r.json").write_text(text)
    for command in (f"verify {tmp_path / 'r.json'}", "game verify friday"):
        out = desk(f"{command} --head {head}")
        assert "Not checked: The name in seat 0" in out and "Not checked: The reason at" in out


def test_an_import_keeps_the_seals_but_for_a_new_name(ended, desk, tmp_path):
    desk(f"game export friday -o {tmp_path / 'r.json'}")
    desk(f"game import {tmp_path / 'r.json'} --name copy")
    (note,) = desk("game verify copy --json")["unsealed"]
    assert note.startswith("The game's name")
    assert ended.history(game="copy") == ended.history()


def test_an_older_record_says_what_it_cannot_show_and_is_sealed_as_it_goes_on(game, desk, tmp_path):
    (path := tmp_path / "r.json").write_text(json.dumps(without_seals(exported(desk))))
    out = desk(f"verify {path}")
    assert "Not checked: The players' names" in out and "Not checked: The times and reasons" in out
    assert "the seals" not in out
    desk(f"game import {path} --name copy")
    out = desk("game verify copy")
    assert "The players' names" not in out and "Not checked: The times and reasons" in out

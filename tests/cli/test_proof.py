"""pbem verify, and pbem game verify, export, import and dice."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from sqlmodel import update

from pbem.cli import main
from pbem.rules.dice import losses
from pbem.store.tables import EventRow, Game, Letter, Person
from tests.support.forgery import another_die_with_the_same_result, rechain, rewrite, without_seals
from tests.support.hosting import host  # noqa: F401
from tests.support.world import World, position

# ruff: noqa: F811
RULING = ("--reason", "Agreed.", "--yes")


@pytest.fixture
def played(world):
    board = position(cards={"Cy": ["joker"]})
    world.create(position=board, spectators=["Di"], deadline="36h", quiet="23:00-07:00")
    orders = "place 8 Ukraine\nattack Ukraine > Ural\nend"
    world.send("Ada", orders, Message_ID="<orders@players.test>")
    world.send("Bob", "place all Middle East\nattack Middle East > Egypt")
    return world


@pytest.fixture
def other(tmp_path):
    (folder := tmp_path / "other").mkdir()
    other = World(folder, f"sqlite:///{folder / 'pbem.db'}", seed=2)
    yield other
    other.server.close()


def saved(record):
    Path("record.json").write_text(json.dumps(record))
    return "record.json"


def test_the_manuals_check_of_one_roll_works_on_a_real_letter(played):
    manual = (Path(__file__).parents[2] / "docs" / "proof.md").read_text()
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    before, after = (letter.text for letter in played.to("Ada")[:2])
    key = re.search(r"The key of Ada for turn 1:\s+(\w{64})", after)[1]
    commitment = re.search(r"commitment for your turn:\s+(\w{64})", before)[1]
    rolls = played.ask("Ada", "history").text.split("Turn 1, Ada, salt")[1]
    n, attack, defence = re.search(r"Rolls? (\d+)[^:]*:\s+(\d+)-(\d+)", rolls).groups()

    def run(code):
        return subprocess.run([sys.executable, "-I", "-c", code], capture_output=True, text=True)

    assert run(code).stdout.strip() in manual and run(code).stdout
    ours = {
        "key": key,
        "commitment": commitment,
        "message_id": "<orders@players.test>",
        "n": int(n),
    }
    for name, value in ours.items():
        code, found = re.subn(rf"(?m)^{name} = .*", f"{name} = {value!r}", code)
        assert found == 1
    assert "".join(re.findall(r"\d", run(code).stdout)).startswith(attack + defence)
    assert run(code.replace(commitment, "0" * 64)).returncode


def test_verify_reports_and_never_shows_a_live_key(played, host):
    played.create("monday")
    told = host("game", "verify", "friday") + host("game", "export", "friday")
    assert "friday is verified" in told and "2 of 2" in host("game", "verify", "--all")
    index = rewrite(played.server, another_die_with_the_same_result)
    told += host("game", "verify", "--all", status=1)
    assert f"friday FAILED at event {index}" in told and "monday is verified" in told
    shown = host("game", "verify", "friday", "--json", status=1)
    assert (shown["ok"], shown["event"]) == (False, index)
    keys = played.rows(Game)[0].keys
    assert not [key for key in (*keys["turn"].values(), *keys["game"]) if key in told]
    assert "64 hex digits" in host("game", "verify", "friday", "--head", "xyz", status=2)


def test_a_record_verifies_however_it_was_saved_with_no_settings(played, tmp_path, capsys):
    data = played.ask("Ada", "record").attachment("friday-record.json")
    record, path = json.loads(data), tmp_path / "saved.json"
    pretty = json.dumps(record, indent=4, sort_keys=True).replace("\n", "\r\n")
    outputs = set()
    for form in (data, gzip.compress(data), *map(pretty.encode, ("utf-8-sig", "utf-16"))):
        path.write_bytes(form)
        command = [
            "--config",
            "nowhere.toml",
            "verify",
            str(path),
            "--head",
            record["head"].upper(),
        ]
        assert main(command) == 0
        outputs.add(capsys.readouterr().out)
    assert len(outputs) == 1 and "is on the chain" in outputs.pop()


def test_a_tampered_record_fails_and_is_not_imported(played, host, other):
    record = json.loads(host("game", "export", "friday"))
    index = another_die_with_the_same_result([entry["event"] for entry in record["events"]])
    assert f"event {index}: it does not fit the chain" in host("verify", saved(record), status=1)
    rechain(record)
    assert f"event {index}: the dice are not" in host("verify", saved(record), status=1)
    assert f"at event {index}" in host("game", "import", "record.json", at=other, status=1)
    assert other.rows(Game) == []


def test_a_bad_record_is_refused_with_its_cause(played, host, other):
    good = host("game", "export", "friday")
    for change, words in (
        (lambda r: r.pop("format"), "not the record of a game"),
        (lambda r: r.update(version=2), "newer pbem"),
        (lambda r: r.update(scope="public"), "public record of an unfinished game"),
        (lambda r: r.update(name="../x"), "cannot be a game's name"),
        (lambda r: r.update(art="AAAA"), "cannot be drawn"),
        (lambda r: r.update(finished_at="2027-01-01T00:00:00Z"), "whether the game is over"),
        (lambda r: r["events"].__setitem__(3, 5), "events.3"),
        (lambda r: r["events"].pop(), "it is missing"),
        (lambda r: r["options"].update(cards=[]), "cards"),
        (lambda r: r["clock"].update(timezone="../../etc"), "not a time zone"),
        (lambda r: r["map"]["territories"][0].update(aliases=["a\nb"]), "not a name"),
        (lambda r: r["map"]["territories"].pop(), "leads to no territory"),
        (lambda r: r["players"].pop(), "has 3 players"),
        (lambda r: r["players"][1].update(name="A\r\nBcc: x"), "printable"),
        (lambda r: r["players"][1].update(name="end; resign"), "cannot be a player's name"),
        (lambda r: r["players"][1].update(name="ADA"), "shares a name"),
        (lambda r: r["players"][1].update(person=r["players"][0]["person"]), "shares a name"),
        (lambda r: r["players"][1]["person"].update(address="risk@example.org"), "server's own"),
    ):
        change(record := without_seals(json.loads(good)))
        assert words in host("game", "import", saved(record), at=other, status=1)
    assert other.rows(Game) == other.rows(Person) == []
    Path("record.json").write_bytes(gzip.compress(good.encode())[:99])
    assert "damaged" in host("verify", "record.json", status=1)


@pytest.mark.databases("sqlite", "postgres")
def test_a_live_game_moves_to_another_server_and_plays_on(played, host, other):
    played.send("Cy", "set timezone Europe/Paris\nqueue\nplace all Peru\nend")
    assert "keep it private" in host("game", "export", "friday", "-o", "friday.json")
    assert Path("friday.json").stat().st_mode & 0o777 == 0o600
    assert "--name" in host("game", "import", "friday.json", status=1)
    host("game", "import", "friday.json", "--name", "copy")
    assert "queued orders of Cy" in host("game", "import", "friday.json", at=other)
    there, here = other.show(), played.show()
    for key in ("territories", "players", "to_move", "turn", "clock", "options", "spectators"):
        assert there[key] == here[key] == played.show("copy")[key]
    assert (there["status"], there["paused_by"]) == ("paused", "host")
    assert other.wait("30d") == [] and other.rows(Letter) == []
    assert other.rows(Person)[2].timezone == "Europe/Paris"

    host("game", "resume", "friday", *RULING, at=other)
    assert len(other.run()) == 4
    other.send("Bob", "attack Egypt > East Africa\nend")
    assert other.show()["to_move"] == ["Cy"]
    host("game", "end", "friday", "--winner", "Bob", *RULING, at=other)
    shown = host("game", "verify", "friday", "--json", at=other)
    (note,) = shown["unchecked"]
    lost = [roll for roll in played.history("roll") if roll["player"] == "Bob"]
    assert re.match(rf"{len(lost)} rolls? and 1 card draw: the keys stayed on the server", note)
    assert shown["rolls"] == len(other.history("roll")) - len(lost)


@pytest.mark.parametrize("scope", [(), ("--public",)])
def test_a_finished_game_comes_in_as_it_is(played, host, other, scope):
    host("game", "end", "friday", "--winner", "Ada", *RULING)
    host("game", "export", "friday", "-o", "friday.json", *scope)
    host("game", "import", "friday.json", at=other)
    assert other.history() == played.history() and other.run() == []
    assert other.show()["chain"] == played.show()["chain"] and other.show()["winner"] == "Ada"
    assert host("game", "verify", "friday", "--json", at=other)["unchecked"] == []
    assert len(other.rows(Person)) == (0 if scope else 4)
    if not scope:
        host("game", "rollback", "friday", "--to-turn", "2", *RULING, at=other)
        assert host("game", "verify", "friday", "--json", at=other)["unchecked"] == []


def test_an_import_writes_to_nobody_who_has_unsubscribed_here(played, host, other):
    other.create("old")
    other.send("Cy", "unsubscribe")
    other.send("Cy", "yes")
    host("game", "export", "friday", "-o", "friday.json")
    assert "Cy cannot be written to" in host("game", "import", "friday.json", at=other)
    assert other.show()["players"][2]["role"] == "vacant"


def test_an_export_does_not_overwrite_the_database(game, host):
    assert "server's database" in host("game", "export", "friday", "-o", "pbem.db", status=1)


def test_a_damaged_game_is_not_exported(game, host):
    with game.server.database.write() as session:
        session.exec(update(EventRow).where(EventRow.seq == 2).values(data=b"{"))
    assert "pbem game verify friday" in host("game", "export", "friday", status=1)


def test_dice_adds_up_to_the_history(played, host):
    rolls = played.history("roll")
    shown = host("game", "dice", "friday", "--json")
    ada = [roll for roll in rolls if roll["player"] == "Ada"]
    (kind,) = shown["players"][0]["attacking"]["kinds"]
    assert (kind["attack_dice"], kind["defence_dice"], kind["rolls"]) == (3, 1, len(ada))
    assert kind["lost"] == sum(losses(roll["attack"], roll["defence"])[0] for roll in ada)
    assert kind["expected"] == round(len(ada) * 441 / 1296, 2)
    dice = [die for roll in rolls for die in roll["attack"] + roll["defence"]]
    assert shown["faces"] == [dice.count(face) for face in range(1, 7)]
    assert "3 against 1" in host("game", "dice", "friday")
    played.create("monday")
    assert "No dice" in host("game", "dice", "monday")

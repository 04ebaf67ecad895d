"""pbem game create, list, show and history."""

import json
import subprocess
import sys

import pytest

from pbem.cli import main
from tests.support.map_files import CONQUEST
from tests.support.world import position

SETTINGS = 'address = "risk@example.org"\n[relay]\nhost = "127.0.0.1"\n'
PLAYERS = [word for n in ("Ada", "Bob", "Cy") for word in ("--player", f"{n}={n}@example.org")]


@pytest.fixture
def pbem(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PBEM_CONFIG", raising=False)
    (tmp_path / "pbem.toml").write_text(SETTINGS)

    def run(*words, status=0):
        try:
            result = main(words)
        except SystemExit as exit:
            result = exit.code
        out, err = capsys.readouterr()
        assert result == status, err
        assert "Traceback" not in err and "fault in pbem" not in err
        return err if status else json.loads(out) if "--json" in words else out

    return run


def create_from(pbem, tmp_path, board, name="friday", encoding="utf-8", status=0):
    (tmp_path / "board.json").write_text(json.dumps(board), encoding=encoding)
    flags = ("--position", "board.json", "--no-invite")
    return pbem("game", "create", name, *PLAYERS, *flags, status=status)


def test_a_game_is_shown_with_the_promised_fields(pbem, tmp_path):
    board = position(cards={"Bob": ["Joker", "infantry"]}, to_move="bob") | {"sets_traded": 2}
    board["players"].reverse()
    assert "Bob to move by" in create_from(pbem, tmp_path, board, encoding="utf-16")
    shown = pbem("game", "show", "FRIDAY", "--json")
    expected = {
        **{"name": "friday", "status": "playing", "rules": "classic", "map": "world", "turn": 1},
        **{"to_move": ["Bob"], "phase": "reinforce", "to_place": 14, "sets_traded": 2},
        **{"winner": None, "territories": board["territories"]},
    }
    assert {key: shown[key] for key in expected} == expected
    assert [(p["name"], p["cards"]) for p in shown["players"]] == [
        ("Cy", []),
        ("Bob", ["joker", "infantry"]),
        ("Ada", []),
    ]


def test_what_show_prints_is_a_position(pbem, tmp_path):
    create_from(pbem, tmp_path, position(cards={"Ada": ["cavalry"]}))
    first = pbem("game", "show", "friday", "--json")
    create_from(pbem, tmp_path, first, "copy")
    second = pbem("game", "show", "copy", "--json")
    assert (second["players"], second["territories"]) == (first["players"], first["territories"])


def test_hands_are_shown_only_when_asked_for(pbem, tmp_path):
    create_from(pbem, tmp_path, position(cards={"Bob": ["joker"]}))
    for command in ("show", "history"):
        assert "joker" not in pbem("game", command, "friday")
        assert "joker" in pbem("game", command, "friday", "--secrets")


def test_a_game_with_invitations_waits(pbem):
    assert "waiting for Ada, Bob, Cy" in pbem("game", "create", "friday", *PLAYERS)
    assert [(g["name"], g["status"]) for g in pbem("game", "list", "--json")] == [
        ("friday", "inviting")
    ]
    assert pbem("game", "history", "friday", "--json") == []
    assert "invited" in pbem("game", "show", "friday")
    assert "rules need 3" in pbem("game", "start", "friday", status=1)


def test_a_game_keeps_its_rules_when_their_file_changes(pbem, tmp_path):
    (tmp_path / "club.toml").write_text('extends = "dealt"\ncards = "fixed"\n')
    flags = ("--rules", "club.toml", "--house-rule", "round_limit=9", "--no-invite")
    pbem("game", "create", "friday", *PLAYERS, *flags)
    (tmp_path / "club.toml").unlink()
    options = pbem("game", "show", "friday", "--json")["options"]
    assert (options["cards"], options["occupy"], options["round_limit"]) == ("fixed", "anywhere", 9)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda b: b["territories"].pop("Peru"), "territories: Peru missing"),
        (lambda b: b["territories"].update(Perru=b["territories"].pop("Peru")), "mean Peru?"),
        (lambda b: b["territories"].update(Russia=b["territories"]["Peru"]), "there twice"),
        (lambda b: b["territories"]["Peru"].update(armies=0), "territories.Peru.armies"),
        (lambda b: b["territories"]["Peru"].update(owner="Adda"), "Did you mean Ada?"),
        (lambda b: b["players"][0].update(cards=["joker"] * 3), "no joker card left"),
        (lambda b: b["players"][0].update(cards=["canon"]), "is not a card"),
        (lambda b: b["players"].pop(), "must list each"),
        (lambda b: b.update(to_move=["Ada", "Bob"]), "Name just one"),
        (lambda b: b.update(set_traded=1), "Did you mean sets_traded?"),
    ],
)
def test_a_bad_position_names_the_file_the_key_and_the_fix(pbem, tmp_path, change, words):
    board = position()
    change(board)
    error = create_from(pbem, tmp_path, board, status=1)
    assert "board.json" in error and words in error
    assert pbem("game", "list", "--json") == []


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["a b", *PLAYERS], 1, "letters, digits"),
        (["x", *PLAYERS[:4]], 1, "classic-two or dealt"),
        (["x", *PLAYERS, "--bot", "ada"], 1, "listed twice"),
        (["x", *PLAYERS, "--player", "Di=nowhere"], 1, "not a mail address"),
        (["x", *PLAYERS, "--player", "Di=risk+x@example.org"], 1, "server's own address"),
        (["x", *PLAYERS, "--bot", "\x1b[2J"], 1, "cannot be a player's name"),
        (["x", "--bot", "A", "--bot", "B", "--bot", "C"], 1, "at least one person"),
        (["x", *PLAYERS, "--rules", "clasic"], 1, "Did you mean classic?"),
        (["x", *PLAYERS, "--house-rule", "card=fixed"], 1, "Did you mean cards?"),
        (["x", *PLAYERS, "--position", "absent.json"], 1, "absent.json"),
        (["x", *PLAYERS, "--deadline", "24"], 2, "like 90s"),
        (["x", "--player", "Ada"], 2, "Ada=ada@example.org"),
    ],
)
def test_a_bad_create_is_explained(pbem, words, status, message):
    error = pbem("game", "create", *words, status=status)
    assert message in error and "\x1b" not in error


def test_names_must_be_free_and_known(pbem):
    pbem("game", "create", "friday", *PLAYERS)
    assert "Try Friday-2" in pbem("game", "create", "Friday", *PLAYERS, status=1)
    assert "Did you mean friday?" in pbem("game", "show", "fridy", status=1)


def test_help_loads_none_of_the_heavy_libraries():
    script = "import atexit, sys, pbem.cli; atexit.register(lambda: print(*sys.modules)); "
    script += "pbem.cli.main(['--help'])"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"Usage:", "click"} < set(loaded)
    assert not {"sqlalchemy", "pydantic", "jinja2", "PIL", "asyncio"} & set(loaded)


@pytest.mark.parametrize(
    ("flags", "also_spared"),
    [([], {"sqlalchemy", "asyncio", "pbem.letters"}), (["--turn=1"], set())],
)
def test_show_loads_only_what_it_needs(pbem, tmp_path, flags, also_spared):
    create_from(pbem, tmp_path, position())
    script = "import sys, pbem.cli; pbem.cli.run(); print(*sys.modules)"
    line = [sys.executable, "-c", script, "game", "show", "friday", *flags]
    words = subprocess.check_output(line, text=True).split()
    assert "Ada" in words
    spared = {"alembic", "jinja2", "PIL", "babel", "rapidfuzz", "pbem.service.transaction"}
    assert not (spared | also_spared) & set(words)


def test_seats_go_in_the_order_of_the_flags(pbem):
    flags = ("--bot", "Hal", "--pl=Ada=ada@example.org", "--bo", "Eve", *PLAYERS[2:4])
    players = pbem("game", "create", "friday", *flags, "--json")["players"]
    assert [player["name"] for player in players] == ["Hal", "Ada", "Eve", "Bob"]


def test_a_map_and_a_roster_are_read_in_the_encoding_named(pbem, tmp_path):
    (tmp_path / "old.map").write_text(CONQUEST.replace("Birch", "Берёза"), "cp1251", "replace")
    (tmp_path / "club.csv").write_text("Иван,i@example.org\nBob,b@example.org\n", "cp1251")
    (tmp_path / "club.toml").write_text('roster = "club.csv"\nrules = "dealt"\nmap = "old.map"\n')
    named = ("--encoding", "cp1251", "--json")
    assert pbem("map", "check", "old.map", *named)["ok"]
    assert "not its encoding" in pbem("map", "check", "old.map", "--encoding", "utf-8", status=1)
    flags = ("--map", "old.map", "--rules", "dealt", "--no-invite", *named)
    assert "Берёза" in pbem("game", "create", "friday", *PLAYERS[:4], *flags)["territories"]
    campaign = pbem("campaign", "create", "club.toml", "--no-invite", *named)
    assert "Иван" in [member["name"] for member in campaign["members"]]
    assert "Берёза" in pbem("game", "show", campaign["open_games"][0], "--json")["territories"]

"""`pbem demo` as a process. The whole of --auto runs in tests/end_to_end/test_installed.py."""

import json
import os
import signal
import socket
import subprocess

import pytest

from pbem.cli import main
from pbem.demo import auto, local_game
from pbem.demo.relay import LocalRelay
from tests.support.demo import (
    PBEM,
    answer_to,
    ask,
    bare_environment,
    demo_process,
    letters_after,
    printed_url,
)
from tests.support.programs import free_port, is_listening, wait_until


@pytest.mark.parametrize(
    ("stop", "display", "flags", "opens"),
    [
        (signal.SIGINT, ":9", (), True),
        (signal.SIGTERM, ":9", ("--no-browser",), False),
        (signal.SIGHUP, "", (), False),
    ],
)
def test_it_starts_and_leaves_nothing_behind(tmp_path, stop, display, flags, opens):
    folder, browser, port = tmp_path / "run", tmp_path / "browser", free_port()
    folder.mkdir()
    browser.write_text('#!/bin/sh\necho "$1" > "$0.new" && mv "$0.new" "$0.opened"\n')
    browser.chmod(0o755)
    opened = browser.with_suffix(".opened")
    variables = {"DISPLAY": display, "BROWSER": browser, "PBEM_DATABASE": "sqlite:///real.db"}
    with demo_process(folder, "--port", str(port), *flags, **variables) as demo:
        url = printed_url(demo)
        assert url == f"http://127.0.0.1:{port}/"
        assert letters_after(url, 0)[0]["kind"] == "your-turn"
        assert list(folder.glob("*/pbem.db"))
        if opens:
            wait_until(opened.exists)
            assert opened.read_text().strip() == url
        demo.send_signal(stop)
        assert (demo.wait(30), demo.stderr.read()) == (0, "")
    assert (opened.exists(), list(folder.iterdir()), is_listening(port)) == (opens, [], False)


def test_an_interrupted_game_is_cleared_up_and_is_no_success(tmp_path):
    with demo_process(tmp_path, "--auto") as demo:
        assert any(line.startswith("Round") for line in demo.stdout)
        demo.terminate()
        assert (demo.wait(30), demo.stderr.read()) == (130, "")
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(autouse=True)
def own_logging(monkeypatch):
    """The command would point this process's log at a stream that pytest then closes."""
    monkeypatch.setattr("pbem.log.start_logging", lambda level: None)


def test_the_round_limit_ends_a_game_that_drags(monkeypatch, capsys):
    monkeypatch.setattr(auto, "ROUND_LIMIT", 1)
    assert main(["demo", "--auto"]) == 0
    *_, offer, result = capsys.readouterr().out.splitlines()
    assert "replay, add --keep" in offer and result.endswith("the most after 1 round.")


def test_a_stall_ends_in_an_error(monkeypatch, capsys):
    waiting = LocalRelay.letters_after
    monkeypatch.setattr(local_game.LocalGame, "send", lambda self, reply: None)
    monkeypatch.setattr(
        LocalRelay, "letters_after", lambda self, n, timeout: waiting(self, n, timeout * (n < 3))
    )
    assert main(["demo", "--auto"]) == 1
    assert "pbem: The game has stalled" in capsys.readouterr().err


@pytest.mark.parametrize("port", ["70000", "-1", "http"])
def test_a_bad_port_is_wrong_usage(port, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["demo", f"--port={port}"])
    assert "a number up to 65535" in capsys.readouterr().err


def test_it_plays_with_turns_together(monkeypatch, capsys):
    monkeypatch.setattr(auto, "ROUND_LIMIT", 2)
    assert main(["demo", "--auto", "--rules", "together"]) == 0
    printed = capsys.readouterr().out
    assert "Fay play Risk with turns together" in printed and "after 2 rounds" in printed


def test_it_plays_in_fog_and_in_teams_for_a_goal(capsys):
    rules = ["--house-rule=fog=true", "--house-rule=goal=capitals", "--house-rule=round_limit=2"]
    assert main(["demo", "--auto", "--teams", *rules]) == 0
    *story, result = capsys.readouterr().out.splitlines()
    assert "Team South: Bob, Dee." in story and any("sees it)" in line for line in story)
    assert result.startswith(("Ada and Cy ", "Bob and Dee ", "Ada and Bob and Cy and Dee "))


def test_an_unknown_house_rule_gets_a_suggestion(capsys):
    assert main(["demo", "--house-rule", "fogg=true"]) == 1
    assert "Did you mean" in capsys.readouterr().err


def test_the_inbox_names_the_newcomers_ally(tmp_path):
    with demo_process(tmp_path, "--teams", "--house-rule=goal=missions", "--no-browser") as demo:
        assert b"with Eve against Hal and Max" in ask(printed_url(demo), "/")[1]


def test_the_inbox_seats_five_computer_players_with_turns_together(tmp_path):
    with demo_process(tmp_path, "--rules", "together", "--no-browser") as demo:
        url = printed_url(demo)
        assert b"Hal, Eve, Max, Ida and Kit" in ask(url, "/")[1]
        (letter,) = letters_after(url, 0)
        for subject in ("round 1", "round 2"):
            letter = answer_to(url, letter, letter["example"])
            assert letter["kind"] == "your-turn" and subject in letter["subject"]


SHORT = ("--auto", "--rules=dealt", "--house-rule=round_limit=1")


def exported(folder, capsys):
    capsys.readouterr()
    assert main(["--config", str(folder / "pbem.toml"), "game", "export", "demo"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_kept_game_can_be_moved_and_exported_and_is_never_overwritten(tmp_path, capsys):
    folder = tmp_path / "new" / "my game"
    assert main(["demo", *SHORT, "--keep", str(folder)]) == 0
    assert f"pbem --config '{folder}/pbem.toml' game export demo" in capsys.readouterr().out
    assert "Ada" in (folder / "replay.html").read_text()
    folder = folder.rename(tmp_path / "moved")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(["demo", *SHORT, "--keep", str(folder)]) == 1
    assert "overwrites nothing" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert exported(folder, capsys)["finished_at"]


def test_the_inboxs_game_can_be_kept_beside_other_files(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    with demo_process(tmp_path, "--keep", ".") as demo:
        printed_url(demo)
        demo.terminate()
        assert (demo.wait(30), demo.stderr.read()) == (0, "")
        assert "pbem --config pbem.toml game export demo" in demo.stdout.read()
    assert exported(tmp_path, capsys)["players"][0]["name"] == "Alex"
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["pbem.toml", "pbem.db", "pbem.db-wal", "replay.html"])
def test_keep_refuses_a_file_and_a_folder_with_one_of_its_names(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    for folder in (tmp_path, tmp_path / name):
        assert main(["demo", "--keep", str(folder)]) == 1
        assert "Give --keep another folder" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_start_that_fails_leaves_the_folder_free(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["demo", f"--keep={tmp_path}", f"--port={taken.getsockname()[1]}"]) == 1
    monkeypatch.setattr(auto, "PLAYERS", ("Ada",))
    assert main(["demo", "--auto", f"--keep={tmp_path}"]) == 1
    assert list(tmp_path.iterdir()) == []


def test_at_a_terminal_it_offers_the_replay(tmp_path):
    ours, theirs = os.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    command, environment = [*PBEM, "demo", *SHORT], bare_environment(TMPDIR=tmp_path)
    with subprocess.Popen(command, env=environment, **streams) as demo, os.fdopen(ours) as screen:
        os.close(theirs)
        try:
            os.write(ours, b"y\n")
            url = next(line.split()[-1] for line in screen if "The replay:" in line)
            assert b"Ada" in ask(url, "/")[1]
        finally:
            demo.terminate()
        assert demo.wait(30) == 0


def test_a_terminal_at_which_nobody_answers_does_not_hang(monkeypatch, capsys):
    monkeypatch.setattr("pbem.cli.demo.SECONDS_TO_ANSWER", 0)
    monkeypatch.setattr("os.isatty", lambda _: True)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    (silent, unused), before = os.pipe(), os.dup(0)
    os.dup2(silent, 0)
    try:
        assert main(["demo", *SHORT]) == 0
    finally:
        os.dup2(before, 0)
        for descriptor in (silent, unused, before):
            os.close(descriptor)
    assert capsys.readouterr().out.endswith("Watch the replay? [Y/n] \n")

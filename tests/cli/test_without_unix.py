"""The commands on a Python that lacks what Windows lacks. Windows itself is not tested."""

import subprocess
import sys

import pytest

from pbem.resources import CONFIG
from tests.support.desk import desk  # noqa: F401

AS_ON_WINDOWS = """
import os, signal, sys
for module in ("fcntl", "pwd", "grp", "termios", "resource"):
    sys.modules[module] = None
del signal.SIGHUP, signal.SIGKILL, os.fchmod, os.getuid, os.geteuid, os.O_NONBLOCK
from pbem.cli import main
sys.exit(main())
"""


def run(*words):
    command = [sys.executable, "-c", AS_ON_WINDOWS, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


def test_verify_map_check_and_the_demo_run(game, desk, tmp_path):  # noqa: F811
    (tmp_path / "record.json").write_text(desk("game export friday"))
    for words in (
        ("verify", tmp_path / "record.json"),
        ("map", "check", CONFIG / "maps" / "isle.toml"),
        ("demo", "--auto", "--rules", "dealt", "--house-rule", "round_limit=1"),
    ):
        done = run(*words)
        assert (done.returncode, done.stderr) == (0, ""), words


@pytest.mark.parametrize("words", [["serve"], ["game", "list"]])
def test_the_others_say_what_they_need(words):
    done = run(*words)
    assert done.returncode == 1 and "needs Linux or macOS" in done.stderr

"""The host's commands, run on a World's own server and clock."""

import io
import json
import shlex
import sys
from contextlib import nullcontext

import pytest

from pbem import cli
from pbem.service.records.proof import verify_game


class Desk:
    def __init__(self, world, monkeypatch, capsys):
        self.world, self._monkeypatch, self._capsys = world, monkeypatch, capsys
        monkeypatch.setattr("pbem.cli.server._open", lambda: nullcontext(world.server))
        monkeypatch.setattr("pbem.cli.server.settings", lambda: world.server.settings)
        monkeypatch.setattr("pbem.cli.server.now", lambda: world.now)

    def __call__(self, line, status=0, stdin=""):
        """Returns what was printed: the JSON if asked for, and the error if there is one."""
        if isinstance(stdin, str):
            stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        self._monkeypatch.setattr(sys, "stdin", stdin)
        self._monkeypatch.setenv("PBEM_DEBUG", "1")
        try:
            result = cli.main(shlex.split(line))
        except SystemExit as exit:
            result = exit.code
        self.out, err = self._capsys.readouterr()
        assert result == status and "Traceback" not in err, err
        return err if status else json.loads(self.out) if "--json" in line else self.out

    def rule(self, line):
        """Rehearse a ruling, make it, and verify the game. Returns the letters that follow."""
        self(f"{line} --reason 'For a test.'", stdin="y\n")
        letters = self.world.run()
        finding = verify_game(self.world.server, "friday")
        assert finding.ok, (finding.problem, finding.event)
        return letters

    def refuses(self, line):
        """Returns the error, having checked that nothing happened."""
        before = self.world.history(), self.world.show()
        error = self(f"{line} --reason 'For a test.' --yes", status=1)
        assert (self.world.history(), self.world.show()) == before and self.world.run() == []
        return error


@pytest.fixture
def desk(world, monkeypatch, capsys):
    return Desk(world, monkeypatch, capsys)

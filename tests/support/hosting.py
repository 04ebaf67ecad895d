"""Runs the pbem command against a World's database. Import the fixture to use it."""

import json
from unittest.mock import patch

import pytest

from pbem.cli import main
from pbem.cli.parsing import Command


def values_of(words):
    """What a command line gives its command, which is not run. Wrong usage raises SystemExit."""
    with patch.object(Command, "invoke", return_value=0) as invoke:
        main(words)
    return invoke.call_args.args[0].params


@pytest.fixture
def host(world, capsys, monkeypatch):
    """`host("game", "verify", "friday")` returns what was printed. `at` names another World."""
    monkeypatch.chdir(world.folder)

    def run(*words, status=0, at=world):
        settings = at.folder / "host.toml"
        database = at.server.settings.database
        relay = '[relay]\nhost = "127.0.0.1"\n'
        settings.write_text(f'address = "risk@example.org"\ndatabase = "{database}"\n{relay}')
        monkeypatch.setattr("pbem.cli.server.now", lambda: at.now)
        capsys.readouterr()
        try:
            result = main(["--config", str(settings), *map(str, words)])
        except SystemExit as exit:
            result = exit.code
        out, err = capsys.readouterr()
        assert result == status and "fault in pbem" not in err, out + err
        return json.loads(out) if "--json" in words else out + err

    return run

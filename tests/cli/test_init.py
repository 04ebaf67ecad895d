import io
import stat

import pytest

from pbem.cli import main
from pbem.settings import load_settings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "etc" / "pbem.toml"


def init(path, *flags):
    return main(["--config", str(path), "init", *flags])


def test_flags_give_a_complete_private_file_and_its_database(path):
    flags = ["--address", "risk@example.org", "--host-address", "me@example.org"]
    assert init(path, *flags, "--relay-port", "2525", "--way-in", "lmtp", "--no-input") == 0
    settings = load_settings(path)
    assert (settings.host_address, settings.listen.protocol) == ("me@example.org", "lmtp")
    assert (settings.relay.port, settings.relay.security) == (2525, "none")
    for file in (path, path.with_name("pbem.db")):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_questions_are_asked_again_after_a_bad_answer(path, monkeypatch, capsys):
    answers = ["risk", "risk@example.org", "", "pop", "IMAP", "", "", "", "", ""]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(answers) + "\n"))
    assert init(path) == 0
    assert "not a mail address" in capsys.readouterr().out
    passwords = {"PBEM_IMAP__PASSWORD": "a", "PBEM_RELAY__PASSWORD": "b"}
    settings = load_settings(path, passwords)
    assert (settings.imap.host, settings.relay.host) == ("imap.example.org", "smtp.example.org")
    assert (settings.relay.username, settings.relay.security) == ("risk@example.org", "starttls")


def test_an_existing_file_is_kept(path, capsys):
    assert init(path, "--address", "risk@example.org", "--no-input") == 0
    assert init(path, "--address", "other@example.org", "--no-input") == 1
    assert "--force" in capsys.readouterr().err
    assert load_settings(path).address == "risk@example.org"


@pytest.mark.parametrize("flags", [[], ["--address", 'x"\n[y]']])
def test_nothing_is_written_without_a_good_address(path, flags):
    assert init(path, "--no-input", *flags) == 1
    assert not path.exists()

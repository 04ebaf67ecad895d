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


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--relay-host", "127.0.0.1:25"], ("127.0.0.1", 25, "none")),
        (["--relay-host", "smtp://Mail.example.org/"], ("mail.example.org", 587, "starttls")),
        (["--relay-host", "smtps://mail.example.org"], ("mail.example.org", 465, "tls")),
        (["--relay-host", "[::1]:465"], ("::1", 465, "tls")),
        (["--relay-host", "::1"], ("::1", 25, "none")),
        (["--relay-port", "465"], ("127.0.0.1", 465, "tls")),
    ],
)
def test_a_port_or_a_scheme_is_taken_out_of_the_host(path, flags, expected):
    assert init(path, "--address", "risk@example.org", *flags) == 0
    relay = load_settings(path).relay
    assert (relay.host, relay.real_port, relay.security) == expected


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--relay-port 465 --relay-security starttls", "--relay-security tls"),
        ("--relay-host mail.example.org:465 --relay-security none", "--relay-security tls"),
        ("--imap-host mail.example.org:993 --imap-security starttls", "--imap-security tls"),
        ("--relay-host mail.example.org:25 --relay-port 587", "says 25, but --relay-port says 587"),
        ("--relay-host https://example.org/mail", "not a server's name"),
        ("--relay-host smtp://me:hush@example.org", "not a server's name"),
        ("--relay-host localhost:8025", "where pbem itself listens"),
        ("--listen-host 0.0.0.0:25", "where pbem itself listens"),
    ],
)
def test_what_cannot_work_is_not_written(path, flags, words, capsys):
    assert init(path, "--address", "risk@example.org", *flags.split()) == 1
    error = capsys.readouterr().err
    assert words in error and "hush" not in error and not path.exists()


def test_serve_refuses_a_relay_that_is_its_own_listener(path, capsys, monkeypatch):
    init(path, "--address", "risk@example.org")
    monkeypatch.setenv("PBEM_RELAY__PORT", "8025")
    monkeypatch.setattr("pbem.cli.serve.start_logging", lambda _: None)
    assert main(["--config", str(path), "serve"]) == 1
    assert "where pbem itself listens" in capsys.readouterr().err
    assert main(["--config", str(path), "game", "list"]) == 0

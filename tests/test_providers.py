"""The table of providers, as init, doctor, game create and the manual use it."""

import io
from pathlib import Path

import pytest

from pbem.cli import main
from pbem.daemon.doctor.provider import check_provider
from pbem.daemon.doctor.relay import advice
from pbem.providers import provider_of, providers
from pbem.service.delivery.capacity import letters_a_day
from pbem.settings import Settings, load_settings
from tests.support.world import PLAYERS

MANUAL = Path(__file__).parents[1] / "docs" / "mail-setup.md"


def row(key, provider):
    def server(known):
        return f"`{known.host}`" + (f", port {known.port}" if known.port else "")

    cells = [
        f"{provider.name} (`{key}`)",
        server(provider.imap),
        server(provider.relay),
        provider.secret[0].upper() + provider.secret[1:],
        f"{provider.limit:,}" if provider.limit else "Not published",
        " ".join([*provider.login_catches, *provider.catches]),
    ]
    return f"| {' | '.join(cells)} |"


def test_the_manual_has_the_table():
    table = "\n".join(row(*entry) for entry in providers().items())
    assert f"---|\n{table}\n\n" in MANUAL.read_text(), f"The table should be:\n{table}"


@pytest.fixture
def init(tmp_path):
    def run(address, *flags):
        path = tmp_path / "pbem.toml"
        assert main(["--config", str(path), "init", "--address", address, *flags]) == 0
        return path

    return run


def faults(settings):
    return [found for found in check_provider(settings) if found.status != "ok"]


@pytest.mark.parametrize("key", providers())
def test_the_doctor_finds_no_fault_with_what_init_writes(init, key, capsys):
    provider = providers()[key]
    secret = "--imap-token-command" if provider.oauth else "--imap-password-file"
    known_by = () if provider.domains else ("--provider", key)
    address = f"risk@{(*provider.domains, 'example.org')[0]}"
    settings = load_settings(init(address, secret, "secret", *known_by, "--no-input"))
    assert (settings.imap.host, settings.relay.host) == (provider.imap.host, provider.relay.host)
    assert faults(settings) == []
    said = capsys.readouterr().out
    assert all(catch in said for catch in (*provider.catches, *provider.login_catches))
    assert "not been tested with a live account" in said


@pytest.mark.parametrize(
    ("address", "flags", "expected"),
    [
        ("Risk@GoogleMail.com", (), ("imap.gmail.com", 993, "smtp.gmail.com", 587, 450, True)),
        ("r@ymail.com", (), ("imap.mail.yahoo.com", 993, "smtp.mail.yahoo.com", 587, 450, False)),
        ("risk@me.com", (), ("imap.mail.me.com", 993, "smtp.mail.me.com", 587, 900, True)),
        ("risk@pm.me", (), ("127.0.0.1", 1143, "127.0.0.1", 1025, None, True)),
        (
            "risk@example.org",
            ("--imap-host", "outlook.office365.com"),
            ("outlook.office365.com", 993, "smtp.office365.com", 587, 9000, True),
        ),
        (
            "risk@live.example.org",
            ("--way-in", "imap"),
            ("imap.live.example.org", 993, "smtp.live.example.org", 587, None, True),
        ),
        (
            "the-thursday-evening-risk-club@gmail.com",
            ("--daily-limit", "1800"),
            ("imap.gmail.com", 993, "smtp.gmail.com", 587, 1800, False),
        ),
    ],
)
def test_init_takes_its_defaults_from_the_provider(init, address, flags, expected):
    settings = load_settings(init(address, *flags, "--imap-password-file", "pw", "--no-input"))
    imap, relay = settings.imap, settings.relay
    servers = imap.host, imap.real_port, relay.host, relay.real_port
    assert (*servers, relay.daily_limit, settings.plus_addressing) == expected
    assert "none" not in (imap.security, relay.security)


def test_a_providers_relay_alone_gives_a_limit_but_no_mailbox(init):
    settings = load_settings(init("risk@example.org", "--relay-host", "smtp.gmail.com"))
    assert (settings.imap, settings.relay.daily_limit) == (None, 450)


def test_init_asks_for_oauth_where_no_password_works(tmp_path, monkeypatch, capsys):
    answers = ["risk@hotmail.co.uk", "", "", "", "", "oama access risk", "", "", ""]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(answers) + "\n"))
    assert main(["--config", str(tmp_path / "pbem.toml"), "init"]) == 0
    settings = load_settings(tmp_path / "pbem.toml")
    assert settings.imap.token_command == settings.relay.token_command == "oama access risk"
    assert (settings.relay.host, settings.relay.connections) == ("smtp-mail.outlook.com", 1)
    said = capsys.readouterr().out
    assert "OAuth" in said and "270 letters carries about 7 games of six" in said


@pytest.mark.parametrize(
    ("domain", "imap", "limit", "fixes"),
    [
        ("icloud.com", "imap.icloud.com", 900, ['host = "imap.mail.me.com"']),
        ("gmail.com", "imap.gmail.com", None, ["daily_limit = 450"]),
        ("example.org", "imap.gmail.com", 501, ["daily_limit = 450"]),
        ("yahoo.com", "imap.yahoo.com", 1, ["imap.mail.yahoo.com", "plus_addressing = false"]),
        ("outlook.com", "imap.outlook.com", 1, ["outlook.office365.com", "token_command"]),
        ("example.org", "imap.example.org", None, []),
    ],
)
def test_the_doctor_knows_what_cannot_work(domain, imap, limit, fixes):
    settings = Settings(
        address=f"risk@{domain}",
        imap={"host": imap, "username": "risk", "password": "hush"},
        relay={"host": "127.0.0.1", "daily_limit": limit},
    )
    found = faults(settings)
    assert all(fix in finding.fix for fix, finding in zip(fixes, found, strict=True))


def test_a_refused_login_is_explained_by_the_providers_catches():
    relay = Settings(address="risk@example.org", relay={"host": "127.0.0.1"}).relay
    assert "new accounts" in advice("relay", relay, "535 No", provider_of("risk@yahoo.com"))


def test_game_create_says_how_many_games_fit(init, capsys):
    config = ["--config", str(init("risk@example.org", "--daily-limit", "20", "--no-input"))]
    players = [f"--player={name}={name}@example.org" for name in ("Ada", "Bob", "Cy")]
    for count in (1, 2, 3):
        assert main([*config, "game", "create", f"game-{count}", *players, "--bot", "Hal"]) == 0
        said = capsys.readouterr().out
        assert "about 9 letters a day, so the daily limit of 20 carries 2 games like it" in said
        assert ("Past the limit" in said) == (count == 3)


@pytest.mark.databases("sqlite")
def test_the_estimate_is_what_a_round_sends(game):
    before = sum(len(game.to(name)) for name in PLAYERS)
    for name, home in zip(PLAYERS, ("Ukraine", "Ural", "Peru"), strict=True):
        game.send(name, f"place all {home}\nend")
    assert sum(len(game.to(name)) for name in PLAYERS) - before == letters_a_day(len(PLAYERS))

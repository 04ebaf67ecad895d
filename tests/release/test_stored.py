"""What a release stored opens whole, and plays on. probes/stored.py says what that is."""

import json
import re
import shutil
import smtplib
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from tests.release.installs import differences, without_settings
from tests.release.probes.command import output, run
from tests.support.letters import Received, address_of
from tests.support.programs import free_port, wait_until
from tests.support.sink import Sink

PATIENCE = 60


class Host:
    """A copy of the folder that the release left, worked by today's commands."""

    def __init__(self, folder, seen):
        self.folder, self.seen = folder, seen
        self.old_letters = [Received(s, r, raw.encode("latin-1")) for s, r, raw in seen["letters"]]

    def __call__(self, *words):
        printed = output("--config", self.folder / "pbem.toml", *words)
        return json.loads(printed) if "--json" in words else printed

    def was(self, game):
        return self.seen["shown"][f"game show {game}"]

    def show(self, game):
        return self("game", "show", game, "--json")

    def events_since(self, game):
        """What has happened since the release stopped."""
        return self("game", "history", game, "--json")[self.was(game)["chain"]["length"] :]

    @contextmanager
    def serving(self, **variables):
        log, self.port = self.folder / "log", free_port()
        with Sink() as self.sink, log.open("w") as file:
            ports = {"PBEM_LISTEN__PORT": str(self.port), "PBEM_RELAY__PORT": str(self.sink.port)}
            command = [sys.executable, "-m", "pbem", "--config", self.folder / "pbem.toml", "serve"]
            environment = without_settings() | ports | variables
            daemon = subprocess.Popen(command, stdout=file, stderr=file, env=environment)
            try:
                wait_until(lambda: " started " in log.read_text(), PATIENCE, log.read_text)
                yield
            finally:
                daemon.kill()
                daemon.wait()
        lines = log.read_text().splitlines()
        # A seat that falls free is news for the host. Any other warning is a fault.
        expected = re.compile(r"\S+ (info|warning alert what=seat-free) ")
        assert [line for line in lines if not expected.match(line)] == []

    def letter(self, name, game, wanted):
        """Wait for today's daemon to send such a letter."""

        def find(messages):
            theirs = (Received(*m) for m in messages if m.recipient == address_of(name))
            return next((n for n in theirs if n.game == game and wanted(n)), None)

        return self.sink.wait_for(find, PATIENCE)

    def reply(self, name, game, text):
        """Answer the last letter that the release sent. Returns the answer."""
        (old,) = (n for n in self.old_letters if (n.recipient, n.game) == (address_of(name), game))
        message_id = f"<{name}.{game}.{len(self.sink.messages)}@players.test>"
        with smtplib.SMTP("127.0.0.1", self.port, "players.test") as client:
            client.sendmail(
                old.recipient, old.reply_to, old.reply(text, True, Message_ID=message_id)
            )
        return self.letter(name, game, lambda n: n.message["In-Reply-To"] == message_id)


@pytest.fixture(scope="module")
def left(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    return folder, release.probe("stored.py", folder)


@pytest.fixture
def host(left, tmp_path):
    return Host(shutil.copytree(left[0], tmp_path / "server"), left[1])


def test_the_release_left_what_it_should(host):
    games = [host.was(game["name"]) for game in host.seen["shown"]["game list"]]
    assert {game["status"] for game in games} == {"inviting", "playing", "paused", "finished"}
    assert {game["phase"] for game in games} == {None, "claim", "deploy", "reinforce", "attack"}
    assert {game["rules"] for game in games} == {"classic", "classic-two", "dealt", "draft"}
    assert any(player["away_until"] for player in host.was("holiday")["players"])
    assert points(host.seen["shown"]["campaign show league"])


def test_every_command_shows_the_same_json(host):
    now = {command: host(*command.split(), "--json") for command in host.seen["shown"]}
    # The release timed a complaint, and against the deadline that its own hold had moved.
    complaint = "/dispute show 1 --secrets/turns/0/mails/0"
    changed = [line.partition(" was ")[0] for line in differences(host.seen["shown"], now)]
    assert changed == [f"{complaint}/deadline", f"{complaint}/timing"]
    host("game", "verify", "--all")


@pytest.mark.parametrize("templates", ["shipped", "the release's"])
def test_replies_to_old_letters_run(host, release, templates):
    theirs = {"PBEM_TEMPLATES": str(release.folder / "templates")}
    starting = datetime.now(UTC)
    with host.serving(**{} if templates == "shipped" else theirs):
        started = datetime.now(UTC)
        # The unsent letter goes out, and the mail that was never read is answered.
        host.letter("Cy", "claim", lambda letter: letter.kind == "info")
        host.letter("Cy", "deploy", lambda letter: letter.kind == "info")

        # A deadline gains the hour between the two daemons, and not the earlier outage again.
        stopped, slack = datetime.fromisoformat(host.seen["stopped"]), timedelta(seconds=1)
        for game in ("offer", "two"):
            host.reply(host.was(game)["to_move"][0], game, "status")
            was, now = (datetime.fromisoformat(s(game)["deadline"]) for s in (host.was, host.show))
            assert starting - slack <= stopped + (now - was) <= started + slack, game
        # That hour fell within a holiday and a dispute's hold, so there it cost nothing.
        for game in ("holiday", "dispute"):
            assert host.show(game)["deadline"] == host.was(game)["deadline"]

        assert host.reply("Ada", "offer", "yes").kind == "result"
        assert [event["type"] for event in host.events_since("offer")][:2] == ["place", "roll"]

        host.reply("Bob", "resigning", "yes")
        assert host.show("resigning")["players"][1]["role"] != "player"

        host.reply("Ada", "queued", "place all Ukraine\nend")
        placed = [e["territory"] for e in host.events_since("queued") if e["type"] == "place"]
        assert (placed, host.show("queued")["to_move"]) == (["Ukraine", "Siam"], ["Cy"])

        host.reply("Bob", "talk", "Gladly, until the spring.")
        host.letter("Ada", "talk", lambda letter: letter.says("Gladly, until the spring."))

        host.reply(host.was("attack")["to_move"][0], "attack", "end")
        assert host.show("attack")["turn"] == host.was("attack")["turn"] + 1

        away = host.was("holiday")["to_move"][0]
        host.reply(away, "holiday", "back")
        assert not any(player["away_until"] for player in host.show("holiday")["players"])

        for name in ("Bob", "Cy"):
            host.reply(name, "inviting", "join")
            host.reply(name, "claim", "claim any")
        host.reply("Ada", "paused", "resume")
        assert host.show("inviting")["status"] == host.show("paused")["status"] == "playing"
        assert host.show("claim")["phase"] != "claim"

        host("dispute", "resolve", "1", "--reason", "Nobody promised it.", "--yes")
        host.letter("Ada", "dispute", lambda letter: letter.says("Nobody promised it."))
        assert host.show("dispute")["deadline"] < host.was("dispute")["deadline"]

        (game,) = (g for g in host.seen["shown"]["game list"] if is_live_round(g))
        for name in game["players"]:
            host.reply(name, game["name"], "vote draw")
        before = points(host.seen["shown"]["campaign show league"])
        wait_until(lambda: points(host("campaign", "show", "league", "--json")) > before)
    host("game", "verify", "--all")
    assert host("mail", "list", "--parked", "--json") == []


def points(campaign):
    return sum(row["points"] for row in campaign["standings"])


def is_live_round(game):
    return game["name"].startswith("league") and game["status"] == "playing"


@pytest.mark.parametrize("game", ["finished", "attack", "two"])
def test_exported_records_verify_and_import(host, game):
    head = host.was(game)["chain"]["head"]
    for record in (f"{game}.json", f"{game}.public.json"):
        host("verify", host.folder / record, "--head", head)
        assert run("verify", host.folder / record, "--head", "0" * 64).status == 1
    host("game", "import", host.folder / f"{game}.json", "--name", "copy")
    assert host.show("copy")["territories"] == host.was(game)["territories"]
    host("game", "verify", "copy")


def test_a_backup_restores(host, tmp_path):
    backup, host.folder = host.folder / "backup.zip", tmp_path / "elsewhere"
    host.folder.mkdir()
    host("restore", backup)
    for game in host.seen["shown"]["game list"]:
        was, now = host.was(game["name"]), host.show(game["name"])
        # A restored game has new dice keys, and the lost time back.
        kept = {key: value for key, value in was.items() if key not in ("chain", "deadline")}
        assert list(differences(kept, now)) == []
    host("game", "verify", "--all")

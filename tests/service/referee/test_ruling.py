"""What every ruling has in common."""

import io
import re
import smtplib
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from pbem.daemon.background import in_background
from pbem.rules.dice import Keyring
from pbem.service.core.server import Server
from pbem.service.core.work import read_only
from pbem.service.games.creation import Entrant, create_game, make_terms
from pbem.service.records.proof import verify_game
from pbem.service.referee import amend, rollback
from pbem.service.referee.ruling import rule
from pbem.service.transaction import transaction
from pbem.settings import Settings
from pbem.store.tables import EventRow, Game, Letter, Mail, Note, Person, Seat
from tests.support.letters import SERVER, Received, address_of
from tests.support.sink import Sink
from tests.support.world import PLAYERS, kinds

RULINGS = [
    "rollback friday --to-turn 1",
    "amend friday --armies Ural=4",
    "orders friday --player Ada 'attack Siberia from Ural' end",
    "extend friday 2d",
    "pause friday",
    "skip friday",
    "replace friday Cy Dan=dan@players.test --no-invite",
    "replace friday Cy --bot Hal",
    "eject friday Cy",
    "end friday --winner Ada",
]


@pytest.fixture
def attacked(game):
    game.send("Bob", "queue\nplace all China\nattack Ukraine from Afghanistan\nend")
    game.send("Ada", "place 8 Ukraine\nattack Ural from Ukraine")
    return game


def everything(world):
    tables = (Game, Seat, Person, EventRow, Note, Letter)
    return [[row.model_dump() for row in world.rows(table)] for table in tables]


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("ruling", RULINGS)
def test_a_preview_saves_nothing_and_touches_no_real_key(attacked, desk, ruling, monkeypatch):
    before, (stored,) = everything(attacked), attacked.rows(Game)
    real = {*stored.keys["turn"].values(), *stored.keys["game"]}
    pick = Keyring.pick

    def watched_pick(keyring, label, size):
        assert keyring.game_keys[-1].hex() not in real
        return pick(keyring, label, size)

    monkeypatch.setattr(Keyring, "pick", watched_pick)
    monkeypatch.setattr(Keyring, "roll", None)
    assert "Nothing was done" in desk(f"game {ruling} --reason Why", status=1, stdin="n\n")
    assert len(desk.out.splitlines()) >= 2 and not re.search("[0-9a-f]{32}", desk.out)
    assert everything(attacked) == before


@pytest.mark.parametrize("ruling", RULINGS)
def test_a_ruling_is_appended_and_mailed_with_its_reason(attacked, desk, ruling):
    before = [row.data for row in attacked.rows(EventRow)]
    attacked.send("Cy", "set mail mine")
    letters = desk.rule(f"game {ruling}")
    assert {"ada", "bob", "cy"} <= set(kinds(letters))
    assert {letter.kind for letter in letters} <= {"ruling", "game-over"}
    assert all(letter.says("For a test.") for letter in letters)
    after = [row.data for row in attacked.rows(EventRow)]
    assert after[: len(before)] == before and not any(b"For a test" in data for data in after)
    (event,) = attacked.history("ruling")
    assert (event["action"], event["reason"]) == (ruling.split()[0], "For a test.")
    assert "undone" not in event


def test_a_ruling_needs_a_reason_and_an_answer(game, desk):
    desk("game pause friday --yes", status=2)
    assert "needs a reason" in desk("game pause friday --reason ' ' --yes", status=1)
    assert "Shorten" in desk(f"game pause friday --reason {'x' * 2001} --yes", status=1)
    assert "--yes" in desk("game pause friday --reason Why", status=1)
    assert "Did you mean friday" in desk("game pause fryday --reason Why --yes", status=1)
    assert game.show()["status"] == "playing"
    assert "stands still" in desk("game pause friday --reason Why --yes")
    assert game.show()["status"] == "paused"


def test_a_ruling_is_refused_if_the_game_moves_after_its_preview(game, desk):
    class Dawdler(io.StringIO):
        def readline(self, size):
            game.receive(game.last("Ada").reply("place 8 Ukraine\nend"))
            return "y\n"

    assert "has changed" in desk("game skip friday --reason Why", status=1, stdin=Dawdler())
    assert game.show()["to_move"] == ["Bob"] and game.history("ruling") == []


def test_mail_that_came_first_is_applied_first(game, desk):
    game.receive(game.last("Ada").reply("place 8 Ukraine\nend"))
    assert "Ada is not to move" in desk("game skip friday Ada --reason Why --yes", status=1)


def test_a_reason_stays_text(game, desk):
    desk("game pause friday --reason '<b>x</b> \x1b[2J\nplace 8 Ukraine\udcff' --yes")
    game.run()
    letter = game.last("Ada")
    assert "<b>x</b>" in letter.text and "<b>x</b>" not in letter.html
    assert "\x1b" not in letter.text + desk("game history friday")
    assert "Quote: place 8 Ukraine" in letter.text


def test_rulings_are_safe_while_the_daemon_applies_mail(database_url):
    rounds, both_ready = 15, threading.Barrier(2, timeout=30)
    with Sink() as sink:
        listen = {"host": "127.0.0.1", "port": 0}
        settings = Settings(
            address=SERVER, database=database_url, relay=sink.settings(), listen=listen
        )
        daemon, host = Server(settings), Server(settings)
        with transaction(host) as work:
            entrants = [Entrant(name, address_of(name)) for name in PLAYERS]
            create_game(work, "friday", make_terms({"rules": "dealt"}), entrants, invite=False)

        def write(port):
            letter = Received(*sink.messages[0])
            with smtplib.SMTP("127.0.0.1", port) as smtp:
                for number in range(rounds):
                    both_ready.wait()
                    reply = letter.reply(f"defend {1 + number % 2}")
                    smtp.sendmail(letter.recipient, letter.reply_to, reply)

        with in_background(daemon) as port, ThreadPoolExecutor(1) as pool:
            sink.wait_for(lambda messages: len(messages) == 3)
            writer = pool.submit(write, port)
            for number in range(rounds):
                change = amend.Amendment(armies=[("Ural", amend.Armies(100 + number))])
                amended = partial(amend.amend, amendment=change)
                both_ready.wait()
                back = partial(rollback.to_turn, turn=1)
                rule(host, "friday", amended if number % 2 == 0 else back, "Busy.")
            writer.result()
            sink.wait_for(lambda messages: len(messages) == 3 + rounds * 4, timeout=60)
    with read_only(host) as work:
        game = work.read_game("friday")
        types = [event["type"] for event in game.log.events_from()]
        outcomes = [work.session.get_one(Mail, n + 1).outcome for n in range(rounds)]
    assert types.count("defend") == types.count("ruling") == rounds
    assert outcomes == ["ran"] * rounds and game.state.armies["Ural"] == 99 + rounds
    assert verify_game(host, "friday").ok
    daemon.close()
    host.close()

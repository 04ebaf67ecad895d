"""The daemon with its writing processes, as `pbem serve` runs it."""

import os
import signal
import threading
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest

from pbem.daemon.app import running
from pbem.daemon.background import in_background, in_thread
from pbem.daemon.writers import InProcesses
from pbem.rules import engine
from pbem.service import written
from pbem.service.delivery import outbox
from pbem.service.incoming import intake
from pbem.store.tables import Letter, PreparedMap
from tests.support.letters import Received
from tests.support.programs import wait_until
from tests.support.sink import Sink
from tests.support.world import position

pytestmark = pytest.mark.slow
RETRY = timedelta(seconds=2)


@pytest.fixture
def sink(game):
    game.create("other", position=position())
    with Sink() as sink:
        game.restart(relay=sink.settings(), listen={"port": 0})
        yield sink


def arrived(sink, count):
    sink.wait_for(lambda messages: len(messages) >= count, timeout=120)
    return [Received(*message) for message in sink.messages]


def writing_processes():
    lists = Path("/proc/self/task").glob("*/children")
    children = [int(pid) for listed in lists for pid in listed.read_text().split()]
    ours = [n for n in children if b"writing_process" in Path(f"/proc/{n}/cmdline").read_bytes()]
    return sorted(ours, key=lambda pid: os.getpriority(os.PRIO_PROCESS, pid))


@contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_heavy_letters_hold_up_no_others_and_a_crash_loses_none(game, sink):
    def ask(name, text):
        game.receive(game.last("Ada", name).reply(text))

    with in_thread(running(game.server, InProcesses), "daemon"):
        ask("friday", "record")
        assert arrived(sink, 1)[0].attachment("friday-record.json")
        light, heavy = writing_processes()
        with stopped(heavy):
            ask("friday", "odds 400 vs 400")
            ask("friday", "status")
            ask("other", "status")
            assert arrived(sink, 2)[1].game == "other"
        assert [letter.says("400 against 400") for letter in arrived(sink, 4)[2:]] == [True, False]

        os.kill(light, signal.SIGSTOP)
        ask("other", "place 1 Ukraine")
        wait_until(lambda: game.rows(Letter)[-1].kind == "result")
        wait_until(lambda: game.rows(Letter)[-1].claimed_by)
        os.kill(light, signal.SIGKILL)
        wait_until(lambda: game.rows(Letter)[-1].attempts)
        game.now += RETRY
        result = arrived(sink, 5)[4]
        ask("other", "status")
        arrived(sink, 6)
    assert len(sink.messages) == 6 and writing_processes() == []
    with game.server.database.read() as session:
        stored = game.rows(Letter)[-2]
        assert written.message_of(game.server, session, stored) == result.raw
    assert stored.subject == result.subject


def test_a_reserve_worker_takes_over_from_one_that_is_stuck(game, sink, monkeypatch):
    go_on, submit = threading.Event(), engine.submit

    def stuck_in_friday(play, seat, orders, *more):
        assert orders[0].armies != 1 or go_on.wait(120)
        return submit(play, seat, orders, *more)

    monkeypatch.setattr(engine, "submit", stuck_in_friday)
    game.receive(game.last("Ada", "friday").reply("place 1 Ukraine"))
    game.receive(game.last("Ada", "other").reply("place 2 Ukraine"))
    with in_background(game.server):
        assert arrived(sink, 1)[0].game == "other"
        go_on.set()
        assert arrived(sink, 2)[1].game == "friday"


def test_a_letter_that_cannot_be_written_stays_queued_and_the_others_go(game, sink, monkeypatch):
    write = game.server.writer.write
    monkeypatch.setattr(
        game.server.writer, "write", lambda c: write(None if c.reader == "Bob" else c)
    )
    game.receive(game.last("Ada", "friday").reply("place all Ukraine; end"))
    with in_background(game.server):
        arrived(sink, 2)
        wait_until(lambda: game.rows(Letter)[-2].attempts)
        monkeypatch.undo()
        game.now += RETRY
        assert arrived(sink, 3)[2].kind == "your-turn"


def test_nothing_is_written_or_drawn_in_the_transaction(game, monkeypatch):
    monkeypatch.setattr(game.server, "writer", None)
    monkeypatch.setattr("pbem.rules.odds._battle", None)
    game.receive(game.last("Ada").reply("odds 2000 vs 2000\nrecord\nplace all Ukraine\nend"))
    intake.apply_waiting_mail(game.server)
    letters = outbox.exchange(game.server, "test", [], 10)
    assert sorted(letter.is_heavy for letter in letters) == [False, False, True]
    assert len(game.rows(PreparedMap)) == 1

"""A whole server to do harm to: daemons, a database, a relay, and games under way."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pbem.service.creation import Entrant, create_game, make_terms
from pbem.service.server import Server
from pbem.service.transaction import working
from pbem.settings import load_settings
from tests.faults.launcher import CLOCK, SABOTAGE
from tests.faults.players import Table
from tests.support.letters import SERVER
from tests.support.programs import free_port, is_listening, open_folder, wait_until
from tests.support.sink import Sink
from tests.support.world import HOST, PLAYERS, position

TURN_SECONDS = 10
PATIENCE = 90
_ROOT = Path(__file__).parents[2]
_SETTINGS = """
address = "{address}"
host_address = "{host}"
database = "{database}"
[listen]
port = {port}
[relay]
host = "127.0.0.1"
port = {relay}
security = "none"
# Longer than the harness's patience, so that a stall which holds up other games is seen.
timeout_seconds = 600
"""


class Stuck(Exception):
    """Something that the server must do did not happen."""


class Daemon:
    def __init__(self, folder, number, database, relay):
        self.port = free_port()
        self.settings, self.log = folder / f"pbem-{number}.toml", folder / f"pbem-{number}.log"
        values = {"address": SERVER, "host": HOST, "database": database, "relay": relay}
        self.settings.write_text(_SETTINGS.format(port=self.port, **values))
        self.process = None
        self.rigged = False

    def start(self):
        real = ["pbem", "--config", self.settings, "serve"]
        arguments = ["tests.faults.launcher", self.settings] if self.rigged else real
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", *arguments]
            self.process = subprocess.Popen(command, cwd=_ROOT, stdout=log, stderr=log)

    def is_up(self):
        self._check_alive()
        return is_listening(self.port)

    def kill(self):
        self._check_alive()
        self.process.kill()
        self.process.wait()

    def stop(self):
        self._check_alive()
        self.process.send_signal(signal.SIGTERM)
        if status := self.process.wait(PATIENCE):
            raise Stuck(f"a daemon that was asked to stop ended with status {status}")

    def _check_alive(self):
        if self.process.poll() is not None:
            raise Stuck(f"a daemon ended by itself: {self.log.read_text()[-2000:]}")


class Rig:
    def __init__(self, folder, disk, database, postgres, sink, seed):
        self.folder, self.disk, self.postgres, self.sink = folder, disk, postgres, sink
        self.random = random.Random(seed)
        self.counts = Counter()
        self.daemons = [Daemon(folder, n, database, sink.port) for n in range(2 if postgres else 1)]
        self.server = Server(load_settings(self.daemons[0].settings, {}))
        self.tables = []
        self.set_clock(0)

    def begin(self, games, rigged):
        for daemon in self.daemons:
            daemon.rigged = rigged
        self.start_daemons()
        board = self.folder / "position.json"
        board.write_text(json.dumps(position()))
        terms, ports = make_terms({"deadline": f"{TURN_SECONDS}s"}), [d.port for d in self.daemons]
        for game in (f"game-{number}" for number in range(games)):
            self.tables.append(Table(game, self.sink, ports, self.random.random()))
            self.tables[-1].start()
            entrants = [Entrant(name, f"{name.lower()}@{game}.test") for name in PLAYERS]
            with working(self.server) as work:
                sitting = create_game(work, game, terms, entrants, position=board, invite=False)
                for person in sitting.people.values():
                    person.report = "json"
        self.await_turns("at the start")

    def start_daemons(self):
        for daemon in self.daemons:
            daemon.start()
        self.wait(lambda: all(daemon.is_up() for daemon in self.daemons), "a daemon did not start")

    def use_launcher(self, rigged):
        """Change between the launcher and the real command, by a clean restart."""
        if self.daemons[0].rigged != rigged:
            for daemon in self.daemons:
                daemon.stop()
                daemon.rigged = rigged
            self.start_daemons()
            self.await_turns("after a clean restart")

    def set_clock(self, offset):
        draft = self.folder / f"{CLOCK}.new"
        draft.write_text(str(offset))
        draft.replace(self.folder / CLOCK)

    def await_turns(self, when, tables=None, turns=1):
        goals = {table: table.turn + turns for table in tables or self.tables}
        self.wait(lambda: all(t.turn >= goal for t, goal in goals.items()), f"games stood {when}")

    def wait(self, condition, otherwise):
        try:
            return wait_until(condition, PATIENCE)
        except AssertionError:
            raise Stuck(otherwise) from None

    def command(self, *arguments):
        command = [sys.executable, "-m", "pbem", "--config", self.daemons[0].settings, *arguments]
        done = subprocess.run(command, cwd=_ROOT, capture_output=True, text=True, timeout=PATIENCE)
        if done.returncode:
            raise Stuck(f"pbem {' '.join(arguments)} failed: {done.stderr}")

    def logs(self):
        return "".join(daemon.log.read_text(errors="replace") for daemon in self.daemons)

    def close(self):
        for table in self.tables:
            table.abandoned = True
        for daemon in self.daemons:
            if daemon.process:
                daemon.process.kill()
                daemon.process.wait()
        self.server.close()


@contextmanager
def lasting(seconds):
    """Make the block last that long. The deadlines under test are real, so the time must pass."""
    end = time.monotonic() + seconds
    yield
    time.sleep(max(0, end - time.monotonic()))


@contextmanager
def open_rig(folder, postgres=None, seed=1, sabotage=False):
    """With `postgres` there are two daemons. `rig.disk` is None where mounting is not allowed."""
    if sabotage:
        (folder / SABOTAGE).touch()
    with ExitStack() as stack:
        disk = stack.enter_context(_small_disk())
        if postgres:
            database = stack.enter_context(postgres.database(folder=disk))
        else:
            database = f"sqlite:///{disk or folder}/pbem.db"
        rig = Rig(folder, disk, database, postgres, stack.enter_context(Sink()), seed)
        stack.callback(rig.close)
        yield rig


@contextmanager
def _small_disk():
    folder = open_folder("disk")
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        command = ["mount", "-t", "tmpfs", "-o", "size=400m", "pbem", folder]
        if os.geteuid() != 0 or subprocess.run(command, capture_output=True).returncode:
            yield None
        else:
            stack.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
            yield folder

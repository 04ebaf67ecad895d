"""A daemon in a process of its own."""

import multiprocessing
import os
import signal
import sys
from pathlib import Path

from pbem import cli
from tests.faults import launcher
from tests.support.letters import SERVER
from tests.support.programs import free_port, is_listening
from tests.support.world import HOST

PATIENCE = 90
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
# Each process is forked from one that has done the imports, which are most of a start's cost.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    ["tests.faults.rig", "tests.faults.proofs", "tests.support.postgres", "pbem.letters.writer"]
)


class Stuck(Exception):
    """Something that the server must do did not happen."""


class Daemon:
    def __init__(self, folder, number, database, relay):
        self.port = free_port()
        self.settings, self.log = folder / f"pbem-{number}.toml", folder / f"pbem-{number}.log"
        values = {"address": SERVER, "host": HOST, "database": database, "relay": relay}
        self.settings.write_text(_SETTINGS.format(port=self.port, **values))
        self.log.touch()
        self.process = None
        self.rigged = False
        """Whether it runs through the launcher, and not as `pbem serve`."""

    def start(self):
        self._log_start = self.log.stat().st_size
        arguments = ["--config", str(self.settings), "serve"]
        target = (launcher.main, self.settings) if self.rigged else (cli.main, arguments)
        self.process = _spawn(self.log, *target)

    def command(self, *arguments):
        """Run another pbem command with this daemon's settings."""
        output = self.log.with_name("commands.log")
        process = _spawn(output, cli.main, ["--config", str(self.settings), *arguments])
        process.join(PATIENCE)
        process.kill()
        if process.exitcode != 0:
            raise Stuck(f"pbem {' '.join(arguments)} failed: {output.read_text()[-2000:]}")

    def is_up(self):
        self._check_alive()
        return is_listening(self.port)

    def has_applied_mail(self):
        return self._has_logged(b"outcome=ran")

    def has_sent_a_letter(self):
        return self._has_logged(b"mail out")

    def _has_logged(self, words):
        self._check_alive()
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return words in log.read()

    def kill(self):
        self._check_alive()
        self.process.kill()
        self.process.join()

    def stop(self):
        self._check_alive()
        os.kill(self.process.pid, signal.SIGTERM)
        self.process.join(PATIENCE)
        if self.process.exitcode != 0:
            raise Stuck(f"a daemon was asked to stop, and its status is {self.process.exitcode}")

    def _check_alive(self):
        if not self.process.is_alive():
            raise Stuck(f"a daemon ended by itself: {self.log.read_text()[-2000:]}")


def _spawn(log, main, argument):
    process = _PROCESSES.Process(target=_run, args=(log, main, argument), daemon=True)
    process.start()
    return process


def _run(log, main, argument):
    with Path(log).open("ab") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.exit(main(argument))

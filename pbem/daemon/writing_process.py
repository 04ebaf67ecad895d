"""A process that writes letters for the daemon: python -m pbem.daemon.writing_process.

It takes pickled requests on a socket that is its standard input, and ends when that closes. Only
heavy letters make it open the database, so the process for the light ones stays small.
"""

import gc
import logging
import os
import pickle
import select
import signal
import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pbem import pictures
from pbem.letters.writer import Writer
from pbem.log import log, start_logging
from pbem.rules.map import Map
from pbem.writing.composer import Composer
from pbem.writing.stored import MapToDraw, StoredLetter, WrittenLetter
from pbem.writing.wire import LENGTH, Failed, MapWanted, framed

if TYPE_CHECKING:
    from pbem.service.core.server import Server

_MAPS_KEPT = 64
_IDLE_SECONDS = 1.0


class _Requests:
    """The daemon calls these by name."""

    def start(self, templates: Path | None, log_format: str, settings: bytes, nice: int) -> None:
        start_logging(log_format)
        with suppress(PermissionError):  # as under an older systemd unit
            os.nice(nice)
        self._settings = settings
        self._maps: dict[str, MapToDraw] = {}
        self.composer = Composer(Writer(templates), self._find_map)
        # Only the light letters are in a hurry.
        self.warming = iter(()) if nice else self.composer.writer.warm_up()

    def prepare(self, definition: dict[str, Any], art: bytes) -> bytes:
        return pictures.prepare(Map.from_json(definition), art)

    def keep_map(self, digest: str, definition: dict[str, Any], prepared: bytes) -> None:
        if len(self._maps) >= _MAPS_KEPT:
            del self._maps[next(iter(self._maps))]
        self._maps[digest] = MapToDraw(Map.from_json(definition), b"", prepared)

    def light(self, letter: StoredLetter) -> WrittenLetter:
        return self.composer.compose(letter)

    def heavy(self, game_id: int | None, letter: StoredLetter) -> WrittenLetter:
        from pbem.service import written

        return written.write(self._server, game_id, letter)

    @cached_property
    def _server(self) -> "Server":
        from pbem.service.core.server import Server

        return Server(pickle.loads(self._settings))

    def _find_map(self, digest: str) -> MapToDraw:
        if digest not in self._maps:
            raise MapWanted(digest)
        return self._maps[digest]


def main() -> None:
    daemon, requests = socket.socket(fileno=0), _Requests()
    daemon.setblocking(True)
    # systemd signals every process, but the daemon still needs this one to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    with suppress(ConnectionError):
        while request := _receive(daemon):
            daemon.sendall(framed(_answer(requests, *request)))
            _use_idle_time(daemon, requests.warming)


def _receive(daemon: socket.socket) -> tuple[Any, ...] | None:
    if len(head := daemon.recv(LENGTH.size, socket.MSG_WAITALL)) < LENGTH.size:
        return None
    (size,) = LENGTH.unpack(head)
    body = daemon.recv(size, socket.MSG_WAITALL)
    return pickle.loads(body) if len(body) == size else None


def _use_idle_time(daemon: socket.socket, steps: Iterator[None]) -> None:
    """Load what later letters need, once nothing has come for a while and until something does."""
    wait = _IDLE_SECONDS
    while not select.select([daemon], [], [], wait)[0] and next(steps, True) is None:
        wait = 0
        gc.freeze()  # it stays for good


def _answer(requests: _Requests, name: str, *arguments: Any) -> object:
    try:
        return getattr(requests, name)(*arguments)
    except MapWanted as wanted:
        return wanted
    except Exception as error:
        log("letter failed", level=logging.ERROR, trace=True)
        return Failed(f"{type(error).__name__}: {getattr(error, 'orig', error)}")


if __name__ == "__main__":
    main()

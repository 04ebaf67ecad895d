"""Has letters written away from the daemon's own core, the heavy ones apart from the light."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol, cast

from pbem.service import written
from pbem.service.core import prepared_maps
from pbem.service.core.server import Server
from pbem.service.delivery.claimed import ClaimedLetter
from pbem.writing.stored import WrittenLetter
from pbem.writing.wire import LENGTH, Failed, MapWanted, framed

_SMALL_ART = 100_000
_HEAVY_NICENESS = 10
_HEAVY_IDLE_SECONDS = 60


class Writers(Protocol):
    async def write(self, letter: ClaimedLetter) -> WrittenLetter: ...

    async def close(self) -> None: ...


class InThreads:
    """For a daemon inside another program, such as the demo."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._threads = {heavy: ThreadPoolExecutor(1, "writer") for heavy in (False, True)}

    async def write(self, letter: ClaimedLetter) -> WrittenLetter:
        assert letter.stored
        thread, loop = self._threads[letter.is_heavy], asyncio.get_running_loop()
        job = partial(written.write, self._server, letter.game_id, letter.stored)
        return await loop.run_in_executor(thread, job)

    async def close(self) -> None:
        for thread in self._threads.values():
            await asyncio.to_thread(thread.shutdown, cancel_futures=True)


class InProcesses:
    """One process for the light letters. That for the heavy ones lives only while it is needed."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._light = _Process(server, niceness=0)
        self._heavy = _Process(server, _HEAVY_NICENESS, _HEAVY_IDLE_SECONDS)
        self._maps_coming: dict[str, asyncio.Task[None]] = {}
        self._is_cold = True
        self._light.start()

    async def write(self, letter: ClaimedLetter) -> WrittenLetter:
        if letter.is_heavy:
            return cast(
                WrittenLetter, await self._heavy.ask("heavy", letter.game_id, letter.stored)
            )
        while True:
            try:
                return cast(WrittenLetter, await self._light.ask("light", letter.stored))
            except MapWanted as wanted:
                (digest,) = wanted.args
            if digest not in self._maps_coming:
                self._maps_coming[digest] = asyncio.create_task(self._send_map(digest))
            letter.is_heavy = True  # so that the sender does not hold other letters back for it
            await asyncio.shield(self._maps_coming[digest])

    async def _send_map(self, digest: str) -> None:
        server, was_cold, self._is_cold = self._server, self._is_cold, False
        try:
            board, art, prepared = await asyncio.to_thread(prepared_maps.load, server, digest)
            if not prepared:
                # A new server's first letter would otherwise wait for a second process to start.
                process = self._light if was_cold and len(art) < _SMALL_ART else self._heavy
                prepared = await process.ask("prepare", board.to_json(), art)
                await asyncio.to_thread(prepared_maps.store, server, digest, prepared)
            await self._light.ask("keep_map", digest, board.to_json(), prepared)
        finally:
            del self._maps_coming[digest]

    async def close(self) -> None:
        for task in self._maps_coming.values():
            task.cancel()
        for process in (self._light, self._heavy):
            process.stop()


class _Process:
    """Answers come in the order of the requests. After a crash, the next request starts it anew."""

    def __init__(self, server: Server, niceness: int, idle_seconds: float | None = None) -> None:
        self._settings, self._niceness, self._idle_seconds = server.settings, niceness, idle_seconds
        self._link: _Link | None = None
        self._idle: asyncio.TimerHandle | None = None

    def start(self) -> "_Link":
        if self._link is None or self._link.has_ended:
            settings, self._link = self._settings, _Link()
            how = settings.templates, settings.log_format, pickle.dumps(settings), self._niceness
            self._link.ask("start", *how).add_done_callback(lambda done: done.exception())
        return self._link

    async def ask(self, *request: object) -> Any:
        link = self.start()
        if self._idle:
            self._idle.cancel()
        try:
            return await link.ask(*request)
        finally:
            if self._idle_seconds and not link.waiting:
                if self._idle:
                    self._idle.cancel()
                self._idle = asyncio.get_running_loop().call_later(self._idle_seconds, self.stop)

    def stop(self) -> None:
        if self._link:
            self._link.end()


class _Link(asyncio.Protocol):
    """One process, and the socket to it."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pbem.daemon.writing_process"],
                stdin=theirs.fileno(),
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the daemon, which finishes its letters
            )
        self._loop = asyncio.get_running_loop()
        self.waiting: deque[asyncio.Future[Any]] = deque()
        self.has_ended = False
        self._unsent: list[bytes] = []
        self._received = bytearray()
        self._transport: asyncio.Transport | None = None
        self._connecting = asyncio.create_task(
            self._loop.create_connection(lambda: self, sock=ours)
        )

    def ask(self, *request: object) -> asyncio.Future[Any]:
        self.waiting.append(answer := self._loop.create_future())
        send = self._transport.write if self._transport else self._unsent.append
        send(framed(request))
        return answer

    def end(self) -> None:
        self.has_ended = True
        self._process.kill()
        self._process.wait()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport
        transport.writelines(self._unsent)

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= LENGTH.size:
            if len(received) < (end := LENGTH.size + LENGTH.unpack_from(received)[0]):
                return
            self._settle(pickle.loads(received[LENGTH.size : end]))
            del received[:end]

    def connection_lost(self, error: Exception | None) -> None:
        self.end()
        while self.waiting:
            self._settle(
                Failed(f"the writing process ended with status {self._process.returncode}")
            )

    def _settle(self, answer: object) -> None:
        future = self.waiting.popleft()
        if future.cancelled():
            return
        if isinstance(answer, Exception):
            future.set_exception(answer)
        else:
            future.set_result(answer)

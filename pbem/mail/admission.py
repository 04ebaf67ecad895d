"""Shares the listener's places: a connection that is getting nowhere gives way to a newcomer."""

import asyncio
import logging
import math
from collections import Counter, deque
from collections.abc import Callable
from typing import Protocol, cast

from pbem.log import log

MOST_WAITING = 400
"""Newcomers that wait for a place, and so for our greeting."""
LONGEST_WAIT = 5.0
_LOOK_EVERY = 0.05
_REPORT_EVERY = 1.0

TO_SAY_HELLO = 0.1
FOR_A_STEP = 2.0
"""Seconds of safety after the first hello, a mail's first recipient, its DATA, and its answer."""
SLOWEST_UPLOAD = 500
"""Bytes that earn one more second."""
MOST_EARNED = 30.0


class Connection(Protocol):
    peer: str
    safe_until: float
    """Up to this moment of the loop's clock, it counts as making progress."""
    answering: bool

    @property
    def uploading(self) -> bool: ...

    def dismiss(self, reply: str) -> None: ...


class Places:
    """The connections that are being served, and those that wait.

    `turned_away` hears that mail was refused for want of room, and how long it had waited.
    """

    def __init__(self, most: int, turned_away: Callable[[float], None]) -> None:
        self._most, self._turned_away = most, turned_away
        self._loop = asyncio.get_running_loop()
        self.taken: set[Connection] = set()
        self._waiting: deque[Newcomer] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._reported: dict[str, float] = {}

    def arrive(self, newcomer: "Newcomer") -> None:
        self._waiting.append(newcomer)
        self._admit()
        if len(self._waiting) > MOST_WAITING:
            self._refuse(self._waiting.pop())

    def close(self, reply: str) -> None:
        while self._waiting:
            self._waiting.pop().dismiss(reply)

    def give_way(self, connection: Connection) -> None:
        self.taken.discard(connection)
        connection.dismiss("421 4.4.2 Too slow, and others are waiting; please try again")
        self._report("silent connection closed", peer=connection.peer)

    def is_stalled(self, connection: Connection) -> bool:
        return not connection.answering and connection.safe_until <= self._loop.time()

    def note_refusal(self, reply: str, peer: str, waited: float = 0) -> None:
        if self._report("mail turned away", reply=reply, peer=peer):
            self._turned_away(waited)

    def _admit(self) -> None:
        while self._waiting and self._make_room():
            self._waiting.popleft().serve()
        while self._waiting and self._loop.time() - self._waiting[0].came_at >= LONGEST_WAIT:
            self._refuse(self._waiting.popleft())
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(_LOOK_EVERY, self._admit) if self._waiting else None

    def _make_room(self) -> bool:
        """Free a place if need be: of the address that has most, and not in mid-mail if so."""
        if len(self.taken) < self._most:
            return True
        if stalled := list(filter(self.is_stalled, self.taken)):
            held = Counter(connection.peer for connection in self.taken)
            self.give_way(min(stalled, key=lambda c: (-held[c.peer], c.uploading, c.safe_until)))
        return bool(stalled)

    def _refuse(self, newcomer: "Newcomer") -> None:
        newcomer.dismiss("421 4.3.2 Too many connections; please try again later")
        self.note_refusal("421", newcomer.peer, self._loop.time() - newcomer.came_at)

    def _report(self, event: str, **fields: str) -> bool:
        """Log it, unless that was done just now: a flood must not fill the log."""
        now = self._loop.time()
        if is_news := now - self._reported.get(event, -math.inf) >= _REPORT_EVERY:
            self._reported[event] = now
            log(event, level=logging.WARNING, trace=False, **fields)
        return is_news


class Newcomer(asyncio.Protocol):
    """A connection until it has a place. Nothing is read from it meanwhile."""

    def __init__(self, places: Places, connect: Callable[[str], asyncio.Protocol]) -> None:
        self._places, self._connect = places, connect
        self.came_at = asyncio.get_running_loop().time()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.peer = (transport.get_extra_info("peername") or [""])[0]
        self._places.arrive(self)
        if transport.get_protocol() is self:
            # The loop starts to read only after this method, and would undo a pause made in it.
            asyncio.get_running_loop().call_soon(self._pause)

    def _pause(self) -> None:
        if self._transport.get_protocol() is self:
            self._transport.pause_reading()

    def serve(self) -> None:
        if not self._transport.is_closing():
            connection = self._connect(self.peer)
            self._transport.set_protocol(connection)
            connection.connection_made(self._transport)
            self._transport.resume_reading()

    def dismiss(self, reply: str) -> None:
        self._transport.write(f"{reply}\r\n".encode())
        self._transport.close()

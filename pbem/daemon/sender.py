"""Takes letters from the outbox, has them written, and hands them to the relay."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from pbem.daemon.backoff import Backoff
from pbem.daemon.writers import Writers
from pbem.log import log
from pbem.mail.relay import Outcome, RelayConnection, Verdict
from pbem.service.core.server import Server
from pbem.service.delivery import outbox
from pbem.service.delivery.claimed import ClaimedLetter
from pbem.service.delivery.outbox import Delivery
from pbem.settings import Settings
from pbem.store.database import PASSING_FAULTS, cause_of

_BATCH = 24
_RECORD_WITHIN = 0.1
"""Seconds that a delivery may wait for others, to share their commit."""
_MOST_WITH_WRITER = 12
_LONGEST_PACE = 0.2
_HANG_UP_AFTER = 30
_TIME_TO_FINISH = 5


def _signing(settings: Settings) -> Callable[[bytes], bytes]:
    if settings.dkim is None:
        return lambda message: message
    # The cryptography library takes 7 MiB, which a server without DKIM can do without.
    from pbem.mail.dkim import Signer

    return Signer(settings.dkim, settings.domain).sign


class Sender:
    def __init__(self, server: Server, daemon: str, writers: Writers) -> None:
        settings = server.settings
        self._server, self._daemon, self._writers = server, daemon, writers
        self._sign = _signing(settings)
        self._free = [
            RelayConnection(settings.relay, settings.domain)
            for _ in range(settings.relay.connections)
        ]
        self._loop = asyncio.get_running_loop()
        self._wakeup = asyncio.Event()
        self._writing: dict[asyncio.Task[None], ClaimedLetter] = {}
        self._writer_has_room = threading.Event()
        self._writer_has_room.set()
        self._claimed: list[ClaimedLetter] = []
        """Written, and waiting for a connection."""
        self._sending: dict[str, asyncio.Task[None]] = {}
        """By recipient, so that a slow one ties up one connection at most."""
        self._done: list[Delivery] = []
        self._unrecorded: set[int] = set()
        """Claimed, under way or done, and not recorded yet."""
        self._claims_uncertain = False
        self._record_by = self._last_sent = 0.0
        self._backoff = Backoff()
        self._may_be_more = True
        self._stopping = False

    def wake(self) -> None:
        """There may be new letters. Safe to call from any thread."""
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._look_again)

    def wake_and_keep_pace(self) -> None:
        """For a worker that has posted letters. It waits a little if their writer is behind.

        Or a flood of deadlines would put thousands of letters before the answer to the next mail.
        """
        self.wake()
        self._writer_has_room.wait(_LONGEST_PACE)

    def stop(self) -> None:
        self._stopping = True
        self._wakeup.set()

    def _look_again(self) -> None:
        self._may_be_more = True
        self._wakeup.set()

    async def run(self) -> None:
        while not self._stopping:
            self._wakeup.clear()
            self._note_room()
            self._start_sending()
            if self._wants_letters() or self._should_record():
                await self._record_and_claim()
            else:
                await self._wait()
        for task in list(self._writing):
            task.cancel()
        await asyncio.gather(*self._writing, return_exceptions=True)
        if self._sending:
            _, late = await asyncio.wait(self._sending.values(), timeout=_TIME_TO_FINISH)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)
        await self._record_and_claim()
        await self._hang_up()

    def _note_room(self) -> None:
        if sum(not letter.is_heavy for letter in self._writing.values()) > _MOST_WITH_WRITER:
            self._writer_has_room.clear()
        else:
            self._writer_has_room.set()

    def _allowance(self) -> int:
        if self._stopping or not self._free or not self._writer_has_room.is_set():
            return 0
        return self._backoff.allowance(self._loop.time(), _BATCH)

    def _wants_letters(self) -> bool:
        return self._may_be_more and self._allowance() > 0

    def _should_record(self) -> bool:
        return bool(self._done) and (
            not self._more_to_come() or self._loop.time() >= self._record_by
        )

    def _more_to_come(self) -> bool:
        return bool(self._sending) or any(not one.is_heavy for one in self._writing.values())

    async def _record_and_claim(self) -> None:
        """Record what was sent and claim more letters, in one transaction."""
        done, self._done = self._done, []
        most, probing = self._allowance(), self._backoff.failures > 0
        busy = {*self._sending, *self._backoff.probed, *(p.recipient for p in self._claimed)}
        self._may_be_more = not most
        try:
            if self._claims_uncertain:
                keep = list(self._unrecorded)
                await asyncio.to_thread(outbox.release_claims, self._server, self._daemon, keep)
            letters = await asyncio.to_thread(
                outbox.exchange, self._server, self._daemon, done, most, busy
            )
        except Exception as error:
            trace = not isinstance(error, PASSING_FAULTS)
            log("outbox trouble", level=logging.WARNING, trace=trace, error=cause_of(error))
            self._done = done + self._done
            self._may_be_more = self._claims_uncertain = True
            await asyncio.sleep(1)
            return
        self._claims_uncertain = False
        self._unrecorded -= {letter.letter_id for letter, _ in done}
        self._unrecorded |= {letter.letter_id for letter in letters}
        for letter in letters:
            task = asyncio.create_task(self._write(letter))
            self._writing[task] = letter
            task.add_done_callback(self._written)
        self._may_be_more |= len(letters) == most
        if probing and letters:
            self._backoff.probing(letters[0].recipient, self._loop.time())
        elif most and self._backoff.probed:
            self._backoff.probed.clear()
            self._may_be_more = True

    async def _wait(self) -> None:
        """Sleep until woken, or until it is time to record, retry or hang up."""
        now = self._loop.time()
        if self._last_sent and not self._sending and now >= self._last_sent + _HANG_UP_AFTER:
            await self._hang_up()
        moments = [self._backoff.held_until, self._last_sent + _HANG_UP_AFTER]
        wait = min((moment - now for moment in moments if moment > now), default=None)
        with suppress(TimeoutError):
            async with asyncio.timeout(max(0, self._record_by - now) if self._done else wait):
                await self._wakeup.wait()

    async def _hang_up(self) -> None:
        self._last_sent = 0
        await asyncio.gather(*(connection.close() for connection in self._free))

    def _start_sending(self) -> None:
        if self._loop.time() < self._backoff.held_until:
            self._done += [(letter, None) for letter in self._claimed]
            self._claimed = []
        for letter in list(self._claimed):
            if self._free and letter.recipient not in self._sending:
                self._claimed.remove(letter)
                task = asyncio.create_task(self._send(self._free.pop(), letter))
                self._sending[letter.recipient] = task

    async def _write(self, letter: ClaimedLetter) -> None:
        try:
            letter.written = letter.written or await self._writers.write(letter)
        except Exception as error:
            self._finish(letter, _logged_failure(letter, error))
        else:
            self._claimed.append(letter)
            self._start_sending()

    def _written(self, task: asyncio.Task[None]) -> None:
        del self._writing[task]
        if not (self._sending and self._writer_has_room.is_set()):
            self._wakeup.set()

    def _finish(self, letter: ClaimedLetter, verdict: Verdict) -> None:
        if not self._done:
            self._record_by = self._loop.time() + _RECORD_WITHIN
        self._done.append((letter, verdict))

    async def _send(self, connection: RelayConnection, letter: ClaimedLetter) -> None:
        try:
            assert letter.written
            message = self._sign(letter.written.message)
            verdict = await connection.send(letter.sender, letter.recipient, message)
        except Exception as error:
            verdict = _logged_failure(letter, error)
        finally:
            del self._sending[letter.recipient]
            self._free.append(connection)
            self._wakeup.set()
        now = self._last_sent = self._loop.time()
        self._finish(letter, self._backoff.record(letter.recipient, verdict, now))


def _logged_failure(letter: ClaimedLetter, error: Exception) -> Verdict:
    log("letter failed", level=logging.ERROR, trace=True, letter=letter.letter_id)
    return Verdict(Outcome.MESSAGE, f"not sent: {type(error).__name__}: {cause_of(error)}")

"""The threads that apply mail and enforce deadlines."""

import logging
import threading
import time
from collections.abc import Callable

from pbem.log import log
from pbem.service.core.server import Server
from pbem.service.incoming.intake import apply_next_mail
from pbem.service.sweep import sweep_next
from pbem.store.database import PASSING_FAULTS, cause_of

# Mail goes first, but a flood of it must not stop the deadlines altogether.
_MAILS_FOR_EACH_GAME = 8
_RESERVES = 7
_SLOW_SECONDS = 0.08


class Worker(threading.Thread):
    """Threads share one core, so one works alone. While it is stuck, its reserve takes over."""

    def __init__(
        self, server: Server, after_work: Callable[[], None], behind: "Worker | None" = None
    ) -> None:
        super().__init__(name="worker", daemon=True)
        self._server, self._after_work, self._behind = server, after_work, behind
        self.depth: int = behind.depth + 1 if behind else 0
        self._reserve: Worker | None = None
        self._wakeup = threading.Event()
        self._stopping = threading.Event()
        self._sweeping = False
        self._began: float | None = None
        """When the transaction in hand did."""

    def wake(self, sweep: bool = False) -> None:
        """There may be new mail or, with `sweep`, games that are due. Safe from any thread."""
        self._sweeping |= sweep
        self._wakeup.set()

    def stop(self) -> None:
        """Ask the thread and its reserves to end after their current transactions."""
        self._stopping.set()
        self._wakeup.set()

    def busy_for(self) -> float | None:
        began = self._began
        return None if began is None else time.monotonic() - began

    def run(self) -> None:
        while not self._stopping.is_set():
            self._wakeup.wait()
            self._wakeup.clear()
            try:
                self._stand_by(self._behind) if self._behind else self._work()
            except PASSING_FAULTS as error:
                log("database trouble", level=logging.WARNING, error=cause_of(error))
            except Exception:
                log("worker failed", level=logging.ERROR, trace=True)
        if self._reserve:
            self._reserve.stop()
            self._reserve.join()

    def _work(self) -> None:
        """Work until nothing is left. After a fault, the scheduler wakes us again."""
        in_a_row = 0
        while not self._stopping.is_set():
            if in_a_row < _MAILS_FOR_EACH_GAME and self._do(apply_next_mail):
                in_a_row += self._sweeping
            elif self._sweeping:
                in_a_row, self._sweeping = 0, self._do(sweep_next)
            else:
                return

    def _stand_by(self, other: "Worker") -> None:
        """For as long as the other is at work, do what waits behind any slow transaction of its."""
        while (busy := other.busy_for()) is not None and not self._stopping.is_set():
            if busy < _SLOW_SECONDS:
                self._stopping.wait(_SLOW_SECONDS - busy)
            elif not (self._do(apply_next_mail) or self._do(sweep_next)):
                self._stopping.wait(_SLOW_SECONDS / 4)

    def _do(self, job: Callable[[Server], bool]) -> bool:
        self._began = time.monotonic()
        if self._reserve is None and self.depth < _RESERVES:
            self._reserve = Worker(self._server, self._after_work, self)
            self._reserve.start()
        if self._reserve:
            self._reserve.wake()
        try:
            done = job(self._server)
        finally:
            self._began = None
        if done:
            self._after_work()
        return done

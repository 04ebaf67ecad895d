"""Starts and stops the daemon: its listener or mailbox reader, worker, sender and scheduler."""

import asyncio
import gc
import logging
import secrets
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, timedelta
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler

from pbem.daemon.monitor import Monitor, serve_monitor
from pbem.daemon.scheduler import Every, survive_clock_changes
from pbem.daemon.sender import Sender
from pbem.daemon.worker import Worker
from pbem.daemon.writers import InProcesses, InThreads, Writers
from pbem.errors import UserError
from pbem.log import log
from pbem.mail.arrival import Arrival
from pbem.mail.listener import start_listener
from pbem.mail.mailbox import MailboxReader
from pbem.mail.reading import STORED_WHOLE
from pbem.service import sweep
from pbem.service.core.server import Server
from pbem.service.deadlines import uptime
from pbem.service.delivery import outbox
from pbem.service.incoming import inbox
from pbem.service.incoming.mailbox import Desk
from pbem.service.upkeep.pruning import prune
from pbem.settings import Listen, refuse_relay_loop
from pbem.store.database import PASSING_FAULTS, cause_of, exclusive

TICK_SECONDS = 0.5
PRUNE_SECONDS = 3600


def serve(server: Server) -> None:
    """Run until SIGTERM or SIGINT."""

    async def until_signalled() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with running(server, InProcesses):
            # What is loaded by now stays for good, so the collector need not keep going over it.
            gc.freeze()
            gc.set_threshold(10_000, 20, 20)
            await stop.wait()

    # So that a thread with a light mail gets its turn beside one with a heavy mail.
    sys.setswitchinterval(0.001)
    asyncio.run(until_signalled())


@asynccontextmanager
async def running(
    server: Server, writing: Callable[[Server], Writers] = InThreads
) -> AsyncIterator[int | None]:
    """A daemon, for the length of the block. Gives the port that it listens on, if any."""
    refuse_relay_loop(server.settings)
    name = secrets.token_hex(6)
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(server.database.path))
        writers = writing(server)
        stack.push_async_callback(writers.close)
        sender = Sender(server, name, writers)
        worker = Worker(server, sender.wake_and_keep_pace)
        monitor = Monitor(server, name)
        if place := server.settings.monitor:
            await serve_monitor(monitor, place.host, place.port, stack)
        # Mail comes in first: a daemon that cannot hear players must not enforce deadlines.
        heart = uptime.Heartbeat(server, name)
        receiving = _reading if server.settings.imap else partial(_listening, heart=heart)
        listening = await stack.enter_async_context(AsyncExitStack())
        port = await listening.enter_async_context(receiving(server, worker))
        if server.settings.web:
            from pbem.web.app import serving_pages  # a daemon without it saves aiohttp's memory

            await listening.enter_async_context(serving_pages(server, worker.wake, sender.wake))
        try:
            await asyncio.to_thread(uptime.beat, server, name, starting=True)
            await asyncio.to_thread(outbox.try_everything_now, server)
        except PASSING_FAULTS as error:
            raise UserError(
                f"Cannot write to the database {server.database.name}: {cause_of(error)}."
            ) from None
        worker.start()
        worker.wake(sweep=True)
        sending = asyncio.create_task(sender.run())
        scheduler = _start_scheduler(server, heart, worker, sender)
        watching = asyncio.create_task(survive_clock_changes(scheduler))
        monitor.watch(worker=worker.is_alive, sender=lambda: not sending.done())
        log("started", address=server.settings.address, port=port, database=server.database.name)
        try:
            yield port
        finally:
            watching.cancel()
            await listening.aclose()
            await asyncio.to_thread(scheduler.shutdown)
            worker.stop()
            await asyncio.to_thread(worker.join)
            sender.stop()
            await sending
            _logging_faults(partial(uptime.sign_off, server, name))()
            log("stopped")


@asynccontextmanager
async def _listening(
    server: Server, worker: Worker, heart: uptime.Heartbeat
) -> AsyncIterator[int | None]:
    """Take mail by SMTP or LMTP, and give the port."""

    def keep_and_wake(arrival: Arrival) -> None:
        try:
            inbox.keep(server, arrival)
        except PASSING_FAULTS:
            heart.refused(len(arrival.raw))
            raise
        worker.wake()

    # Large mails take turns in a thread of their own, and leave the others to the small ones.
    for_large = ThreadPoolExecutor(1, "large mail")

    async def keep(arrival: Arrival) -> None:
        threads = for_large if len(arrival.raw) > STORED_WHOLE else None
        await asyncio.get_running_loop().run_in_executor(threads, keep_and_wake, arrival)

    def turned_away(waited: float) -> None:
        give_back = partial(uptime.give_back_refusal, server, timedelta(seconds=waited))
        asyncio.get_running_loop().run_in_executor(None, _logging_faults(give_back))

    settings = server.settings
    accepts = partial(inbox.accepts, server)
    listener = await start_listener(
        settings.listen or Listen(), settings.domain, accepts, keep, turned_away
    )
    try:
        yield listener.port
    finally:
        await listener.close()
        for_large.shutdown()


@asynccontextmanager
async def _reading(server: Server, worker: Worker) -> AsyncIterator[int | None]:
    """Take mail from the IMAP mailbox, in a thread."""
    assert server.settings.imap
    reader = MailboxReader(server.settings.imap, Desk(server, worker.wake), server.now)
    server.poll_mailbox = reader.poke
    thread = threading.Thread(target=reader.run, name="mailbox", daemon=True)
    thread.start()
    try:
        yield None
    finally:
        reader.stop()
        await asyncio.to_thread(thread.join, 2)


def _start_scheduler(
    server: Server, heart: uptime.Heartbeat, worker: Worker, sender: Sender
) -> BackgroundScheduler:
    """Start the regular jobs: looking for work that is due, the heartbeat, and pruning."""

    def tick() -> None:
        work, letters = sweep.pending(server)
        if work:
            worker.wake(sweep=True)
        if letters:
            sender.wake()

    # A tick that finds the last one still waiting for the database is no news.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    defaults = {"misfire_grace_time": None, "coalesce": True}
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
    for job, seconds in (
        (tick, TICK_SECONDS),
        (heart.beat, uptime.HEARTBEAT.total_seconds()),
        (partial(prune, server, lambda: bool(scheduler.running)), PRUNE_SECONDS),
    ):
        scheduler.add_job(_logging_faults(job), Every(seconds))
    scheduler.start()
    return scheduler


def _logging_faults(job: Callable[[], object]) -> Callable[[], None]:
    """The same job, but passing trouble with the database is logged and not raised."""

    def run() -> None:
        try:
            job()
        except PASSING_FAULTS as error:
            log("database trouble", level=logging.WARNING, error=cause_of(error))

    return run

"""Serves /metrics for Prometheus, and /health."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from functools import partial
from http import HTTPStatus

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy.exc import SQLAlchemyError

from pbem.errors import UserError
from pbem.log import log, times_logged
from pbem.service.core.server import Server
from pbem.service.upkeep.health import Statistics, gather_statistics, what_is_stuck

# Counting may take this share of a core, however often it is asked for.
_SHARE = 0.01
_FREE_SECONDS = 0.02
_IDLE_SECONDS = 10
_HEADERS = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
Answer = tuple[HTTPStatus, bytes]


class Monitor(Collector):
    """Works out the two pages. Both read the database, and so block."""

    def __init__(self, server: Server, daemon: str) -> None:
        self._server, self._daemon = server, daemon
        self._parts: Mapping[str, Callable[[], bool]] = {"start": lambda: False}
        self._started = server.now()
        self._last: Statistics | None = None
        self._fresh_until = 0.0
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def watch(self, **parts: Callable[[], bool]) -> None:
        """The daemon has started. Each part says whether it is still running."""
        self._parts = parts

    def metrics(self) -> Answer:
        return HTTPStatus.OK, generate_latest(self._registry)

    def health(self) -> Answer:
        if stuck := self._stuck():
            return HTTPStatus.SERVICE_UNAVAILABLE, f"stuck: {', '.join(stuck)}\n".encode()
        return HTTPStatus.OK, b"ok\n"

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("pbem_healthy", "1 if /health passes", int(not self._stuck()))
        for name, event in (("pbem_mails_in", "mail in"), ("pbem_mails_out", "mail out")):
            counter = CounterMetricFamily(name, f"{event}, by outcome", labels=["outcome"])
            yield _filled(counter, times_logged(event))
        with suppress(SQLAlchemyError):
            statistics = self._statistics()
            for name, meaning, label, values in (
                ("pbem_queue_depth", "items that wait", "queue", statistics.depths),
                ("pbem_queue_age_seconds", "the longest wait", "queue", statistics.ages),
                ("pbem_parked", "items that raised an error", "kind", statistics.parked),
                ("pbem_games", "games", "status", statistics.games),
            ):
                yield _filled(GaugeMetricFamily(name, meaning, labels=[label]), values)

    def _stuck(self) -> list[str]:
        stopped = [name for name, is_running in self._parts.items() if not is_running()]
        try:
            return stopped + what_is_stuck(self._server, self._daemon, self._started)
        except SQLAlchemyError:
            return [*stopped, "database"]

    def _statistics(self) -> Statistics:
        """The counts of queues and games, reused for longer the more that they cost."""
        if self._last is None or time.monotonic() >= self._fresh_until:
            before = time.thread_time()
            self._last = gather_statistics(self._server)
            cost = time.thread_time() - before
            self._fresh_until = time.monotonic() + (cost - _FREE_SECONDS) / _SHARE
        return self._last


def _filled(family: CounterMetricFamily | GaugeMetricFamily, values: Mapping[str, float]) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family


async def serve_monitor(monitor: Monitor, host: str, port: int, stack: AsyncExitStack) -> None:
    """Serve the monitor's pages on the running loop, until the stack closes."""
    # A daemon without a [monitor] table does without aiohttp's memory.
    from aiohttp import web

    from pbem.web.serving import serving

    async def answer(
        page: Callable[[], Answer], thread: ThreadPoolExecutor, _: web.Request
    ) -> web.Response:
        status, body = await asyncio.get_running_loop().run_in_executor(thread, page)
        return web.Response(status=status, body=body, headers=_HEADERS)

    async def not_found(_: web.Request) -> web.Response:
        return web.Response(status=404, body=b"There are /health and /metrics.\n", headers=_HEADERS)

    app = web.Application()
    for path, page in (("/health", monitor.health), ("/metrics", monitor.metrics)):
        # A thread each, so that slow counting holds up neither /health nor the mail's threads.
        thread = stack.enter_context(ThreadPoolExecutor(1, "monitor"))
        app.router.add_get(path, partial(answer, page, thread))
    app.router.add_get("/{other:.*}", not_found)
    try:
        port = await stack.enter_async_context(serving(app, host, port, _IDLE_SECONDS))
    except OSError as error:
        raise UserError(
            f"The monitor cannot listen on {host}:{port}: {error.strerror}. Change host or port "
            "under [monitor]."
        ) from None
    log("monitoring", host=host, port=port)

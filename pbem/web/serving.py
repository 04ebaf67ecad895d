"""Serves an aiohttp application. Import this late: aiohttp is slow to load, and large."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from aiohttp import web
from aiohttp.http import HttpProcessingError

MOST_CONNECTIONS = 200


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Whether to log it: a malformed request or a client that hangs up needs no traceback."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, HttpProcessingError | ConnectionError)


logging.getLogger("aiohttp.server").addFilter(_is_our_fault)


@asynccontextmanager
async def serving(
    app: web.Application, host: str, port: int, idle_seconds: float
) -> AsyncIterator[int]:
    """Serve on the running loop, and give the port. Raises OSError if it cannot be had."""
    runner = web.AppRunner(
        app,
        access_log=None,
        auto_decompress=False,
        handler_cancellation=True,
        keepalive_timeout=idle_seconds,
        shutdown_timeout=0.1,
    )
    await runner.setup()
    handlers = runner.server
    assert handlers

    def connect() -> asyncio.Protocol:
        # Idle visitors must neither lock others out, nor use up the files that the mail needs.
        for oldest in handlers.connections[: 1 - MOST_CONNECTIONS]:
            if oldest.transport:
                oldest.transport.abort()
        return handlers()

    try:
        loop = asyncio.get_running_loop()
        with closing(await loop.create_server(connect, host or "0.0.0.0", port)) as listener:
            yield listener.sockets[0].getsockname()[1]
    finally:
        await runner.cleanup()

"""Stands in for all other mail servers: an SMTP server on loopback that keeps every letter."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from aiosmtpd.smtp import SMTP, Envelope, Session

from pbem.demo.letter import LOOPBACK, Letter


class PostOffice:
    def __init__(self) -> None:
        self.port = 0
        self.letters: list[Letter] = []
        self._arrival = threading.Condition()

    def letters_after(self, count: int, timeout: float) -> list[Letter]:
        """The letters after the first `count`. If there are none yet, it waits that long."""
        with self._arrival:
            self._arrival.wait_for(lambda: len(self.letters) > count, timeout)
            return self.letters[count:]

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        raw = envelope.original_content or b""
        with self._arrival:
            self.letters += [Letter(recipient, raw) for recipient in envelope.rcpt_tos]
            self._arrival.notify_all()
        return "250 2.0.0 Kept"


@contextmanager
def open_post_office() -> Iterator[PostOffice]:
    office, loop = PostOffice(), asyncio.new_event_loop()

    def connect() -> SMTP:
        return SMTP(office, hostname="post.test", loop=loop)

    async def shut_down() -> None:
        server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    thread = threading.Thread(target=loop.run_forever, name="post office", daemon=True)
    thread.start()
    try:
        listening = loop.create_server(connect, LOOPBACK, 0)
        server = asyncio.run_coroutine_threadsafe(listening, loop).result()
        office.port = server.sockets[0].getsockname()[1]
        try:
            yield office
        finally:
            asyncio.run_coroutine_threadsafe(shut_down(), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()

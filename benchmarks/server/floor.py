"""The floor: bare aiosmtpd, sqlite3 and aiosmtplib move a turn's bytes in three synced commits.

Run as a process of its own: python -m benchmarks.server.floor FOLDER PORT RELAY_PORT
"""

import asyncio
import re
import sqlite3
import sys
from collections import defaultdict
from itertools import cycle
from pathlib import Path

import aiosmtplib
from aiosmtpd.smtp import SMTP


async def main(folder, port, relay_port):
    def ready_made(pattern):
        letters = (path.read_bytes() for path in sorted(folder.glob(pattern)))
        return [re.split(rb"(?<=X-PBEM-Game: )\S+", letter, maxsplit=1) for letter in letters]

    # With turns together, five plans get an answer each, and the sixth gets the round's letters.
    answers = [*([answer] for answer in ready_made("answer-*")), ready_made("letter-*")]
    mails = defaultdict(lambda: cycle(answers))
    database = sqlite3.connect(folder / f"floor-{port}.db")
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "CREATE TABLE inbox (raw); CREATE TABLE outbox (raw); CREATE TABLE sent (letter);"
    )
    waiting = asyncio.Queue()

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            with database:
                database.execute("INSERT INTO inbox VALUES (?)", [envelope.content])
            waiting.put_nowait(re.search(rb"Subject: Re: (\S+)", envelope.content)[1])
            return "250 ok"

    relay = aiosmtplib.SMTP(hostname="127.0.0.1", port=relay_port, start_tls=False)
    await relay.connect()
    loop = asyncio.get_running_loop()
    await loop.create_server(lambda: SMTP(Handler(), hostname="floor.test"), "127.0.0.1", port)
    while True:
        game = await waiting.get()
        ready = [game.join(parts) for parts in next(mails[game])]
        with database:
            database.executemany("INSERT INTO outbox VALUES (?)", [[raw] for raw in ready])
        for seat, raw in enumerate(ready):
            await relay.sendmail("risk@example.org", [f"p{seat}@players.test"], raw)
        with database:
            database.executemany("INSERT INTO sent VALUES (?)", [[n] for n in range(len(ready))])


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))

"""A real `pbem serve` with six-player games, and players who answer it at once."""

import asyncio
import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import asynccontextmanager, closing, contextmanager
from datetime import timedelta
from pathlib import Path
from statistics import median

from benchmarks.server.wire import Client
from pbem.maps import load_map
from pbem.service.core.server import Server
from pbem.service.deadlines.uptime import ALIVE
from pbem.service.games.creation import Entrant, create_game, make_terms
from pbem.service.transaction import transaction
from pbem.settings import load_settings
from pbem.store.marks import set_mark

PBEM = [sys.executable, "-m", "pbem"]
# Each seat attacks a neighbour so strong that a game can go on for thousands of turns.
FRONTS = [
    ("Alaska", "Kamchatka"),
    ("Brazil", "North Africa"),
    ("Ukraine", "Ural"),
    ("Egypt", "Middle East"),
    ("Siam", "Indonesia"),
    ("Iceland", "Greenland"),
]
ROLLS = 10


def report(figure, value):
    print(f"{figure:<58} {value}", flush=True)


def ms(times):
    return f"{1000 * median(times):.1f} ms"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Process:
    def __init__(self, popen, port):
        self.pid, self.port = popen.pid, port

    def pids(self):
        """Its own, and those of the processes that write its letters."""
        lists = Path(f"/proc/{self.pid}/task").glob("*/children")
        return [self.pid, *(int(pid) for listed in lists for pid in listed.read_text().split())]

    def cpu_seconds(self, pids=None):
        ticks = 0
        for pid in pids or self.pids():
            ticks += sum(
                map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15])
            )
        return ticks / os.sysconf("SC_CLK_TCK")

    def memory_mib(self, field="VmRSS"):
        """The sum over its processes, which counts what they share once for each."""
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self.pids())
        return sum(int(text.partition(f"{field}:")[2].split()[0]) for text in statuses) / 1024


@asynccontextmanager
async def listening(command, port, log):
    with log.open("a") as output:
        as_deployed = {**os.environ, "MALLOC_ARENA_MAX": "1"}
        popen = subprocess.Popen(command, stderr=output, env=as_deployed)
    try:
        for _ in range(600):
            try:
                (await Client().connect(port)).close()
                break
            except OSError:
                await asyncio.sleep(0.1)
        else:
            raise RuntimeError(f"it did not start: {log.read_text()[-2000:]}")
        yield Process(popen, port)
    finally:
        popen.terminate()
        await asyncio.to_thread(popen.wait)


class Rig:
    def __init__(self, folder, sink, database=None):
        self.folder, self.sink, self.port = folder, sink, free_port()
        self.database = f'database = "{database}"\n' if database else ""
        self.config = folder / "pbem.toml"
        self.calls = {}
        """Game -> its latest your-turn letters."""
        self.configure()

    def configure(self, more=""):
        self.config.write_text(
            f'address = "risk@example.org"\n{self.database}[listen]\nport = {self.port}\n'
            f'[relay]\nhost = "127.0.0.1"\nport = {self.sink.port}\nsecurity = "none"\n{more}'
        )

    @contextmanager
    def server(self, **changes):
        server = Server(load_settings(self.config).model_copy(update=changes))
        try:
            yield server
        finally:
            server.close()

    def daemon(self, outage=timedelta(0)):
        # Setting up is no outage, or every game would be told of a new deadline.
        with self.server() as server, server.database.write() as session:
            set_mark(session, ALIVE, server.now() - outage)
        command = [*PBEM, "--config", str(self.config), "serve"]
        return listening(command, self.port, self.folder / "log")

    def create(self, names, silent=False, armies=(3000, 3000), house_rules=None):
        """Games with six people of their own each. Silent ones send no opening letters."""
        board = {name: (n % 6, 3) for n, name in enumerate(load_map("world").map.names)}
        for seat, (source, target) in enumerate(FRONTS):
            board |= {source: (seat, armies[0]), target: ((seat + 1) % 6, armies[1])}
        terms = make_terms({"deadline": "30d"}, house_rules)
        with self.server() as server:
            for start in range(0, len(names), 20):
                with transaction(server) as work:
                    for name in names[start : start + 20]:
                        self._create(work, name, terms, board, silent)

    def _create(self, work, name, terms, board, silent):
        # Names differ from game to game, as real ones do, or the letters' caches would flatter.
        seats = [Entrant(f"P{n}{name}", f"p{n}.{name}@players.test") for n in range(6)]
        held = {land: {"owner": seats[seat].name, "armies": n} for land, (seat, n) in board.items()}
        position = self.folder / "position.json"
        position.write_text(json.dumps({"territories": held}))
        game = create_game(work, name, terms, seats, position=position, invite=False)
        game.drafts.silent = silent

    async def await_letters(self, game):
        letters = await self.sink.six(game)
        self.calls[game] = [letter for letter in letters if letter.kind == "your-turn"]
        return letters

    async def order(self, client, game):
        """Send the turn, or with turns together every plan, and await all but the last answer."""
        for call in self.calls[game]:
            if call is not self.calls[game][0]:
                await self.sink.next(game)
            source, target = FRONTS[int(call.recipient[1])]
            orders = f"place all {source}\r\nattack {source} -> {target} {ROLLS} times\r\nend"
            await client.reply(call, orders)

    def multiply(self, name, count):
        """Copy a game's rows under new names, with new people, which is quicker than creating."""
        with closing(sqlite3.connect(self.folder / "pbem.db")) as database, database:
            (game,) = database.execute("SELECT id FROM game WHERE name = ?", [name]).fetchone()
            seats = f"SELECT person_id FROM seat WHERE game_id = {game}"
            new_game, new_person = "n + 1000000", "n * 10 + 1000000 + {} % 10"
            person = {"address": "n || '.' || address"}
            for table, where, changes in (
                (
                    "game",
                    f"id = {game}",
                    {"id": new_game, "name": "'x' || n", "lower_name": "'x' || n"},
                ),
                ("person", f"id IN ({seats})", {"id": new_person.format("id"), **person}),
                (
                    "alias",
                    f"person_id IN ({seats})",
                    {"person_id": new_person.format("person_id"), **person},
                ),
                (
                    "seat",
                    f"game_id = {game}",
                    {
                        "id": "NULL",
                        "game_id": new_game,
                        "person_id": new_person.format("person_id"),
                    },
                ),
                ("event", f"game_id = {game}", {"game_id": new_game}),
            ):
                columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
                database.execute(
                    "WITH RECURSIVE copy(n) AS "
                    f"(SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < {count}) "
                    f"INSERT INTO {table} SELECT {values} "
                    f"FROM copy CROSS JOIN (SELECT * FROM {table} WHERE {where})"
                )

    async def one_at_a_time(self, process, games):
        """The seconds that each turn takes, from MAIL FROM to the relay's sixth 250."""
        client, times = await Client().connect(process.port), []
        for game in games:
            start = time.perf_counter()
            await self.order(client, game)
            await self.await_letters(game)
            times.append(time.perf_counter() - start)
        client.close()
        return times

    async def all_at_once(self, process, games, rounds):
        """Turns a second, with a turn in every game under way at any time."""
        clients = asyncio.Queue()
        for _ in range(4):
            clients.put_nowait(await Client().connect(process.port))

        async def play(game):
            for _ in range(rounds):
                client = await clients.get()
                await self.order(client, game)
                clients.put_nowait(client)
                await self.await_letters(game)

        start = time.perf_counter()
        await asyncio.gather(*map(play, games))
        rate = len(games) * rounds / (time.perf_counter() - start)
        while not clients.empty():
            clients.get_nowait().close()
        return rate

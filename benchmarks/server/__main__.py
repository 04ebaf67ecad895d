"""python -m benchmarks.server [PART ...]: see docs/performance.md. Linux only, on loopback."""

import argparse
import asyncio
import copy
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from statistics import median

from sqlmodel import select

from benchmarks.server.rig import PBEM, Rig, free_port, listening
from benchmarks.server.wire import Client, Sink
from pbem.service.deadlines.uptime import ALIVE
from pbem.service.sweep import pending
from pbem.service.upkeep.pruning import prune
from pbem.store.marks import set_mark
from pbem.store.tables import Game
from tests.support.postgres import running_postgres
from tests.support.world import World

GAMES = [f"g{number}" for number in range(100)]
PARTS = ("turns", "postgres", "age", "scale", "soak", "growth", "commands")
SOAK_SECONDS = 30 * 60


def report(figure, value):
    print(f"{figure:<58} {value}", flush=True)


def ms(times):
    return f"{1000 * median(times):.1f} ms"


async def new_rig(folder, sink, games=GAMES, database=None):
    folder.mkdir()
    rig = Rig(folder, sink, database)
    rig.create(games)
    async with rig.daemon():
        for game in games:
            letters = await rig.await_letters(game)
    return rig, letters


async def turns(folder, sink, _):
    """The floor, the daemon and the daemon with DKIM."""
    plain, _ = await new_rig(folder / "plain", sink)
    signed, _ = await new_rig(folder / "signed", sink)
    key = signed.folder / "dkim.pem"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    signed.configure('[dkim]\nkey_file = "dkim.pem"\n')
    async with plain.daemon() as ours, signed.daemon() as ours_signed:
        for rig, process in ((plain, ours), (signed, ours_signed)):
            await rig.all_at_once(process, GAMES, 6)  # so that every picture has its six arrows
        client = await Client().connect(ours.port)
        await plain.order(client, GAMES[0])
        letters = await plain.await_letters(GAMES[0])
        for number, letter in enumerate(letters):
            (folder / f"letter-{number}").write_bytes(letter.raw)
        report("bytes in a turn's six letters", sum(len(letter.raw) for letter in letters))
        bare, port = copy.copy(plain), free_port()
        bare.calls = dict(plain.calls)
        command = [sys.executable, "-m", "benchmarks.server.floor", folder, port, sink.port]
        async with listening(list(map(str, command)), port, folder / "log") as floor:
            runs = {"floor": (bare, floor), "pbem": (plain, ours), "DKIM": (signed, ours_signed)}
            await _compare(runs, {"floor": "floor", "pbem": "floor", "DKIM": "pbem"})


async def postgres(folder, sink, _):
    """One daemon on each database. PostgreSQL runs on the same machine."""
    with running_postgres() as cluster, cluster.database() as url:
        for setting in ("fsync", "autovacuum"):  # which the tests turn off
            cluster.execute(f"ALTER SYSTEM SET {setting} = on")
        cluster.execute("SELECT pg_reload_conf()")
        on_file, _ = await new_rig(folder / "sqlite", sink)
        on_server, _ = await new_rig(folder / "postgres", sink, database=url)
        async with on_file.daemon() as one, on_server.daemon() as other:
            runs = {"SQLite": (on_file, one), "PostgreSQL": (on_server, other)}
            for rig, process in runs.values():
                await rig.all_at_once(process, GAMES, 6)
            await _compare(runs, {"SQLite": "SQLite", "PostgreSQL": "SQLite"})


async def _compare(runs, bases):
    """The runs take it in turns, so that noise hits all."""
    times, rates = {name: [] for name in runs}, {name: [] for name in runs}
    cpu = {name: -process.cpu_seconds() for name, (_, process) in runs.items()}
    for start in list(range(0, len(GAMES), 10)) * 2:
        for name, (rig, process) in runs.items():
            times[name] += await rig.one_at_a_time(process, GAMES[start : start + 10])
    for _ in range(3):
        for name, (rig, process) in runs.items():
            rates[name].append(await rig.all_at_once(process, GAMES, 1))
    for name, base in bases.items():
        slower = median(times[name]) / median(times[base])
        fewer = median(rates[base]) / median(rates[name])
        used = cpu[name] + runs[name][1].cpu_seconds()
        report(f"{name}: time for a turn", f"{ms(times[name])} ({slower:.2f} x {base})")
        report(f"{name}: turns a second", f"{median(rates[name]):.1f} ({fewer:.2f} x {base})")
        report(f"{name}: processor time for a turn", f"{1000 * used / 500:.1f} ms")


async def age(folder, sink, _):
    """An old game takes turns with young ones."""
    rig, _ = await new_rig(folder / "age", sink, GAMES[:11])
    async with rig.daemon() as process:
        await rig.one_at_a_time(process, [GAMES[0]] * 975 + GAMES[1:11] * 7)
        pairs = [game for young in GAMES[1:11] * 5 for game in (GAMES[0], young)]
        times = await rig.one_at_a_time(process, pairs)
    old, young = times[::2], times[1::2]
    ratio = median(old) / median(young)
    report("turns 976-1,025 against turns 8-12", f"{ms(old)}, {ms(young)} ({ratio:.2f} x)")


async def scale(folder, sink, count):
    small, _ = await new_rig(folder / "small", sink)
    large, _ = await new_rig(folder / "large", sink)
    large.create([f"x{number}" for number in range(count)], silent=True)
    times = {small: [], large: []}
    async with small.daemon() as few, large.daemon() as many:
        start = time.perf_counter()
        with large.server() as server:
            while pending(server)[0]:
                await asyncio.sleep(1)
        report("giving a restart's time back to every game", f"{time.perf_counter() - start:.0f} s")
        for start in list(range(0, len(GAMES), 10)) * 3:
            for rig, process in ((small, few), (large, many)):
                times[rig] += await rig.one_at_a_time(process, GAMES[start : start + 10])
        await asyncio.sleep(5)
        before = many.cpu_seconds()
        await asyncio.sleep(30)
        report("idle, of one core", f"{100 * (many.cpu_seconds() - before) / 30:.2f}%")
        ratio = median(times[large]) / median(times[small])
        both = f"{ms(times[large])}, {ms(times[small])} ({ratio:.2f} x)"
        report(f"time for a turn with {count + len(GAMES):,} games, against 100", both)
        await _deadlines(large, many, count)


async def _deadlines(rig, process, count):
    """Every unwatched game's deadline passes at one moment, while the others go on playing."""

    def make_them_due():
        with rig.server() as server, server.database.write() as session:
            games = session.exec(select(Game).where(Game.name.startswith("x"))).all()
            due = server.now() - timedelta(hours=1)
            for game in games:
                moment = due.timestamp()
                game.timer = {"started": moment - 1, "base": moment, "reminded": True}
                game.deadline = game.wake_at = due
            # Or the games would be given the time for which this transaction kept the daemon out.
            session.flush()
            set_mark(session, ALIVE, server.now())

    await asyncio.to_thread(make_them_due)
    client = await Client().connect(process.port)
    start, goal = time.perf_counter(), rig.sink.count + 6 * count
    accepted, answered, memory = [], [], []
    while rig.sink.count < goal and time.perf_counter() - start < 1800:
        game, sent = GAMES[len(accepted) % len(GAMES)], time.perf_counter()
        await rig.order(client, game)
        accepted.append(time.perf_counter() - sent)
        await rig.await_letters(game)
        answered.append(time.perf_counter() - sent)
        memory.append(process.memory_mib())
        goal += 6
        await asyncio.sleep(1)
    left = f", {goal - rig.sink.count} letters short" if rig.sink.count < goal else ""
    report(f"{count:,} deadlines cleared in", f"{time.perf_counter() - start:.0f} s{left}")
    for what, times in (("250", accepted), ("six letters", answered)):
        report(f"meanwhile, a mail's {what}: median, slowest", f"{ms(times)}, {ms([max(times)])}")
    marks = [memory[(len(memory) - 1) * quarter // 4] for quarter in (1, 2, 3, 4)]
    report("memory after each quarter of that", ", ".join(f"{m:.0f}" for m in marks) + " MiB")
    report("memory at its peak", f"{process.memory_mib('VmHWM'):.0f} MiB")


async def soak(folder, sink, count):
    """Turns as fast as the daemon takes them, beside `count` games that wait."""
    rig, _ = await new_rig(folder / "soak", sink)
    rig.create([f"x{number}" for number in range(count)], silent=True)
    marks, played = [], 0
    async with rig.daemon() as process:
        start = time.perf_counter()
        for part in range(1, 7):
            while time.perf_counter() - start < SOAK_SECONDS * part / 6:
                await rig.all_at_once(process, GAMES, 1)
                played += len(GAMES)
            marks.append(f"{process.memory_mib():.0f}")
        report(f"memory after each sixth of {played:,} turns", ", ".join(marks) + " MiB")
        report("memory at its peak", f"{process.memory_mib('VmHWM'):.0f} MiB")


async def growth(folder, *_):
    """Real games by good players, since their turns hold more events than the scripted ones."""
    world = World(folder, f"sqlite:///{folder / 'growth.db'}", keep_mail_days=0)

    def size():
        with closing(sqlite3.connect(folder / "growth.db")) as database:
            names = ("page_count", "freelist_count", "page_size")
            pages, free, each = (database.execute(f"PRAGMA {n}").fetchone()[0] for n in names)
        return (pages - free) * each

    players = [f"P{number}" for number in range(6)]
    world.create("first", players)
    before, played = size(), 0
    for number in range(6):
        world.create(f"game-{number}", players)
        played += world.play_out(f"game-{number}")["turn"]
        world.letters.clear()
    unpruned = size()
    world.wait("2d")
    prune(world.server)
    for what, after in (("before pruning", unpruned), ("pruned", size())):
        report(f"database growth for a turn, {what}", f"{(after - before) / played / 1000:.1f} KB")


async def commands(folder, sink, _):
    rig, _ = await new_rig(folder / "commands", sink)
    for words in (["--help"], ["game", "show", "g0"]):
        times = []
        for _ in range(9):
            start = time.perf_counter()
            subprocess.run([*PBEM, "--config", rig.config, *words], check=True, capture_output=True)
            times.append(time.perf_counter() - start)
        report(f"pbem {' '.join(words[:2])}", ms(times))


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--games", type=int, default=10_000, help="games in `scale` and `soak`")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    sink = Sink(GAMES)
    await sink.start()
    for part in args.parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="pbem-benchmark-") as folder:
            await globals()[part](Path(folder), sink, args.games)


asyncio.run(main())

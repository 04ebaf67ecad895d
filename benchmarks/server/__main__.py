"""python -m benchmarks.server [PART ...]: see docs/performance.md. Linux only, on loopback."""

import argparse
import asyncio
import copy
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from statistics import median

from sqlmodel import func, select

from benchmarks.server.neighbours import neighbours  # noqa: F401
from benchmarks.server.rig import PBEM, Rig, free_port, listening, ms, report
from benchmarks.server.wire import Client, Sink
from pbem.service.deadlines.uptime import ALIVE
from pbem.service.upkeep.pruning import prune
from pbem.store.marks import set_mark
from pbem.store.tables import Game, Mail
from tests.support.postgres import running_postgres
from tests.support.world import World

GAMES = [f"g{number}" for number in range(100)]
PARTS = "turns together neighbours scale deadlines dkim postgres age soak growth commands".split()  # noqa: SIM905
SOAK_SECONDS = 10 * 60


async def new_rig(folder, sink, games=GAMES, database=None, **how):
    folder.mkdir()
    rig = Rig(folder, sink, database)
    rig.create(games, **how)
    async with rig.daemon():
        for game in games:
            letters = await rig.await_letters(game)
    return rig, letters


async def turns(folder, sink, _):
    """The floor and the daemon."""
    await _against_the_floor(folder, sink, GAMES, "a turn")


async def together(folder, sink, _):
    """The same for rounds played together in fog: six mails, five answers and six letters."""
    await _against_the_floor(folder, sink, GAMES[:20], "a round", turns="together", fog=True)


async def _against_the_floor(folder, sink, games, unit, **house_rules):
    rig, _ = await new_rig(folder / "pbem", sink, games, house_rules=house_rules)
    async with rig.daemon() as ours:
        await rig.all_at_once(ours, games, 6 if unit == "a turn" else 1)  # for the arrows
        sink.kept = []
        await rig.one_at_a_time(ours, games[:1])
        letters, sink.kept = sink.kept, None
        for number, letter in enumerate(letters):
            kind = "letter" if number >= len(letters) - 6 else "answer"
            (folder / f"{kind}-{number:02}").write_bytes(letter.raw)
        report(f"bytes in the letters of {unit}", sum(len(letter.raw) for letter in letters))
        bare, port = copy.copy(rig), free_port()
        bare.calls = dict(rig.calls)
        command = [sys.executable, "-m", "benchmarks.server.floor", folder, port, sink.port]
        async with listening(list(map(str, command)), port, folder / "log") as floor:
            await _compare({"floor": (bare, floor), "pbem": (rig, ours)}, games, unit)
        report("memory", f"{ours.memory_mib():.0f} MiB")


async def dkim(folder, sink, _):
    plain, _ = await new_rig(folder / "plain", sink)
    signed, _ = await new_rig(folder / "signed", sink)
    key = signed.folder / "dkim.pem"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    signed.configure('[dkim]\nkey_file = "dkim.pem"\n')
    async with plain.daemon() as one, signed.daemon() as other:
        await _compare({"plain": (plain, one), "DKIM": (signed, other)})


async def postgres(folder, sink, _):
    """One daemon on each database, and then two on PostgreSQL, which runs on the same machine."""
    with running_postgres() as cluster, cluster.database() as url:
        for setting in ("fsync", "autovacuum"):  # which the tests turn off
            cluster.execute(f"ALTER SYSTEM SET {setting} = on")
        cluster.execute("SELECT pg_reload_conf()")
        on_file, _ = await new_rig(folder / "sqlite", sink)
        on_server, _ = await new_rig(folder / "postgres", sink, database=url)
        async with on_file.daemon() as one, on_server.daemon() as other:
            runs = {"SQLite": (on_file, one), "PostgreSQL": (on_server, other)}
            await _compare(runs)
            (folder / "second").mkdir()
            twin = Rig(folder / "second", sink, url)
            twin.calls = on_server.calls
            async with twin.daemon() as second:
                await _two_daemons({on_server: other, twin: second})


async def _two_daemons(daemons):
    """Each takes the mail of half the games, and they share the work."""

    async def rate(rounds):
        halves = zip(daemons.items(), (GAMES[::2], GAMES[1::2]), strict=True)
        start = time.perf_counter()
        await asyncio.gather(*(rig.all_at_once(it, half, rounds) for (rig, it), half in halves))
        return rounds * len(GAMES) / (time.perf_counter() - start)

    def counts():
        logs = [(rig.folder / "log").read_text() for rig in daemons]
        return [Counter(re.findall(r'"mail (in|out)"', log)) for log in logs]

    await rate(1)
    before = counts()
    report("two daemons: turns a second", f"{await rate(3):.1f}")
    for number, (earlier, now) in enumerate(zip(before, counts(), strict=True), 1):
        done = now - earlier
        report(f"daemon {number}: mails applied, letters sent", f"{done['in']}, {done['out']}")
    with next(iter(daemons)).server() as server, server.database.read() as session:
        mails = session.exec(select(func.count()).select_from(Mail)).one()
        turns = sum(json.loads(state)["turn"] - 1 for state in session.exec(select(Game.state)))
    report("mails taken, turns played", f"{mails}, {turns}")


async def _compare(runs, games=GAMES, unit="a turn"):
    """The runs take it in turns, so that noise hits all. Each is set against the first."""
    times, rates = {name: [] for name in runs}, {name: [] for name in runs}
    for rig, process in runs.values():
        await rig.one_at_a_time(process, games[:3])
    cpu = {name: -process.cpu_seconds() for name, (_, process) in runs.items()}
    for start in list(range(0, len(games), 10)) * 2:
        for name, (rig, process) in runs.items():
            times[name] += await rig.one_at_a_time(process, games[start : start + 10])
    for _ in range(3):
        for name, (rig, process) in runs.items():
            rates[name].append(await rig.all_at_once(process, games, 1))
    base = next(iter(runs))
    for name, (_, process) in runs.items():
        slower = median(times[name]) / median(times[base])
        fewer = median(rates[base]) / median(rates[name])
        used = (cpu[name] + process.cpu_seconds()) / (5 * len(games))
        report(f"{name}: time for {unit}", f"{ms(times[name])} ({slower:.2f} x {base})")
        report(f"{name}: how many a second", f"{median(rates[name]):.1f} ({fewer:.2f} x {base})")
        report(f"{name}: processor time for {unit}", f"{1000 * used:.1f} ms")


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
    large.multiply(GAMES[0], count)
    times = {small: [], large: []}

    def changes():
        with large.server() as server, server.database.read() as session:
            return session.exec(select(func.sum(Game.version))).one()

    before, start = changes(), time.perf_counter()
    async with large.daemon(outage=timedelta(hours=1)) as many:
        report("a start after an hour's outage", f"{time.perf_counter() - start:.1f} s")
        await asyncio.sleep(5)
        used = many.cpu_seconds()
        await asyncio.sleep(10)
        report("then idle, of one core", f"{100 * (many.cpu_seconds() - used) / 10:.1f}%")
        report("games that have been worked on by then", changes() - before)
        async with small.daemon() as few:
            for start in list(range(0, len(GAMES), 10)) * 3:
                for rig, process in ((small, few), (large, many)):
                    times[rig] += await rig.one_at_a_time(process, GAMES[start : start + 10])
        ratio = median(times[large]) / median(times[small])
        both = f"{ms(times[large])}, {ms(times[small])} ({ratio:.2f} x)"
        report(f"time for a turn with {count + len(GAMES):,} games, against 100", both)
        await large.all_at_once(many, GAMES, 2)
        report("memory at its peak, in all processes", f"{many.memory_mib('VmHWM'):.0f} MiB")


async def deadlines(folder, sink, count):
    rig, _ = await new_rig(folder / "deadlines", sink)
    rig.multiply(GAMES[0], count // 50)
    async with rig.daemon() as process:
        await rig.one_at_a_time(process, GAMES[:3])
        await _deadlines(rig, process, count // 50)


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
    rig.multiply(GAMES[0], count)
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
    parser.add_argument("--games", type=int, default=100_000, help="games in `scale` and `soak`")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    sink = Sink(GAMES)
    await sink.start()
    for part in args.parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="pbem-benchmark-") as folder:
            await globals()[part](Path(folder), sink, args.games)


asyncio.run(main())

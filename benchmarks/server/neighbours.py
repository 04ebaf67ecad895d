"""Turns in other games, while one game is given the heaviest work that the limits allow."""

import asyncio
import base64
import random
import time
from statistics import median

from benchmarks.server.rig import FRONTS, PBEM, Rig, ms, report
from benchmarks.server.wire import Client

LIGHT = [f"g{number}" for number in range(10)]
ORDINARY, LARGE_ARMIES, MOST_ARMIES = "g10", "g11", "g12"
ON_NEW_MAPS = [f"g{number}" for number in range(20, 34)]
FIGHT = "place all {0}\r\nattack {0} -> {1}".format(*FRONTS[0])


def grid_map(folder, count):
    """A Conquest file of that many territories, in rows of twenty."""
    lines = ["[Continents]", *(f"Row {n}=3" for n in range(0, count, 20)), "[Territories]"]
    for n in range(count):
        beside = [m for m in (n - 1, n + 1) if m // 20 == n // 20] + [n - 20, n + 20]
        borders = ",".join(f"Land {m}" for m in beside if 0 <= m < count)
        place = f"{40 + n % 20 * 60},{40 + n // 20 * 40}"
        lines.append(f"Land {n},{place},Row {n // 20 * 20},{borders}")
    (path := folder / f"grid-{count}.map").write_text("\n".join(lines))
    return path


class Bench:
    def __init__(self, rig, process):
        self.rig, self.process, self.usual = rig, process, None

    async def mail(self, game, *texts, attached=b""):
        """Send each text, and wait for its answer."""
        client = await Client().connect(self.process.port)
        for text in texts:
            await client.reply(self.rig.calls[game][0], text, attached)
            await self.rig.sink.next(game)
        client.close()

    async def create(self, game, territories):
        flags = ["--map", grid_map(self.rig.folder, territories), "--rules", "dealt", "--no-invite"]
        flags += [f"--player=P{n}=p{n}.{game}@players.test" for n in range(6)]
        words = [*PBEM, "--config", self.rig.config, "game", "create", game, *flags]
        command = await asyncio.create_subprocess_exec(*words, stdout=asyncio.subprocess.PIPE)
        said, _ = await command.communicate()
        assert command.returncode == 0 and b"No daemon" not in said, said
        await self.rig.await_letters(game)

    async def idle_connections(self):
        opened = [await asyncio.open_connection("127.0.0.1", self.process.port) for _ in range(200)]
        await asyncio.sleep(8)
        for _, writer in opened:
            writer.close()

    async def beside(self, name, work):
        """Play light turns, each on a new connection, for as long as the work takes."""
        heavy, began, accepted, answered = asyncio.create_task(work), time.perf_counter(), [], []
        while not heavy.done():
            await asyncio.sleep(0.05)
            game, start = LIGHT[len(answered) % len(LIGHT)], time.perf_counter()
            client = await Client().connect(self.process.port)
            await self.rig.order(client, game)
            accepted.append(time.perf_counter() - start)
            await self.rig.await_letters(game)
            answered.append(time.perf_counter() - start)
            client.close()
        await heavy
        took, times = time.perf_counter() - began, max(answered) / self.usual
        waits = f"250 in {ms([max(accepted)])}, letters in {ms([max(answered)])} ({times:.1f} x)"
        report(name, f"{took:.1f} s, {self.process.memory_mib():.0f} MiB; slowest {waits}")


async def neighbours(folder, sink, _):
    rig = Rig(folder, sink)
    rig.create([*LIGHT, ORDINARY])
    rig.create([LARGE_ARMIES], armies=(120_000, 100_000))
    rig.create([MOST_ARMIES], armies=(999_000, 1_000_000))
    async with rig.daemon() as process:
        for game in (*LIGHT, ORDINARY, LARGE_ARMIES, MOST_ARMIES):
            await rig.await_letters(game)
        await rig.one_at_a_time(process, LIGHT)
        bench = Bench(rig, process)
        bench.usual = median(await rig.one_at_a_time(process, LIGHT * 3))
        report("a light turn, as a rule", ms([bench.usual]))

        odds = "\r\n".join(f"odds {2000 - n} vs {1990 + n}" for n in range(10))
        await bench.beside("ten odds near 2,000 against 2,000", bench.mail(ORDINARY, odds))
        for game, count in zip(ON_NEW_MAPS[-2:], (400, 1000), strict=True):
            await bench.beside(f"a new game on {count} territories", bench.create(game, count))
        battle = bench.mail(LARGE_ARMIES, FIGHT, *[FIGHT.partition("\r\n")[2]] * 3)
        await bench.beside("120,000 against 100,000: four mails of 5,000 rolls", battle)
        await bench.beside("its record", bench.mail(LARGE_ARMIES, "record"))
        await bench.beside("a battle at the army limit", bench.mail(MOST_ARMIES, FIGHT))
        chatter = "\r\n".join(f"Maybe put {n} on Alsaka then" for n in range(2900))
        await bench.beside("2,900 lines of sentences", bench.mail(ORDINARY, chatter))
        photo = base64.encodebytes(random.Random(0).randbytes(25_000_000)).replace(b"\n", b"\r\n")
        await bench.beside("a 25 MB photo", bench.mail(ORDINARY, "status", attached=photo))
        await bench.beside("200 idle connections", bench.idle_connections())
        await _many_maps(bench)


async def _many_maps(bench):
    games = ON_NEW_MAPS[:-2]
    for count, game in enumerate(games, 40):
        await bench.create(game, count)

    async def status_in(names):
        times = []
        for game in names:
            start = time.perf_counter()
            await bench.mail(game, "status")
            times.append(time.perf_counter() - start)
        return times

    one, many = await status_in(games[:1] * 24), await status_in(games * 2)
    ratio = median(many) / median(one)
    report("`status` on twelve maps in turn, against one", f"{ms(many)}, {ms(one)} ({ratio:.2f} x)")

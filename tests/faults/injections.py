"""The faults. Each takes the rig and how long to last, and leaves the server able to go on.

A fault that lasts longer than a turn costs somebody that turn, unless the server sees to it.
"""

import errno
import resource
import sqlite3
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

from sqlalchemy import update
from sqlmodel import col, select

from pbem.service.deadlines import uptime
from pbem.store.marks import marked_at
from pbem.store.tables import QUEUED, Game, Letter, Mail
from tests.faults.launcher import MID_ROUND, POISON
from tests.faults.rig import lasting
from tests.support.sink import DROP, KEEP_AND_DROP, STALL

_WEEKS = 21 * 86400
"""Short of the time after which the records that the proofs need are pruned."""


def kill_at_random(rig, times):
    """One of the daemons: while it starts, once it applies mail, or once letters flow too."""
    daemon = rig.daemons[0]
    moments = [lambda: True, *[daemon.has_applied_mail, daemon.has_sent_a_letter] * 2]
    for _ in range(times):
        rig.wait(rig.random.choice(moments), "a daemon did no work after a kill")
        time.sleep(rig.random.uniform(0, 0.6))
        daemon.kill()
        rig.counts["kills"] += 1
        daemon.start()
    rig.wait(daemon.is_up, "a daemon did not start after a kill")


def kill_in_a_round(rig, times):
    """While a round is played together: with some of its dice rolled, or with all of it written."""
    rig.use_launcher(True)
    for number in range(times):
        (rig.folder / MID_ROUND[number % 2]).touch()
        (dead,) = rig.wait(
            lambda: [daemon for daemon in rig.daemons if not daemon.process.is_alive()],
            "no round was played",
        )
        rig.counts.update(["kills", "kills in a round"])
        dead.start()
        rig.wait(dead.is_up, "a daemon did not start after a kill")


def kill_one_for_good(rig, seconds):
    """The other daemon must carry every game, and send the letters that the dead one held."""
    with _relay(rig, lambda stage, _: STALL if stage == "DATA" else None):
        rig.wait(lambda: _rows(rig, Letter, QUEUED, col(Letter.claimed_by).is_not(None)), "no send")
        rig.daemons[0].kill()
        rig.counts["kills"] += 1
    with lasting(seconds):
        rig.await_turns("with one daemon dead", turns=2)
    rig.daemons[0].start()
    rig.wait(rig.daemons[0].is_up, "a daemon did not start after a kill")


def no_daemon(rig, seconds):
    """Meanwhile the next try of every held letter is put off for an hour, as after many tries."""
    with _relay(rig, lambda stage, _: "451 4.3.0 Later" if stage == "DATA" else None):
        rig.wait(lambda: _rows(rig, Letter, QUEUED, col(Letter.attempts) > 0), "no letter was held")
        for daemon in rig.daemons:
            daemon.kill()
            rig.counts["kills"] += 1
    with lasting(seconds), rig.server.database.write() as session:
        later = datetime.now(UTC) + timedelta(hours=1)
        session.exec(update(Letter).where(QUEUED).values(next_try_at=later))
    rig.start_daemons()


def relay_down(rig, seconds):
    with lasting(seconds):
        rig.sink.stop()
    rig.sink.start()


def relay_slow(rig, seconds):
    with _relay(rig, lambda stage, _: STALL if stage == "DATA" else None):
        time.sleep(seconds)


def relay_drops_the_line(rig, times):
    """After DATA, now with the letter kept and now without."""
    actions = [DROP, KEEP_AND_DROP] * (times // 2)

    def hook(stage, _):
        if stage == "DATA" and actions and rig.random.random() < 0.3:
            rig.counts["dropped lines"] += 1
            return actions.pop()
        return None

    with _relay(rig, hook):
        rig.wait(lambda: not actions, "letters stopped after dropped lines")


def disk_full(rig, seconds):
    table = rig.tables[0]
    with _filled(rig.disk, rig) if rig.disk else _no_file_may_grow(rig), lasting(seconds):
        deferrals = table.deferrals

        def is_deferred():
            # The database may have room for some mails in files that it already has.
            if not table.has_unsent_mail:
                table.send_large_mail()
            return table.deferrals > deferrals

        rig.wait(is_deferred, "a full disk deferred no mail")


def database_locked(rig, seconds):
    with rig.server.database.write() as session, lasting(seconds):
        if rig.postgres:
            # One table only: locking several could deadlock with a daemon, and end the fault.
            session.connection().exec_driver_sql("LOCK TABLE mail IN ACCESS EXCLUSIVE MODE")


def database_crashes(rig, seconds):
    with lasting(seconds):
        rig.postgres.stop("immediate")
    rig.postgres.start()


def clock_jumps(rig, offsets=(_WEEKS, 0, -_WEEKS // 3, 0)):
    """One player is still thinking when the sweep comes, or a quick reply could hide a fault."""
    rig.use_launcher(True)
    table = rig.tables[0]
    for offset in offsets:
        table.may_move.clear()
        try:
            rig.wait(lambda: table.thinking, "a game stood before the clock jumped")
            rig.set_clock(offset)
            rig.counts["clock jumps"] += 1
            rig.wait(lambda o=offset: _heartbeat_is_at(rig, o), "the ticks stalled after a jump")
            rig.wait(lambda: not _rows(rig, Game, Game.nudged), "no sweep came after a jump")
        finally:
            table.may_move.set()
        rig.await_turns("after the clock jumped")


def three_games_in_trouble(rig, seconds):
    """A mail makes its handler raise, a game cannot be loaded, and a recipient stalls the relay."""
    poisoned, broken, slow, *others = rig.tables
    rig.use_launcher(True)
    (rig.folder / POISON).touch()
    poisoned.poison_next_turn = True
    state = _swap_state(rig, broken.game, "{broken")
    stalling = ("RCPT", f"bob@{slow.game}.test")
    with _relay(rig, lambda *event: STALL if event == stalling else None), lasting(seconds):
        rig.wait(lambda: len({m.game_id for m in _parked(rig)}) == 2, "the mails were not parked")
        rig.await_turns("behind games in trouble", others, turns=3)
    (rig.folder / POISON).unlink()
    _swap_state(rig, broken.game, state)
    rig.counts["parked mails"] += len(_parked(rig))
    for table in (poisoned, broken):
        rig.daemons[0].command("mail", "retry", "--game", table.game)


def game_locked(rig, seconds):
    """As by a command that hangs. PostgreSQL only: SQLite has no lock smaller than the whole."""
    locked, *others = rig.tables
    with rig.server.database.write() as session, lasting(seconds):
        session.exec(select(Game).where(Game.name == locked.game).with_for_update(key_share=True))
        rig.await_turns("behind a locked game", others, turns=3)


@contextmanager
def _relay(rig, hook):
    rig.sink.hook = hook
    try:
        yield
    finally:
        rig.sink.hook = None
        rig.sink.release()


@contextmanager
def _filled(disk, rig):
    if path := rig.server.database.path:
        # Or the log's spare room would absorb the fault.
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    filler = disk / "filler"
    try:
        with filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
    try:
        yield
    finally:
        filler.unlink()


@contextmanager
def _no_file_may_grow(rig):
    pid = rig.daemons[0].process.pid
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)


def _heartbeat_is_at(rig, offset):
    with rig.server.database.read() as session:
        last = marked_at(session, uptime.ALIVE)
    return abs(last.timestamp() - time.time() - offset) < 60


def _swap_state(rig, name, state):
    with rig.server.database.write() as session:
        game = session.exec(select(Game).where(Game.name == name).with_for_update()).one()
        before, game.state = game.state, state
        game.version += 1  # or a transaction under way would write its own state over this
    return before


def _parked(rig):
    return _rows(rig, Mail, Mail.status == "parked")


def _rows(rig, table, *which):
    with rig.server.database.read() as session:
        return session.exec(select(table).where(*which)).all()

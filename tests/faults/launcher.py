"""`pbem serve` with a clock that can be set, a handler that can raise, crashes and sabotage.

Files beside the settings control it, so that the product needs no hooks.
"""

import os
import secrets
import signal
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import apscheduler.schedulers.base

from pbem.daemon import app, scheduler
from pbem.log import start_logging
from pbem.mail.relay import RelayConnection, Verdict
from pbem.rules import battle
from pbem.rules.events import PlansClosed
from pbem.service import dispatch
from pbem.service.core.server import Server
from pbem.service.deadlines import timing
from pbem.service.incoming import inbox
from pbem.service.incoming.handlers import talk
from pbem.settings import load_settings

CLOCK, POISON, SABOTAGE = "clock", "poison", "sabotage"
MID_ROUND = ("after-a-battle", "before-the-commit")


def main(settings_file):
    folder = settings_file.parent

    class ShiftedClock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(seconds=float((folder / CLOCK).read_text()))

    # These two read the wall clock themselves.
    apscheduler.schedulers.base.datetime = scheduler.datetime = ShiftedClock
    _poison_talk(folder / POISON)
    battle.fight = _then_die(battle.fight, folder / MID_ROUND[0], lambda play: play)
    dispatch.post_letters = _then_die(
        dispatch.post_letters, folder / MID_ROUND[1], lambda g: g.play
    )
    if (folder / SABOTAGE).exists():
        _sabotage()
    start_logging()
    app.serve(Server(load_settings(settings_file), now=lambda: ShiftedClock.now(UTC)))


def _then_die(function, flag, play_of):
    """If the flag is there and a round is being played, the process is killed after the call."""

    def dying(first, *others):
        result = function(first, *others)
        if any(isinstance(event, PlansClosed) for event in play_of(first).events):
            with suppress(FileNotFoundError):
                flag.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
        return result

    return dying


def _poison_talk(flag):
    scrubbed = talk.scrubbed

    def raising(game, text):
        if POISON in text and flag.exists():
            raise RuntimeError("poisoned")
        return scrubbed(game, text)

    talk.scrubbed = raising


def _sabotage():
    """Break the guarantees, to show that the harness notices."""
    keep, send = inbox.keep, RelayConnection.send

    async def forgetful(connection, sender, recipient, message):
        if b"X-PBEM-Letter: message" in message:
            return Verdict("sent", "250 but never sent")
        return await send(connection, sender, recipient, message)

    inbox.keep = lambda server, arrival: b"say note 1\r" in arrival.raw or keep(server, arrival)
    inbox._identity = lambda *_: secrets.token_bytes(20)
    timing.credit_outages = lambda *_, **__: None
    RelayConnection.send = forgetful

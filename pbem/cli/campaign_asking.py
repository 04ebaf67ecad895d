"""Shows what a change to a campaign will do, and asks before making it."""

import array
import io
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress

from pbem.cli.campaign_views import report
from pbem.cli.server import server
from pbem.cli.terminal import confirm, say
from pbem.errors import UserError
from pbem.service.campaign_hosting import changing
from pbem.service.core.work import UnitOfWork
from pbem.store.campaign_tables import Campaign

Change = Callable[[UnitOfWork, Campaign], list[str]]
_LONGEST_NO = len("no\n")


def ask_if_attended(question: str, as_json: bool = False) -> None:
    """Ask at a terminal. A script goes ahead, unless it pipes in a "n"."""
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            confirm(question)
    elif _piped_answer().strip().lower() in ("n", "no"):
        raise UserError("Nothing was done.")


def _piped_answer() -> str:
    """Never waits, and leaves longer input alone: it may be the list that a script loops over."""
    # Windows lacks these, and `campaign example` runs there.
    import fcntl
    import termios

    with suppress(OSError, ValueError, AttributeError):
        try:
            fcntl.ioctl(sys.stdin.fileno(), termios.FIONREAD, waiting := array.array("i", [0]))
        except io.UnsupportedOperation:  # a program has called main() with its own stream
            return sys.stdin.readline(100)
        return sys.stdin.read(waiting[0]) if 0 < waiting[0] <= _LONGEST_NO else ""
    return ""


def make_change(
    name: str,
    change: Change,
    yes: bool,
    ask: Callable[[str], None] = confirm,
    games_of: str | None = None,
) -> None:
    """Rehearse the change and ask, unless `yes`, and then make it."""
    for rehearsal in (False,) if yes else (True, False):
        with changing(server(), name, rehearsal, games_of) as (work, campaign):
            lines = change(work, campaign)
        for line in lines if yes or rehearsal else ():
            say(line)
        if rehearsal:
            ask("Go ahead?")
    say("Done.")
    report(name)

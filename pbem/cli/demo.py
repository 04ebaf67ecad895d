"""pbem demo."""

import logging
import os
import signal
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from click import option

from pbem import log
from pbem.cli.options import flag, house_rule, number, repeatable
from pbem.cli.parsing import command
from pbem.cli.terminal import say
from pbem.demo.auto import play_by_itself
from pbem.service.games.creation import Terms, make_terms

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGINT)}


@command("pbem demo --auto")
@flag("--auto", help="watch computer players play a whole game by SMTP")
@option("--rules", metavar="PRESET|FILE", default="classic", help="such as together, for six seats")
@repeatable(
    "--house-rule", "changes", metavar="KEY=VALUE", type=house_rule, help="such as fog=true"
)
@flag("--teams", help="play in two teams")
@option("--port", metavar="N", type=number(0, 65535), help="of the page (default: any free)")
@flag("--no-browser", help="only print the inbox page's address")
def demo(
    auto: bool,
    rules: str,
    changes: Sequence[tuple[str, str]],
    teams: bool,
    port: int | None,
    no_browser: bool,
) -> None:
    log.start_logging(level=logging.WARNING)
    with _interrupted_once():
        if auto:
            play_by_itself(_say_now, rules, dict(changes), teams)
        else:
            terms = make_terms({"rules": rules}, dict(changes))
            _play_in_browser(
                port or 0, terms, teams, open_browser=not no_browser and _has_display()
            )


def _play_in_browser(port: int, terms: Terms, teams: bool, open_browser: bool) -> None:
    from pbem.demo.inbox import open_inbox

    with suppress(KeyboardInterrupt), open_inbox(port, terms, teams) as url:
        _say_now("A game against the computer has begun. No mail leaves this machine.")
        _say_now(f"Your inbox: {url}")
        _say_now("Press Ctrl-C to stop.")
        if open_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        while True:
            time.sleep(0.2)  # a signal that another thread caught is handled when this one wakes
    _say_now("Stopped. The game and its database are gone.")


def _has_display() -> bool:
    """Whether a window can open. If not, a text browser would take the terminal over."""
    has_screen = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return has_screen or sys.platform in ("darwin", "win32")


def _say_now(text: str) -> None:
    say(text)
    sys.stdout.flush()


@contextmanager
def _interrupted_once() -> Iterator[None]:
    """The first signal acts as Ctrl-C does. Later ones must not cut the clearing up short."""

    def interrupt(*_: object) -> None:
        for name in _STOP_SIGNALS:
            signal.signal(name, lambda *_: None)
        raise KeyboardInterrupt

    before = {name: signal.signal(name, interrupt) for name in _STOP_SIGNALS}
    try:
        yield
    finally:
        for name, handler in before.items():
            signal.signal(name, handler)

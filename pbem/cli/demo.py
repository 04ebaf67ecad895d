"""pbem demo."""

import argparse
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pbem.cli.common import Commands, add_command
from pbem.cli.terminal import say

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def register(commands: Commands) -> None:
    summary = "play against the computer on this machine, with no mail account"
    add = add_command(commands, "demo", _demo, summary, "pbem demo --auto").add_argument
    add("--auto", action="store_true", help="watch computer players play a whole game by SMTP")
    add("--port", type=_port, default=0, help="of the inbox page (default: a free one)")
    add("--no-browser", action="store_true", help="only print the inbox page's address")


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text!r} should be a number up to 65535, like 8080")
    return int(text)


def _demo(args: argparse.Namespace) -> None:
    from pbem.demo.auto import play_by_itself
    from pbem.log import start_logging

    start_logging(level=logging.WARNING)
    with _interrupted_once():
        if args.auto:
            play_by_itself(_say_now)
        else:
            _play_in_browser(args)


def _play_in_browser(args: argparse.Namespace) -> None:
    import webbrowser

    from pbem.demo.inbox import open_inbox

    with suppress(KeyboardInterrupt), open_inbox(args.port) as url:
        _say_now("A game against two computer players has begun. No mail leaves this machine.")
        _say_now(f"Your inbox: {url}")
        _say_now("Press Ctrl-C to stop.")
        if not args.no_browser and _has_display():
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        while True:
            time.sleep(0.2)  # a signal that another thread caught is handled when this one wakes
    _say_now("Stopped. The game and its database are gone.")


def _has_display() -> bool:
    """Without one, a text browser would take the terminal over."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _say_now(text: str) -> None:
    say(text)
    sys.stdout.flush()


@contextmanager
def _interrupted_once() -> Iterator[None]:
    """The first signal acts as Ctrl-C does. Later ones must not cut the clearing up short."""

    def interrupt(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    before = {number: signal.signal(number, interrupt) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

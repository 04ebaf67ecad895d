"""pbem demo."""

import logging
import os
import shlex
import signal
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from click import Choice, option

from pbem import log
from pbem.bots import LEVELS
from pbem.cli.options import flag, house_rule, newer_option, number, repeatable
from pbem.cli.parsing import command
from pbem.cli.terminal import say
from pbem.demo.auto import Played, play_by_itself
from pbem.demo.folder import REPLAY, SETTINGS
from pbem.demo.local_game import GAME
from pbem.platforms import IS_UNIX
from pbem.service.games.creation import Terms, make_terms

SECONDS_TO_ANSWER = 30
_LEVEL = Choice(LEVELS, case_sensitive=False)
_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGINT)}


@command("pbem demo --auto")
@flag("--auto", help="watch computer players play a whole game by SMTP")
@option("--rules", metavar="PRESET|FILE", default="classic", help="such as together, for six seats")
@repeatable(
    "--house-rule", "changes", metavar="KEY=VALUE", type=house_rule, help="such as fog=true"
)
@flag("--teams", help="play in two teams")
@option("--level", type=_LEVEL, default="normal", help="of the computer players (default: normal)")
@option("--port", metavar="N", type=number(0, 65535), help="of the page (default: any free)")
@flag("--no-browser", help="only print the page's address")
@newer_option("--keep", metavar="FOLDER", type=Path, help="keep the game there, with its settings")
def demo(
    auto: bool,
    rules: str,
    changes: Sequence[tuple[str, str]],
    teams: bool,
    level: str,
    port: int | None,
    no_browser: bool,
    keep: Path | None,
) -> None:
    log.start_logging(level=logging.WARNING)
    open_browser = not no_browser and _has_display()
    keep = keep and Path(os.path.expanduser(keep))  # noqa: PTH111 (Path's raises for ~nobody)
    with _interrupted_once():
        if auto:
            played = play_by_itself(_say_now, rules, dict(changes), teams, keep, level)
            _offer_replay(played, keep, port or 0, open_browser)
        else:
            terms = make_terms({"rules": rules}, dict(changes))
            _play_in_browser(port or 0, terms, teams, keep, level, open_browser)


def _play_in_browser(
    port: int, terms: Terms, teams: bool, keep: Path | None, level: str, open_browser: bool
) -> None:
    from pbem.demo.inbox import open_inbox

    with suppress(KeyboardInterrupt), open_inbox(port, terms, teams, keep, level) as url:
        _say_now("A game against the computer has begun. No mail leaves this machine.")
        _say_now(f"Your inbox: {url}")
        _show_until_stopped(url, open_browser)
    if not keep:
        _say_now("Stopped. The game and its database are gone. --keep FOLDER would keep them.")
    elif (keep / SETTINGS).exists():
        _say_where_kept(keep)


def _offer_replay(played: Played, keep: Path | None, port: int, open_browser: bool) -> None:
    """Ask at a terminal. For a script, the result is the last line."""
    at_terminal = os.isatty(0) and sys.stdout.isatty()
    if keep:
        _say_where_kept(keep)
        _say_now(f"To watch the replay, open {keep / REPLAY} in a browser.")
    elif not at_terminal:
        _say_now("To keep a game and its replay, add --keep FOLDER.")
    _say_now(played.result)
    with suppress(KeyboardInterrupt):
        if at_terminal and _agrees("Watch the replay?"):
            from pbem.demo.loopback import open_replay

            with open_replay(played.replay, port) as url:
                _say_now(f"The replay: {url}")
                _show_until_stopped(url, open_browser)


def _agrees(question: str) -> bool:
    """Silence is a no, as a script can have a terminal too."""
    answers: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        with suppress(OSError):
            answers.put(os.read(0, 100))
        answers.put(b"")

    if IS_UNIX:
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # or reading would stop a background job
    print(f"{question} [Y/n] ", end="", flush=True)
    threading.Thread(target=read, daemon=True).start()
    answer = b""
    with suppress(Empty, KeyboardInterrupt):
        answer = answers.get(timeout=SECONDS_TO_ANSWER)
    if not answer:
        print()
    return bool(answer) and answer.strip().lower() in (b"", b"y", b"yes")


def _say_where_kept(folder: Path) -> None:
    _say_now(f"The game is kept in {folder}. The host's commands work on it, such as:")
    _say_now(f"  pbem --config {shlex.quote(str(folder / SETTINGS))} game export {GAME}")


def _show_until_stopped(url: str, open_browser: bool) -> None:
    _say_now("Press Ctrl-C to stop.")
    if open_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    while True:
        time.sleep(0.2)  # a signal that another thread caught is handled when this one wakes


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

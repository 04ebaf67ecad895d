"""The pbem command. Each module adds its commands, and imports what they need only when run."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence

from pbem.cli import (
    backup,
    campaign,
    demo,
    dispute,
    dkim,
    doctor,
    game,
    init,
    mail,
    map,
    player,
    preview,
    proof,
    serve,
)
from pbem.cli.terminal import printable
from pbem.errors import UserError

_MODULES = (
    demo,
    init,
    doctor,
    serve,
    game,
    dispute,
    mail,
    campaign,
    player,
    backup,
    proof,
    map,
    preview,
    dkim,
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pbem",
        description="A server for playing Risk by email.",
        epilog="New here? `pbem demo` needs no mail account; `pbem init` sets up a real server. "
        "Exit status: 0 done, 1 refused or a check failed, 2 wrong usage.",
    )
    parser.add_argument(
        "--config", metavar="FILE", help="the settings file (default: $PBEM_CONFIG, or pbem.toml)"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _MODULES:
        module.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(arguments)
    try:
        status = args.run(args) or 0
        sys.stdout.flush()
    except UserError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Spare Python its own last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("PBEM_DEBUG"):
            traceback.print_exc()
        return _fail(_explain(error))
    return status


def _explain(error: Exception) -> str:
    from pbem.store.database import PASSING_FAULTS, cause_of

    if isinstance(error, PASSING_FAULTS):
        return f"The database failed: {cause_of(error)}. Nothing was changed. Try again."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the file's name and rights."
    return (
        f"This is a fault in pbem: {type(error).__name__}: {cause_of(error)}. "
        "Run the command again with PBEM_DEBUG=1 for the details."
    )


def _fail(message: str) -> int:
    for line in message.splitlines():
        print(f"pbem: {printable(line)}", file=sys.stderr)
    return 1

"""The pbem command: runs a command line, and turns what goes wrong into an exit status."""

import gc
import io
import os
import sys
from collections.abc import Sequence

import click

from pbem.cli.commands import PBEM
from pbem.cli.terminal import printable
from pbem.errors import UserError


def run() -> int:
    """`main`, in a process that ends with it."""
    # Imports make many objects and little garbage. Looking for it, as they go and again at the
    # exit, would be a quarter of a short command's time.
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status. Help and wrong usage raise SystemExit, with 0 and 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        # Not PBEM.main(), which has exit statuses of its own for Ctrl-C and for a broken pipe.
        with PBEM.make_context("pbem", words) as context:
            status: int = PBEM.invoke(context) or 0
        sys.stdout.flush()
    except click.exceptions.Exit as stop:
        raise SystemExit(stop.exit_code) from None
    except click.UsageError as error:
        error.show(shown := io.StringIO())
        print(*map(printable, shown.getvalue().splitlines()), sep="\n", file=sys.stderr)
        raise SystemExit(2) from None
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
            import traceback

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

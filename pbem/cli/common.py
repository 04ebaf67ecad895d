"""What the commands share: opening the server, and printing."""

import argparse
import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from pbem.service.server import Server

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Run = Callable[[argparse.Namespace], int | None]


def add_command(
    commands: Commands, name: str, run: Run, summary: str, example: str = "", shows: bool = False
) -> argparse.ArgumentParser:
    """`shows` adds --json."""
    parser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=example and f"example:\n  {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    if shows:
        parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
    return parser.add_subparsers(title="commands", metavar="COMMAND", required=True)


@contextmanager
def open_server(args: argparse.Namespace) -> Iterator["Server"]:
    from pbem.service.server import Server
    from pbem.settings import load_settings, settings_path

    server = Server(load_settings(settings_path(args.config)))
    try:
        yield server
    finally:
        server.close()


def printable(text: object) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(text: object = "") -> None:
    print(printable(text))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are aligned to the right."""
    rows = list(rows)
    numeric = [all(isinstance(row[n], int | float) for row in rows) for n in range(len(headings))]
    cells = [
        ["-" if cell is None else printable(cell) for cell in row] for row in (headings, *rows)
    ]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            " " * (width - _width(cell)) + cell if right else cell + " " * (width - _width(cell))
            for cell, width, right in zip(row, widths, numeric, strict=True)
        )
        print("  ".join(padded).rstrip())


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) > 0 for c in text)


def clock_time(iso: str | None) -> str | None:
    """A JSON time, for people."""
    return iso and f"{iso[:10]} {iso[11:19]} UTC"


def name_and_address(text: str) -> tuple[str, str]:
    name, _, address = text.partition("=")
    if not name.strip() or not address.strip():
        raise argparse.ArgumentTypeError(f"{text!r} should be like Ada=ada@example.org")
    return name, address


def duration(text: str) -> str:
    from pbem.durations import parse_duration
    from pbem.errors import UserError

    try:
        parse_duration(text)
    except UserError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text

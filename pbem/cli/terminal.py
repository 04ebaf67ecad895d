"""Printing for people and for programs, and asking before a change."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Sequence

from pbem.errors import UserError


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
    return iso and f"{bare_time(iso)} UTC"


def bare_time(iso: str) -> str:
    """For a list whose heading says UTC."""
    return iso[:19].replace("T", " ")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def confirm(question: str) -> None:
    print(f"{question} [y/N] ", end="", flush=True)
    try:
        answer = sys.stdin.readline(100) if sys.stdin else ""
    except (OSError, ValueError):
        answer = ""
    if not (answer and sys.stdin.isatty()):
        print()
    if not answer:
        raise UserError("There was no answer, so nothing was done. Add --yes to go ahead.")
    if answer.strip("\ufeff \t\r\n").lower() not in ("y", "yes"):
        raise UserError("Nothing was done.")

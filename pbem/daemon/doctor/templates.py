"""Tries the host's own templates."""

from collections.abc import Iterator
from pathlib import Path

from pbem.daemon.doctor.finding import FAILED, OK, Finding
from pbem.letters.trial import try_templates


def check_templates(folder: Path) -> Iterator[Finding]:
    letters, faults = try_templates(folder)
    for fault in faults:
        yield Finding("templates", FAILED, fault, "Until it is mended, the shipped one is used.")
    if not faults:
        yield Finding("templates", OK, f"{len(letters)} sample letters were written with them")

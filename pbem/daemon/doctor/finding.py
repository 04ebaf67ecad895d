"""The result of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """After "warning" games can be played; after "failed" they cannot, or not safely."""

    check: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str = ""

"""Checks a game's log: its chain, its dice, and that the rules allow each event."""

from pbem.rules.audit.finding import Finding
from pbem.rules.audit.keys import LiveKeys
from pbem.rules.audit.log import Entry, Evidence, audit

__all__ = ["Entry", "Evidence", "Finding", "LiveKeys", "audit"]

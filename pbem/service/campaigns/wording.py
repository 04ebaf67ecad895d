"""The host's own text in a campaign, checked and made fit for every member to read."""

import re

from pbem.errors import HostError
from pbem.letters.plain import harmless
from pbem.log import without_tokens
from pbem.resources import WORDS

LONGEST_TITLE = 60
LONGEST_REASON = 200
LONGEST_ANNOUNCEMENT = 5_000
_ADDRESS = re.compile(r"[^\s@<(]+@[^\s@]+\.\w+")


def clean_text(text: str, what: str, most: int) -> str:
    text = harmless(text.encode(errors="replace").decode()).strip()
    if not any(map(str.isalnum, text)) or len(text) > most:
        raise HostError("bad-campaign-text", what=what, length=len(text), most=most)
    return without_tokens(text)


def public_line(text: str, what: str, most: int) -> str:
    """One line that stays with the standings, which never show an address."""
    return _ADDRESS.sub(WORDS["address"], clean_text(" ".join(text.split()), what, most))

"""The text under the `[section]` headings that Domination and Conquest files share."""

import re
from collections import defaultdict

from pbem import files

Sections = dict[str, list[tuple[int, str]]]

_HEADING = re.compile(r"\[\s*(\w+)\s*\]\s*(;.*)?")
_OTHER_ALPHABETS = ["cp1251", "koi8_r", "cp1253", "cp932", "gb18030", "big5", "euc_kr"]


def decode(data: bytes) -> str:
    """Like any host's file, but an old map may also be in a code page of another alphabet."""
    text = files.decode(data)
    if text.isascii() or b"\0" in data or "\ufffd" not in data.decode(errors="replace"):
        return text
    # Accented Latin letters stand alone or in pairs; other alphabets make runs of high bytes.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", data)]
    if sum(run for run in runs if run > 3) * 2 > sum(runs):
        from charset_normalizer import from_bytes

        words = b" ".join(re.findall(rb"[\x80-\xff][\x40-\xff]*", data[:100_000]))
        if guess := from_bytes(words, cp_isolation=_OTHER_ALPHABETS).best():
            return files.decode(data.decode(guess.encoding, errors="replace").encode())
    return text


def split(text: str) -> Sections:
    """Lower-case heading -> its numbered lines, without blanks and comments. "" is the top."""
    sections: Sections = defaultdict(list)
    lines = sections[""]
    for number, line in enumerate(text.split("\n"), 1):
        line = line.replace("\u200b", "").replace("\ufeff", "").strip()
        if heading := _HEADING.fullmatch(line):
            lines = sections[heading[1].lower()]
        elif line and not line.startswith((";", "//")):
            lines.append((number, line))
    return sections


def whole(text: str) -> int | None:
    """The whole number in a field, or None."""
    return int(text) if re.fullmatch(r"[-+]?\d{1,6}", text.strip()) else None

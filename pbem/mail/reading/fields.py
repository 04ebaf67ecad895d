"""The header block of a mail or of one part (RFC 5322 section 2.2), read without ever failing."""

import binascii
import re
from contextlib import suppress
from itertools import groupby

from pbem.mail.reading.charsets import decode_text
from pbem.mail.reading.limits import MAX_HEADER_BYTES

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:From [^\n:][^\n]*\n)?")
_FIELD = re.compile(rb"([!-9;-~]++)[ \t]*+:([^\n]*+(?:\n[ \t][^\n]*+)*+)\n?")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_ENCODED_WORD = re.compile(r"=\?([^?\s*]*+)(?:\*[^?\s]*+)?\?([bq])\?([^?]*+)\?=", re.I)
_NOT_BASE64 = bytes(set(range(256)) - set(b"+/") - {c for c in range(128) if chr(c).isalnum()})
_LEXEME = re.compile(r'\\.|[()"]|[^\\()"]+', re.S)


class Fields:
    """The fields at raw[start:], unfolded, and where the body begins."""

    def __init__(self, raw: bytes, start: int = 0, end: int | None = None) -> None:
        end = len(raw) if end is None else end
        stop = min(end, start + MAX_HEADER_BYTES)
        self._values: dict[str, list[bytes]] = {}
        self.spans: list[tuple[str, int, int]] = []
        preamble = _PREAMBLE.match(raw, start, stop)
        at = preamble.end() if preamble else start
        blank = _BLANK_LINE.search(raw, at, stop)
        while at < stop:
            if field := _FIELD.match(raw, at, stop):
                name = field[1].decode().lower()
                self._values.setdefault(name, []).append(field[2])
                self.spans.append((name, at, field.end()))
                at = field.end()
            elif raw.startswith((b"\n", b"\r\n"), at):
                at = raw.index(b"\n", at) + 1
                break
            elif self.spans and blank and at <= blank.start():
                # A badly folded line must not turn the remaining fields into typed text.
                at = raw.index(b"\n", at) + 1
            else:
                break
        self.body_start = min(at, end)
        self.too_long = stop <= at < end

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def all(self, *names: str) -> list[str]:
        return [_unfold(value) for name in names for value in self._values.get(name, ())]

    def first(self, name: str) -> str:
        return _unfold(self._values[name][0]) if name in self._values else ""

    def keyword(self, name: str) -> str:
        """The field's first word in lower case, without comments or parameters."""
        return without_comments(self.first(name)[:200]).partition(";")[0].strip(' \t"').lower()


def _unfold(value: bytes) -> str:
    value = value.replace(b"\r", b"").replace(b"\n", b"").replace(b"\0", b"").strip()
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")


def decode_words(value: str) -> str:
    """RFC 2047, as one line. The standard library raises on unknown charsets and bad padding."""
    pieces: list[tuple[str | None, bytes]] = []
    at = 0
    for word in _ENCODED_WORD.finditer(value):
        between = value[at : word.start()]
        if between.strip():
            pieces.append((None, between.encode()))
        data = word[3].encode()
        is_base64 = word[2] in "bB"
        data = decode_base64(data) if is_base64 else binascii.a2b_qp(data, header=True)
        pieces.append((word[1].lower(), data))
        at = word.end()
    pieces.append((None, value[at:].encode()))
    # Neighbouring words are joined first, because clients split a character between two.
    text = "".join(
        decode_text(b"".join(data for _, data in run), charset or "")
        for charset, run in groupby(pieces, key=lambda piece: piece[0])
    )
    return " ".join(text.split())


def decode_base64(data: bytes) -> bytes:
    """Whatever the padding, and even if cut short."""
    with suppress(binascii.Error):
        return binascii.a2b_base64(data)
    digits = data.translate(None, _NOT_BASE64)
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")


def without_comments(value: str) -> str:
    """RFC 5322 section 3.2.2: comments nest, and mean nothing inside a quoted string."""
    if "(" not in value:
        return value
    kept = []
    depth, quoted = 0, False
    for lexeme in _LEXEME.findall(value):
        if lexeme == "(" and not quoted:
            depth += 1
        elif depth:
            depth -= lexeme == ")"
            if not depth:
                kept.append(" ")
        else:
            quoted ^= lexeme == '"'
            kept.append(lexeme)
    return "".join(kept)

"""The header of a mail or of one part (RFC 5322 section 2.2), read without ever failing."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.parser import HeaderParser

import webencodings

from pbem.mail.reading.limits import MAX_HEADER_BYTES

# A header runs to the first blank line. Without one, it ends at the first line that is no field.
_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:From [^\n:].*\n)?"
    rb"((?=%(name)b)(?>(?:(?!\r?\n).*+\n)+)(?=\r?\n)"
    rb"|(?>(?:%(name)b.*+(?>(?:\n[ \t].*+)*)\n?)*))(?:\r?\n)?" % {b"name": rb"[!-9;-~]++[ \t]*+:"}
)
# The standard parser would stop at a badly folded line or a space before a colon.
_MALFORMED = re.compile(
    r"^(?:([!-9;-~]++)[ \t]++(?=:)|(?![!-9;-~]++:|[ \t]).*\n(?:[ \t].*\n)*)", re.M
)
_ENCODED_WORDS = re.compile(r"(?>(?:=\?[^?\s]*+\?[bq]\?[^?]*+\?=(?:\s++(?==\?))?)+)", re.I)
_LEXEME = re.compile(r'\\.|[()"]|[^\\()"]+', re.S)


class Fields:
    """The fields at raw[start:end], unfolded, and where the body begins."""

    def __init__(self, raw: bytes, start: int = 0, end: int | None = None) -> None:
        end = len(raw) if end is None else end
        stop = min(end, start + MAX_HEADER_BYTES)
        header = _HEADER.match(raw, start, stop)
        assert header  # every piece of the pattern is optional
        self.body_start = header.end()
        self.too_long = stop <= self.body_start < end
        text = _MALFORMED.sub(r"\1", decode_text(header[1]).replace("\r", ""))
        self._values: dict[str, list[str]] = {}
        for name, value in HeaderParser().parsestr(text).raw_items():
            self._values.setdefault(name.lower(), []).append(value.replace("\n", "").strip())

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def all(self, *names: str) -> list[str]:
        return [value for name in names for value in self._values.get(name, ())]

    def first(self, name: str) -> str:
        return self._values.get(name, [""])[0]

    def keyword(self, name: str) -> str:
        """The field's first word in lower case, without comments or parameters."""
        return without_comments(self.first(name)[:200]).partition(";")[0].strip(' \t"').lower()


def decode_text(data: bytes, charset: str = "") -> str:
    """Bytes as text that any database can store. A missing or unknown charset means UTF-8."""
    text: str = webencodings.decode(data, webencodings.lookup(charset) or webencodings.UTF8)[0]
    return text.replace("\0", "")


def decode_words(value: str) -> str:
    """A field's text as one line, with its encoded words (RFC 2047) decoded."""

    def decoded(run: re.Match[str]) -> str:
        try:
            words = decode_header(run[0])
        except HeaderParseError:
            return run[0]
        # A language may follow the charset (RFC 2231 section 5).
        return "".join(decode_text(data, (label or "").split("*")[0]) for data, label in words)

    return " ".join(_ENCODED_WORDS.sub(decoded, value).split())


def without_comments(value: str) -> str:
    """A field without its comments, which nest and mean nothing in quotes (section 3.2.2)."""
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

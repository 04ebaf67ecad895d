"""A mail's tree of parts (RFC 2045, RFC 2046), as offsets into its bytes.

The standard parser makes an object of every line and knows no limits. This one stops at a limit,
and never copies or decodes an attachment.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message

from pbem.mail.reading.charsets import decode_text
from pbem.mail.reading.fields import Fields, decode_base64
from pbem.mail.reading.limits import MAX_HEADER_BYTES, MAX_MIME_DEPTH, MAX_PARTS, Unreadable
from pbem.mail.reading.smime import signed_content

_PARAMETER = re.compile(r';\s*+([\w-]++)[*\d]*+\s*+=\s*+(?:"([^"]*+)|([^;\s]*+))')
_LIKELY_BOUNDARY = re.compile(rb"\n--(\S{1,100})[ \t]*+\r?\ncontent-", re.I)
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")
_PROSE = re.compile(rb"\S \S")
_META_CHARSET = re.compile(rb"charset=[\"']?([\w-]+)", re.I)
PKCS7_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")


@dataclass
class Part:
    raw: bytes = field(repr=False)
    start: int
    end: int
    fields: Fields
    type: str
    parameters: dict[str, str]
    children: list["Part"] = field(default_factory=list)

    @property
    def is_body_text(self) -> bool:
        if self.type not in ("text/plain", "text/html"):
            return False
        disposition = self.fields.first("content-disposition").lower()
        is_named = "name" in self.parameters or "filename" in disposition
        # A whole mail that is one named, inline text is still the mail.
        return not disposition.startswith("attachment") and not (is_named and self.start)

    def leaves(self) -> Iterator["Part"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    def content(self, limit: int | None = None) -> bytes:
        """The body, or its first `limit` bytes, with the transfer encoding undone."""
        start = self.fields.body_start
        data = self.raw[start : self.end if limit is None else min(self.end, start + limit)]
        encoding = self.fields.keyword("content-transfer-encoding")
        if encoding == "base64" and not _PROSE.search(data, 0, 60):
            return decode_base64(data)
        if encoding == "quoted-printable":
            return binascii.a2b_qp(_PADDED_SOFT_BREAK.sub(b"=", data))
        if "uue" in encoding:
            message = Message()
            message["Content-Transfer-Encoding"] = "uuencode"
            message.set_payload(data.decode("ascii", "ignore"))
            decoded = message.get_payload(decode=True)
            return decoded if isinstance(decoded, bytes) else data
        return data

    def text(self, limit: int | None = None) -> str:
        data = self.content(limit)
        label = self.parameters.get("charset", "")
        if not label and self.type == "text/html" and (meta := _META_CHARSET.search(data, 0, 2000)):
            label = meta[1].decode()
        return decode_text(data, label).replace("\r\n", "\n").replace("\r", "\n")


def parse(raw: bytes, fields: Fields) -> Part:
    """Raises Unreadable. An attached message is a leaf: nothing in it is ever typed text."""
    return _Parser().part(raw, 0, len(raw), fields, depth=0)


class _Parser:
    def __init__(self) -> None:
        self.parts = 0
        self.header_bytes = 0

    def part(
        self, raw: bytes, start: int, end: int, fields: Fields, depth: int, within: str = ""
    ) -> Part:
        self.parts += 1
        self.header_bytes += fields.body_start - start
        if depth > MAX_MIME_DEPTH:
            raise Unreadable("too-deep")
        if self.parts > MAX_PARTS:
            raise Unreadable("too-many-parts")
        if fields.too_long or self.header_bytes > MAX_HEADER_BYTES:
            raise Unreadable("too-long")
        kind = fields.keyword("content-type").partition(" ")[0]
        if "/" not in kind:
            kind = "message/rfc822" if within == "multipart/digest" else "text/plain"
        parameters = {
            name.lower(): quoted or bare
            for name, quoted, bare in _PARAMETER.findall(fields.first("content-type"))
        }
        part = Part(raw, start, end, fields, kind, parameters)
        if kind.startswith("multipart/"):
            for first, last in _pieces(part):
                child = self.part(raw, first, last, Fields(raw, first, last), depth + 1, kind)
                part.children.append(child)
            if not part.children and kind != "multipart/encrypted":
                part.type = "text/plain"
        elif kind in PKCS7_TYPES and not start and (inner := signed_content(part.content())):
            part.children = [self.part(inner, 0, len(inner), Fields(inner), depth + 1)]
        return part


def _pieces(part: Part) -> Iterator[tuple[int, int]]:
    """Where each child starts and ends (RFC 2046 section 5.1.1)."""
    raw, start = part.raw, max(part.fields.body_start - 1, 0)
    boundary = part.parameters.get("boundary", "").strip().encode()[:200]
    if not boundary or raw.find(b"\n--" + boundary, start, part.end) < 0:
        likely = _LIKELY_BOUNDARY.search(raw, start, part.end)
        if not likely:
            return
        boundary = likely[1]
    # Boundaries are unique, so compiling a pattern for each would cost more than the search.
    delimiter = b"\n--" + boundary
    opened = None
    at = start
    near_misses = 0
    while (found := raw.find(delimiter, at, part.end)) >= 0:
        at = found + len(delimiter)
        line_end = raw.find(b"\n", at, part.end)
        line_end = part.end if line_end < 0 else line_end
        rest = raw[at:line_end].strip()
        if rest not in (b"", b"--"):
            near_misses += 1
            if near_misses > 10 * MAX_PARTS:
                raise Unreadable("too-many-parts")
            continue
        if opened is not None:
            yield opened, max(opened, found - (raw[found - 1] == ord("\r")))
        if rest:
            return
        opened = min(line_end + 1, part.end)
    if opened is not None:
        yield opened, part.end

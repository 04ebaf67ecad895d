"""Builds MIME messages from bytes, so that a part shared by many letters is encoded only once."""

import base64
import binascii
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

_LINE = 76  # RFC 2047 section 2, for a line that holds an encoded word
_LONGEST_WORD = 900  # leaves room for a header's name within the 998 of RFC 5322 section 2.1.1
_ENCODED_WORD_BYTES = 39  # 64 characters once encoded
_BASE64_LINE = re.compile(rb".{1,76}", re.DOTALL)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_HEADER_NAME = re.compile(r"[!-9;-~]{1,76}")
_ONE_WORD = re.compile(r"[!-<>-~]+")
_ATOMS = re.compile(r"[A-Za-z0-9 !#$%&'*+/=?^_`{|}~-]+")
_PLAIN_FILENAME = re.compile(r"[A-Za-z0-9._-]+")


def encode_part(content: bytes, content_type: str, filename: str, cid: str | None = None) -> bytes:
    """A whole MIME part: inline if it has a `cid`, else an attachment."""
    filename = _one_line(filename)[:100]
    if _PLAIN_FILENAME.fullmatch(filename):
        naming = f'filename="{filename}"'
    else:  # RFC 2231 section 4
        naming = f"filename*=utf-8''{quote(filename[:70], safe='', errors='replace')}"
    headers = [
        ("Content-Type", content_type),
        ("Content-Transfer-Encoding", "base64"),
        ("Content-Disposition", f"{'inline' if cid else 'attachment'}; {naming}"),
    ]
    if cid:
        headers.append(("Content-ID", f"<{cid.strip('<>')}>"))
    return encode_headers(headers) + b"\r\n" + _base64_lines(content)


def encode_body(text: str, html: str) -> bytes:
    """The multipart/alternative part that holds a letter's two forms."""
    return _multipart(b"alternative", [_text_part(b"plain", text), _text_part(b"html", html)])


def encode_headers(headers: Sequence[tuple[str, str]]) -> bytes:
    """Header lines, each ending in CRLF. No value can start a header of its own."""
    lines = []
    for name, value in headers:
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a header name")
        if len(name) + len(value) < _LINE and _ONE_WORD.fullmatch(value):
            lines.append(f"{name}: {value}\r\n")  # as most are
            continue
        value = _one_line(value)
        free_text = name.lower() in ("subject", "comments") or name.lower().startswith("x-")
        if free_text and _needs_encoding(value):
            words = list(_encoded_words(value))
        else:
            # Addresses and ids cannot be encoded. What cannot stand in them is left out. A
            # recipient that is not ASCII goes by SMTPUTF8, which lets it stand (RFC 6532).
            charset = "utf-8" if name.lower() == "to" else "ascii"
            words = value.encode(charset, "ignore").decode().split()
            words = [word for word in words if len(word.encode()) <= _LONGEST_WORD]
        lines.append(_fold(name, words))
    return "".join(lines).encode()


def format_address(name: str, address: str) -> str:
    """The value of a From, To or Reply-To header."""
    name = _one_line(name)
    if not name:
        return address
    if _needs_encoding(name):
        name = " ".join(_encoded_words(name))
    elif not _ATOMS.fullmatch(name):
        name = '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return f"{name} <{address}>"


def assemble(
    headers: bytes, body: bytes, inline: Sequence[bytes], attached: Sequence[bytes]
) -> bytes:
    """The whole message. The same arguments always give the same bytes."""
    if inline:  # RFC 2387 section 3.1 asks for the type of the first part
        body = _multipart(b'related; type="multipart/alternative"', [body, *inline])
    if attached:
        body = _multipart(b"mixed", [body, *attached])
    return b"".join((headers, b"MIME-Version: 1.0\r\n", body))


def with_crlf(message: bytes) -> bytes:
    """The message with every line ended by CRLF. Quick when it is so already."""
    if message != message.replace(b"\r", b"").replace(b"\n", b"\r\n"):
        message = message.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\n", b"\r\n")
    return message if message.endswith(b"\r\n") else message + b"\r\n"


def _base64_lines(content: bytes) -> bytes:
    """As `base64.encodebytes` has them, but sooner."""
    return b"\r\n".join([*_BASE64_LINE.findall(base64.b64encode(content)), b""])


def _text_part(subtype: bytes, text: str) -> bytes:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (
        b"Content-Type: text/%b; charset=utf-8\r\n"
        b"Content-Transfer-Encoding: quoted-printable\r\n\r\n%b"
    ) % (subtype, _quoted_printable(text.encode("utf-8", "replace")))


def _quoted_printable(data: bytes) -> bytes:
    # A blank before a line end can make b2a_qp pass 76 columns, but not one at the data's end.
    pieces = data.split(b"\n") if b" \n" in data or b"\t\n" in data else [data]
    return b"\n".join(map(binascii.b2a_qp, pieces)).replace(b"\n", b"\r\n")


def _multipart(subtype: bytes, parts: Sequence[bytes]) -> bytes:
    # Neither quoted-printable nor base64 can produce "=_" (RFC 2045 section 6.7).
    boundary = b"=_pbem_" + subtype.partition(b";")[0]
    pieces = [b'Content-Type: multipart/%b;\r\n boundary="%b"\r\n' % (subtype, boundary)]
    for part in parts:
        pieces += (b"\r\n--%b\r\n" % boundary, part)
    pieces.append(b"\r\n--%b--\r\n" % boundary)
    return b"".join(pieces)


def _one_line(value: str) -> str:
    return _CONTROLS.sub(" ", value).strip(" ")


def _needs_encoding(text: str) -> bool:
    # Text that looks like an encoded word would be decoded (RFC 2047 section 7).
    return not text.isascii() or "=?" in text or any(len(word) > _LINE for word in text.split())


def _encoded_words(text: str) -> Iterator[str]:
    data = text.encode("utf-8", "replace")
    start = 0
    while start < len(data):
        end = start + _ENCODED_WORD_BYTES
        while end < len(data) and data[end] & 0xC0 == 0x80:  # whole characters only: section 5
            end -= 1
        yield f"=?utf-8?b?{base64.b64encode(data[start:end]).decode()}?="
        start = end


def _fold(name: str, words: Sequence[str]) -> str:
    """A field in short lines. It never breaks before the first word, which some readers mistake."""
    pieces = [f"{name}:"]
    width = len(name) + 1
    for index, word in enumerate(words):
        if index and width + 1 + len(word) > _LINE:
            pieces.append("\r\n")
            width = 0
        pieces.append(f" {word}")
        width += 1 + len(word)
    return "".join(pieces) + "\r\n"

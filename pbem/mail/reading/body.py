"""Choosing the parts of a mail that hold what its sender typed."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise

from pbem.mail.marks import LETTER_MARK
from pbem.mail.reading.fields import Fields
from pbem.mail.reading.html import html_lines
from pbem.mail.reading.limits import MAX_HTML_CHARS, MAX_LINES, Refusal, Unreadable
from pbem.mail.reading.mime import PKCS7_TYPES, Part, parse
from pbem.mail.reading.passages import Passage, surely_typed
from pbem.mail.reading.plain import is_flowed, plain_lines
from pbem.mail.reading.typed import INVISIBLE, typed_passages
from pbem.mail.reading.winmail import winmail_body

_SIGNATURE_TYPES = (
    "application/pgp-signature",
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
)
_STUB = re.compile(
    r"\s*+(?:$|(?:this|your|please|to view)\b.{0,120}\b(?:html|mime|plain.text)\b.{0,200}\s*+$)",
    re.I,
)
# Yahoo's plain part runs the typed lines together.
_BETTER_IN_HTML = re.compile(rb"<blockquote|yahoo[-_](?:quoted|style)|pbem-letter", re.I)
_BARE_BLOCKQUOTE = re.compile(rb"""<blockquote(?: style=["']margin[^"'b]{0,80}["'])?>""", re.I)
_MARKUP = re.compile(r"<head\b.*?(?:</head>|\Z)|<[^<>]*>|&nbsp;", re.I | re.S)
_LARGEST_BLANK = 4_000
_LINES_COMPARED = 50


def read_body(root: Part) -> list[Passage]:
    """What the sender newly typed, or may have. Raises Unreadable."""
    parts = _body_parts(root, _best) or _in_winmail(root)
    try:
        return _read(parts)
    except Unreadable:
        # Another version of the same text may be within the limits.
        for kind in ("text/plain", "text/html"):
            others = _body_parts(root, partial(_version, kind))
            with suppress(Unreadable):
                if (
                    others != parts
                    and not _is_stub(others)
                    and surely_typed(found := _read(others))
                ):
                    return found
        raise


def _is_stub(parts: list[Part]) -> bool:
    return any(
        part.type == "text/plain" and _STUB.match(part.text(_LARGEST_BLANK)) for part in parts[:1]
    )


def _read(parts: list[Part]) -> list[Passage]:
    passages = _typed(parts, keep_signatures=False)
    if not surely_typed(passages) and any(part.type == "text/html" for part in parts):
        # On a phone the cursor often starts inside the signature's box.
        return _typed(parts, keep_signatures=True)
    return passages


def has_attachments(root: Part) -> bool:
    return any(
        not leaf.is_body_text and leaf.type not in _SIGNATURE_TYPES for leaf in root.leaves()
    )


def _typed(parts: list[Part], keep_signatures: bool) -> list[Passage]:
    lines: list[str] = []
    html = [part for part in parts if part.type == "text/html"]
    for part in parts:
        if part.type == "text/plain":
            lines += plain_lines(part)
        elif part is html[0]:
            lines += html_lines([each.text() for each in html], keep_signatures)
        if len(lines) > MAX_LINES:
            raise Unreadable(Refusal.TOO_LONG)
    hard_wrapped = any(part.type == "text/plain" and not is_flowed(part) for part in parts)
    return typed_passages(lines, hard_wrapped)


def _in_winmail(root: Part) -> list[Part]:
    file = next((leaf for leaf in root.leaves() if leaf.is_winmail), None)
    if file is None:
        return []
    subtype, text = winmail_body(file.content())
    raw = f"Content-Type: text/{subtype}\n\n{text}".encode()
    return [parse(raw, Fields(raw))]


def _is_blank(part: Part) -> bool:
    if part.end - part.fields.body_start > _LARGEST_BLANK:
        return False
    text = _MARKUP.sub("", part.text()) if part.type == "text/html" else part.text()
    return not INVISIBLE.sub("", text).strip()


def _body_parts(part: Part, choose: Callable[[list[list[Part]]], list[Part]]) -> list[Part]:
    """The texts of the body. `choose` picks one of the versions of a multipart/alternative."""
    if part.type == "multipart/encrypted" or (part.type in PKCS7_TYPES and not part.children):
        raise Unreadable(Refusal.ENCRYPTED)
    if not part.children:
        return [part] if part.is_body_text and not _is_blank(part) else []
    if part.type == "multipart/alternative":
        return choose([each for child in part.children if (each := _body_parts(child, choose))])
    if part.type == "multipart/signed":
        return _body_parts(part.children[0], choose)
    # Apple Mail goes on with the text after a picture or file. Other later texts are attachments.
    found: list[Part] = []
    may_follow = True
    for child in part.children:
        is_attached = child.fields.keyword("content-disposition") == "attachment"
        if is_attached and (found or child.children):
            texts = []
        else:
            texts = _body_parts(child, choose) if may_follow else []
        found += texts
        is_file = not child.type.startswith(("text/", "message/", "multipart/"))
        may_follow = not found or (is_file and part.type != "multipart/related")
    return found


def _version(kind: str, versions: list[list[Part]]) -> list[Part]:
    return next((each for each in versions if each[0].type == kind), [])


def _best(versions: list[list[Part]]) -> list[Part]:
    """The plain version, unless the HTML tells typed text from quoted text better."""
    plain, html = _version("text/plain", versions), _version("text/html", versions)
    if not plain or not html:
        return plain or html
    text = "\n".join(part.text() for part in plain)
    if (quote := f"\n{text}".find("\n>")) >= 0:
        # A client marks an indent as it marks a quote, and only the HTML tells them apart.
        is_letter = LETTER_MARK in text[quote : quote + 20]
        may_indent = not is_letter and _BARE_BLOCKQUOTE.search(html[0].content(MAX_HTML_CHARS))
        return html if may_indent else plain
    if _STUB.match(text) or _BETTER_IN_HTML.search(html[0].content(MAX_HTML_CHARS)):
        return html
    return html if _has_glued_lines(text, html[0]) else plain


def _has_glued_lines(plain: str, html: Part) -> bool:
    """Whether two of the HTML's first lines are one in the plain text, as Samsung writes it."""
    try:
        lines = html_lines([html.text()], keep_signatures=True)[:_LINES_COMPARED]
    except Unreadable:
        return False
    shown = filter(None, ("".join(line.split()) for line in lines))
    rows = "\n".join("".join(row.split()) for row in plain[:_LARGEST_BLANK].split("\n"))
    return any(above + below in rows for above, below in pairwise(shown))

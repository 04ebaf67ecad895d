"""Takes a person's names, addresses and words out of other people's text and letters."""

import email
import html
import json
import re
from collections.abc import Iterable
from email import policy
from email.message import Message
from typing import Any

from pbem.addresses import with_unicode_domain
from pbem.mail.compose import encode_body, encode_headers, encode_part
from pbem.resources import WORDS
from pbem.store.tables import Part
from pbem.writing.briefs import TYPED, is_brief

ERASED: str = WORDS["erased"]
# What may stand between two words of a quotation, in a letter's text and in its HTML.
_GAPS = r"(?>(?:Quote:|\W)+)", r"(?>(?:<[^>]*>|&#?\w+;|\W)+)"
_FEWEST_WORDS = 3
_SHOWN = re.compile(r"(?<=>)[^<{]+(?=<)")


class Redactor:
    """Finds one person's names, addresses and words, and replaces them with ERASED."""

    def __init__(self, addresses: Iterable[str], names: Iterable[str], said: Iterable[str]) -> None:
        words = (re.findall(r"\w+", line) for text in said for line in text.splitlines())
        phrases = {gap.join(line) for line in words if len(line) >= _FEWEST_WORDS for gap in _GAPS}
        spelt = {form for address in addresses for form in (address, with_unicode_domain(address))}
        mailboxes = {rf"(?<![\w.+-])(?i:{re.escape(a)})(?![\w-]|\.\w)" for a in spelt}
        forms = {form for name in names for form in _forms_of(name)}
        called = {rf"(?<![\w<@])(?<!</){_spaced(form)}(?![\w@])" for form in forms}
        longest_first = sorted(phrases | mailboxes | called, key=len, reverse=True)
        self._exact = re.compile("|".join(longest_first))
        self._loose = re.compile(self._exact.pattern, re.IGNORECASE)

    def typed(self, value: Any) -> Any:
        """Redact text that a person wrote, in any letter case, or JSON that holds some."""
        if isinstance(value, list):
            return [self.typed(item) for item in value]
        if isinstance(value, dict):
            fixed = ("outcome", "code", "$")
            return {key: item if key in fixed else self.typed(item) for key, item in value.items()}
        return self._loose.sub(ERASED, value) if isinstance(value, str) else value

    def is_in(self, raw: bytes) -> bool:
        """Whether a mail mentions the person. One too tangled to read counts as doing so."""
        try:
            parts = list(email.message_from_bytes(raw).walk())
            texts = [_text_of(part) for part in parts if part.get_content_maintype() == "text"]
            texts += [_header(value) for part in parts for _, value in part.raw_items()]
        except (LookupError, ValueError, RecursionError, email.errors.MessageError):
            return True
        return any(self._loose.search(text) for text in texts)

    def is_in_part(self, part: Part) -> bool:
        if is_brief(part.data):
            return self._in_brief(part.data) != json.loads(part.data) or self.is_in(part.headers)
        return self.is_in(part.headers + part.data)

    def _in_brief(self, data: bytes) -> dict[str, Any]:
        found = json.loads(data).items()
        return {key: self.typed(value) if key in TYPED else value for key, value in found}

    def rewrite(self, part: Part) -> None:
        """Redact one of our own letters, or a file that it carries. A picture stays as it is."""
        if is_brief(part.data):
            part.data = json.dumps(self._in_brief(part.data)).encode()
            return
        message = email.message_from_bytes(part.data)
        if part.headers:
            headers = email.message_from_string(part.headers.decode()).items()
            part.headers = encode_headers(
                [
                    (name, self._exact.sub(ERASED, _header(value)))
                    if name == "Subject"
                    else (name, " ".join(value.split()))
                    for name, value in headers
                ]
            )
            text, page = map(_text_of, list(message.walk())[1:])
            # Markup has words such as max, which could be a name in other letter case.
            page = _SHOWN.sub(lambda shown: self.typed(shown[0]), self._exact.sub(ERASED, page))
            part.data = encode_body(self.typed(text), page)
        elif message.get_content_maintype() != "image":
            text = self._exact.sub(ERASED, _text_of(message))
            name = message.get_filename() or "file"
            part.data = encode_part(text.encode(), message["Content-Type"], name)


def _forms_of(name: str) -> set[str]:
    in_html = html.escape(name).replace("&#x27;", "&#39;").replace("&quot;", "&#34;")
    return {name, in_html, json.dumps(name)[1:-1]}


def _spaced(name: str) -> str:
    return r"[\s…>]+".join(map(re.escape, name.split()))


def _text_of(part: Message) -> str:
    data = part.get_payload(decode=True)
    charset = part.get_content_charset("utf-8")
    return data.decode(charset, "replace") if isinstance(data, bytes) else ""


def _header(value: object) -> str:
    return str(policy.default.header_factory("Subject", "".join(str(value).splitlines())))

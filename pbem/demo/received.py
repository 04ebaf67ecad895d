"""A letter as a player's mail program sees it, and the reply that the program writes."""

import email
import json
import re
import smtplib
from base64 import b64encode, encodebytes
from dataclasses import dataclass
from email.header import decode_header, make_header
from email.message import Message
from email.utils import formatdate, make_msgid, parseaddr
from functools import cached_property
from typing import Any, cast

from pbem.letters.plain import GOES_ON
from pbem.mail.compose import encode_headers, with_crlf

LOOPBACK = "127.0.0.1"
_EXAMPLE = re.compile(rf"^  Type: .*\n(?:  (?:Then: |{GOES_ON}).*\n)*", re.MULTILINE)
_LABEL = re.compile(r"^  \w+: ", re.MULTILINE)


@dataclass(frozen=True)
class Reply:
    sender: str
    recipient: str
    message_id: str
    raw: bytes

    def send(self, port: int) -> None:
        """Send it by SMTP, to a server on this machine."""
        with smtplib.SMTP(LOOPBACK, port, self.sender.partition("@")[2], timeout=30) as client:
            client.sendmail(self.sender, [self.recipient], self.raw)


class ReceivedLetter:
    def __init__(self, recipient: str, raw: bytes) -> None:
        self.recipient, self.raw = recipient, raw
        self._message = email.message_from_bytes(raw)
        self.kind = self.header("X-PBEM-Letter")
        self.message_id = self.header("Message-ID")
        self.in_reply_to = self.header("In-Reply-To")
        self.reply_to = parseaddr(self.header("Reply-To"))[1]

    def header(self, name: str) -> str:
        return " ".join(str(make_header(decode_header(self._message.get(name, "")))).split())

    @cached_property
    def text(self) -> str:
        return self._content("text/plain").decode().replace("\r\n", "\n")

    @property
    def html(self) -> str:
        """The HTML part with its pictures inside it, since a browser knows no cid: addresses."""
        html = self._content("text/html").decode()
        for part in self._message.walk():
            if cid := part.get("Content-ID", "").strip("<> "):
                data = f"data:{part.get_content_type()};base64,{b64encode(_bytes(part)).decode()}"
                html = html.replace(f'"cid:{cid}"', f'"{data}"')
        return html

    @property
    def picture(self) -> bytes:
        """The map, and not the chart or the close-up."""
        return self._files("inline").get("map.png", b"")

    @property
    def attachments(self) -> dict[str, bytes]:
        return self._files("attachment")

    @cached_property
    def report(self) -> dict[str, Any] | None:
        """The attached view.json."""
        content = self._content("application/json")
        return json.loads(content) if content else None

    @property
    def example(self) -> str:
        """The letter's example orders, without their labels."""
        found = _EXAMPLE.search(self.text)
        return _LABEL.sub("", found[0].replace(f"\n  {GOES_ON}", " ")).strip() if found else ""

    def reply(self, text: str) -> Reply:
        message_id = make_msgid(domain=self.recipient.partition("@")[2])
        headers = [
            ("From", self.recipient),
            ("To", self.reply_to),
            ("Subject", f"Re: {self.header('Subject')}"),
            ("Date", formatdate()),
            ("Message-ID", message_id),
            ("In-Reply-To", self.message_id),
            ("References", f"{self.header('References')} {self.message_id}"),
            ("MIME-Version", "1.0"),
            ("Content-Type", "text/plain; charset=utf-8"),
            ("Content-Transfer-Encoding", "base64"),
        ]
        body = encodebytes(with_crlf(text.encode(errors="replace")))
        raw = with_crlf(encode_headers(headers) + b"\r\n" + body)
        return Reply(self.recipient, self.reply_to, message_id, raw)

    def _files(self, disposition: str) -> dict[str, bytes]:
        parts = (p for p in self._message.walk() if p.get_content_disposition() == disposition)
        return {part.get_filename(""): _bytes(part) for part in parts}

    def _content(self, content_type: str) -> bytes:
        parts = (part for part in self._message.walk() if part.get_content_type() == content_type)
        return next(map(_bytes, parts), b"")


def _bytes(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True))

"""The newcomer's mail program: a page on loopback that shows the letters and sends the replies."""

import json
import re
import smtplib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from jinja2 import Template

from pbem.demo.letter import LOOPBACK, Letter
from pbem.demo.stage import Stage, person, staged_game
from pbem.errors import UserError
from pbem.files import read_text
from pbem.resources import TEMPLATES
from pbem.service.games.creation import Entrant, make_terms

NEWCOMER = person("Alex")
OPPONENTS = ("Hal", "Eve")
LARGEST_REPLY = 100_000
_LONGEST_POLL = 25
_PAGE = TEMPLATES / "demo"
_ASSETS = {"/inbox.css": "text/css", "/inbox.js": "text/javascript"}
_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_LIST = re.compile(r"/letters\?after=([0-9]{1,9})")
_PART = re.compile(r"/letters/([0-9]{1,9})/(html|picture|reply)")
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
_LETTER_POLICY = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


@contextmanager
def open_inbox(port: int = 0) -> Iterator[str]:
    """Starts a game against the computer, and gives the address of its inbox page."""
    try:
        site = _Site((LOOPBACK, port), _Request)
    except OSError as error:
        raise UserError(
            f"Cannot serve the inbox on port {port}: {error.strerror}. "
            "Choose another with --port, or leave it out to get a free one."
        ) from None
    players = [NEWCOMER, *map(Entrant, OPPONENTS)]
    with site, staged_game(make_terms({"rules": "classic"}), players, invite=False) as site.stage:
        threading.Thread(target=site.serve_forever, args=(0.1,), name="inbox", daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{site.server_address[1]}/"
        finally:
            site.shutdown()


class _Site(ThreadingTCPServer):
    """Not http.server's own, which looks the machine's name up in DNS before it starts."""

    allow_reuse_address = daemon_threads = True
    stage: Stage

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A browser that closes a tab hangs up on its open request.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Request(BaseHTTPRequestHandler):
    server: _Site
    timeout = 30

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        if not self._is_from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN, "Open the address that pbem demo printed.")
            return False
        return True

    def _is_from_our_page(self) -> bool:
        """Any site that the browser has open can send requests here, or point its name at us."""
        host = self.headers.get("Host", "").lower()
        own_origin = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        own_site = self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        return bool(_OUR_HOST.fullmatch(host)) and own_origin and (own_site or self.path == "/")

    def do_GET(self) -> None:
        part, letter = self._named_part()
        if self.path == "/":
            page = Template(read_text(_PAGE / "inbox.html.jinja"), autoescape=True)
            self._answer(page.render(you=NEWCOMER, opponents=OPPONENTS), "text/html")
        elif self.path in _ASSETS:
            self._answer(read_text(_PAGE / self.path[1:]), _ASSETS[self.path])
        elif found := _LIST.fullmatch(self.path):
            known = int(found[1])
            new = self.server.stage.office.letters_after(known, _LONGEST_POLL)
            listed = [_summary(number, letter) for number, letter in enumerate(new, known)]
            self._answer(json.dumps(listed), "application/json")
        elif letter and part == "html":
            self._answer(letter.html, "text/html", policy=_LETTER_POLICY)
        elif letter and part == "picture" and letter.picture:
            self._answer(letter.picture, "image/png", policy=_LETTER_POLICY)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page or letter.")

    def do_POST(self) -> None:
        part, letter = self._named_part()
        length = self.headers.get("Content-Length", "")
        if not (letter and letter.reply_to and part == "reply"):
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such letter to reply to.")
        elif not re.fullmatch(r"[0-9]{1,18}", length):
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "The request has no Content-Length.")
        elif int(length) > LARGEST_REPLY:
            why = f"A reply here holds {LARGEST_REPLY:,} bytes at most. Shorten it."
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)
        else:
            self._send_reply(letter, self.rfile.read(int(length)).decode(errors="replace"))

    def _send_reply(self, letter: Letter, text: str) -> None:
        reply = letter.reply(text)
        try:
            self.server.stage.send(reply)
        except (OSError, smtplib.SMTPException) as error:
            self._refuse(HTTPStatus.BAD_GATEWAY, f"The server did not take the reply: {error}")
        else:
            self._answer(json.dumps({"message_id": reply.message_id}), "application/json")

    def _named_part(self) -> tuple[str, Letter | None]:
        found, letters = _PART.fullmatch(self.path), self.server.stage.office.letters
        if found and int(found[1]) < len(letters):
            return found[2], letters[int(found[1])]
        return "", None

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        self._answer(why, "text/plain", status)

    def _answer(
        self,
        content: str | bytes,
        content_type: str,
        status: HTTPStatus = HTTPStatus.OK,
        policy: str = _PAGE_POLICY,
    ) -> None:
        if isinstance(content, str):
            content, content_type = content.encode(), f"{content_type}; charset=utf-8"
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Content-Security-Policy", policy)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)


def _summary(number: int, letter: Letter) -> dict[str, Any]:
    return {
        "number": number,
        "kind": letter.kind,
        "subject": letter.header("Subject"),
        "date": letter.header("Date"),
        "in_reply_to": letter.in_reply_to,
        "reply_to": letter.reply_to,
        "text": letter.text,
        "example": letter.example,
        "has_picture": bool(letter.picture),
    }

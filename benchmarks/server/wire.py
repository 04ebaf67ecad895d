"""The other end of both wires: a relay that takes letters at once, and a player's SMTP client."""

import asyncio
import re
import secrets
from collections import defaultdict
from dataclasses import dataclass

_HEADER = re.compile(rb"^(X-PBEM-Game|X-PBEM-Letter|Message-ID): (.*)\r$", re.MULTILINE)
_END = b"\r\n.\r\n"
PATIENCE = 120


@dataclass(frozen=True)
class Letter:
    game: str
    kind: str
    message_id: str
    recipient: str
    raw: bytes


class Sink:
    """Letters of the watched games go to a queue for each game. The rest are only counted."""

    def __init__(self, watched):
        self.watched, self.queues, self.count = set(watched), defaultdict(asyncio.Queue), 0
        self.kept = None
        """A list that also gets every watched letter, if there is one."""

    async def start(self):
        loop = asyncio.get_running_loop()
        self.server = await loop.create_server(lambda: _Session(self), "127.0.0.1", 0)
        self.port = self.server.sockets[0].getsockname()[1]

    def take(self, recipient, raw):
        self.count += 1
        found = dict(_HEADER.findall(raw, 0, raw.index(b"\r\n\r\n") + 2))
        game, kind, message_id = (
            found[name].decode() for name in (b"X-PBEM-Game", b"X-PBEM-Letter", b"Message-ID")
        )
        if game in self.watched:
            self.queues[game].put_nowait(letter := Letter(game, kind, message_id, recipient, raw))
            if self.kept is not None:
                self.kept.append(letter)

    async def next(self, game):
        async with asyncio.timeout(PATIENCE):
            return await self.queues[game].get()

    async def six(self, game):
        return [await self.next(game) for _ in range(6)]


class _Session(asyncio.Protocol):
    def __init__(self, sink):
        self.sink, self.buffer, self.in_data, self.recipient = sink, bytearray(), False, ""

    def connection_made(self, transport):
        self.write = transport.write
        self.write(b"220 sink\r\n")

    def data_received(self, data):
        self.buffer += data
        if self.in_data and self.buffer.endswith(_END):
            self.write(b"250 ok\r\n")
            self.sink.take(self.recipient, bytes(self.buffer[:-3]))
        elif not self.in_data and self.buffer.endswith(b"\r\n"):
            verb = bytes(self.buffer[:4]).upper()
            if verb == b"RCPT":
                self.recipient = self.buffer.partition(b"<")[2].partition(b">")[0].decode()
            self.write({b"DATA": b"354 go\r\n", b"QUIT": b"221 bye\r\n"}.get(verb, b"250 ok\r\n"))
        else:
            return
        self.in_data = self.buffer[:6].upper() == b"DATA\r\n"
        self.buffer.clear()


class Client:
    async def connect(self, port):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        await self._say(b"")
        await self._say(b"HELO players.test\r\n")
        return self

    async def reply(self, letter, text, attached=b""):
        """Send a reply that quotes the letter's text, and wait for the 250."""
        address = f"risk+{letter.message_id[1:-1]}"
        body = letter.raw.partition(b"quoted-printable\r\n\r\n")[2].partition(b"\r\n--=_")[0]
        mixed = 'Content-Type: multipart/mixed; boundary="b"\r\n\r\n--b\r\n' if attached else ""
        photo = b"\r\n--b\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\n"
        tail = attached and photo + attached + b"--b--"
        head = (
            f"From: {letter.recipient}\r\nTo: {address}\r\nSubject: Re: {letter.game}\r\n"
            f"Message-ID: <{secrets.token_hex(12)}@players.test>\r\n"
            f"In-Reply-To: {letter.message_id}\r\n{mixed}"
            "Content-Type: text/plain; charset=utf-8\r\n"
            f"Content-Transfer-Encoding: quoted-printable\r\n\r\n{text}\r\n\r\n"
            "On Friday, Risk by mail <risk@example.org> wrote:\r\n> "
        )
        await self._say(f"MAIL FROM:<{letter.recipient}>\r\n".encode())
        await self._say(f"RCPT TO:<{address}>\r\n".encode())
        await self._say(b"DATA\r\n")
        await self._say(head.encode() + body.replace(b"\r\n", b"\r\n> ") + tail + _END)

    async def _say(self, data):
        self.writer.write(data)
        answer = await asyncio.wait_for(self.reader.readline(), PATIENCE)
        if answer[:1] not in (b"2", b"3"):
            raise RuntimeError(f"the server answered {answer!r}")

    def close(self):
        self.writer.close()

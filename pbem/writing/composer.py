"""Writes stored letters as whole messages."""

from collections.abc import Callable
from functools import lru_cache

from pbem.letters.content import Content
from pbem.letters.writer import Writer
from pbem.mail.compose import assemble, encode_body, encode_headers, encode_part
from pbem.writing.briefs import Brief, Snapshot
from pbem.writing.contents import PastGame, content_of
from pbem.writing.stored import MapToDraw, StoredLetter, WrittenLetter

_MOMENTS_KEPT = 4


class Composer:
    """The same stored letter and templates always give the same bytes."""

    def __init__(self, writer: Writer, find_map: Callable[[str], MapToDraw]) -> None:
        self.writer, self._find_map = writer, find_map
        # The letters of one moment share their picture and much of their words through this.
        self._past_game = lru_cache(_MOMENTS_KEPT)(self._unpack)

    def content(self, letter: StoredLetter) -> Content:
        game = self._past_game(letter.snapshot, letter.events) if letter.snapshot else None
        return content_of(Brief.from_bytes(letter.brief), game)

    def compose(self, letter: StoredLetter) -> WrittenLetter:
        written = self.writer.write(self.content(letter))
        headers = letter.headers + encode_headers([("Subject", written.subject)])
        pictures = [_encoded(one.png, one.filename, one.cid) for one in written.pictures]
        body = encode_body(written.text, written.html)
        return WrittenLetter(assemble(headers, body, pictures, letter.files), written.subject)

    def _unpack(self, stored: bytes, events: tuple[bytes, ...]) -> PastGame:
        snapshot = Snapshot.from_bytes(stored)
        return PastGame(snapshot, self._find_map(snapshot.map_digest), events)


@lru_cache(_MOMENTS_KEPT)
def _encoded(png: bytes, filename: str, cid: str) -> bytes:
    return encode_part(png, "image/png", filename, cid)

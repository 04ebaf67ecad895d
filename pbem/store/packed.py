"""A column for a letter's parts, which keeps its JSON or its body as gzip."""

import deflate
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

_BODY, _GZIP = (b"{", b"Content-Type: multipart/"), b"\x1f\x8b"


class PackedPart(TypeDecorator[bytes]):
    """Packs a letter's body. Pictures and files stay as they are, since they would gain little."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        if value and value.startswith(_BODY):
            return bytes(deflate.gzip_compress(value, 1))
        return value

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        if not (value and value.startswith(_GZIP)):
            return value
        try:
            return bytes(deflate.gzip_decompress(value))
        except (deflate.DeflateError, ValueError):
            return b""  # as good as missing, and it must not stop the letters behind it

"""A mail server's name, port and security as hosts mistype them."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

_SCHEMES = {"smtp": None, "imap": None, "smtps": "tls", "imaps": "tls"}
_PORTS = {465: ("tls",), 993: ("tls",), 587: ("starttls", "none"), 143: ("starttls", "none")}


class Place(NamedTuple):
    host: str
    port: int | None = None
    security: str | None = None


def read_place(text: str) -> Place:
    """Read `host`, `host:port` or `smtp://host:port`. Raises ValueError."""
    text = text.strip()
    if text.count(":") > 1 and not set(text) & set("/["):  # an IPv6 address
        return Place(text)
    with suppress(ValueError):
        url = urlsplit(text if "://" in text else f"smtp://{text}")
        extras = url.username or url.path.strip("/") or url.query or url.fragment
        if url.hostname and url.scheme in _SCHEMES and not extras and " " not in text:
            return Place(url.hostname, url.port, _SCHEMES[url.scheme])
    shown = "That" if "@" in text and ":" in text else f"{text!r:.80}"  # it may hold a password
    raise ValueError(f"{shown} is not a server's name. Write it like smtp.example.org.")


def security_for(port: int | None) -> tuple[str, ...]:
    """The kinds of security that a well-known port takes, the usual one first."""
    return _PORTS.get(port or 0, ())

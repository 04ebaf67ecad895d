"""The Received field that a server owes each mail that it takes (RFC 5321 section 4.4)."""

import re
from datetime import datetime
from email.utils import format_datetime

from pbem.mail.arrival import Arrival
from pbem.mail.compose import encode_headers

_CLIENT_NAME = re.compile(r"[A-Za-z0-9._-]{1,255}|\[[A-Za-z0-9.:]{1,60}\]")
# What a file may have before its first field, and is understood only there.
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:From [^\n:].*\n)?")


def describe_hop(client_name: str, ip: str, our_name: str, protocol: str) -> str:
    """The field's value, up to its date. It names no recipient, as that would show a token."""
    literal = f"[IPv6:{ip}]" if ":" in ip else f"[{ip}]"
    name = client_name if _CLIENT_NAME.fullmatch(client_name) else literal
    return f"from {name} ({literal}) by {our_name} (pbem) with {protocol}"


def stamped(arrival: Arrival, now: datetime) -> bytes:
    """The mail with our Received field on top, if it came to our own port."""
    if not arrival.hop:
        return arrival.raw
    field = encode_headers([("Received", f"{arrival.hop}; {format_datetime(now)}")])
    return _PREAMBLE.sub(lambda preamble: preamble[0] + field, arrival.raw, count=1)

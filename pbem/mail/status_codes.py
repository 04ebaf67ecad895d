"""Enhanced status codes (RFC 2034) in the listener's replies."""

import re

_WITHOUT_STATUS = re.compile(r"([245])\d\d[ -](?![245]\.\d+\.\d+ )")
# The status (RFC 3463) for each reply that aiosmtpd gives without one. The rest get X.0.0.
_STATUSES = {
    "454": "4.7.0",
    "500": "5.5.2",
    "501": "5.5.4",
    "502": "5.5.1",
    "503": "5.5.1",
    "552": "5.3.4",
    "555": "5.5.4",
}


def with_status(reply: str) -> str:
    """The reply with a status after its code, unless it has one or, like 354, takes none."""
    if not (code := _WITHOUT_STATUS.match(reply)):
        return reply
    status = _STATUSES.get(reply[:3], f"{code[1]}.0.0")
    return f"{code[0]}{status} {reply[code.end() :]}"

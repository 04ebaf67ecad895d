"""Mail addresses as hosts and players type them."""

import re

_ADDRESS = re.compile(
    r"[a-z0-9!#$%&'*+/=?^_`{|}~-]+(\.[a-z0-9!#$%&'*+/=?^_`{|}~-]+)*"
    r"@[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*"
)


def clean_address(text: str) -> str:
    """The address in the one form that is stored and compared. Raises ValueError."""
    local, _, domain = text.strip().strip("<>").lower().removeprefix("mailto:").rpartition("@")
    try:
        address = f"{local}@{domain.encode('idna').decode()}"
    except UnicodeError:
        address = ""
    if len(address) > 254 or not _ADDRESS.fullmatch(address):
        raise ValueError(f"{text!r:.80} is not a mail address. Write it like ada@example.org.")
    return address

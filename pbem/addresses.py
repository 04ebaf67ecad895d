"""Mail addresses as hosts and players type them."""

import ipaddress
import re
import unicodedata
from contextlib import suppress

import idna

_ATOM = r"[a-z0-9!#$%&'*+/=?^_`{|}~\x80-\U0010ffff-]+"  # RFC 6531 section 3.3
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_ADDRESS = re.compile(rf"{_ATOM}(\.{_ATOM})*@{_LABEL}(\.{_LABEL})*")
_LONGEST = 254  # bytes: RFC 5321 section 4.5.3.1.3


def clean_address(text: str) -> str:
    """The address in the one form that is stored and compared. Raises ValueError."""
    address = comparable(re.sub(r"(?i)^mailto:", "", text.strip().strip("<>")))
    if not (
        len(address.encode(errors="replace")) <= _LONGEST
        and _ADDRESS.fullmatch(address)
        and (address.isascii() or all(map(_may_be_in_a_name, address)))
    ):
        raise ValueError(f"{text!r:.80} is not a mail address. Write it like ada@example.org.")
    return address


def comparable(text: str) -> str:
    """An address or a domain in the form of `clean_address`, unchecked. Never raises."""
    local, at, domain = text.rpartition("@")
    with suppress(ValueError):
        domain = ascii_domain(domain)
    return unicodedata.normalize("NFC", local.lower()) + at + domain.lower()


def ascii_domain(domain: str) -> str:
    """The domain as the DNS has it, by IDNA 2008. Raises ValueError.

    Python's own codec, which its sockets use too, is IDNA 2003. That turns straße.de into
    strasse.de, which is someone else's domain.
    """
    if domain.isascii():
        return domain
    with suppress(UnicodeError):
        if len(domain) <= _LONGEST:
            labels = idna.uts46_remap(domain, std3_rules=False).split(".")
            return ".".join(map(_ascii_label, labels))
    raise ValueError(f"{domain!r:.80} is not a domain. Write it like example.org.")


def with_unicode_domain(address: str) -> str:
    """A stored address as its owner writes it."""
    local, at, domain = address.rpartition("@")
    with suppress(UnicodeError):
        domain = idna.decode(domain)
    return local + at + domain


def _ascii_label(label: str) -> str:
    if label.isascii():
        return label
    try:
        return idna.alabel(label).decode()
    except idna.IDNAError:
        # IDNA 2003 let names with symbols be registered, and some are still in use.
        older = label.encode("idna")
        if older.decode("idna") != label:
            raise
        return older.decode()


def _may_be_in_a_name(character: str) -> bool:
    """Not the curly quotes, odd spaces and full-width letters that a keyboard slips in."""
    if character.isascii() or character in "·・":
        return True
    is_wide = unicodedata.east_asian_width(character) == "F"
    return unicodedata.category(character)[0] in "LMN" and not is_wide


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"

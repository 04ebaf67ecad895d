"""A mail as it reached us, by whichever way in."""

from dataclasses import dataclass, field

from pbem.files import MEGABYTE

# Providers allow 25 MB of attachments, which base64 and its line ends turn into 34.2 MB.
LARGEST_MAIL = 36 * MEGABYTE


@dataclass(frozen=True, slots=True)
class Arrival:
    raw: bytes = field(repr=False)
    sender: str | None  # the envelope's: "" for the null sender of a bounce, None if unknown
    recipients: tuple[str, ...] = field(repr=False)
    hop: str = field(default="", compare=False)  # for a Received field; "" from a mailbox

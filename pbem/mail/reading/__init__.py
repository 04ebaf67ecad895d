"""Reading incoming mail: who sent it, what they typed, and whether a machine wrote it."""

from pbem.mail.marks import LETTER_END, LETTER_MARK
from pbem.mail.reading.attachments import without_attachments
from pbem.mail.reading.bounces import Bounce
from pbem.mail.reading.condensing import STORED_WHOLE, condensed_apart
from pbem.mail.reading.headers import Headers, read_headers
from pbem.mail.reading.incoming import Incoming, read_mail
from pbem.mail.reading.limits import MAX_MIME_DEPTH, MAX_PARTS, MAX_TYPED_CHARS, Refusal

__all__ = [
    "LETTER_END",
    "LETTER_MARK",
    "MAX_MIME_DEPTH",
    "MAX_PARTS",
    "MAX_TYPED_CHARS",
    "STORED_WHOLE",
    "Bounce",
    "Headers",
    "Incoming",
    "Refusal",
    "condensed_apart",
    "read_headers",
    "read_mail",
    "without_attachments",
]

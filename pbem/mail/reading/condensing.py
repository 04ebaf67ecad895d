"""A large mail, cut down to what has to be stored for it to be read as it was sent."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

from pbem.files import MEGABYTE
from pbem.mail.reading.attachments import without_attachments
from pbem.mail.reading.fields import Fields
from pbem.mail.reading.incoming import read_mail
from pbem.mail.reading.limits import Unreadable
from pbem.mail.reading.mime import parse

STORED_WHOLE = 2 * MEGABYTE
_HEAD, _TAIL = MEGABYTE, MEGABYTE // 4
"""What is kept of a long text. Typed lines stand above a quote or below it."""


def condensed_apart(raw: bytes, envelope_from: str | None) -> bytes:
    """`condensed`, for a large mail only, and in a process of its own.

    Reading 36 MB takes single calls of half a second, in which no other thread could run.
    """
    if len(raw) <= STORED_WHOLE:
        return raw
    program = f"from {__name__} import _filter; _filter()"
    command = [sys.executable, "-P", "-c", program, json.dumps(envelope_from)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        # Not `communicate`, which writes 4 KB at a time. The child reads all before it answers.
        with suppress(BrokenPipeError), child.stdin:
            child.stdin.write(raw)
        less = child.stdout.read()
    return raw if child.returncode else less  # a mail is stored even if reading it fails


def _filter() -> None:
    sys.stdout.buffer.write(condensed(sys.stdin.buffer.read(), json.loads(sys.argv[1])))


def condensed(raw: bytes, envelope_from: str | None = None) -> bytes:
    """The mail without attachments, and if need be without the middle of a very long text.

    Nothing is left out unless what remains reads just the same, refusal and all.
    """
    whole = read_mail(raw, envelope_from)
    return next((less for less in _cuts(raw) if read_mail(less, envelope_from) == whole), raw)


def _cuts(raw: bytes) -> Iterator[bytes]:
    """Shorter forms of the mail, with the least harm first."""
    stripped = without_attachments(raw)
    if len(stripped) > STORED_WHOLE:
        with suppress(Unreadable):
            if len(shorter := _without_middles(stripped)) > STORED_WHOLE:
                yield shorter[:STORED_WHOLE]
            yield shorter
    if len(stripped) < len(raw):
        yield stripped
    yield raw[:STORED_WHOLE]  # for a structure that is past a limit


def _without_middles(raw: bytes) -> bytes:
    pieces, at = [], 0
    for leaf in parse(raw, Fields(raw)).leaves():
        head, tail = leaf.fields.body_start + _HEAD, leaf.end - _TAIL
        if leaf.raw is raw and head < tail:
            # At line ends, where there are any, so that encodings and quote marks stay whole.
            pieces.append(raw[at : raw.rfind(b"\n", head - _TAIL, head) + 1 or head])
            at = raw.find(b"\n", tail, leaf.end) + 1 or tail
    return b"".join([*pieces, raw[at:]])

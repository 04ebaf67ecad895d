"""Small mails as clients write them, for the tests of reading."""

from pbem.mail.reading import LETTER_END, LETTER_MARK

ORDERS = "place 3 Peru\nattack Ukraine -> Ural"
# A real letter holds no order. This one does, so that a leak shows.
LETTER = f"{LETTER_MARK} Your turn\n\nresign\n\n{LETTER_END}"
QUOTED = "\n".join(f"> {line}" for line in LETTER.split("\n"))
WROTE = "On Mon, 4 Jan 2027 at 09:30, Risk <risk@example.org> wrote:"
OUTLOOK = "From: Risk <risk@example.org>\nSent: 04 January 2027 09:30\nTo: Ada\nSubject: Your turn"


def part(body, kind="text/plain; charset=utf-8", extra=""):
    body = body if isinstance(body, bytes) else body.encode()
    return f"Content-Type: {kind}\n{extra}\n".encode() + body


def multipart(subtype, *parts, boundary=None):
    boundary = boundary or f"=_{subtype}"
    line = f"--{boundary}".encode()
    body = b"".join(line + b"\n" + each + b"\n" for each in parts) + line + b"--\n"
    return part(body, f'multipart/{subtype};\n boundary="{boundary}"')


def mail(content, sender="Ada <ada@example.org>", subject="Re: Your turn", extra=""):
    content = part(content) if isinstance(content, str) else content
    return f"From: {sender}\nTo: risk@example.org\nSubject: {subject}\n{extra}".encode() + content

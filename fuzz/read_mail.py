"""Fuzzes the mail reader. docs/mail-reading.md gives the command."""

import sys

import atheris

with atheris.instrument_imports(include=["pbem"]):
    from pbem.mail.reading import MAX_TYPED_CHARS, read_headers, read_mail, without_attachments


def check(raw: bytes) -> None:
    mail = read_mail(raw, trusted_authserv="mx.test")
    assert mail.headers == read_headers(raw)
    assert (mail.automatic == "bounce") == (mail.bounce is not None)
    assert not (mail.refusal and mail.text)
    assert len(mail.text) <= MAX_TYPED_CHARS
    assert "\r" not in mail.text
    # PostgreSQL stores neither a NUL nor a lone surrogate.
    header = mail.headers
    stored = mail.text + header.subject + header.sender_name + (header.message_id or "")
    assert b"\0" not in stored.encode()
    slim = read_mail(without_attachments(raw), trusted_authserv="mx.test")
    if not mail.refusal:
        assert (slim.text, slim.automatic) == (mail.text, mail.automatic)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()

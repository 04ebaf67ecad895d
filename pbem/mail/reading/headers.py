"""What a mail's header says about its sender, its recipients and its thread."""

import re
from dataclasses import dataclass

from pbem.addresses import clean_address, comparable
from pbem.mail.reading.automatic import may_be_bounce
from pbem.mail.reading.fields import Fields, decode_words, without_comments

_MAX_PROSE = 2_000
_ID = re.compile(r"<[^<>]+>")
_QUOTED = re.compile(r'"((?>(?:\\.|[^"\\])*))"', re.S)
_MAILBOX = re.compile(r'(?>(?:"(?>(?:\\.|[^"\\])*)"?|[^",;])+)', re.S)
_BRACKETED = re.compile(r"<([^<>]*)>")


@dataclass(frozen=True)
class Headers:
    sender: str | None = None  # None if From is missing, malformed or names several
    sender_name: str = ""
    message_id: str | None = None  # as sent, with its angle brackets
    date: str = ""
    subject: str = ""
    recipients: tuple[str, ...] = ()  # To and Cc
    delivered_to: tuple[str, ...] = ()
    in_reply_to: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # oldest first
    return_path: str | None = None  # "" for the null sender
    maybe_bounce: bool = False  # only the body can settle it


def read_headers(raw: bytes) -> Headers:
    """Read just the header; never raises. The body need not be there."""
    return headers_from(Fields(raw))


def headers_from(fields: Fields) -> Headers:
    sender, name = _sender(fields.all("from"))
    subject = decode_words(fields.first("subject")[:_MAX_PROSE])
    return_path = _return_path(fields)
    return Headers(
        sender=sender,
        sender_name=name,
        message_id=_message_id(fields.first("message-id")),
        date=fields.first("date")[:_MAX_PROSE],
        subject=subject,
        recipients=addresses_in(fields.all("to", "cc")),
        delivered_to=addresses_in(fields.all("delivered-to", "x-original-to", "envelope-to")),
        in_reply_to=_ids(fields.all("in-reply-to")),
        references=_ids(fields.all("references")),
        return_path=return_path,
        maybe_bounce=may_be_bounce(fields, subject, null_sender=return_path == ""),
    )


def addresses_in(values: list[str]) -> tuple[str, ...]:
    found = (comparable(address) for value in values for _, address in _mailboxes(value))
    return tuple(dict.fromkeys(address for address in found if "@" in address))


def _mailboxes(value: str) -> list[tuple[str, str]]:
    """Names and addresses (RFC 5322 section 3.4).

    email.utils.getaddresses recurses on nested comments, and what it makes of a malformed list
    differs between patch releases of Python.
    """
    found = []
    for mailbox in _MAILBOX.findall(without_comments(value)):
        # A quoted display name may hold anything, another person's address included.
        unquoted = _QUOTED.sub("", mailbox) if mailbox.count('"') < 100 else ""
        if bracketed := _BRACKETED.findall(unquoted):
            name = mailbox.rpartition("<")[0].strip().strip('"').replace('\\"', '"')
            found += [(name, address.rpartition(":")[2].strip()) for address in bracketed]
        elif "@" in unquoted:
            found.append(("", unquoted.rpartition(":")[2].strip()))
    return found


def _sender(values: list[str]) -> tuple[str | None, str]:
    mailboxes = _mailboxes(values[0]) if len(values) == 1 else []
    if len(mailboxes) != 1 or len(mailboxes[0][1]) > _MAX_PROSE:
        return None, ""
    name, address = mailboxes[0]
    if not name and values[0].endswith(")"):
        name = values[0][:-1].partition("(")[2]
    try:
        return clean_address(address), decode_words(name[:_MAX_PROSE])
    except ValueError:
        return None, ""


def _message_id(value: str) -> str | None:
    bracketed = _ID.search(value)
    found = bracketed[0] if bracketed else value
    return found if found.strip("<> \t") else None


def _ids(values: list[str]) -> tuple[str, ...]:
    found: list[str] = []
    for value in values:
        # Some mailers encode a long id, fold it in the middle or drop its brackets.
        plain = value if "<" in value else decode_words(value[:_MAX_PROSE])
        ids = _ID.findall(plain) or [f"<{word}>" for word in plain.split() if "@" in word]
        found += ["".join(each.split()) for each in ids]
    return tuple(found)


def _return_path(fields: Fields) -> str | None:
    if "return-path" not in fields:
        return None
    path = comparable(without_comments(fields.first("return-path")).strip("<> \t"))
    # Some delivery agents write the null sender under this name.
    return "" if path == "mailer-daemon" else path

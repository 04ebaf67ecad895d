"""Why a letter came back, and which one it was: from a report (RFC 3464) or from prose."""

import re
from dataclasses import dataclass, field

from pbem.mail.diagnosis import REPLY_CODE, STATUS, Failure, diagnose, says_not_final
from pbem.mail.reading.fields import decode_words
from pbem.mail.reading.headers import addresses_in
from pbem.mail.reading.mime import Part

READ_BYTES = 64_000  # of each part: the reason and the returned header come first
_READ_PARTS = 20

_RETURNED_TYPES = (
    "message/rfc822",
    "message/global",
    "message/global-headers",
    "message/rfc822-headers",
    "text/rfc822-headers",
)
# A provider that rewrites Message-ID keeps ours in a field such as X-Microsoft-Original-Message-ID.
_RETURNED_FIELD = re.compile(
    r"^[ \t>]*+(?:[a-z-]{0,30}original-)?(message-id|reply-to|references) ?:"
    r"(.*+(?>(?:\n[ \t>]++[^:\n]++$)*))",
    re.I | re.M,
)
_RETURNED_START = re.compile(
    r"^[ \t>]*+(?:(?:received|return-path|dkim-signature|mime-version|message-id):|\[pbem\])",
    re.I | re.M,
)
_STATUS_FIELD = re.compile(r"^status: *+([245]\.\d{1,3}\.\d{1,3})", re.I | re.M)
_ACTION_FIELD = re.compile(r"^action: *+(fail|delayed|delivered|relayed|expanded)", re.I | re.M)
_DIAGNOSTIC_FIELD = re.compile(
    r"^diagnostic-code:(?:[ \w-]*+;)?(.*+(?>(?:\n[ \t].*+)*))", re.I | re.M
)
_SUBJECT_LINE = re.compile(r"^[ \t>]*+subject:.*+", re.I | re.M)
_LONGEST_REASON = 300


@dataclass(frozen=True)
class Bounce:
    status: str | None  # an enhanced status code (RFC 3463), given or inferred
    bad_mailbox: bool
    returned_ids: tuple[str, ...]  # Message-IDs in brackets, and Reply-To addresses
    cause: Failure = field(default=Failure.UNKNOWN, compare=False)
    final: bool = field(default=True, compare=False)  # not a delay warning, nor a success
    reason: str = field(default="", compare=False)  # the server's own words, on one line


def is_evidence(part: Part) -> bool:
    """Whether a part of a bounce may give the reason, or the letter that came back."""
    return part.type.startswith(("text/", "message/"))


def _evidence(root: Part) -> list[Part]:
    return list(filter(is_evidence, root.leaves()))[:_READ_PARTS]


def read_bounce(root: Part) -> Bounce:
    notices, returned = [], []
    for part in _evidence(root):
        text = part.text(READ_BYTES)
        if part.type in _RETURNED_TYPES:
            header, _, text = text.lstrip().partition("\n\n")
            returned.append(header)
            if "report-type=delivery-status" not in header:  # a gateway may wrap the report
                continue
        if part.type == "text/html":
            text = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<(?:br|/p|/div)\b", r"\n\g<0>", text))
            text = text.replace("&lt;", "<").replace("&gt;", ">")
        returned.append(text)
        # The returned letter holds players' words, which must not pass for a diagnosis.
        is_report = part.type.endswith("delivery-status")
        notices.append(text if is_report else _RETURNED_START.split(text, maxsplit=1)[0])
    # Gmail's notice that a limit is reached returns nothing, but is threaded under the letter.
    returned += [f"References: {ids}" for ids in root.fields.all("in-reply-to", "references")]
    notice = _SUBJECT_LINE.sub("", "\n\n".join(notices))
    return _judged(notice, _returned_ids("\n\n".join(returned)))


def reports_failure(root: Part, bounce: Bounce) -> bool:
    """Whether the body has a report or a server's refusal, which chat about a bounce lacks."""
    parts = _evidence(root)
    if any(part.type.endswith("delivery-status") for part in parts):
        return True
    texts = [part.text(READ_BYTES) for part in parts]
    if any(part.type in _RETURNED_TYPES for part in parts):
        return bounce.status is not None
    has_reason = bounce.bad_mailbox or any(bounce.status in STATUS.findall(text) for text in texts)
    return has_reason and any(REPLY_CODE.search(text) for text in texts)


def _judged(notice: str, returned_ids: tuple[str, ...]) -> Bounce:
    given = next(iter(_STATUS_FIELD.findall(notice)), None)
    diagnostic = _diagnostic(notice)
    cause, status = diagnose(given, diagnostic, notice)
    if actions := _ACTION_FIELD.findall(notice):
        final = "fail" in map(str.lower, actions)
    else:
        final = not ((given or "").startswith("2") or says_not_final(notice))
    if not final:
        status = given or next(iter(STATUS.findall(notice)), "4.0.0")
    reason = " ".join((diagnostic or notice).split())[:_LONGEST_REASON]
    return Bounce(status, final and cause == Failure.NO_MAILBOX, returned_ids, cause, final, reason)


def _diagnostic(notice: str) -> str:
    """What the refusing server said: the report's field, or the paragraph that quotes a reply."""
    if found := _DIAGNOSTIC_FIELD.search(notice):
        return found[1].strip()
    paragraphs = re.split(r"\n[ \t]*+\n", notice)
    return next(filter(REPLY_CODE.search, paragraphs), "")


def _returned_ids(text: str) -> tuple[str, ...]:
    found: list[str] = []
    for name, value in _RETURNED_FIELD.findall(text):
        if name.lower() == "reply-to":
            found += addresses_in([value])
        else:
            plain = value if "<" in value else decode_words(value[:2_000])
            found += re.findall(r"<[^<>\s]+>", plain)
    return tuple(dict.fromkeys(found))

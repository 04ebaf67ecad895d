"""Reads a relay's refusal: whose fault it is decides what the outbox does next."""

import re
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["sent", "bad-mailbox", "recipient", "policy", "message", "relay"]
Stage = Literal["login", "MAIL", "RCPT", "DATA"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """What became of a letter. `detail` is one line, and holds no secret.

    sent: the relay took it.
    bad-mailbox: the address does not exist. Only this counts against an address.
    recipient: some other trouble with this one recipient.
    policy: the relay will not send to this recipient.
    message: this message was refused, or the line failed while it was under way.
    relay: no letter can go for now, for want of a connection, TLS, login or quota.
    """

    outcome: Outcome
    detail: str


_STATUS = re.compile(r"\s*#?([245]\.\d{1,3}\.\d{1,3})\b")  # RFC 3463
_ADDRESS = re.compile(r"\S+@\S+")
# Postfix reports a refused sender only at RCPT, and few relays give their quota a status code.
_ABOUT_US = re.compile(
    r"sender address rejected|sender verify failed|authentication required|submissionquota"
    r"|(daily|hourly|sending|sender) (\w+ ){0,2}(quota|limit|rate)|outboundspam",
    re.IGNORECASE,
)
_NO_SUCH_USER = re.compile(
    r"no such (user|mailbox|recipient)|unknown (user|mailbox|recipient)"
    r"|(user|mailbox|recipient|account) (is )?(unknown|not found|does not exist|doesn't exist)",
    re.IGNORECASE,
)


def judge(stage: Stage, code: int, text: str) -> Outcome:
    """The outcome of a refusal with this reply code and text."""
    status = found[1] if (found := _STATUS.match(text)) else ""
    words = _ADDRESS.sub("", text[:1000])
    if (
        stage in ("login", "MAIL")
        or code in (421, 530)
        or status[1:] in (".4.5", ".1.7", ".1.8")  # congestion or quota; a bad sender address
        or _ABOUT_US.search(words)
    ):
        return "relay"
    if stage == "DATA":
        return "message"
    if code < 500:
        return "recipient"
    if status in ("5.1.1", "5.2.1") or (code == 550 and not status and _NO_SUCH_USER.search(words)):
        return "bad-mailbox"
    return "recipient" if status.startswith(("5.1.", "5.2.")) else "policy"

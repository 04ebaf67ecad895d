"""Classifies a relay's answer, so that the outbox knows whether and when to try again."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from pbem.mail.diagnosis import Failure, diagnose

Stage = Literal["login", "MAIL", "RCPT", "DATA"]
_QUOTA = re.compile(r"5\.4\.5|quota|limit|too many", re.I)


class Outcome(StrEnum):
    """That a letter was sent, or else where the trouble lies."""

    SENT = "sent"
    BAD_MAILBOX = "bad-mailbox"  # it does not exist; only this counts against an address
    RECIPIENT = "recipient"  # some other trouble with this one recipient
    POLICY = "policy"  # the relay will not send to this recipient
    MESSAGE = "message"  # this letter was refused, or the line failed while it was under way
    RELAY = "relay"  # no letter can go for now, for want of a connection, TLS, login or quota


@dataclass(frozen=True, slots=True)
class Verdict:
    """What became of one attempt to send a letter."""

    outcome: Outcome
    detail: str  # one line, with no secret in it
    permanent: bool = False  # the relay answered with a 5xx code
    blames_sender: bool = False  # the refusal was of our own address


def judge(stage: Stage, code: int, text: str) -> Outcome:
    """The outcome of a refusal with this reply code and text."""
    cause, _ = diagnose(None, f"{code} {text}")
    if stage in ("login", "MAIL") or code in (421, 530) or cause == Failure.SENDER:
        return Outcome.RELAY  # Postfix reports a refused sender only at RCPT
    if stage == "DATA":
        return Outcome.MESSAGE
    if code < 500 or cause == Failure.RECIPIENT:
        return Outcome.RECIPIENT
    return Outcome.BAD_MAILBOX if cause == Failure.NO_MAILBOX else Outcome.POLICY


def blames_sender(stage: Stage, code: int, text: str, sender: str) -> bool:
    """Whether a refusal is of the sender's address, and not of the login or the amount of mail."""
    if stage == "login" or code in (421, 530) or _QUOTA.search(text):
        return False
    # At RCPT, the doctor's letter has the same address as its recipient.
    named = stage != "RCPT" and bool(sender) and sender.lower() in text.lower()
    said = diagnose(None, f"{code} {text}")[0] == Failure.SENDER
    return named or said or (stage == "MAIL" and code >= 500)

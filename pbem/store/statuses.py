"""The words that status columns hold. They are stored, and shown in JSON, so they never change."""

from enum import IntEnum, StrEnum, auto


class GameStatus(StrEnum):
    INVITING = auto()
    PLAYING = auto()
    PAUSED = auto()
    FINISHED = auto()


class PausedBy(StrEnum):
    VOTE = auto()
    HOST = auto()
    REST = auto()
    """Only stand-ins are left."""


class Talk(StrEnum):
    ALL = auto()
    PUBLIC = auto()
    NONE = auto()


class Role(StrEnum):
    PLAYER = auto()
    BOT = auto()
    SPECTATOR = auto()
    STAND_IN = "stand-in"
    """The server plays the seat, and keeps it for its player."""
    VACANT = auto()
    """The server plays the seat, and its player has left."""


class PersonStatus(StrEnum):
    ACTIVE = auto()
    SUSPENDED = auto()
    """The address bounces."""
    UNSUBSCRIBED = auto()
    ERASED = auto()


class MailStatus(StrEnum):
    WAITING = auto()
    DONE = auto()
    PARKED = auto()


UNAPPLIED = (MailStatus.WAITING, MailStatus.PARKED)


class MailOutcome(StrEnum):
    RAN = auto()
    QUEUED = auto()
    CHECKED = auto()
    RELAYED = auto()
    REJECTED = auto()
    NO_ORDERS = "no-orders"
    OVER_LIMIT = "over-limit"
    NO_TOKEN = "no-token"
    NO_SENDER = "no-sender"
    UNKNOWN_ADDRESS = "unknown-address"
    DMARC_FAILED = "dmarc-failed"
    STRANGER = auto()
    UNSUBSCRIBED = auto()
    AUTO_REPLY = "auto-reply"
    LIST = auto()
    BOUNCE = auto()
    PROBE = auto()
    POSTMASTER = auto()
    ERASED = auto()
    RELAYED_UNANSWERED = "relayed, unanswered"
    REJECTED_UNANSWERED = "rejected, unanswered"
    NO_ORDERS_UNANSWERED = "no-orders, unanswered"
    NO_TOKEN_UNANSWERED = "no-token, unanswered"
    STRANGER_ANSWERED = "stranger, answered"
    BOUNCE_OF_NO_LETTER = "bounce, of no letter"
    BOUNCE_REPEATED = "bounce, repeated"
    BAD_UNSUBSCRIBE = "unsubscribe, bad token"

    def unanswered(self) -> "MailOutcome":
        return MailOutcome[f"{self.name}_UNANSWERED"]


class LetterStatus(StrEnum):
    QUEUED = auto()
    SENT = auto()
    BOUNCED = auto()
    FAILED = auto()
    REPLACED = auto()


CAME_BACK = "came back: "
"""Starts the `detail` of a letter that the relay took, and that then bounced."""


class Audience(IntEnum):
    """Who gets a plain reply to a message, where that is not one seat, by its number."""

    EVERYONE = -1
    NOBODY = -2


class CampaignStatus(StrEnum):
    INVITING = auto()
    PLAYING = auto()
    RESTING = auto()
    """In the break between two rounds."""
    WAITING = auto()
    """A round is due, and starts as soon as there are enough players."""
    FINISHED = auto()


class Format(StrEnum):
    LEAGUE = auto()
    TABLES = auto()
    """A league in which each round waits for the host to choose its tables."""
    KNOCKOUT = auto()


class MemberStatus(StrEnum):
    INVITED = auto()
    PLAYING = auto()
    SITTING_OUT = "sitting-out"
    ABSENT = auto()
    DECLINED = auto()
    LEFT = auto()
    DROPPED = auto()
    """They get no mail any more."""
    REMOVED = auto()

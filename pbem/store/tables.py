"""The tables. A change here needs a migration in migrations/versions/.

JSON columns are only saved when they are assigned to, never when they are edited in place.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Column, Index, text
from sqlmodel import Field, SQLModel

from pbem.store.packed import PackedPart
from pbem.store.status_column import one_of
from pbem.store.statuses import (
    GameStatus,
    LetterStatus,
    MailOutcome,
    MailStatus,
    PausedBy,
    PersonStatus,
    Role,
    Talk,
)

LONGEST_HEADER = 998
"""Where a stored Message-ID or address is cut off."""

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(column_0_label)s",
    "uq": "uq_%(table_name)s_%(column_0_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


ACCEPTED = ", then accepted by the host"


def _partial_index(name: str, condition: str, *columns: str) -> Index:
    return Index(name, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


class Secret(SQLModel, table=True):
    """The one key that signs this server's tokens."""

    id: int = Field(default=1, primary_key=True)
    key: bytes


class Mark(SQLModel, table=True):
    """When something last happened: a heartbeat, a poll, an alert."""

    name: str = Field(primary_key=True)
    at: datetime
    value: str = ""


class Outage(SQLModel, table=True):
    """Time that is given back to one game, or to all."""

    __table_args__ = (Index("ix_outage_game", "game_id", "end"),)

    id: int = Field(default=None, primary_key=True)
    game_id: int | None = Field(default=None, foreign_key="game.id")
    cause: str
    start: datetime
    end: datetime = Field(index=True)


class Person(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    name: str
    address: str
    """Where letters go. All the addresses that they may write from are in Alias."""
    salt: str
    """Part of every token of theirs, so that a new one voids them all."""
    status: PersonStatus = one_of(
        PersonStatus, default=PersonStatus.ACTIVE, sa_column_kwargs={"name": "standing"}
    )
    timezone: str | None = None
    mail: str = "all"
    report: str = "none"
    bounces: int = 0
    bounced_at: datetime | None = None
    keeps_seats: bool | None = None
    """Their mail was stopped by an Unsubscribe button, so stand-ins hold their seats for them."""

    @property
    def gets_mail(self) -> bool:
        return self.status == PersonStatus.ACTIVE


class Alias(SQLModel, table=True):
    """An address that a person may write from."""

    address: str = Field(primary_key=True)
    person_id: int = Field(foreign_key="person.id", index=True)


class Login(SQLModel, table=True):
    """A sign-in link that has been mailed, or the cookie that one has become."""

    digest: bytes = Field(primary_key=True)
    """Of its secret, which is not kept."""
    person_id: int = Field(foreign_key="person.id", index=True)
    stamp: bytes
    """A digest of the person's salt and address, so that changing either ends it."""
    leads_to: str | None = None
    """For a link, the page to open. None for a cookie."""
    expires_at: datetime = Field(index=True)


class GameAlias(SQLModel, table=True):
    """An address that a person may write from in one game. It gets no letters."""

    __tablename__ = "game_alias"

    person_id: int = Field(foreign_key="person.id", primary_key=True)
    game_id: int = Field(foreign_key="game.id", primary_key=True)
    address: str = Field(primary_key=True)


class StoredMap(SQLModel, table=True):
    __tablename__ = "map"

    digest: str = Field(primary_key=True)
    definition: dict[str, Any] = Field(sa_type=JSON)
    art: bytes


class PreparedMap(SQLModel, table=True):
    """A cache of the slow part of drawing a map."""

    __tablename__ = "prepared_map"

    digest: str = Field(foreign_key="map.digest", primary_key=True)
    version: int
    data: bytes


class Game(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    name: str
    lower_name: str = Field(unique=True)
    status: GameStatus = one_of(GameStatus, default=GameStatus.INVITING, index=True)
    rules_name: str
    options: dict[str, Any] = Field(sa_type=JSON)
    map_digest: str = Field(foreign_key="map.digest")
    clock: dict[str, Any] = Field(sa_type=JSON)
    talk: Talk = one_of(Talk, default=Talk.ALL)
    organiser_id: int | None = Field(default=None, foreign_key="person.id")
    inviter: str | None = None
    note: str | None = None
    """The inviter's own words, for the invitations."""
    public: bool = False
    """Anyone may see its web page, as a spectator does."""
    rematch_id: int | None = None
    position: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    """The board to start from, kept until the invitations are answered."""
    created_at: datetime
    finished_at: datetime | None = None

    state: str = "{}"
    """JSON: a cache of the replayed events."""
    keys: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    version: int = 0
    """Counts the transactions that have changed the game. See `store/late_lock.py`."""
    head: bytes = bytes(32)
    length: int = 0
    """The number of events."""
    sealed: bool | None = None
    """Its terms and all its players' names have their seals."""
    turn_start: int = Field(default=0, sa_column_kwargs={"name": "stint"})
    """The event that began the present turn or phase. Board orders must answer a letter of it."""

    timer: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    deadline: datetime | None = None
    paused_by: PausedBy | None = one_of(PausedBy, default=None)
    paused_at: datetime | None = None
    held_until: datetime | None = None
    """The end of the holds of open disputes."""
    wake_at: datetime | None = Field(default=None, index=True)
    nudged: bool = False
    """Something outside the game changed: there was an outage, or a person left."""
    error: str | None = None
    parked_at: datetime | None = None

    @property
    def inviting(self) -> bool:
        return self.status == GameStatus.INVITING

    @property
    def playing(self) -> bool:
        return self.status == GameStatus.PLAYING

    @property
    def paused(self) -> bool:
        return self.status == GameStatus.PAUSED

    @property
    def finished(self) -> bool:
        return self.status == GameStatus.FINISHED


class Seat(SQLModel, table=True):
    """A player's or spectator's place in one game."""

    id: int = Field(default=None, primary_key=True)
    game_id: int = Field(foreign_key="game.id", index=True)
    number: int | None
    """The seat that events name. None for a spectator."""
    name: str
    person_id: int | None = Field(default=None, foreign_key="person.id", index=True)
    salt: str
    role: Role = one_of(Role)
    level: str = Field(default="normal", sa_column_kwargs={"server_default": "normal"})
    """How well a computer player plays."""
    joined: bool = False
    watching: bool = False
    """Gets letters although not in the game, as a spectator or after elimination."""
    since: int = 0
    """The number of events when this person took the seat."""
    told: int = 0
    """The number of events that their letters have told so far."""
    acted_at: int = 0
    """The number of events once their last board orders had begun to run."""
    missed: int = 0
    missed_in_row: int = 0
    queued: str | None = None
    queued_salt: str = ""
    queued_in: int | None = None
    """With turns together, the round in which the next one's plan was queued."""
    vote: str | None = None
    voted_at: datetime | None = None
    away_until: datetime | None = None
    holiday_used: int = 0
    """Seconds."""
    holds_used: int = 0
    digest_at: datetime | None = None
    idle_answers: int = 0
    muted_until: datetime | None = None
    hour_began: datetime | None = None
    mails_this_hour: int = 0
    reminded_in: int | None = None
    """The `turn_start` of the turn in which another player last reminded them."""
    revoked: str | None = None
    """The refs of single letters whose tokens are void, with spaces between."""


class EventRow(SQLModel, table=True):
    __tablename__ = "event"
    __table_args__ = ({"sqlite_with_rowid": False},)

    game_id: int = Field(foreign_key="game.id", primary_key=True)
    seq: int = Field(primary_key=True)
    data: bytes
    nonce: bytes
    link: bytes
    """The start of the chain's head after this event, to find where a changed log departs."""
    at: datetime
    salt: bytes | None = None
    """What the nonce was made from, with the time and the seals. Older events have none."""


class Seal(SQLModel, table=True):
    """Ties a name, a reason or a game's terms to an event, in a way that allows for erasure."""

    game_id: int = Field(foreign_key="game.id", primary_key=True)
    seq: int = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    digest: bytes
    key: bytes | None = None
    """None once the text has been erased or rightly changed."""


class FormerHolder(SQLModel, table=True):
    """A person or a computer player whose seat has gone to another."""

    __tablename__ = "former_holder"

    id: int = Field(default=None, primary_key=True)
    game_id: int = Field(foreign_key="game.id", index=True)
    seat_id: int = Field(foreign_key="seat.id")
    person_id: int | None = Field(default=None, foreign_key="person.id")
    name: str
    until: int
    """The number of events when the next holder took the seat."""
    ruled: bool = False
    """The last of those events is the host's ruling on it."""


class Note(SQLModel, table=True):
    """The reason for a ruling. It stands outside the chain, so that it can be erased."""

    game_id: int = Field(foreign_key="game.id", primary_key=True)
    seq: int = Field(primary_key=True)
    text: str


class Mail(SQLModel, table=True):
    """The inbox."""

    __table_args__ = (
        _partial_index("ix_mail_waiting", "status = 'waiting'", "id"),
        _partial_index("ix_mail_unpruned", "raw IS NOT NULL", "received_at"),
        Index("ix_mail_game", "game_id", "status"),
    )

    id: int = Field(default=None, primary_key=True)
    key: bytes = Field(unique=True)
    """The same for every copy of one mail."""
    received_at: datetime
    envelope_from: str | None = None
    sender: str | None = None
    message_id: str | None = None
    purpose: str = "reply"
    """reply, bounce, unsubscribe, probe or postmaster: which of our addresses it came to."""
    token: str | None = None
    game_id: int | None = Field(default=None, foreign_key="game.id")
    seat_id: int | None = Field(default=None, foreign_key="seat.id")
    person_id: int | None = Field(default=None, foreign_key="person.id")
    status: MailStatus = one_of(MailStatus, default=MailStatus.WAITING)
    outcome: str = ""
    """A `MailOutcome`, then ACCEPTED if the host had it run. Or the error it was dropped for."""
    error: str | None = None
    turn: int | None = None
    """The turn of the letter that it answers."""
    deadline: datetime | None = None
    """The deadline that that letter's turn had."""
    first_event: int | None = None
    last_event: int | None = None
    reading: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    """How each line was read: number, text, outcome, code, understood."""
    raw: bytes | None = None
    form: dict[str, Any] | None = Field(default=None, sa_column=Column(JSON(none_as_null=True)))
    """For orders from the web page: their salt, and what the page showed. See `core/forms.py`."""
    answer: str | None = None
    """For the same: the ref of the letter that answers them."""

    @property
    def accepted(self) -> bool:
        return self.outcome.endswith(ACCEPTED)

    def came_to(self, *outcomes: MailOutcome) -> bool:
        return self.outcome.removesuffix(ACCEPTED) in outcomes


class Letter(SQLModel, table=True):
    """The outbox. What a letter says is in Part, so that changing its status stays cheap."""

    __table_args__ = (
        _partial_index("ix_letter_queue", "status = 'queued'", "priority", "id"),
        _partial_index("ix_letter_lane", "status = 'queued'", "lane", "id"),
    )

    id: int = Field(default=None, primary_key=True)
    ref: str = Field(unique=True)
    """The first part of its tokens, and the key of its own Part."""
    message_id: str
    game_id: int | None = Field(default=None, foreign_key="game.id", index=True)
    seat_id: int | None = Field(default=None, foreign_key="seat.id")
    person_id: int | None = Field(default=None, foreign_key="person.id")
    recipient: str
    envelope_from: str
    kind: str
    subject: str
    created_at: datetime
    inline: str = ""
    attached: str = ""
    """Keys of Parts, with spaces between."""

    turn: int = 0
    turn_start: int = Field(default=0, sa_column_kwargs={"name": "stint"})
    deadline: datetime | None = None
    told_from: int | None = None
    """Where its story starts. Set only if a later letter may take its place."""
    told_to: int = 0
    calls_to_move: bool = False
    """The first letter of a turn or phase to tell its reader to move."""
    proposal: str | None = None
    confirms: bool = False
    asks_about: int | None = None
    """The mail whose address a `yes` in reply would make an alias."""
    answers_to: int | None = None
    """For a message: the number of the seat that a plain reply goes to, or an `Audience`."""
    campaign_id: int | None = None
    """The campaign that a reply is about, if the letter belongs to no game."""

    lane: str
    """Letters of one lane leave in order."""
    priority: int = 1
    status: LetterStatus = one_of(LetterStatus, default=LetterStatus.QUEUED)
    claimed_by: str | None = None
    attempts: int = 0
    next_try_at: datetime | None = None
    trouble: str | None = None
    detail: str = ""
    sent_at: datetime | None = Field(default=None, index=True)


class Part(SQLModel, table=True):
    """A letter's own headers and brief, a snapshot that letters share, or a file.

    Earlier releases stored the letter's body and pictures instead.
    """

    key: str = Field(primary_key=True)
    game_id: int | None = None
    created_at: datetime = Field(index=True)
    headers: bytes = b""
    data: bytes = Field(sa_type=PackedPart)


class Dispute(SQLModel, table=True):
    """A case that a player has opened for the host to settle."""

    id: int = Field(default=None, primary_key=True)
    game_id: int = Field(foreign_key="game.id", index=True)
    seat_id: int = Field(foreign_key="seat.id")
    turn: int
    length: int
    """The number of events when it was opened."""
    text: str
    opened_at: datetime
    hold_until: datetime | None = None
    resolved_at: datetime | None = None
    resolution: str | None = None


class Remark(SQLModel, table=True):
    """A player's message. It names people and not seats, since a seat can change hands."""

    id: int = Field(default=None, primary_key=True)
    game_id: int = Field(foreign_key="game.id", index=True)
    person_id: int = Field(foreign_key="person.id")
    name: str
    turn: int
    said_at: datetime = Field(index=True)
    private: bool
    text: str


class Recipient(SQLModel, table=True):
    """Someone to whom a private remark went."""

    remark_id: int = Field(foreign_key="remark.id", primary_key=True)
    person_id: int = Field(foreign_key="person.id", primary_key=True)
    name: str


# Spelt out, because a database uses a partial index only for the literal condition.
WAITING = text("mail.status = 'waiting'")
QUEUED = text("letter.status = 'queued'")

"""The tables of campaigns. A change here needs a migration in migrations/versions/.

People are named by id, except in Member.name and Member.formerly, and in what the host types:
Campaign.title and Adjustment.reason.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, UniqueConstraint
from sqlmodel import Field, SQLModel

import pbem.store.tables  # noqa: F401 (the naming convention, and the tables referred to)
from pbem.store.status_column import one_of
from pbem.store.statuses import CampaignStatus, Format, MemberStatus, Talk

FINAL_STEP = -1
"""The number of the step that has the terms of the final, if it has its own."""


class Campaign(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    name: str
    lower_name: str = Field(unique=True)
    status: CampaignStatus = one_of(CampaignStatus, default=CampaignStatus.INVITING)
    points: dict[str, Any] = Field(sa_type=JSON)
    rounds: int | None = None
    """With the final. None is for ever, or a knockout whose last round is yet to come."""
    break_seconds: int = 0
    created_at: datetime
    title: str | None = None
    public: bool = False
    """Anyone may see its web page, and those of its games."""
    starts_at: datetime | None = None
    """The host's date for the next round, until that round starts."""
    format: Format = one_of(Format, default=Format.LEAGUE)
    knockout_from: int | None = None
    """The first round that is only for those who qualify."""
    finalists: int | None = None
    """How many qualify for that round. None is everyone."""
    advance: int = 1
    """How many go through from each table of a knockout."""
    scoring: int = 1
    """The version of the ratings and tie-breaks, which a campaign keeps for life."""
    tables: dict[str, list[list[int]]] = Field(default_factory=dict, sa_type=JSON)
    """By round: the people whom the host has seated, or no tables to have them drawn."""
    byes: dict[str, list[int]] = Field(default_factory=dict, sa_type=JSON)
    """By round: the people who could have played, and had no seat."""

    round: int = 0
    """The latest to have started."""
    next_round_at: datetime | None = None
    tally: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    """A cache of the results added up, one entry a person."""
    edition: int = 0
    """Counts the changes to the standings."""
    wake_at: datetime | None = Field(default=None, index=True)
    error: str | None = None
    host_told: int = 0
    """The edition of the standings that the host has."""

    @property
    def heading(self) -> str:
        """What letters call it."""
        return self.title or self.name

    def is_knockout(self, number: int) -> bool:
        """Whether a round is only for those who qualify."""
        return self.knockout_from is not None and number >= self.knockout_from


class RotationStep(SQLModel, table=True):
    """The terms of one round in each cycle."""

    __tablename__ = "rotation_step"

    campaign_id: int = Field(foreign_key="campaign.id", primary_key=True)
    number: int = Field(primary_key=True)
    rules_name: str
    options: dict[str, Any] = Field(sa_type=JSON)
    map_digest: str = Field(foreign_key="map.digest")
    clock: dict[str, Any] = Field(sa_type=JSON)
    talk: Talk = one_of(Talk)


class Member(SQLModel, table=True):
    __table_args__ = (UniqueConstraint("campaign_id", "person_id"),)

    id: int = Field(default=None, primary_key=True)
    campaign_id: int = Field(foreign_key="campaign.id")
    person_id: int = Field(foreign_key="person.id", index=True)
    name: str
    status: MemberStatus = one_of(MemberStatus)
    agreed: bool = False
    chose_at: datetime | None = None
    """When they last asked to play."""
    told: int = 0
    """The edition of the standings that they have."""
    reported: MemberStatus = one_of(MemberStatus, default=MemberStatus.INVITED)
    """The status that the host knows of."""
    formerly: list[str] = Field(default_factory=list, sa_type=JSON)
    """Names and addresses that the host has corrected, which an erasure must still find."""


class Adjustment(SQLModel, table=True):
    """Points that the host has given or taken by hand."""

    id: int = Field(default=None, primary_key=True)
    campaign_id: int = Field(foreign_key="campaign.id", index=True)
    person_id: int = Field(foreign_key="person.id")
    points: float
    reason: str
    round: int
    made_at: datetime
    edition: int
    """The first edition of the standings that has it."""


class Fixture(SQLModel, table=True):
    """A game that belongs to a campaign."""

    game_id: int = Field(foreign_key="game.id", primary_key=True)
    campaign_id: int = Field(foreign_key="campaign.id", index=True)
    round: int
    seated: list[int] = Field(sa_type=JSON)
    """The people who began it, in seat order."""
    result: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    """A cache of each person's placing, worked out from the game."""
    counted: int = 0
    """The number of events behind the result, or 0 if there is none."""
    edition: int = 0
    """The edition of the standings in which the result last changed."""
    revised: bool = False
    """A ruling has changed or withdrawn an earlier result."""


class Departure(SQLModel, table=True):
    """Someone held a seat from one event up to another. The Seat row knows only its last holder."""

    id: int = Field(default=None, primary_key=True)
    game_id: int = Field(foreign_key="game.id", index=True)
    number: int
    person_id: int = Field(foreign_key="person.id")
    since: int
    until: int

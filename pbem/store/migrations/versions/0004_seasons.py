"""A campaign's title, start, format and chosen tables, points by hand, and news for the host."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        sa.Column("title", sa.String(), nullable=True),
        sa.Column("starts_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("format", sa.String(), nullable=False, server_default="league"),
        sa.Column("knockout_from", sa.Integer(), nullable=True),
        sa.Column("finalists", sa.Integer(), nullable=True),
        sa.Column("advance", sa.Integer(), nullable=False, server_default="1"),
        sa.Column("scoring", sa.Integer(), nullable=False, server_default="1"),
        sa.Column("tables", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("byes", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("host_told", sa.Integer(), nullable=False, server_default="0"),
    ):
        op.add_column("campaign", column)
    op.add_column(
        "member", sa.Column("reported", sa.String(), nullable=False, server_default="invited")
    )
    op.add_column("member", sa.Column("formerly", sa.JSON(), nullable=False, server_default="[]"))
    # What happened before the upgrade is no news.
    op.execute("UPDATE campaign SET host_told = edition")
    op.execute("UPDATE member SET reported = status")
    op.create_table(
        "adjustment",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("points", sa.Float(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name=op.f("fk_adjustment_campaign_id")
        ),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"], name=op.f("fk_adjustment_person_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_adjustment")),
    )
    op.create_index(op.f("ix_adjustment_campaign_id"), "adjustment", ["campaign_id"])

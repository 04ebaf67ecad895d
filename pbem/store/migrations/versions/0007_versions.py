"""A count of each game's changes, maps that are ready to draw, and an index of outages."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("game", sa.Column("version", sa.Integer(), nullable=False, server_default="0"))
    op.create_index("ix_outage_game", "outage", ["game_id", "end"])
    op.create_table(
        "prepared_map",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["digest"], ["map.digest"], name=op.f("fk_prepared_map_digest")),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_prepared_map")),
    )

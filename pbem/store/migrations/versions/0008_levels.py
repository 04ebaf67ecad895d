"""The level of each computer player."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("seat", sa.Column("level", sa.String(), nullable=False, server_default="normal"))

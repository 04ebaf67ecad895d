"""Signing in, public games and campaigns, and orders that came from the web page."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table in ("game", "campaign"):
        op.add_column(
            table, sa.Column("public", sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("mail", sa.Column("form", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("mail", sa.Column("answer", sa.String(), nullable=True))
    op.create_table(
        "login",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.LargeBinary(), nullable=False),
        sa.Column("leads_to", sa.String(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"], name=op.f("fk_login_person_id")),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_login")),
    )
    op.create_index(op.f("ix_login_person_id"), "login", ["person_id"])
    op.create_index(op.f("ix_login_expires_at"), "login", ["expires_at"])

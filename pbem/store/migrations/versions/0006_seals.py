"""Seals on times, names and reasons, and who held a seat before."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _refers(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=op.f(f"fk_{table}_{column}"))


def upgrade() -> None:
    op.add_column("game", sa.Column("sealed", sa.Boolean(), nullable=True))
    op.add_column("event", sa.Column("salt", sa.LargeBinary(), nullable=True))
    op.create_table(
        "seal",
        sa.Column("game_id", sa.Integer(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=True),
        _refers("seal", "game_id", "game.id"),
        sa.PrimaryKeyConstraint("game_id", "seq", "subject", name=op.f("pk_seal")),
    )
    holders = op.create_table(
        "former_holder",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("game_id", sa.Integer(), nullable=False),
        sa.Column("seat_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("until", sa.Integer(), nullable=False),
        sa.Column("ruled", sa.Boolean(), nullable=False),
        _refers("former_holder", "game_id", "game.id"),
        _refers("former_holder", "seat_id", "seat.id"),
        _refers("former_holder", "person_id", "person.id"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_former_holder")),
    )
    op.create_index(op.f("ix_former_holder_game_id"), "former_holder", ["game_id"])
    op.bulk_insert(holders, _earlier_holders(op.get_bind()))


def _earlier_holders(database: sa.Connection) -> list[dict[str, object]]:
    """Those who left a seat that has since changed hands. Only a person's own name was kept."""
    left = sa.text(
        "SELECT d.game_id, d.number, d.person_id, d.since, d.until, p.name, s.id AS seat_id,"
        " s.since AS taken FROM departure d JOIN person p ON p.id = d.person_id"
        " JOIN seat s ON s.game_id = d.game_id AND s.number = d.number ORDER BY d.id"
    )
    later = sa.text("SELECT seq, data FROM event WHERE game_id = :game AND seq >= :seq")
    departures, found = database.execute(left).all(), []
    for index, old in enumerate(departures):
        events = database.execute(later, {"game": old.game_id, "seq": old.until})
        replace = {"type": "ruling", "action": "replace", "seat": old.number}.items()
        rulings = [
            seq + 1
            for seq, data in events
            if b'"replace"' in bytes(data) and replace <= json.loads(bytes(data)).items()
        ]
        others = [n.since for n in departures[index + 1 :] if n.seat_id == old.seat_id]
        if starts := [n for n in (*rulings, *others, old.taken) if n >= old.until]:
            kept = {key: getattr(old, key) for key in ("game_id", "seat_id", "person_id", "name")}
            found.append(kept | {"until": min(starts), "ruled": min(starts) in rulings})
    return found

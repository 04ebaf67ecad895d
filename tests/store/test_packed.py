import json

from sqlalchemy import func
from sqlmodel import select

from pbem.store.tables import Part


def test_a_turns_letters_are_stored_small(game):
    with game.server.database.read() as session:
        rows = session.exec(select(Part, func.length(Part.data))).all()
    assert len(rows) == 4 and sum(stored for _, stored in rows) < 2_000
    assert all(json.loads(part.data) for part, _ in rows)

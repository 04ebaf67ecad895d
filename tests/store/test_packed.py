from sqlalchemy import func
from sqlmodel import select

from pbem.store.tables import Part


def test_bodies_are_stored_small_and_read_whole(game):
    with game.server.database.read() as session:
        rows = session.exec(select(Part, func.length(Part.data))).all()
    bodies = [(part.data, stored) for part, stored in rows if part.headers]
    assert len(bodies) == 3
    for body, stored in bodies:
        assert stored < len(body) / 3
        assert any(body in letter.raw for letter in game.letters)

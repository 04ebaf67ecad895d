import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event, update
from sqlmodel import SQLModel

from pbem.mail.verdict import Verdict
from pbem.service.upkeep import pruning
from pbem.service.upkeep.pruning import prune
from pbem.store.tables import Dispute, Letter, Mail, Mark, Outage, Part
from tests.support.campaigns import found, statuses
from tests.support.letters import compose
from tests.support.world import SENT, World, kinds, position

TURN = "place 8 Ukraine\nend"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(pruning, "BATCH", 3)


@pytest.fixture
def game(world):
    """Turns are long, so that time can pass with nobody missing one."""
    world.restart(keep_mail_days=2)
    world.create(position=position(), deadline="30d")
    return world


def change(world, table, **values):
    with world.server.database.write() as session:
        session.exec(update(table).values(**values))


def test_nothing_young_goes(game):
    game.send("Ada", TURN)
    game.wait("47h")
    assert not any(prune(game.server).values())


def test_old_mail_goes_but_still_counts_as_a_duplicate(game):
    raw = game.last("Ada").reply(TURN)
    game.deliver(raw)
    (before,) = game.rows(Mail)
    game.wait("2d")
    assert prune(game.server)["mails"] == 1
    assert game.rows(Mail)[0].model_dump() == before.model_dump() | {"raw": None, "reading": []}
    assert not game.receive(raw)
    assert not any(prune(game.server).values())


def test_the_present_turn_can_be_played_after_its_letter_is_pruned(game):
    old = game.last("Bob")
    game.send("Ada", TURN)
    game.wait("3d")
    prune(game.server)
    assert game.rows(Part) == []
    assert [letter.turn for letter in game.rows(Letter)] == [2, 2, 2]
    current = game.last("Bob")
    assert game.ask("Bob", "place 1 Siam", to=old).kind == "rejected"
    assert game.ask("Bob", "place 1 Siam", to=current).kind == "result"


def test_an_open_dispute_keeps_all_of_its_game_and_no_other(game):
    game.send("Bob", "dispute those dice")
    game.send("Ada", TURN)
    game.create("other", position=position(), deadline="30d")
    game.send("Ada", TURN)

    def kept(game_id):
        mails = [mail for mail in game.rows(Mail) if mail.raw]
        held = mails, game.rows(Letter), game.rows(Part)
        return [sum(row.game_id == game_id for row in rows) for rows in held]

    before = kept(1)
    game.wait("3d")
    prune(game.server)
    assert (kept(1), kept(2)) == (before, [0, 3, 0])
    change(game, Dispute, resolved_at=game.now)
    prune(game.server)
    assert kept(1) == [0, 3, 0]


@pytest.mark.parametrize("status", ["waiting", "parked"])
def test_unapplied_mail_stays_with_the_letter_that_it_answers(game, status):
    first = game.last("Cy")
    game.send("Ada", TURN)
    game.wait("3d")
    game.receive(first.reply("status"))
    change(game, Mail, status=status, received_at=game.rows(Mail)[0].received_at)
    prune(game.server)
    assert all(mail.raw for mail in game.rows(Mail))
    assert first.message_id in [letter.message_id for letter in game.rows(Letter)]


def test_an_unsent_letter_keeps_the_picture_that_it_shares(game):
    busy = Verdict("recipient", "452 later")
    game.relay = lambda parcel: busy if parcel.recipient.startswith("cy") else SENT
    game.send("Ada", TURN)
    game.wait("3d")
    prune(game.server)
    (unsent,) = (letter for letter in game.rows(Letter) if letter.status == "queued")
    assert not unsent.inline.startswith(unsent.ref)
    assert {part.key for part in game.rows(Part)} == {unsent.ref, unsent.inline}
    game.relay = lambda parcel: SENT
    assert kinds(game.wait("2h")) == {"cy": "status"}


def test_invitations_and_confirmations_can_still_be_answered(game):
    question = game.ask("Cy", "resign")
    game.send("Ada", TURN)
    game.create("later", ("Di", "Ed", "Flo"), invite=True)
    game.wait("6d")
    prune(game.server)
    game.send("Cy", "yes", to=question)
    game.send("Di", "yes")
    assert game.show()["players"][2]["role"] == "vacant"
    assert game.show("later")["players"][0]["joined"]


def test_invitations_to_two_campaigns_are_still_told_apart(game):
    found(game, name="first", invite=True)
    invitation = game.last("Ada")
    found(game, name="second", invite=True)
    game.wait("3d")
    prune(game.server)
    game.send("Ada", "join", to=invitation)
    assert [statuses(game, name)["Ada"] for name in ("first", "second")] == ["playing", "invited"]


def test_a_daily_limit_keeps_its_count(game):
    game.restart(keep_mail_days=0, relay={"host": "127.0.0.1", "daily_limit": 500})
    game.send("Ada", TURN)
    assert prune(game.server)["letters"] == 0
    game.wait("25h")
    assert prune(game.server)["letters"] == 3


def test_only_expired_caps_go(game):
    game.deliver(compose("help", From="nobody@players.test"))
    game.wait("2d")
    before = {mark.name for mark in game.rows(Mark)}
    prune(game.server)
    assert before - {mark.name for mark in game.rows(Mark)} == {"cap:strangers"}


def test_outages_go_once_the_turn_that_they_lengthened_is_over(game):
    game.outage("1h")
    game.outage("2h")
    game.wait("3d")
    assert prune(game.server)["outages"] == 0
    game.send("Ada", TURN)
    deadline = game.deadline()
    assert prune(game.server)["outages"] == 1
    game.outage("1h")
    assert len(game.rows(Outage)) == 2
    assert (game.deadline() - deadline).total_seconds() == 3600


def test_it_stops_when_told_to(game):
    game.send("Ada", TURN)
    game.wait("3d")
    assert sum(prune(game.server, carry_on=lambda: False).values()) == 1


@pytest.fixture
def on_sqlite(tmp_path):
    world = World(tmp_path, f"sqlite:///{tmp_path / 'own.db'}", keep_mail_days=0)
    world.create(players=("Ada", "Bob", "Cy", "Di", "Ed", "Flo"), rules="dealt")
    yield world
    world.server.close()


def test_a_pruned_turn_takes_under_10_kb_and_its_pages_are_used_again(on_sqlite):
    def size_after(turns):
        last = on_sqlite.show()["turn"] + turns
        while (shown := on_sqlite.show())["turn"] < last:
            on_sqlite.play(shown["to_move"][0])
            prune(on_sqlite.server)
        with closing(sqlite3.connect(on_sqlite.server.database.path)) as file:
            (pages,), (size,) = (
                file.execute(f"PRAGMA page_{n}").fetchone() for n in ("count", "size")
            )
        return pages * size

    before = size_after(4)
    assert size_after(18) - before < 18 * 10_000


def test_no_step_reads_all_of_history(on_sqlite):
    for _ in range(3):
        on_sqlite.play(on_sqlite.show()["to_move"][0])
    plans = set()

    @event.listens_for(on_sqlite.server.database.engine, "before_cursor_execute")
    def explain(connection, cursor, statement, values, context, many):
        if not many:
            plans.update(
                row[3] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", values)
            )

    assert prune(on_sqlite.server)["mails"] == 3
    scanned = {plan.split()[1] for plan in plans if plan.startswith("SCAN")}
    assert scanned & SQLModel.metadata.tables.keys() == {"dispute", "mark"}

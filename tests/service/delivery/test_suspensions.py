"""A relay that fails everyone suspends nobody, and the host can lift a suspension."""

import pytest

from pbem.mail.verdict import Verdict
from pbem.store.campaign_tables import Departure
from pbem.store.tables import Person
from tests.support import campaigns
from tests.support.bounces import bounce_of
from tests.support.desk import desk  # noqa: F401
from tests.support.letters import address_of
from tests.support.world import HOST, PLAYERS, SENT, kinds, position

NO_MAILBOX = Verdict("bad-mailbox", "550 5.1.1 No such recipient here", permanent=True)
BOB = address_of("Bob")
on_sqlite = pytest.mark.databases("sqlite")


def standings(world):
    return [person.status for person in world.rows(Person)]


def refusing(*addresses):
    return lambda letter: NO_MAILBOX if letter.recipient in addresses else SENT


def test_a_relay_that_refuses_everyone_suspends_nobody(world):
    world.relay = lambda letter: NO_MAILBOX
    world.create(invite=True)
    world.wait("1h")
    assert standings(world) == ["active"] * 3
    world.relay = lambda letter: SENT
    world.wait("2h")
    assert [world.last(name).kind for name in PLAYERS] == ["invitation"] * 3
    alerts = [letter.subject for letter in world.letters if letter.recipient == HOST]
    assert ["failed at once" in subject for subject in alerts] == [True]


@on_sqlite
def test_the_turn_waits_while_the_relay_refuses_everyone(game):
    game.wait("1m")
    game.relay = lambda letter: NO_MAILBOX
    game.send("Ada", "place all Ukraine; end")
    game.wait("30h")
    assert game.show()["to_move"] == ["Bob"]
    assert [person.bounces for person in game.rows(Person)] == [0, 0, 0]


@on_sqlite
def test_addresses_that_are_all_wrong_count_once_another_letter_leaves(world):
    world.relay = refusing(*map(address_of, PLAYERS))
    world.create(invite=True)
    world.wait("1m")
    assert standings(world) == ["suspended"] * 3


def test_when_every_invitation_comes_back_nobody_stays_suspended(world):
    letters = world.create(invite=True)
    for _ in range(2):
        for letter in letters:
            world.deliver(bounce_of(letter), "", letter.sender)
        assert standings(world) == ["active"] * 3
        world.wait("3h")
        again = [world.last(name) for name in PLAYERS]
        assert {letter.kind for letter in again} == {"invitation"}
        assert not set(again) & set(letters)
        letters = again
    for name in PLAYERS:
        world.send(name, "join")
    assert world.show()["status"] == "playing"


def test_a_lifted_suspension_gives_the_invitation_back(world, desk):  # noqa: F811
    world.relay = refusing(BOB)
    world.create(invite=True)
    assert f"Bob cannot be reached at {BOB}: it is suspended" in desk("game show friday")
    world.relay = refusing()
    assert "Bob gets mail again, and is back in friday." in desk(f"player unsuspend {BOB.upper()}")
    assert kinds(world.run()) == {"bob": "invitation"}
    for name in PLAYERS:
        world.send(name, "join")
    shown = desk("game show friday --json")
    assert (shown["status"], shown["unreachable"]) == ("playing", [])


@on_sqlite
def test_a_lifted_suspension_gives_the_seat_back(game, desk):  # noqa: F811
    for letter in [game.ask("Bob", "status") for _ in range(3)][::-1]:
        game.deliver(bounce_of(letter), "")
        assert desk("game show friday --json")["unreachable"][0]["name"] == "Bob"
        assert "Bob cannot be reached" in desk("game show friday")
    assert game.show()["players"][1]["role"] == "vacant"
    desk("player unsuspend --all")
    assert "bob" in kinds(game.run())
    assert kinds(game.send("Ada", "place all Ukraine; end"))["bob"] == "your-turn"
    assert game.rows(Departure) == []


@on_sqlite
def test_a_lifted_suspension_puts_a_member_back_on_the_roster(world, desk):  # noqa: F811
    world.relay = refusing(BOB)
    campaigns.found(world, invite=True)
    world.relay = refusing()
    desk(f"player unsuspend {BOB}")
    assert kinds(world.run()) == {"bob": "invitation"}
    world.send("Bob", "join")
    assert campaigns.statuses(world)["Bob"] == "playing"


@on_sqlite
def test_the_host_cannot_undo_an_unsubscription(world, desk):  # noqa: F811
    world.create(position=position())
    world.send("Bob", "unsubscribe")
    world.send("Bob", "yes")
    assert "Only they can undo that" in desk(f"player unsuspend {BOB}", status=1)
    assert "Nobody is suspended" in desk("player unsuspend --all")
    assert "is not suspended" in desk(f"player unsuspend {address_of('Ada')}", status=1)
    assert standings(world)[1] == "unsubscribed"
    assert "they have unsubscribed" in desk("game show friday")

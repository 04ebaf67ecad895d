"""Correcting a member's name or address, and erasing what that leaves behind."""

import json

import pytest

from pbem.mail.verdict import Verdict
from pbem.service.privacy.erasing import erase_person
from pbem.service.privacy.personal_data import export_person
from tests.support.campaigns import QUICK, THREES, column, draw, found, seated, shown, statuses
from tests.support.desk import desk  # noqa: F401
from tests.support.letters import address_of
from tests.support.stored import contents
from tests.support.world import SENT, kinds

# ruff: noqa: F811
pytestmark = pytest.mark.databases("sqlite")
NEW = "new@players.test"


def test_a_renamed_member_keeps_their_points(world, desk):
    found(world)
    draw(world, "league-1a")
    assert "called Bob already" in desk("campaign rename league Ada bob -y", status=1)
    assert "old name in league-2a" in desk("campaign rename league ada Zoë -y")
    assert world.run()[0].subject == "You are now called Zoë in league"
    assert column(world, "points")["Zoë"] == 4.33
    draw(world, "league-2a")
    assert "Zoë" in seated(world, "league-3a")


def test_remove_and_add_points_to_the_command_that_does_it(world, desk):
    found(world)
    desk("campaign remove league Ada")
    assert "pbem campaign address league" in desk(f"campaign add league Ada={NEW}", status=1)


def test_an_invitation_that_bounced_goes_to_the_corrected_address(world, desk):
    gone = Verdict("bad-mailbox", "550 5.1.1 no such user")
    world.relay = lambda parcel: gone if parcel.recipient == address_of("Cy") else SENT
    found(world, 3, invite=True)
    assert statuses(world)["Cy"] == "dropped"
    desk(f"campaign address league Cy {NEW} -y")
    assert kinds(world.run()) == {"new": "invitation"}
    world.send(NEW, "join")
    assert statuses(world)["Cy"] == "playing"


@pytest.mark.databases("sqlite", "postgres")
def test_a_game_under_way_follows_the_address_and_old_letters_are_void(world, desk):
    found(world)
    (mover,) = world.show("league-1a")["to_move"]
    old, before = world.last(mover), world.history(game="league-1a")
    own = next(t for t, h in world.show("league-1a")["territories"].items() if h["owner"] == mover)
    desk(f"campaign address league {mover} {NEW}", stdin="y\n")
    assert kinds(world.run()) == {"new": "your-turn"}
    world.send(mover, f"place all {own}\nend", old)
    assert world.history(game="league-1a") == before
    world.send(NEW, f"place all {own}\nend")
    assert world.show("league-1a")["to_move"] != [mover]


def test_an_invitation_to_another_of_our_players_leaves_their_games_alone(world, desk):
    world.create()
    found(world, 3, invite=True)
    wrong = world.last("Cy")
    desk(f"campaign address league Cy {NEW} -y")
    assert kinds(world.run()) == {"new": "invitation"}
    world.send("Cy", "join", wrong)
    assert statuses(world)["Cy"] == "invited"
    assert world.ask("Cy", "status", world.last("Cy", "friday")).game == "friday"


def test_an_address_cannot_take_over_a_person_or_undo_an_unsubscription(world, desk):
    found(world)
    world.send("Cy", "unsubscribe")
    world.send("Cy", "yes")
    before = shown(world)
    for words, error in {
        f"Cy {NEW}": "only they can undo",
        "Ada bob@players.test": "belongs to someone else",
        "Ada ADA@players.test": "already",
        "Ada nowhere": "not a mail address",
    }.items():
        assert error in desk(f"campaign address league {words} -y", status=1)
    assert (shown(world), world.run()) == (before, [])


def test_export_and_erasure_find_old_names_old_addresses_and_reasons(world, desk):
    found(world, 3, 'title = "The Quenby Cup"\n' + QUICK, invite=True)
    for name in ("Ada", "Bob"):
        world.send(name, "join")
    desk("campaign rename league Ada Quenby -y")
    desk("campaign address league Quenby lindqvist@players.test -y")
    desk("campaign announce league 'Write to Quenby at lindqvist@players.test' -y")
    desk("campaign points league Bob 1 --reason 'Helped Quenby.' -y")
    desk("campaign points league Quenby -1 --reason 'Ate the marzipan.' -y")
    desk("campaign rename league Quenby Zeppelin -y")
    desk(f"campaign address league Zeppelin {NEW} -y")
    world.run()
    held = export_person(world.server, NEW)
    assert [one["reason"] for one in held["adjustment"]] == ["Ate the marzipan.", "Helped Quenby."]
    assert "lindqvist@players.test" in json.dumps(held["member"])
    erase_person(world.server, NEW)
    world.run()
    stored = repr(contents(world.server.database)).lower()
    assert [w for w in ("quenby", "lindqvist", "zeppelin", "marzipan", NEW) if w in stored] == []
    assert column(world, "points") == {"Bob": 1, "Former player 1": -1}


def test_erasure_reaches_the_standings_in_letters_from_other_tables(world, desk):
    found(world, 6, THREES)
    name = seated(world, "league-1a")[0]
    desk(f"campaign rename league {name} Quenby -y")
    desk("campaign points league Quenby -1 --reason 'Ate the marzipan.' -y")
    assert draw(world, "league-1b")[0].says("Quenby, -1: Ate the marzipan.")
    erase_person(world.server, address_of(name))
    stored = repr(contents(world.server.database)).lower()
    assert "quenby" not in stored and "marzipan" not in stored

"""Consent, and coming and going between rounds."""

import pytest
from sqlmodel import delete

from pbem.errors import UserError
from pbem.mail.verdict import Verdict
from pbem.service.campaign_hosting import changing
from pbem.service.campaigns.members import add_members, remove_member
from pbem.service.privacy.erasing import erase_person
from pbem.store.tables import Letter
from tests.support.campaigns import QUICK, THREES, draw, found, seated, shown, statuses
from tests.support.letters import address_of, compose
from tests.support.world import HOST, SENT, kinds


def add(world, name, invite=True):
    with changing(world.server, "league") as (work, campaign):
        add_members(work, campaign, [(name, address_of(name))], invite)
    return world.run()


def remove(world, name):
    with changing(world.server, "league") as (work, campaign):
        remove_member(work, campaign, name)
    return world.run()


def test_the_first_round_starts_when_all_have_answered(world):
    assert set(kinds(found(world, 4, invite=True)).values()) == {"invitation"}
    assert world.ask("Ada", "join").says("Round 1 starts when all have answered")
    world.send("Bob", "yes")
    world.send("Cy", "Sure, count me in!")
    assert shown(world)["games"] == []
    world.send("Dee", "decline")
    assert sorted(seated(world, "league-1a")) == ["Ada", "Bob", "Cy"]
    assert world.last("Ada").says("This is round 1 in the campaign league")
    draw(world, "league-1a")
    assert [letter.kind for letter in world.to("Dee")] == ["invitation", "info"]


def test_silence_delays_it_a_week_and_a_late_answer_counts_for_the_next_round(world):
    found(world, 3, QUICK + 'deadline = "30d"', invite=True)
    world.send("Ada", "join")
    world.send("Bob", "join")
    assert world.wait("6d23h") == []
    assert set(kinds(world.wait("1h"))) == {"ada", "bob", "host"}
    draw(world, "league-1a")
    assert len(world.to("Cy")) == 1
    with world.server.database.write() as session:
        session.exec(delete(Letter).where(Letter.kind == "invitation"))
    assert world.ask("Cy", "join").says("Still being played: league-2a")
    draw(world, "league-2a")
    assert "Cy" in seated(world, "league-3a")


def test_an_invitation_that_bounces_is_not_waited_for(world):
    gone = Verdict("bad-mailbox", "550 5.1.1 no such user")
    world.relay = lambda parcel: gone if parcel.recipient == address_of("Cy") else SENT
    found(world, 3, invite=True)
    world.send("Ada", "join")
    world.send("Bob", "join")
    assert (shown(world)["status"], statuses(world)["Cy"]) == ("playing", "dropped")


def test_nobody_is_invited_twice(world):
    found(world, 3, invite=True)
    world.send("Bob", "decline")
    for name in ("Ada", "Bob"):
        with pytest.raises(UserError, match="--no-invite"):
            add(world, name)
    assert remove(world, "cy@players.test") + add(world, "Cy") == []
    assert world.ask("Cy", "standings").says("To accept your invitation")
    assert kinds(add(world, "Dee")) == {"dee": "invitation"}


def test_it_waits_for_enough_players_and_tells_the_host(world):
    found(world, 3, THREES)
    assert world.ask("Cy", "sit out").says("You keep your seat in league-1a")
    draw(world, "league-1a")
    assert world.last(HOST).subject == "The campaign league waits for 1 more player"
    assert world.last("Ada").says("Round 2 waits for 1 more player")
    assert world.wait("100d") == []
    world.send("Cy", "sit in")
    assert shown(world)["open_games"] == ["league-2a"]


def test_leaving_and_removal_keep_the_results_and_stop_the_news(world):
    found(world, 4)
    world.send("Cy", "leave campaign")
    assert remove(world, "dee")[0].says("taken you off the roster")
    assert world.ask("Dee", "sit in").kind == "rejected"
    draw(world, "league-1a")
    assert set(kinds(draw(world, "league-2a")[:2])) == {"ada", "bob"}
    assert [world.last(name).kind for name in ("Cy", "Dee")] == ["game-over"] * 2
    assert {row["name"]: row["games"] for row in shown(world)["standings"]} == {
        "Ada": 2,
        "Bob": 2,
        "Cy": 1,
        "Dee": 1,
    }


def test_turning_mail_back_on_does_not_put_someone_at_a_table(world):
    found(world, 3)
    world.send("Cy", "unsubscribe")
    world.send("Cy", "yes")
    world.deliver(compose("join", From=address_of("Cy")))
    world.send("Cy", "yes")
    for name in ("Ada", "Bob"):
        world.send(name, "vote draw")
    assert sorted(seated(world, "league-2a")) == ["Ada", "Bob"]
    world.send("Cy", "sit in")
    assert statuses(world)["Cy"] == "playing"


def test_an_erased_member_leaves_points_but_no_name(world):
    found(world, 4)
    draw(world, "league-1a")
    erase_person(world.server, address_of("Dee"))
    world.run()
    assert "dee" not in str(shown(world)).lower()
    assert [row["points"] for row in shown(world)["standings"]] == [4.33] * 4
    assert "Dee" not in world.ask("Ada", "standings").text


def test_an_order_is_for_the_campaign_of_the_letter_that_it_answers(world):
    found(world, 3)
    found(world, 3, name="cup")
    world.create()
    world.send("Ada", "sit out", world.last("Ada", "cup-1a"))
    assert (statuses(world)["Ada"], statuses(world, "cup")["Ada"]) == ("playing", "sitting-out")
    elsewhere = world.last("Ada", "friday")
    assert world.ask("Ada", "sit in", elsewhere).says("It could be cup or league")
    answer = world.ask("Ada", "standings", elsewhere)
    assert answer.says("The standings of cup") and answer.says("The standings of league")


@pytest.mark.parametrize("order", ["standings", "sit out", "sit in", "leave campaign"])
def test_outside_any_campaign(game, order):
    assert game.ask("Bob", order).says("You are not in a campaign")

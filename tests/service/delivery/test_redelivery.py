"""A your-turn letter that the relay took, and that then came back."""

from datetime import timedelta

import pytest

from pbem.service.delivery import outbox
from pbem.service.incoming import intake
from pbem.store.tables import Letter
from tests.support.bounces import bounce_of, limit_notice
from tests.support.world import HOST, SENT, kinds, position

HOUR = timedelta(hours=1)


def calls(world, name="Ada"):
    return [letter for letter in world.to(name) if letter.kind == "your-turn"]


def spend_the_limit(world, hours):
    """Gmail takes every letter for that long, delivers none, and answers each with its notice."""
    lifted = world.now + hours * HOUR

    def gmail(parcel):
        if world.now < lifted:
            world.receive(limit_notice(parcel), "")
        else:
            delivered.append(parcel)
        return SENT

    delivered, world.relay = [], gmail
    return delivered


def test_it_is_sent_again_and_earns_its_time_back(game):
    letter, deadline = game.last("Ada"), game.deadline()
    game.wait("5h")
    game.deliver(bounce_of(letter, "4.4.7"), "")
    assert game.deadline() == deadline + 5 * HOUR
    assert game.last(HOST).says("Ada will be sent that letter again")
    _, copy, news = game.to("Ada")
    assert copy.text == letter.text and copy.message_id != letter.message_id
    assert news.says("The deadline is now")
    assert game.deliver(bounce_of(letter, "4.4.7"), "") == []
    assert kinds(game.send("Ada", "place all Ukraine; end", copy))["bob"] == "your-turn"


@pytest.mark.parametrize(
    ("status", "action"), [("5.2.2", "failed"), ("5.1.1", "failed"), ("4.4.1", "delayed")]
)
def test_the_readers_own_trouble_and_a_mere_delay_earn_nothing(game, status, action):
    deadline = game.deadline()
    game.wait("5h")
    told = game.deliver(bounce_of(game.last("Ada"), status, action=action), "")
    assert kinds(told) == ({"host": "alert"} if action == "failed" else {})
    assert game.deadline() == deadline


@pytest.mark.parametrize("plus_addressing", [True, False])
def test_the_turn_outlasts_gmails_limit(world, plus_addressing):
    world.restart(plus_addressing=plus_addressing)
    delivered = spend_the_limit(world, 24)
    world.create(position=position())
    world.wait("26h")
    assert world.show()["to_move"] == ["Ada"]  # a turn is 24 hours
    world.wait("10m")
    assert [n.recipient for n in delivered if n.kind == "your-turn"] == ["ada@players.test"]
    assert world.deadline() == world.now + 24 * HOUR
    world.wait("2h")
    assert any(n.recipient == HOST and n.says("sending limit") for n in delivered)


def test_a_limit_that_never_lifts_ends_in_no_loop(world):
    spend_the_limit(world, 1000)
    world.create(position=position())
    world.wait("52h")
    assert len(calls(world)) == 6 and world.show()["to_move"] == ["Bob"]
    assert len(world.letters) < 70


def test_a_block_is_tried_twice_more_also_if_only_references_come_back(game):
    deadline = game.deadline()
    for _ in range(5):
        game.wait("1h")
        returned = f"References: {calls(game)[-1].message['References']}"
        game.deliver(bounce_of(calls(game)[-1], "5.7.1", returned), "")
    assert len(calls(game)) == 3 and game.deadline() == deadline + 3 * HOUR
    assert game.last(HOST).says("Ada has not been told to move")


def test_a_waiting_letter_holds_up_no_other_and_ends_with_its_turn(game):
    for _ in range(2):
        game.deliver(limit_notice(calls(game)[-1]), "")
    assert kinds(game.send("Ada", "place all Ukraine; end"))["ada"] == "status"
    deadline = game.deadline()
    assert game.wait("1h") == [] and game.deadline() == deadline


def test_a_bounce_after_the_turn_has_expired_is_reported_as_such(game):
    letter = game.last("Ada")
    game.wait("26h")
    deadline = game.deadline()
    (alert,) = game.deliver(bounce_of(letter, "4.4.7"), "")
    assert alert.says("the turn is over") and game.deadline() == deadline


def test_a_letter_whose_token_was_revoked_is_written_afresh(game):
    letter = game.last("Ada")
    game.send("Ada", "revoke")
    game.deliver(bounce_of(letter, "4.4.7"), "")
    assert kinds(game.send("Ada", "place all Ukraine; end", calls(game)[1]))["bob"] == "your-turn"


def test_a_bounce_may_be_quicker_than_the_senders_commit(game):
    game.receive(game.last("Ada").reply("place all Ukraine; end"))
    intake.apply_waiting_mail(game.server)
    parcels = outbox.exchange(game.server, "test", [], 10)
    (bobs,) = (game.write(p) for p in parcels if "bob" in p.recipient)
    game.receive(limit_notice(bobs), "")
    intake.apply_waiting_mail(game.server)
    outbox.exchange(game.server, "test", [(parcel, SENT) for parcel in parcels], 0)
    assert kinds(game.run()) == {"bob": "your-turn", "host": "alert"}
    assert sum(letter.detail.startswith("came back") for letter in game.rows(Letter)) == 1


def test_with_turns_together_overlaps_count_once_and_a_plan_needs_no_letter(world):
    world.create(position=position(), rules="together")
    letters, deadline = [world.last(name) for name in ("Ada", "Bob", "Cy")], world.deadline()
    world.play("Ada")
    world.wait("5h")
    for letter in letters:
        world.deliver(bounce_of(letter, "4.4.7"), "")
    assert [len(calls(world, name)) for name in ("Ada", "Bob", "Cy")] == [1, 2, 2]
    assert world.deadline() == deadline + 5 * HOUR


def test_an_invitation_that_met_the_limit_is_sent_again(world):
    delivered = spend_the_limit(world, 1)
    world.create(invite=True)
    world.wait("30h")
    assert sorted(n.recipient[0] for n in delivered if n.kind == "invitation") == ["a", "b", "c"]

"""Bounces: which letter, whose fault, and who is told."""

import re

import pytest

from pbem.mail.verdict import Verdict
from pbem.store.tables import Person
from tests.support.bounces import bounce_of
from tests.support.world import HOST, SENT, kinds, position


def three_letters(game):
    game.send("Bob", "status")
    game.send("Bob", "status")
    return game.to("Bob")


def in_force(game):
    return game.rows(Person)[1].status


@pytest.mark.parametrize("tie", ["bounce address", "returned headers"])
def test_an_address_that_keeps_bouncing_is_suspended_and_all_are_told(game, tie):
    for letter in three_letters(game):
        assert in_force(game) == "active"
        if tie == "bounce address":
            told = game.deliver(bounce_of(letter, returned=""), "", letter.sender)
        else:
            told = game.deliver(bounce_of(letter), "")
    assert in_force(game) == "suspended"
    assert {letter.recipient for letter in told} == {HOST, "ada@players.test", "cy@players.test"}
    assert set(kinds(game.send("Ada", "place all Ukraine; end"))) == {"ada", "cy"}
    assert game.show()["to_move"] == ["Cy"]


def test_a_bounce_cannot_be_faked(game):
    for letter in three_letters(game):
        guessed = re.sub(r"[a-z2-7]{21}@", "a" * 21 + "@", letter.sender)
        returned = f"Message-ID: <{guessed.partition('-')[2]}>\r\nTo: {letter.recipient}"
        assert game.deliver(bounce_of(letter, returned=returned), "", guessed) == []
    assert game.rows(Person)[1].bounces == 0


def test_one_letter_counts_once_and_a_full_mailbox_not_at_all(game):
    letters = three_letters(game)
    for number in range(3):
        game.deliver(bounce_of(letters[0]).replace(b"bounces.test", b"%d.test" % number), "")
        game.deliver(bounce_of(letters[number], "5.2.2"), "")
    assert game.rows(Person)[1].bounces == 1


def test_the_relays_own_refusal_of_a_mailbox_counts(world):
    gone = Verdict("bad-mailbox", "550 5.1.1 no such user")
    world.relay = lambda parcel: gone if parcel.recipient.startswith("bob") else SENT
    world.create(position=position())
    world.send("Ada", "place all Ukraine; end")
    world.wait("20h")
    assert in_force(world) == "suspended" and world.show()["to_move"] == ["Cy"]


def test_an_auto_reply_to_the_bounce_address_does_nothing(game):
    letter = game.last("Ada")
    assert game.send("Ada", "place 1 Ukraine", To=letter.sender) == []


@pytest.mark.parametrize(
    ("status", "diagnostic", "counted", "says"),
    [
        ("5.4.1", "550 5.4.1 Recipient address rejected: Access denied.", 1, "no such mailbox"),
        ("5.1.1", "554 5.7.1 Your server is on a blacklist", 0, "blocks this server"),
        ("4.4.1", "connect to players.test: Connection timed out", 0, "relay gave up"),
        ("4.2.2", "452 4.2.2 Over quota", 0, "full mailbox"),
        ("5.0.0", "554 No \x1b[2J", 0, "no cause"),
    ],
)
def test_the_host_hears_of_any_final_failure_for_each_reader(
    game, status, diagnostic, counted, says
):
    for name in ("Bob", "Cy"):
        letter = game.last(name)
        diagnostic += f" for {letter.sender}"
        (alert,) = game.deliver(bounce_of(letter, status, diagnostic=diagnostic), "")
        assert alert.recipient == HOST and alert.says(says) and alert.says(letter.recipient)
        assert letter.sender not in alert.text and "\x1b" not in alert.text
    assert [person.bounces for person in game.rows(Person)] == [0, counted, counted]


@pytest.mark.parametrize("kept", ["References", "X-Microsoft-Original-Message-ID"])
def test_a_bounce_is_known_although_the_provider_rewrote_the_message_id(world, kept):
    world.restart(plus_addressing=False)
    world.create(position=position())
    for letter in three_letters(world):
        ids = letter.message[kept.replace("X-Microsoft-Original-", "")].split()
        returned = f"Message-ID: <AM0PR01MB@outlook.test>\r\n{kept}:\r\n " + "\r\n ".join(ids)
        world.deliver(bounce_of(letter, returned=returned), "")
    assert in_force(world) == "suspended"


def test_a_bounce_is_known_although_the_relay_took_only_the_plain_sender(game):
    for letter in three_letters(game):
        game.deliver(bounce_of(letter), "", "risk@example.org")
    assert in_force(game) == "suspended"


def test_no_public_bounce_or_auto_reply_is_answered(game, samples):
    paths = [*samples.glob("mail/bounces/*/*.eml"), *samples.glob("mail/autoreplies/*/*.eml")]
    assert len(paths) > 100
    for path in paths:
        raw = re.sub(rb"(?im)^From: .*", b"From: ada@players.test", path.read_bytes(), count=1)
        sender = "" if "bounces" in path.parts else "ada@players.test"
        letters = game.deliver(raw, sender, game.last("Ada").reply_to)
        assert {letter.recipient for letter in letters} <= {HOST}, path.name

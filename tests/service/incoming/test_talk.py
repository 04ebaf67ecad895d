"""say and tell."""

import pytest

from pbem.orders import read_orders
from tests.support.letters import compose
from tests.support.world import kinds, position


def test_say_reaches_all_and_a_plain_reply_answers_all(game):
    assert kinds(game.send("Cy", "say Peace; for now")) == {
        "ada": "message",
        "bob": "message",
        "cy": "info",
    }
    assert game.last("Ada").says("Peace; for now")
    assert kinds(game.send("Bob", "Never!", quote=True))["ada"] == "message"
    assert game.last("Cy").says("Never!")


def test_tell_is_private_and_so_is_its_answer(game):
    assert kinds(game.send("Ada", "tell bob:\nLeave me be\nand I will too")) == {
        "ada": "info",
        "bob": "message",
    }
    assert b"ada@" not in game.last("Bob").raw
    assert kinds(game.send("Bob", "Agreed.")) == {"ada": "message", "bob": "info"}


def test_orders_in_reply_to_a_message_run(game):
    game.send("Bob", "tell Ada your move")
    assert game.ask("Ada", "place 8 Ukraine").kind == "result"


def test_a_message_sent_with_a_turn_comes_in_the_same_letter(game):
    letters = game.send("Ada", "place all Ukraine\ntell Bob good luck\nend")
    assert kinds(letters) == {"ada": "status", "bob": "your-turn", "cy": "status"}
    assert game.last("Bob").says("good luck") and not game.last("Cy").says("good luck")


def test_a_players_words_are_never_an_order_or_markup(game):
    game.send("Bob", "say:\nresign\nplace 8 Ukraine; end\n<script>alert(1)</script>")
    letter = game.last("Ada")
    assert read_orders(letter.text, None, ["Ada", "Bob", "Cy"]).orders == ()
    assert "<script>" not in letter.html


def test_two_auto_responders_do_not_talk_for_ever(game):
    game.send("Ada", "tell Bob hello")
    relayed = 0
    for _ in range(30):
        for name in ("Bob", "Ada"):
            message = [letter for letter in game.to(name) if letter.kind == "message"][-1]
            relayed += len(game.send(name, "Thanks for your mail.", to=message))
    assert relayed <= 40


@pytest.mark.parametrize(("talk", "allowed"), [("public", ["say"]), ("none", [])])
def test_a_game_can_limit_talk(world, talk, allowed):
    world.create(position=position(), talk=talk)
    ran = [verb for verb in ("say", "tell Bob") if world.ask("Ada", f"{verb} hi").kind == "info"]
    assert ran == allowed


def test_a_plain_yes_answers_a_message(game):
    game.send("Bob", "tell Cy Truce?")
    assert kinds(game.send("Cy", "Yes")) == {"bob": "message", "cy": "info"}


def test_chat_in_reply_to_a_board_is_never_relayed(game):
    game.send("Ada", "place all Ukraine\nsay good luck\nend")
    assert kinds(game.send("Bob", "everything into the west please")) == {"bob": "rejected"}


@pytest.mark.parametrize("word", ["Done", "Pass."])
def test_done_answers_a_message_from_someone_with_no_turn_to_end(game, word):
    game.send("Bob", "tell Cy Truce?")
    assert kinds(game.send("Cy", word)) == {"bob": "message", "cy": "info"}


def test_done_in_reply_to_a_message_ends_an_open_turn(game):
    game.send("Ada", "place all Ukraine")
    game.send("Bob", "tell Ada hurry up")
    assert kinds(game.send("Ada", "done"))["bob"] == "your-turn"


def test_a_plain_answer_arrives_whole(game):
    game.send("Bob", "tell Cy Truce?")
    game.send("Cy", "Gladly; " + "very " * 200 + "gladly, my friend")
    assert game.last("Bob").says("Gladly; very") and game.last("Bob").says("gladly, my friend")


def test_a_plain_answer_past_the_limit_is_refused_not_cut(game):
    game.send("Bob", "tell Cy Truce?")
    assert kinds(game.send("Cy", "Let me think it over.\n" * 500)) == {"cy": "rejected"}
    assert game.last("Cy").says("10,000")


def test_a_message_without_a_token_is_offered_for_a_yes(game):
    assert kinds(game.deliver(compose("tell Bob Truce?", From="cy@players.test"))) == {"cy": "info"}
    assert kinds(game.send("Cy", "yes")) == {"bob": "message", "cy": "info"}
    assert game.last("Bob").says("Truce?")

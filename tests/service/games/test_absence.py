"""Nobody's absence kills a game: queued orders, stand-ins, computer players and votes."""

import pytest

from tests.support.world import HOST, kinds, position

HOME = {"Ada": "Ukraine", "Bob": "China", "Cy": "Peru"}


def pass_turn(world, *names):
    for name in names:
        letters = world.send(name, f"place all {HOME[name]}; end")
    return letters


def roles(world):
    return [player["role"] for player in world.show()["players"]]


def test_queued_orders_chain_and_are_reported_together(game):
    assert kinds(game.send("Bob", "queue\nplace all China\nend")) == {"bob": "info"}
    game.send("Cy", "queue; place all Peru; end")
    letters = pass_turn(game, "Ada")
    assert kinds(letters) == {"ada": "your-turn", "bob": "status", "cy": "status"}
    assert game.show()["turn"] == 4 and game.last("Bob").says("queued orders ran")


def test_queued_orders_that_no_longer_fit_run_nothing(game):
    game.send("Bob", "queue\nplace 1 China\nplace all Ural\nend")
    assert kinds(game.send("Ada", "place all Ukraine; attack Ural; end"))["bob"] == "your-turn"
    assert game.last("Bob").says("no longer fit")
    assert (game.show()["to_move"], game.show()["territories"]["China"]["armies"]) == (["Bob"], 1)


def test_a_queue_with_a_typo_is_corrected_and_can_be_cleared(game):
    assert game.ask("Bob", "queue\nplace all Chinna\nend").kind == "rejected"
    assert game.ask("Bob", "yes").says("are queued")
    game.send("Bob", "queue clear")
    pass_turn(game, "Ada")
    assert game.show()["to_move"] == ["Bob"]


def test_a_queue_that_comes_in_ones_own_turn_is_offered_for_now(game):
    assert game.ask("Ada", "queue\nplace all Ukraine\nend").kind == "rejected"
    game.send("Ada", "yes")
    assert game.show()["turn"] == 2


def test_two_missed_turns_in_a_row_bring_a_stand_in_until_the_player_replies(game):
    for expected in ("player", "stand-in"):
        game.wait("25h")
        assert roles(game)[0] == expected
        pass_turn(game, "Bob", "Cy")
    assert (game.show()["turn"], game.show()["to_move"]) == (8, ["Bob"])
    assert not game.history("roll") and game.show()["players"][0]["cards"] == []
    assert game.ask("Ada", "Sorry, I am here again").says("seat is yours again")
    pass_turn(game, "Bob", "Cy")
    assert game.show()["to_move"] == ["Ada"]


def test_four_missed_turns_in_all_bring_a_stand_in(game):
    for _ in range(3):
        game.wait("25h")
        pass_turn(game, "Bob", "Cy", "Ada", "Bob", "Cy")
    assert roles(game)[0] == "player"
    game.wait("25h")
    assert roles(game)[0] == "stand-in"


def test_a_resigned_seat_is_not_kept(game):
    game.send("Ada", "resign")
    assert kinds(game.send("Ada", "yes")) | {"ada": ""} == {
        "ada": "",
        "bob": "your-turn",
        "cy": "status",
        "host": "alert",
    }
    assert game.last(HOST).says("pbem game replace friday")
    assert game.ask("Ada", "back").kind == "rejected"
    assert roles(game)[0] == "vacant"


def test_a_game_that_everyone_has_left_rests_and_can_be_woken(game):
    game.wait("7d")
    assert (game.show()["status"], game.show()["paused_by"]) == ("paused", "rest")
    assert game.wait("10d") == []
    game.send("Bob", "status")
    assert (game.show()["status"], game.show()["to_move"]) == ("playing", ["Bob"])


def test_a_game_at_rest_ends_without_more_mail(game):
    game.wait("7d")
    assert game.wait("30d") == []
    assert (game.show()["status"], game.show()["winner"]) == ("finished", None)


def test_a_game_ends_when_its_last_person_resigns(world):
    world.create(players=["Ada"], bots=["Hal", "Eve"])
    world.send("Ada", "resign")
    assert world.ask("Ada", "yes").kind == "game-over"
    assert world.show()["ending"] == "abandoned"


def test_computer_players_turns_come_in_one_letter(world):
    world.create(players=["Ada"], bots=["Bob", "Cy"], position=position())
    assert kinds(pass_turn(world, "Ada")) == {"ada": "your-turn"}
    assert world.show()["turn"] == 4 and world.history("roll")


def test_a_draw_needs_everyone_and_a_no_clears_the_votes(game):
    assert set(kinds(game.send("Ada", "vote draw"))) == {"ada", "bob", "cy"}
    game.send("Bob", "vote no")
    game.send("Bob", "vote draw")
    game.send("Cy", "vote draw")
    assert game.show()["status"] == "playing"
    assert set(kinds(game.send("Ada", "vote draw")).values()) == {"game-over"}
    assert (game.show()["winner"], game.show()["winners"]) == (None, ["Ada", "Bob", "Cy"])


def test_an_old_vote_lapses(world):
    world.create(position=position(), deadline="30d")
    world.send("Ada", "vote draw")
    world.wait("8d")
    world.send("Bob", "vote draw")
    world.send("Cy", "vote draw")
    assert world.show()["status"] == "playing"


@pytest.mark.parametrize("choice", ["mine", "daily"])
def test_fewer_letters_lose_none_of_the_story(game, choice):
    game.send("Cy", f"set mail {choice}")
    assert "cy" not in kinds(game.send("Ada", "place all Ukraine; attack Ural; end"))
    digests = [letter.kind for letter in game.wait("24h") if letter.recipient.startswith("cy")]
    assert digests == (["digest"] if choice == "daily" else [])
    assert kinds(pass_turn(game, "Bob"))["cy"] == "your-turn"
    key = game.history("reveal")[0]["key"]
    assert sum(key in letter.text for letter in game.to("Cy")) == 1

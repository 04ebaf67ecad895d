from datetime import timedelta

import pytest

from tests.support.world import kinds, position

# test_hearing.py makes each ruling on both databases.
pytestmark = pytest.mark.databases("sqlite")

TURN = "place 8 Ukraine\nend"


def roles(world):
    return [(player["name"], player["role"]) for player in world.show()["players"]]


def test_replace_voids_the_old_players_tokens(game, desk):
    old = game.last("Ada")
    game.wait("20h")
    desk.rule("game replace friday Ada Dan=dan@players.test --no-invite")
    farewell = game.last("Ada")
    assert farewell.game == "friday" and farewell.says("taken you out of friday")
    assert game.deadline() == game.now + timedelta(days=1)
    for letter in (old, farewell):
        game.send("Ada", TURN, to=letter)
    assert game.show()["to_move"] == ["Dan"]
    game.send("Dan", TURN)
    assert game.show()["to_move"] == ["Bob"]


def test_a_newcomer_is_invited_and_sees_no_hand_until_joining(game, desk):
    assert "already plays as Cy" in desk.refuses("game replace friday Bob Dan=cy@players.test")
    assert kinds(desk.rule("game replace friday Bob Dan=dan@players.test"))["dan"] == "invitation"
    assert roles(game)[1] == ("Dan", "stand-in") and not game.last("Dan").says("Your cards")
    game.send("Dan", "join")
    assert roles(game)[1] == ("Dan", "player")


def test_a_bot_takes_a_seat_and_a_person_takes_it_back(world, desk):
    game = world
    game.create(position=position(Ukraine=("Ada", 1)))
    desk.rule("game replace friday Ada --bot Hal")
    assert (roles(game)[0], game.show()["to_move"]) == (("Hal", "bot"), ["Bob"])
    assert "already has a Hal" in desk.refuses("game replace friday Bob --bot Hal")
    desk.rule("game replace friday Cy --bot")
    assert "last person" in desk.refuses("game replace friday Bob --bot")
    assert "last person" in desk.refuses("game eject friday Bob")
    desk.rule("game replace friday Hal Ada=ada@players.test --no-invite")
    assert roles(game) == [("Ada", "player"), ("Bob", "player"), ("Cy", "bot")]
    desk("game replace friday Bob --reason x", status=2)


def test_seats_change_while_inviting(world, desk):
    world.create(invite=True)
    world.send("Ada", "join")
    world.send("Bob", "join")
    desk.rule("game eject friday Bob")
    for letter in world.to("Bob"):
        world.send("Bob", "join", to=letter)
    assert roles(world)[1] == ("Bob", "vacant")
    desk.rule("game replace friday Bob Dan=dan@players.test")
    desk.rule("game replace friday Cy --bot Hal")
    assert kinds(world.send("Dan", "join")) == {"ada": "your-turn", "dan": "your-turn"}
    desk.rule("game rollback friday --to-turn 0")


def test_an_ejected_player_is_told_once_and_plays_no_more(game, desk):
    old = game.last("Ada")
    letters = desk.rule("game eject friday Ada")
    assert kinds(letters) == dict.fromkeys(("ada", "bob", "cy"), "ruling")
    assert (roles(game)[0], game.show()["to_move"]) == (("Ada", "vacant"), ["Bob"])
    game.send("Ada", "back", to=old)
    assert roles(game)[0] == ("Ada", "vacant")
    assert "left already" in desk.refuses("game eject friday Ada")


def test_a_spectator_can_be_ejected(world, desk):
    world.create(rules="dealt", spectators=["Sam"])
    desk.rule("game eject friday sam")
    assert "sam" not in kinds(desk.rule("game skip friday"))

"""Creating a game with teams, and starting one from a position with missions or capitals."""

import pytest

from pbem.errors import UserError
from pbem.service.games import lobby
from pbem.service.games.listing import list_games
from pbem.service.games.teams import alternating
from pbem.service.transaction import transaction
from tests.support.world import position

pytestmark = pytest.mark.databases("sqlite")
FOUR = ("Ada", "Cy", "Bo", "Di")
TEAMS = {"Red": ["Ada", "cy"], "Blue": ["Bo", "Di"]}


def seats(world, game="friday"):
    return [(player["name"], player.get("team")) for player in world.show(game)["players"]]


def board_with(**players):
    board = position()
    board["players"] = [entry | players.get(entry["name"], {}) for entry in board["players"]]
    return board


@pytest.mark.parametrize(
    "listed, seated",
    [
        ("AABB", "ABAB"),
        ("BABA", "BABA"),
        ("ABCC", "ACBC"),
        ("AABBCC", "ABCABC"),
        ("AAAABB", "ABAABA"),
        ("ABBB", "ABBB"),
        ("AAABBCC", "ABCABAC"),
    ],
)
def test_teams_alternate(listed, seated):
    order = alternating(listed)
    assert sorted(order) == list(range(len(listed))) and order[0] == 0
    assert "".join(listed[index] for index in order) == seated


def test_each_player_has_a_team(world):
    world.create(players=FOUR, teams=TEAMS)
    assert seats(world) == [("Ada", "Red"), ("Bo", "Blue"), ("Cy", "Red"), ("Di", "Blue")]
    (listed,) = list_games(world.server)
    assert listed["teams"] == {"Red": ["Ada", "Cy"], "Blue": ["Bo", "Di"]}


@pytest.mark.parametrize(
    "teams, error",
    [
        ({"Red": ["Ada", "Cy"], "Blue": ["Bo"]}, "Di is in no team"),
        ({"Red": ["Ada", "Cy"], "Blue": ["Bo", "Di", "ada"]}, "Ada is in two teams, Blue and Red"),
        ({"Red": ["Ada", "Cy", "Cy"], "Blue": ["Bo", "Di"]}, "Cy is twice in team Red"),
        ({"Red": FOUR}, "Everyone is in one team"),
        ({"Red": ["Adda", "Cy"], "Blue": ["Bo", "Di"]}, "'Adda' .* Did you mean Ada"),
        ({"Red": ["Ada", "Cy"], "red": ["Bo", "Di"]}, "Two teams are called Red"),
        ({"Red": FOUR, "Blue": []}, "Team Blue has no players"),
        ({"R\x1b": ["Ada", "Cy"], "Blue": ["Bo", "Di"]}, "cannot be a team's name"),
    ],
)
def test_faulty_teams_are_refused(world, teams, error):
    with pytest.raises(UserError, match=error):
        world.create(players=FOUR, teams=teams)


def start(world):
    with transaction(world.server) as work:
        lobby.start_without_the_missing(work.lock_game_named("friday"))
    world.run()


def test_the_teams_alternate_again_without_one_who_declines(world):
    teams = {"Red": ["Ada", "Cy", "Ed"], "Blue": ["Bo", "Di"]}
    world.create(players=(*FOUR, "Ed"), teams=teams, invite=True)
    for name in ("Ada", "Bo", "Di", "Ed"):
        world.send(name, "join")
    world.send("Cy", "decline")
    start(world)
    assert seats(world) == [("Ada", "Red"), ("Bo", "Blue"), ("Ed", "Red"), ("Di", "Blue")]
    assert world.show()["options"]["teams"] == ["Red", "Blue", "Red", "Blue"]


def test_one_team_cannot_start_alone(world):
    world.create(players=FOUR, teams={"Red": ["Ada", "Cy", "Bo"], "Blue": ["Di"]}, invite=True)
    for name in ("Ada", "Bo", "Cy"):
        world.send(name, "join")
    with pytest.raises(UserError, match="Only players of team Red have joined"):
        start(world)


def test_a_position_gives_the_seats(world):
    world.create(position=position(), teams={"Red": ["Ada", "Bob"], "Blue": ["Cy"]})
    assert seats(world) == [("Ada", "Red"), ("Bob", "Red"), ("Cy", "Blue")]


GIVEN = {
    "missions": {
        "Ada": {"mission": {"continents": ["Asia", "Africa"]}, "team": "Red"},
        "Bob": {"mission": {"territories": 18, "armies": 2}, "team": "Red"},
        "Cy": {"mission": {"eliminate": "Bob"}, "team": "Blue"},
    },
    "capitals": {"Ada": {"capital": "Iceland"}, "Bob": {"capital": "Peru"}},
}


@pytest.mark.parametrize("goal", GIVEN)
def test_a_shown_game_loads_again(world, goal):
    rules = {"goal": goal, "fog": True}
    world.create(position=board_with(**GIVEN[goal]), house_rules=rules, invite=True)
    for name in ("Ada", "Bob", "Cy"):
        world.send(name, "join")
    shown = world.show()
    assert shown["territories"] == position()["territories"]
    for player in shown["players"]:
        assert GIVEN[goal].get(player["name"], {"capital": "Alaska"}).items() <= player.items()
    world.create("again", position=shown, house_rules=rules)
    assert world.show("again")["players"] == shown["players"]


def test_the_capital_of_a_player_who_is_out_still_counts(world):
    board = board_with(Bob={"capital": "Siam"})
    for holding in board["territories"].values():
        holding["owner"] = holding["owner"].replace("Bob", "Cy")
    world.create(position=board, house_rules={"goal": "capitals"})
    assert [p["capital"] for p in world.show()["players"]] == ["Ukraine", "Siam", "Alaska"]


@pytest.mark.parametrize(
    "goal, players, error",
    [
        ("world", {"Ada": {"capital": "Ural"}}, "Add --house-rule goal=capitals"),
        ("capitals", {"Ada": {"mission": {"territories": 3}}}, "Add --house-rule goal=missions"),
        ("capitals", {"Ada": {"capital": "Brazl"}}, "Did you mean Brazil"),
        ("capitals", {"Bob": {"capital": "Ukraine"}}, "the capital of both Ada and Bob"),
        ("capitals", {"Bob": {"capital": "Iceland"}, "Cy": {"capital": "Scandinavia"}}, "has won"),
        ("missions", {"Ada": {"mission": {}}}, "Ada: mission: give one of"),
        ("missions", {"Ada": {"mission": {"continents": ["Asia"], "armies": 2}}}, "give one of"),
        ("missions", {"Ada": {"mission": {"territories": 43}}}, "the map has 42"),
        ("missions", {"Ada": {"mission": {"continents": ["Afrika"]}}}, "Did you mean Africa"),
        ("missions", {"Ada": {"mission": {"eliminate": "Ada"}}}, "no enemy of Ada"),
        ("missions", {"Ada": {"mission": {"eliminate": "Bo"}}}, "Did you mean Bob"),
        ("missions", {"Ada": {"mission": {"teritories": 3}}}, "Did you mean territories"),
        ("world", {"Ada": {"team": "Red"}}, "Bob, Cy are in no team"),
    ],
)
def test_a_faulty_position_is_refused(world, goal, players, error):
    with pytest.raises(UserError, match=error):
        world.create(position=board_with(**players), house_rules={"goal": goal})

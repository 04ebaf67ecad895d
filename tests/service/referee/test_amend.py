import pytest

from tests.support.world import kinds, position

# test_hearing.py makes each ruling on both databases.
pytestmark = pytest.mark.databases("sqlite")

CY_IS_WEAK = {
    name: ("Bob", 1) for name, held in position()["territories"].items() if held["owner"] == "Cy"
} | {"Peru": ("Cy", 2)}


def test_it_changes_armies_and_owners(game, desk):
    letters = desk.rule("game amend friday --owner ural=ADA --armies Ural=5 --armies Russia=2")
    held = game.show()["territories"]
    assert (held["Ural"], held["Ukraine"]["armies"]) == ({"owner": "Ada", "armies": 5}, 2)
    assert "Ural: Bob 1 -> Ada 5" in desk.out
    assert all(letter.says("now has 5 armies of Ada") for letter in letters)


def test_cards_can_change_hands_and_stay_secret(world, desk):
    world.create(position=position(cards={"Ada": ["joker", "joker"], "Bob": ["artillery"]}))
    assert "no joker card left" in desk.refuses("game amend friday --cards Bob=joker")
    desk.rule("game amend friday --cards Bob=Joker,joker --cards Ada=none")
    assert [player["cards"] for player in world.show()["players"]] == [[], ["joker"] * 2, []]
    assert "artillery" not in desk.out and world.last("Bob").says("joker")
    assert not world.last("Cy").says("joker") and world.last("Cy").says("2 cards")


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ("--armies Ural=0", "can hold 1 to"),
        ("--armies Ural=1", "change nothing"),
        ("--armies Urall=2", "Did you mean Ural"),
        ("--armies Ural=2 --armies ural=3", "twice"),
        ("--owner Ural=Zed", "not in this game"),
        ("--owner Peru=Ada", "would hold cards but no territory"),
        ("--cards Bob=tank", "not a card"),
        ("--cards Bob=" + "infantry," * 6, "5 cards at most"),
        ("--cards Ada=" + "infantry," * 5, "is to move"),
    ],
)
def test_it_refuses_an_impossible_board(world, desk, change, error):
    world.create(position=position(cards={"Cy": ["infantry"]}, **CY_IS_WEAK))
    assert error in desk.refuses(f"game amend friday {change}")


def test_it_keeps_the_mover_and_the_game_going(world, desk):
    world.create(position=position(to_move="Cy", **CY_IS_WEAK))
    assert "has a move to make" in desk.refuses("game amend friday --owner Peru=Ada")
    world.send("Cy", "place 3 Peru\nend")
    assert kinds(desk.rule("game amend friday --owner Peru=Ada"))["cy"] == "ruling"
    bobs = [name for name, held in world.show()["territories"].items() if held["owner"] == "Bob"]
    to_ada = " ".join(f"--owner '{name}=Ada'" for name in bobs)
    assert "would end the game" in desk.refuses(f"game amend friday {to_ada}")
    desk.rule("game amend friday --owner Peru=Cy")
    world.send("Ada", "place all Ukraine\nend")
    assert kinds(world.send("Bob", "place all China\nend"))["cy"] == "your-turn"


def test_in_set_up_it_leaves_secret_placings_sound(world, desk):
    world.create()
    world.create("drafted", rules="draft")
    assert "draft is not over" in desk("game amend drafted --armies Ural=2 --reason x -y", status=1)
    held = world.show()["territories"]
    first, second, *_ = (name for name in held if held[name]["owner"] == "Ada")
    desk.rule(f"game amend friday --owner '{first}=Bob' --armies '{second}=3'")
    world.send("Ada", f"place all {second}", to=world.last("Ada", "friday"))
    assert "in secret" in desk.refuses(f"game amend friday --owner '{second}=Bob'")
    desk.rule("game skip friday")
    assert world.show()["turn"] == 1


@pytest.mark.parametrize(
    ("change", "territory", "armies"),
    [
        ("India=+3", "India", 8),
        ("India=-2", "India", 3),
        ("'india = + three'", "India", 8),
        ("India=\u22122", "India", 3),
        ("India+=3", "India", 8),
        ("India-=2", "India", 3),
        ("afg=1,000", "Afghanistan", 1000),
        ("'N Africa=+1'", "North Africa", 2),
        ("'w. eur=4'", "Western Europe", 4),
        ("middle-east=4", "Middle East", 4),
        ("MiddleEast=4", "Middle East", 4),
    ],
)
def test_it_reads_names_and_numbers_as_orders_do(world, desk, change, territory, armies):
    world.create(position=position(India=("Bob", 5)))
    expected = world.show()["territories"]
    expected[territory]["armies"] = armies
    desk.rule(f"game amend friday --armies {change}")
    assert world.show()["territories"] == expected


def test_owners_and_cards_may_be_abbreviated_too(game, desk):
    desk.rule("game amend friday --owner kam=Àda --cards bob=inf,wild")
    assert game.show()["territories"]["Kamchatka"]["owner"] == "Ada"
    assert game.show()["players"][1]["cards"] == ["infantry", "joker"]


def test_it_guesses_nothing(game, desk):
    for change, error in (
        ("ind=3", "could be India, Indonesia"),
        ("Africa=3", "could be"),
        ("Inida=3", "Did you mean India"),
        ("India=-1", "not 0"),
        ("India=+0", "change nothing"),
        ("afg=+1 --armies Afghanistan=+1", "twice"),
    ):
        assert error in desk.refuses(f"game amend friday --armies {change}")
    for value in ("+", "+-3", "--3", "3.5", "3+", "1,5", "'3 4'", "many"):
        assert "Ural=+3" in desk(f"game amend friday --armies India={value} --reason x", status=2)


def test_a_refusal_in_fog_does_not_count_the_armies(world, desk):
    world.create(position=position(India=("Bob", 5)), house_rules={"fog": True})
    assert "not -2" not in desk.refuses("game amend friday --armies India=-7")
    assert "not -2" in desk.refuses("game amend friday --armies India=-7 --secrets")

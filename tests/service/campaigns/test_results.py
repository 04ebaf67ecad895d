"""Who is credited with what, and what a ruling changes."""

from functools import partial

import pytest

from pbem.service.campaign_hosting import changing
from pbem.service.campaigns.results import refresh
from pbem.service.referee import pace, rollback, seating
from pbem.service.referee.ruling import rule
from tests.support.campaigns import QUICK, THREES, column, found, seated, shown, statuses
from tests.support.letters import address_of
from tests.support.world import kinds

GAME = "league-1a"
SLOW = 'break_between_rounds = "30d"\npoints = { scale = false }\n'


def ruling(world, what, **arguments):
    rule(world.server, GAME, partial(what, **arguments), "As agreed.")
    return world.run()


def result(world):
    before = shown(world)
    with changing(world.server, "league") as (work, campaign):
        refresh(work, campaign, everything=True)
    assert shown(world) == before
    return {row["name"]: (row["place"], row["points"]) for row in before["games"][0]["result"]}


def sit_tight(world, turns, absent=()):
    """Each player places their armies and ends the turn, or lets it run out."""
    for _ in range(turns):
        board = world.show(GAME)
        if board["status"] == "finished":
            return
        (name,) = board["to_move"]
        own = next(t for t, held in board["territories"].items() if held["owner"] == name)
        if name in absent:
            world.wait("25h")
        else:
            world.send(name, f"place all {own}\nend", world.last(name, GAME))


def test_places_follow_the_order_of_elimination(world):
    found(world, 4, SLOW + QUICK)
    winner = world.play_out(GAME)["winner"]
    fallen = [event["player"] for event in world.history("eliminate", GAME)]
    expected = dict(zip([winner, *fallen[::-1]], [(1, 10), (2, 6), (3, 4), (4, 3)], strict=True))
    assert result(world) == expected
    ratings = column(world, "rating")
    assert list(ratings) == list(expected)
    assert ratings[winner] > 1500 > ratings[fallen[0]]
    world.send(winner, "unsubscribe")
    world.send(winner, "yes")
    assert result(world) == expected


def test_resigning_earns_nothing_however_large_the_position(world):
    found(world, 3, SLOW + QUICK)
    world.send("Ada", "resign")
    world.send("Ada", "yes")
    world.send("Bob", "vote draw")
    world.send("Cy", "vote draw")
    assert result(world) == {"Bob": (1, 8), "Cy": (1, 8), "Ada": (None, 0)}
    assert column(world, "rating")["Ada"] < 1500


def test_a_stand_in_wins_nothing_for_its_player(world):
    found(world, 3, SLOW + QUICK + "house_rules = { round_limit = 4 }")
    board = world.show(GAME)
    owners = [held["owner"] for held in board["territories"].values()]
    income = {}
    sit_tight(world, 3)
    for event in world.history("turn", GAME)[:3]:
        income[event["player"]] = (owners.count(event["player"]), event["armies"])
    largest = max(income, key=income.get)
    sit_tight(world, 12, absent=[largest])
    assert largest in world.show(GAME)["winners"]
    assert result(world)[largest] == (None, 0)
    assert column(world, "reliability")[largest] == 25
    assert statuses(world)[largest] == "playing"


def test_someone_absent_for_a_whole_game_sits_out_until_they_write(world):
    found(world, 3, QUICK + "house_rules = { round_limit = 3 }")
    sit_tight(world, 12, absent=["Cy"])
    assert world.last("Cy").says("You played no turn in your last game")
    assert sorted(seated(world, "league-2a")) == ["Ada", "Bob"]
    assert column(world, "turns_missed") == {"Ada": 0, "Bob": 0, "Cy": 3}
    world.send("Cy", "sit in")
    assert result(world)["Cy"] == (None, 0)
    assert statuses(world)["Cy"] == "playing"


def test_a_game_that_everyone_abandons_stops_the_mail(world):
    found(world)
    world.wait("60d")
    assert set(result(world).values()) == {(None, 0)}
    assert (shown(world)["status"], set(statuses(world).values())) == ("waiting", {"absent"})
    assert world.last("Ada").kind == "standings"
    assert world.wait("300d") == []


def test_a_substitute_gets_the_place_and_each_holder_their_own_turns(world):
    found(world, 3, SLOW + QUICK)
    sit_tight(world, 3, absent=["Ada"])
    for old, new, turns in (("Ada", "Yan", 3), ("Yan", "Zed", 6)):
        ruling(world, seating.replace, player=old, name=new, address=address_of(new), invite=False)
        sit_tight(world, turns)
    ruling(world, seating.replace_with_bot, player="Bob")
    ruling(world, pace.end, winner="Zed")
    gone = (None, 0)
    assert result(world) == {"Zed": (1, 10), "Cy": (2, 6), "Ada": gone, "Yan": gone, "Bob": gone}
    assert column(world, "turns_played") == {"Zed": 2, "Cy": 4, "Ada": 0, "Yan": 1, "Bob": 4}
    assert column(world, "turns_missed") == {"Zed": 0, "Cy": 0, "Ada": 1, "Yan": 0, "Bob": 0}
    assert (column(world, "status")["Zed"], column(world, "rating")["Zed"]) == ("guest", 1500)


def test_rulings_change_the_standings_and_everyone_is_told(world):
    found(world, 4, SLOW + THREES)
    first, second, _ = seated(world, GAME)
    sit_tight(world, 2)
    ruling(world, pace.end, winner=first)
    assert column(world, "points")[first] == 10

    letters = ruling(world, rollback.to_turn, turn=2)
    assert sorted(kinds(letters).values()) == ["ruling"] * 3 + ["standings"]
    assert all(letter.says("A ruling has reopened league-1a") for letter in letters)
    assert set(column(world, "points").values()) == {0}
    assert set(column(world, "rating").values()) == {1500}
    assert (shown(world)["status"], shown(world)["next_round_at"]) == ("playing", None)

    letters = ruling(world, pace.end, winner=second)
    assert [letter.says("league-1a has changed after a ruling") for letter in letters] == [True] * 5
    assert result(world)[second] == (1, 10)
    assert sum(column(world, "turns_played").values()) == 1


def test_undoing_a_rollback_brings_the_result_back(world):
    found(world, 3, "rounds = 1\n" + QUICK)
    ruling(world, pace.end, winner="Ada")
    before = shown(world)
    ruling(world, rollback.to_turn, turn=1)
    assert shown(world)["status"] == "playing"
    ruling(world, rollback.undo)
    assert shown(world) == before


def test_a_game_that_the_host_ends_without_a_winner_does_not_count(world):
    found(world)
    assert ruling(world, pace.end)[0].says("earns no points, and changes no rating")
    assert set(column(world, "games").values()) == {0}
    assert shown(world)["round"] == 2


@pytest.mark.databases("sqlite")
def test_with_turns_together_the_plan_that_stood_counts_as_the_turn(world):
    rules = 'rules = "together"\nhouse_rules = { round_limit = 3 }\n'
    found(world, 8, SLOW + rules)
    assert len(seated(world, GAME)) == 8
    world.wait("25h")  # the set-up
    for _ in range(3):
        board = world.show(GAME)
        for name in sorted(set(board["to_move"]) - {"Bob"}):
            own = next(t for t, held in board["territories"].items() if held["owner"] == name)
            world.send(name, f"place all {own}")
            if name == "Ada" and board["turn"] == 1:
                world.send(name, "withdraw")
        if world.show(GAME)["turn"] == board["turn"]:
            world.wait("25h")
    assert result(world)["Bob"][0] is None
    reliability = column(world, "reliability")
    assert [reliability[name] for name in ("Ada", "Bob", "Cy")] == [66, 0, 100]

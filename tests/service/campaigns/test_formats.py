"""Tables that the host chooses, finals and knockouts."""

import pytest

from pbem.service.campaigns.seating import seed_tables
from tests.support.campaigns import QUICK, THREES, column, draw, found, seated, shown, win
from tests.support.desk import desk  # noqa: F401
from tests.support.world import HOST

# ruff: noqa: F811
pytestmark = pytest.mark.databases("sqlite")


def tables(world):
    return [seated(world, game) for game in shown(world)["open_games"]]


def first_seats_win(world):
    winners = {game: seated(world, game)[0] for game in shown(world)["open_games"]}
    for game, winner in winners.items():
        win(world, game, winner)
    return list(winners.values())


def test_seeding_keeps_the_best_apart_and_gives_them_the_byes():
    assert seed_tables(range(1, 9), 2, 4) == [[1, 4, 5, 8], [2, 3, 6, 7]]
    assert seed_tables(range(1, 8), 3, 3) == [[2, 5, 6], [3, 4, 7]]


def test_each_round_waits_for_the_hosts_tables(world, desk):
    (letter,) = found(world, 7, 'format = "tables"\n' + THREES)
    assert letter.recipient == HOST and letter.says("waits for you to choose its tables")
    assert "needs tables" in desk("campaign start league", status=1)
    desk("campaign tables league --round 2 Gus,Ada,Bob -y")
    assert "With a bye: Gus" in desk("campaign tables league 'fay, Ada,Cy' Bob,Dee,Eli -y")
    world.run()
    assert tables(world) == [["Fay", "Ada", "Cy"], ["Bob", "Dee", "Eli"]]
    assert world.last("Gus").says("The host has chosen the tables")
    assert desk("campaign tables league --json") == [{"round": 2, "players": ["Gus", "Ada", "Bob"]}]
    world.send("Gus", "sit out")
    first_seats_win(world)
    assert shown(world)["needs_tables"] and world.last(HOST).says("Round 2 of league waits for you")
    desk("campaign tables league --draw -y")
    assert [len(table) for table in tables(world)] == [3, 3]


def test_tables_that_cannot_be_are_refused(world, desk):
    found(world, 4, "rounds = 2\n" + THREES)
    world.send("Dee", "sit out")
    for words, error in {
        "Ada,Bob": "take 3 players, and this one has 2",
        "Ada,Bob,ada": "Ada is listed twice",
        "Ada,Bob,Dee": "Dee cannot be seated (sitting out)",
        "Ada,Bobb,Cy": "Did you mean Bob?",
        "Ada,Bob,Cy --round 1": "from 2 to 2",
    }.items():
        assert error in desk(f"campaign tables league {words} -y", status=1)
    assert shown(world)["tables"] == []


@pytest.mark.databases("sqlite", "postgres")
def test_a_knockout_with_byes_and_a_best_loser_ends_in_a_final(world, desk):
    found(world, 11, 'format = "knockout"\n' + THREES)
    byes = {line["name"] for line in shown(world)["grid"] if not line["rounds"][0]["game"]}
    assert len(byes) == 2 and all(world.last(n).says("go through") for n in byes)
    through = {*byes, *first_seats_win(world)}
    assert {n for n, label in column(world, "label").items() if label == "playing"} == through
    assert "nobody can join" in desk("campaign add league Zed=zed@players.test", status=1)
    (table,) = tables(world)
    (winner,) = first_seats_win(world)
    assert set(tables(world)[0]) == {winner} | through - set(table)
    (champion,) = first_seats_win(world)
    assert (shown(world)["status"], shown(world)["rounds"]) == ("finished", 3)
    assert world.last(HOST).subject == f"The final standings of league: {champion} won"


def test_the_best_of_the_rest_make_up_a_final_and_two_can_go_through(world):
    found(world, 6, 'format = "knockout"\n' + THREES)
    winners = first_seats_win(world)
    seconds = {game["result"][1]["name"] for game in shown(world)["games"][:2]}
    (final,) = tables(world)
    assert set(final[:2]) == set(winners) and final[2] in seconds

    rules = 'format = "knockout"\nadvance = 2\nhouse_rules = { max_players = 4 }\n'
    found(world, 8, QUICK + rules, name="cup")
    for game in ("cup-1a", "cup-1b"):
        win(world, game, seated(world, game)[0])
    games = shown(world, "cup")["games"]
    places = {row["name"]: row["place"] for game in games[:2] for row in game["result"]}
    assert sorted(places[name] for name in games[2]["players"]) == [1, 1, 2, 2]


@pytest.mark.parametrize("drawn", [False, True])
def test_the_final_decides_the_top_places_and_the_table_parts_a_draw(world, desk, drawn):
    found(world, 5, 'rounds = 1\nfinal = 3\nbreak_between_rounds = "1d"\n' + QUICK)
    draw(world, "league-1a")
    for name, points in {"Ada": 50, "Bob": 40, "Cy": 30, "Dee": 20}.items():
        desk(f"campaign points league {name} {points} --reason Seeding. -y")
    world.send("Bob", "sit out")
    world.wait("1d")
    assert tables(world) == [["Ada", "Cy", "Dee"]]
    assert world.last("Ada").says("This is the final of league")
    draw(world, "league-2a") if drawn else win(world, "league-2a", "Dee")
    order = list(column(world, "rank"))
    assert (order[0], order[3:]) == ("Ada" if drawn else "Dee", ["Bob", "Eli"])


def test_more_finalists_than_a_table_takes_play_off(world):
    found(world, 7, "rounds = 1\nfinal = 6\n" + THREES)
    first_seats_win(world)
    assert (len(tables(world)), shown(world)["rounds"]) == (2, None)
    first_seats_win(world)
    assert (len(tables(world)), shown(world)["rounds"]) == (1, 3)


def test_the_final_is_played_on_its_own_terms_even_if_all_fit_another_table(world):
    found(world, 4, QUICK + 'format = "knockout"\nfinal = { house_rules = { max_players = 2 } }')
    first_seats_win(world)
    assert (len(tables(world)[0]), shown(world)["rounds"]) == (2, 2)

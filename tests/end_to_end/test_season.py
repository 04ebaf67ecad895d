"""A club's season: the host at the command line, and fourteen players by mail."""

import csv
import io

from pbem.service.records.proof import verify_game
from tests.support.campaigns import NAMES, play_quietly, seated
from tests.support.desk import desk  # noqa: F401
from tests.support.letters import address_of
from tests.support.world import HOST

SEASON = """
title = "Winter League 2027"
starts = "2027-01-10 18:00"
timezone = "Europe/Paris"
rounds = 2
break_between_rounds = "2d"
roster = "players.csv"
map = "isle"
rules = "dealt"
house_rules = { max_players = 5, round_limit = 2 }

[final]
players = 4
map = "straits"
"""


def test_a_season_with_a_late_joiner_a_dropout_a_penalty_and_a_final(world, desk):  # noqa: F811
    def shown():
        return desk("campaign show winter --json")

    def play_round(silent=()):
        games = shown()["open_games"]
        tables = [seated(world, game) for game in games]
        # The silent player's table comes last, so that no other's deadline passes meanwhile.
        for game in sorted(games, key=lambda game: bool({*silent} & {*seated(world, game)})):
            play_quietly(world, game, silent)
            assert verify_game(world.server, game).ok
        return tables

    *founders, late = NAMES
    rows = "".join(f"{name},{address_of(name)}\n" for name in founders)
    (world.folder / "players.csv").write_text(rows)
    (world.folder / "winter.toml").write_text(SEASON)
    assert "then a final for the best 4" in desk(f"campaign create {world.folder}/winter.toml")
    assert {n.subject for n in world.run()} == {
        "You are invited to play Risk by email: Winter League 2027"
    }
    for name in founders:
        world.send(name, "join")
        world.send(name, "set mail mine")
    assert world.wait("6d4h") == [] and world.wait("1h")
    assert world.last(HOST).subject == "Round 1 of 3 has started in Winter League 2027"

    desk(f"campaign add winter {late}={address_of(late)}")
    world.run()
    world.send(late, "join")
    assert sorted(map(len, play_round(silent=["Cy"]))) == [4, 4, 5]
    assert world.last("Cy").says("you count as absent")
    assert any(n.says("Cy is absent") for n in world.to(HOST))
    assert world.last(HOST).says("Cy (absent)") and world.last(HOST).says("Round 2 starts")

    world.wait("2d")
    playing = [name for table in play_round() for name in table]
    assert sorted(playing) == sorted(set(NAMES) - {"Cy"})
    leader, *best = (row["name"] for row in shown()["standings"][:5])
    desk(f"campaign points winter {leader} -15 --reason 'Played from two addresses.'", stdin="y\n")
    told = [n for n in world.run() if n.says("Played from two addresses.")]
    assert {n.recipient for n in told} == {HOST, *map(address_of, NAMES)}

    before = {row["name"]: row["rank"] for row in shown()["standings"]}
    world.wait("2d")
    assert world.last(leader).says("You did not qualify")
    assert world.show("winter-3a")["map"] == "straits"
    (finalists,) = play_round()
    assert sorted(before[name] for name in finalists) == [before[name] for name in best]

    end = shown()
    final = {row["name"]: row["place"] for row in end["games"][-1]["result"]}
    assert [final[row["name"]] for row in end["standings"][:4]] == sorted(final.values())
    champion = end["standings"][0]["name"]
    for reader in (HOST, *NAMES):
        assert world.last(reader).says(f"The final standings of Winter League 2027: {champion} won")
    assert "playing" not in desk("campaign show winter") and world.wait("30d") == []

    table = list(csv.DictReader(io.StringIO(desk("campaign show winter --csv"))))
    assert len(table) == 14
    for row in table:
        parts = [row["adjustment"], *(row[f"round_{n}_points"] or 0 for n in (1, 2, 3))]
        assert abs(sum(map(float, parts)) - float(row["points"])) < 0.02
    outcomes = {r["name"]: [r[f"round_{n}_outcome"] for n in (1, 2)] for r in table}
    assert (outcomes["Cy"], outcomes[late]) == (["forfeit", ""], ["", "placed"])

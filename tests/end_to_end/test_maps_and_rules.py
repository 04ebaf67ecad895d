"""A game to its end on every map and under every house rule, by mail but without sockets."""

from collections import Counter
from contextlib import closing

import pytest

from pbem.maps import load_map, shipped_maps
from tests.support.world import PLAYERS, World, position

TWO = PLAYERS[:2]
FULL_HAND = {"Cy": ["infantry", "infantry", "cavalry", "cavalry", "artillery"]}


def finish(world, ending="conquest"):
    game = world.play_out()
    assert game["ending"] == ending
    assert "rejected" not in {letter.kind for letter in world.letters}
    for player in game["players"]:
        letter = world.last(player["name"])
        assert letter.kind == "game-over"
        assert all(letter.says(name) for name in game["winners"])
    return game


def holdings(game):
    return Counter(holding["owner"] for holding in game["territories"].values())


def assert_is_conquered(world, name):
    world.create(players=TWO, rules="dealt", map=name)
    game = finish(world)
    assert holdings(game) == {game["winner"]: len(load_map(name).map.names)}


@pytest.mark.parametrize("name", shipped_maps())
def test_on_a_shipped_map(world, name):
    assert_is_conquered(world, name)


def test_on_every_public_map(samples, tmp_path):
    files = sorted((samples / "maps").glob("*.map"))
    assert files
    for file in files:
        world = World(tmp_path, f"sqlite:///{tmp_path / file.stem}.db")
        with closing(world.server):
            assert_is_conquered(world, str(file))


def trades_under(world, **house_rules):
    """Cy opens with a full hand, so there is a trade however the dice fall."""
    board = position(FULL_HAND, "Cy", Ukraine=("Ada", 100)) | {"sets_traded": 8}
    world.create(position=board, house_rules=house_rules)
    finish(world)
    return world.history("trade")


def test_with_fixed_cards(world):
    values = [trade["armies"] for trade in trades_under(world, cards="fixed")]
    assert values[0] == 10 and set(values) <= {4, 6, 8, 10}


def test_with_capped_cards(world):
    assert {trade["armies"] for trade in trades_under(world, cards="capped", card_cap=12)} == {12}


def test_with_armies_for_a_cards_territory(world):
    assert trades_under(world, territory_bonus=2)[0]["bonus"] == 2


def test_without_cards(world):
    world.create(players=TWO, rules="dealt", map="isle", house_rules={"cards": "none"})
    assert [player["cards"] for player in finish(world)["players"]] == [[], []]
    assert not world.history("trade")


def test_with_unlimited_fortifying(world):
    board = position(Ukraine=("Ada", 100))
    world.create(position=board, house_rules={"fortify_moves": "unlimited"})
    moves = "fortify 1 from Ukraine to Iceland\nfortify 1 from Ukraine to Scandinavia"
    world.send("Ada", f"place all Ukraine\n{moves}")
    finish(world)
    assert [move["turn"] for move in world.history("fortify")[:2]] == [1, 1]


def test_for_two_with_a_neutral_side(world):
    world.create(players=TWO, rules="classic-two", map="isle")
    assert len(holdings(world.show())) == 3
    game = finish(world)
    assert set(holdings(game)).intersection(TWO) == {game["winner"]}
    assert {turn["player"] for turn in world.history("turn")} <= set(TWO)


def test_for_a_share_of_the_territories(world):
    world.create(position=position(Ukraine=("Ada", 100)), house_rules={"victory_share": 60})
    game = finish(world, "share")
    assert holdings(game)[game["winner"]] == 26


def test_for_a_set_number_of_rounds(world):
    world.create(position=position(), house_rules={"round_limit": 2})
    game = finish(world, "rounds")
    assert world.history("turn")[-1]["round"] == 2
    assert {holdings(game)[name] for name in game["winners"]} == {max(holdings(game).values())}

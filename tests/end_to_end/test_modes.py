"""A whole game of each mode, from the `new game` mail to the last letter, on the small map."""

from pbem.service.records.proof import verify_game
from tests.support.letters import address_of, compose

PLAYERS = ("Ada", "Bob", "Cy", "Di")


def play(world, lines):
    """Every move comes by mail. Returns the finished game, and each player's first view.json."""
    world.restart(organisers=["players.test"])
    people = ", ".join(f"{name} {address_of(name)}" for name in PLAYERS)
    text = f"new game friday\nplayers: {people}\nmap: isle\n{lines}"
    world.deliver(compose(text, From=address_of("Ada")))
    world.send("Ada", "yes")
    for name in PLAYERS[1:]:
        world.send(name, "join")
    views = {name: world.ask(name, "set report json").view for name in PLAYERS}
    game = world.play_out()
    assert world.history("roll") and verify_game(world.server, "friday").ok
    for name in PLAYERS:
        (last,) = (letter for letter in world.to(name) if letter.kind == "game-over")
        assert last.view["winners"] == game["winners"]
        assert last.view["territories"] == game["territories"]
        assert last.subject.startswith("You") == (name in game["winners"])
    return game, views


def test_fog(world):
    game, views = play(world, "fog: yes\nvictory share: 70")
    assert game["ending"] == "share"
    boards = [view["territories"].values() for view in views.values()]
    assert {"owner": None, "armies": None, "hidden": True} in [n for land in boards for n in land]


def test_teams(world):
    game, views = play(world, "teams: Ada, Bob / Cy, Di")
    assert game["winners"] in (["Ada", "Bob"], ["Cy", "Di"]) and not game["draw"]
    assert {holding["owner"] for holding in game["territories"].values()} <= {*game["winners"]}
    assert [player["team"] for player in views["Ada"]["players"]] == ["A", "B", "A", "B"]


def test_missions(world):
    game, views = play(world, "goal: missions\nturns: together")
    # On so small a map, the round that fulfils a mission may also leave only one player.
    owners = {holding["owner"] for holding in game["territories"].values()}
    assert game["ending"] == ("mission" if len(owners) > 1 else "conquest")
    for name, view in views.items():
        assert [player["name"] for player in view["players"] if "mission" in player] == [name]


def test_capitals(world):
    game, _ = play(world, "goal: capitals")
    holders = {game["territories"][player["capital"]]["owner"] for player in game["players"]}
    assert (game["ending"], holders) == ("capitals", {game["winner"]})

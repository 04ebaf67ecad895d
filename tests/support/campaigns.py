"""Campaigns in a World."""

from datetime import timedelta
from functools import partial

from pbem.service.campaign_hosting import create_campaign
from pbem.service.campaigns.plan import read_plan
from pbem.service.campaigns.schedule import find_campaign
from pbem.service.campaigns.standings import campaign_json
from pbem.service.referee import pace
from pbem.service.referee.ruling import rule
from tests.support.letters import address_of

NAMES = "Ada Bob Cy Dee Eli Fay Gus Hana Ivo Jo Kit Lev Mo Nia".split()  # noqa: SIM905
QUICK = 'map = "isle"\nrules = "dealt"\n'
THREES = QUICK + "house_rules = { min_players = 3, max_players = 3 }\n"


def campaign_file(folder, people=3, text=QUICK, name="league"):
    roster = "".join(f'{person} = "{address_of(person)}"\n' for person in NAMES[:people])
    path = folder / f"{name}.toml"
    path.write_text(f"{text}\n[roster]\n{roster}")
    return path


def found(world, people=3, text=QUICK, name="league", invite=False):
    """Create a campaign. Returns the new letters."""
    plan = read_plan(campaign_file(world.folder, people, text, name))
    create_campaign(world.server, plan, invite)
    return world.run()


def shown(world, name="league"):
    with world.server.database.read() as session:
        return campaign_json(session, find_campaign(session, name))


def column(world, key, name="league"):
    return {row["name"]: row[key] for row in shown(world, name)["standings"]}


def statuses(world, name="league"):
    return {member["name"]: member["status"] for member in shown(world, name)["members"]}


def seated(world, game):
    return [player["name"] for player in world.show(game)["players"]]


def draw(world, game):
    """All agree to a draw. Returns the letters that follow the last vote."""
    for name in seated(world, game):
        letters = world.send(name, "vote draw", world.last(name, game))
    return letters


def play_quietly(world, game, silent=()):
    """To the round limit, each player places their armies and ends the turn, or lets it run out."""
    while (board := world.show(game))["status"] != "finished":
        (name,) = board["to_move"]
        own = next(t for t, held in board["territories"].items() if held["owner"] == name)
        if name in silent:
            world.wait(world.deadline(game) + timedelta(seconds=board["clock"]["grace"] + 1))
        else:
            world.send(name, f"place all {own}\nend", world.last(name, game))


def win(world, game, winner):
    """The host ends the game with this winner, or with none. Returns the letters."""
    rule(world.server, game, partial(pace.end, winner=winner), "As agreed.")
    return world.run()

"""pbem game show."""

from click import argument, option

from pbem.cli import server
from pbem.cli.options import json_flag, secrets_flag
from pbem.cli.parsing import command
from pbem.cli.terminal import Json, clock_time, pick, print_table, say, show
from pbem.errors import phrase
from pbem.rules.sight import is_foggy
from pbem.rules.state import State
from pbem.service.core.seated import SeatedGame
from pbem.service.games.quick_read import read_quickly
from pbem.service.games.reports import game_json


@command()
@argument("name")
@option("--turn", metavar="N", type=int, help="as it was at the start of that turn")
@secrets_flag
@json_flag
def show_board(name: str, turn: int | None, secrets: bool, as_json: bool) -> None:
    shown: Json
    if turn is None and (game := read_quickly(server.settings().database, name, server.now())):
        state, shown = game.state, game_json(game) | {"unreachable": []}
    else:
        game, state, shown = _read_in_full(name, turn)
    in_fog = game.in_fog and is_foggy(state) and not secrets
    show(as_json, shown, _print_board, turn, secrets, in_fog, state.map.continent_of)


def _read_in_full(name: str, turn: int | None) -> tuple[SeatedGame, State, Json]:
    # These bring the ORM with them.
    from pbem.service.delivery.reach import unreachable
    from pbem.service.games.history import start_of_turn, state_after

    with server.reading() as work:
        game, past, names = work.read_game(name), None, None
        if turn is not None:
            events = game.log.events_from()
            start = start_of_turn(game, events, turn)
            past, names = state_after(game, events, start), game.holders().names_at(start)
        shown = game_json(game, past, names) | {"unreachable": list(unreachable(game))}
    return game, past or game.state, shown


def _print_board(
    game: Json, turn: int | None, secrets: bool, in_fog: bool, continent_of: dict[str, str]
) -> None:
    say(headline(game) if turn is None else f"{game['name']} at the start of turn {turn}.")
    say(f"Rules {game['rules']}, map {game['map']}, {game['sets_traded']} sets traded.")
    if modes := _modes(game["options"]):
        say(f"Played with {', '.join(modes)}.")
    if game.get("initiative"):
        say(f"Initiative: {', '.join(game['initiative'])}.")
    if game["parked"]:
        say(f"Parked: {game['parked']}. Try again with: pbem mail retry --game {game['name']}")
    for person in game["unreachable"]:
        say(phrase("cannot-be-reached", person=person))
    say()
    _print_players(game, secrets, in_fog)
    if in_fog:
        say()
        say(phrase("hidden-by-fog"))
    elif game["phase"] or game["turn"]:
        say()
        holdings = game["territories"].items()
        rows = ((continent_of[name], name, h["owner"], h["armies"]) for name, h in holdings)
        print_table(("continent", "territory", "owner", "armies"), rows)


def _modes(options: Json) -> list[str]:
    switches = {"turns together": "turns", "fog": "fog", "teams": "teams"}
    modes = [words for words, key in switches.items() if options.get(key)]
    return modes + ([options["goal"]] if "goal" in options else [])


def headline(game: Json) -> str:
    name, movers = game["name"], ", ".join(game["to_move"])
    if game["status"] == "inviting":
        waiting = ", ".join(player["name"] for player in game["players"] if not player["joined"])
        return f"{name} is waiting for {waiting} to reply join."
    if game["status"] == "finished":
        winners = " and ".join(game["winners"])
        teams = {p.get("team") for p in game["players"] if p["name"] in game["winners"]}
        if len(teams) == 1 and (team := teams.pop()):
            winners = f"team {team} ({winners})"
        result = f"{winners} {'drew' if game['draw'] else 'won'}" if winners else "nobody won"
        return f"{name} is finished: {result}."
    moment = f"turn {game['turn']}, {game['phase']}" if game["turn"] else f"set-up, {game['phase']}"
    owed = f"{movers} to move"
    if game["phase"] == "plan":
        moment, owed = f"round {game['turn']}", f"{movers} to plan"
    if game["status"] == "paused":
        return f"{name} is paused ({game['paused_by']}) in {moment}: {owed}."
    return f"{name} is in {moment}: {owed} by {clock_time(game['deadline'])}."


def _print_players(game: Json, secrets: bool, in_fog: bool) -> None:
    def row(player: Json) -> Json:
        held = [t["armies"] for t in game["territories"].values() if t["owner"] == player["name"]]
        role = "invited" if player["role"] == "player" and not player["joined"] else player["role"]
        if player.get("level", "normal") != "normal":
            role = f"{player['level']} bot"
        if player["away_until"]:
            role = f"away until {clock_time(player['away_until'])}"
        cards = (", ".join(player["cards"]) or None) if secrets else len(player["cards"])
        cells = {"player": player["name"], **pick(player, *{"team"} & set(player)), "seat": role}
        if in_fog:
            cells["still in"] = "yes" if held else "no"
        else:
            cells |= {"territories": len(held), "armies": sum(held), "cards": cards}
        cells |= {"missed turns": player["missed"], **pick(player, *{"capital"} & set(player))}
        if player.get("mission") and (secrets or game["status"] == "finished"):
            cells["mission"] = _mission(player["mission"])
        return cells

    rows = list(map(row, game["players"]))
    headings = list(max(rows, key=len, default=()))
    print_table(headings, ([cells.get(heading) for heading in headings] for cells in rows))


def _mission(mission: Json) -> str:
    if "eliminate" in mission:
        return f"eliminate {mission['eliminate']}"
    each = f" with {mission['armies']} armies on each" if "armies" in mission else ""
    held = " and ".join(mission.get("continents", ())) or f"{mission['territories']} territories"
    return f"hold {held}{each}"

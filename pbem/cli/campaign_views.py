"""pbem campaign show and list."""

import csv
import sys

import click
from click import argument

from pbem.cli.options import flag, json_flag
from pbem.cli.parsing import command
from pbem.cli.server import reading, warn_if_no_daemon
from pbem.cli.terminal import Json, clock_time, pick, print_table, say, show, show_list
from pbem.letters.filters import count
from pbem.service.campaigns.schedule import find_campaign
from pbem.service.campaigns.standings import campaign_json, list_campaigns
from pbem.service.campaigns.tally import PROVISIONAL_GAMES

_TABLE = ("rank", "name", "points", "games", "wins", "draws", "forfeits", "rating", "reliability")
_CSV = (*_TABLE, "turns_played", "turns_missed", "status", "mu", "sigma")
_NEWER_CSV = ("label", "provisional", "adjustment")
_OF_A_ROUND = ("game", "outcome", "place", "points")
_RECENT_ROUNDS = 12
_TIE_BREAKS = {
    "wins": "wins",
    "fewest-missed": "the fewest missed turns and forfeits",
    "head-to-head": "who finished ahead when they met",
}
campaign_name = argument("name", metavar="CAMPAIGN")


def load(name: str) -> Json:
    with reading() as work:
        return campaign_json(work.session, find_campaign(work.session, name))


def report(name: str) -> None:
    """Say where a campaign stands, after a command has changed it."""
    say(_headline(load(name)))
    warn_if_no_daemon()


def _round(campaign: Json, number: int) -> str:
    if campaign["knockout_from"] and campaign["knockout_from"] <= number == campaign["rounds"]:
        return "the final"
    return f"round {number}" + (f" of {campaign['rounds']}" if campaign["rounds"] else "")


def _headline(campaign: Json) -> str:
    number, due = campaign["round"], clock_time(campaign["next_round_at"])
    coming = _round(campaign, number + 1)
    unless = "" if campaign["starts_at"] else "when all have answered, or else "
    state = {
        "inviting": f"round 1 starts {unless}at {due}",
        "playing": f"{_round(campaign, number)}, playing {', '.join(campaign['open_games'])}",
        "resting": f"{coming} starts at {due}",
        "waiting": f"{coming} is due",
        "finished": f"over, after {count(number, 'round')}",
    }[campaign["status"]]
    if campaign["players_lacking"] and campaign["status"] != "inviting":
        state += f", but needs {campaign['players_lacking']} more to play"
    elif campaign["needs_tables"]:
        state += f", but needs its tables: pbem campaign tables {campaign['name']} --help"
    if campaign["parked"]:
        state += f". It is parked ({campaign['parked']}): try pbem campaign recount"
    name, title = campaign["name"], campaign["title"]
    return f"{name if title == name else f'{title} ({name})'}: {state}."


@command()
@campaign_name
@flag("--json", "as_json", help="print JSON, with every result")
@flag("--csv", "as_csv", help="print the standings and every round's results as CSV")
@flag("--all", "everything", help=f"show every round, and not the last {_RECENT_ROUNDS}")
def show_standings(name: str, as_json: bool, as_csv: bool, everything: bool) -> None:
    if as_json and as_csv:
        raise click.UsageError("give either --json or --csv")
    if as_csv:
        _print_csv(load(name))
    else:
        show(as_json, load(name), _print_campaign, everything)


def _print_csv(campaign: Json) -> None:
    writer, keys = csv.writer(sys.stdout), (*_CSV, *_NEWER_CSV)
    rounds = range(1, campaign["round"] + 1)
    writer.writerow([*keys, *(f"round_{n}_{key}" for n in rounds for key in _OF_A_ROUND)])
    for row, line in zip(campaign["standings"], campaign["grid"], strict=True):
        results = (cell and cell[key] for cell in line["rounds"] for key in _OF_A_ROUND)
        writer.writerow(map(_as_text, [*(row[key] for key in keys), *results]))


def _as_text(cell: object) -> object:
    """Mark text that starts like a formula, which a spreadsheet would otherwise run."""
    is_formula = isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r＝＋－＠"))
    return f"'{cell}" if is_formula else cell


def _print_campaign(campaign: Json, everything: bool) -> None:
    say(_headline(campaign))
    if campaign["standings"]:
        _print_standings(campaign)
    ranked = {row["name"] for row in campaign["standings"]}
    if others := [member for member in campaign["members"] if member["name"] not in ranked]:
        say()
        rows = ((member["name"], member["address"], _label(member)) for member in others)
        print_table(("not playing", "address", "status"), rows)
    if campaign["games"]:
        _print_rounds(campaign, 0 if everything else max(0, campaign["round"] - _RECENT_ROUNDS))
    if campaign["adjustments"]:
        say()
        made = campaign["adjustments"]
        lines = ((one["name"], f"{one['points']:+}", one["round"], one["reason"]) for one in made)
        print_table(("by hand", "points", "round", "reason"), lines)
    if campaign["tables"]:
        say()
        print_tables(campaign["tables"])


def _label(row: Json) -> str:
    return str(row["label"]).replace("-", " ")


def _print_standings(campaign: Json) -> None:
    say()
    rows = (
        [*(row[key] for key in _TABLE[:-2]), _rating(row), _reliability(row), _label(row)]
        for row in campaign["standings"]
    )
    print_table((*_TABLE, "status"), rows)
    say()
    if campaign["knockout_from"] and campaign["knockout_from"] <= campaign["round"]:
        say("Those who went furthest come first, by their last game's places. Then points decide.")
    say(f"Ties go by {', then '.join(_TIE_BREAKS[key] for key in campaign['tie_breaks'])}.")
    if any(row["provisional"] for row in campaign["standings"]):
        say(f"A rating with ? is provisional, until {PROVISIONAL_GAMES} games are played.")


def _rating(row: Json) -> str:
    return f"{row['rating']}{'?' * row['provisional']}"


def _reliability(row: Json) -> str | None:
    turns = row["turns_played"] + row["turns_missed"]
    return f"{row['reliability']}% of {turns}" if turns else None


def _print_rounds(campaign: Json, skipped: int) -> None:
    say()
    numbers = range(skipped + 1, campaign["round"] + 1)
    headings = ("final" if _round(campaign, n) == "the final" else f"round {n}" for n in numbers)
    lines = ([line["name"], *map(_cell, line["rounds"][skipped:])] for line in campaign["grid"])
    print_table(("points (place)", *headings), lines)
    say()
    games = [g for g in campaign["games"] if g["round"] > skipped or g["result"] is None]
    print_table(("game", "status", "players"), map(_game_row, games))
    if hidden := len(campaign["games"]) - len(games):
        say(f"Not shown: {count(hidden, 'earlier game')}. Add --all to see every round.")


def _cell(cell: Json | None) -> str | None:
    if cell and cell["outcome"] == "placed":
        return f"{cell['points']} ({cell['place']})"
    return cell["outcome"] if cell else None


def _game_row(game: Json) -> tuple[str, str, str]:
    scores = [f"{row['name']} {row['points']}" for row in game["result"] or ()]
    return game["name"], game["status"], ", ".join(scores or game["players"])


def print_tables(tables: list[Json]) -> None:
    if tables:
        print_table(
            ("round", "your table"), ((t["round"], ", ".join(t["players"])) for t in tables)
        )
    else:
        say("You have chosen no tables for the rounds to come.")


@command()
@json_flag
def list_all(as_json: bool) -> None:
    def row(campaign: Json) -> Json:
        cells = pick(campaign, "name", "title", "status", "round", "rounds", "members", "leader")
        if campaign["status"] == "resting":
            cells["status"] = "between rounds"
        return cells | {"status": "parked"} if campaign["parked"] else cells

    with reading() as work:
        campaigns = list_campaigns(work.session)
    hint = "For a file to start from: pbem campaign example"
    show_list(as_json, campaigns, row, f"There are no campaigns yet. {hint}")

"""pbem game create and start."""

from pathlib import Path
from typing import Any

import click
from click import argument, option

from pbem.cli import options
from pbem.cli.capacity import say_what_fits
from pbem.cli.game_views import report
from pbem.cli.options import duration, flag, json_flag, name_and_address, repeatable, should_be
from pbem.cli.parsing import FLAGS_GIVEN, command
from pbem.cli.server import server
from pbem.cli.terminal import say
from pbem.errors import phrase
from pbem.service.games.creation import Entrant, create_game, in_teams, make_terms
from pbem.service.games.lobby import start_without_the_missing
from pbem.service.games.teams import Team
from pbem.service.transaction import transaction

_TALK = click.Choice(("all", "public", "none"))


def _person(text: str) -> Entrant:
    return Entrant(*name_and_address(text))


def _house_rule(text: str) -> tuple[str, str]:
    key, value = options.house_rule(text)
    if key.strip().lower() in ("team", "teams"):
        raise click.BadParameter("teams have their own flag: --team Red=Ada,Cy --team Blue=Bo,Di")
    return key, value


def _team(text: str) -> Team:
    name, _, members = text.partition("=")
    if not name.strip() or not members.strip():
        raise should_be(text, "like Red=Ada,Cy")
    return name, [member for member in members.split(",") if member.strip()]


@command("pbem game create friday --player Ada=ada@example.org --bot Hal --bot Eve:hard")
@argument("name")
@repeatable("--player", metavar="NAME=ADDRESS", type=_person, help="a person")
@repeatable("--bot", metavar="NAME[:LEVEL]", type=Entrant.bot, help="a computer player")
@repeatable("--team", metavar="NAME=PLAYER,PLAYER", type=_team, help="one flag for each team")
@repeatable("--spectator", metavar="NAME=ADDRESS", type=_person, help="gets the public letters")
@flag("--no-invite", help="they have agreed already: start at once")
@flag("--no", "--n", "no_invite_cut_short", hidden=True)  # which --note must not make ambiguous
@option("--from", "inviter", metavar="NAME", help="who invites, as the invitations say")
@option("--note", metavar="TEXT", help="your own words, for the invitations")
@option("--rules", metavar="PRESET|FILE", help="classic (default), together, draft and others")
@repeatable("--house-rule", metavar="KEY=VALUE", type=_house_rule, help="such as fog=true")
@option("--map", metavar="NAME|FILE", help="see `pbem map list` (default: world)")
@options.encoding_option
@option("--position", metavar="FILE", type=Path, help="start from this JSON, as `game show` prints")
@option("--talk", type=_TALK, help="which messages are relayed (default: all)")
@flag("--public", help="anyone may see its web page, as a spectator does")
@option("--deadline", metavar="24h", type=duration, help="the length of a turn: 90s, 36h, 1d12h")
@option("--grace", metavar="1h", type=duration, help="default: 5% of a turn, an hour at most")
@option("--timezone", metavar="ZONE", help="such as Europe/Paris (default: UTC)")
@option("--at", metavar="18:00", help="a fixed time of day for deadlines")
@option("--quiet", metavar="22:00-08:00", help="hours in which no deadline falls")
@flag("--skip-weekends", help="Saturdays and Sundays do not count")
@option("--holiday-days", metavar="14", type=int, help="each player's allowance for `away`")
@json_flag
def create(name: str, as_json: bool, **given: Any) -> None:
    """Create a game. NAME is letters, digits and hyphens.

    Seats go in the order of the --player and --bot flags, except that teams alternate.
    LEVEL is easy, normal (the default) or hard.
    """
    entrants = {kind: iter(given[kind]) for kind in ("player", "bot")}
    typed = click.get_current_context().meta[FLAGS_GIVEN]
    given["weekends"] = "skip" if given["skip_weekends"] else None
    terms = make_terms(given, dict(given["house_rule"]), encoding=given["encoding"])
    players = [next(entrants[kind]) for kind in typed if kind in entrants]
    with transaction(server()) as work:
        create_game(
            work,
            name,
            terms,
            in_teams(players, given["team"]),
            spectators=given["spectator"],
            position=given["position"],
            invite=not (given["no_invite"] or given["no_invite_cut_short"]),
            inviter=given["inviter"],
            note=given["note"],
        )
    report(name, as_json)
    if not as_json:
        for bot in given["bot"]:
            if ":" in bot.name and bot.level == "normal":
                say(phrase("not-a-level", player=bot.name))
        say_what_fits(name)


@command()
@argument("name")
def start(name: str) -> None:
    with transaction(server()) as work:
        start_without_the_missing(work.lock_game_named(name))
    report(name)

"""The commands that create and change a campaign: rounds of games among one roster."""

import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import click
from click import argument, option

from pbem.cli.campaign_asking import ask_if_attended, make_change
from pbem.cli.campaign_members import no_invite_flag
from pbem.cli.campaign_views import campaign_name, load, print_tables, report
from pbem.cli.options import encoding_option, flag, json_flag, number, should_be, yes_flag
from pbem.cli.parsing import command
from pbem.cli.server import server
from pbem.cli.terminal import print_json, print_table, say, show
from pbem.files import read_text
from pbem.resources import CONFIG
from pbem.service import campaign_hosting as hosting
from pbem.service.campaigns import interventions
from pbem.service.campaigns.plan import read_plan, with_changes
from pbem.service.campaigns.results import refresh

_SEASON = (
    option("--title", metavar="TEXT", help="what letters call it"),
    option("--starts", metavar="DATE", help='of the next round, like "2027-01-10 18:00"'),
    option("--rounds", metavar="N", help="before any final: a number, forever, or +2 for two more"),
    option("--break", "break_between_rounds", metavar="TIME", help="between rounds, like 2d"),
    option("--format", metavar="WORD", help="league, tables (which you choose) or knockout"),
    option("--final", metavar="N", help="the best N play a final; 0 for none"),
)


def _season_flags(function: Callable[..., None]) -> Callable[..., None]:
    for add_flag in reversed(_SEASON):
        function = add_flag(function)
    return function


@command()
def example() -> None:
    print(read_text(CONFIG / "campaign.example.toml"), end="")


@command('pbem campaign create winter.csv --title "Winter League" --rounds 5 --final 4')
@argument("file", type=Path)
@_season_flags
@no_invite_flag
@option("--public", is_flag=True, help="anyone may see its web page, and those of its games")
@encoding_option
@yes_flag
@json_flag
def create(
    file: Path,
    no_invite: bool,
    public: bool,
    encoding: str | None,
    yes: bool,
    as_json: bool,
    **flags: str | None,
) -> None:
    """Create a campaign from a file (see `pbem campaign example`), or from a roster alone."""
    plan = with_changes(read_plan(file, encoding), flags)
    lines = hosting.create_campaign(server(), plan, not no_invite, rehearsal=True, public=public)
    if not as_json or (sys.stdout.isatty() and not yes):
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            print_table(("name", "address"), plan.roster)
            for line in ("", *lines):
                say(line)
    if not yes:
        ask_if_attended("Go ahead?", as_json)
    hosting.create_campaign(server(), plan, invite=not no_invite, public=public)
    if as_json:
        print_json(load(plan.name))
    else:
        say("Done.")
        report(plan.name)


@command("pbem campaign edit league --rounds +2 --final 4")
@campaign_name
@argument("file", type=Path, required=False)
@_season_flags
@encoding_option
@yes_flag
def edit(
    name: str, file: Path | None, encoding: str | None, yes: bool, **flags: str | None
) -> None:
    """Change a campaign with flags, or to all that FILE says but its roster. Members are told."""
    if file is None and all(value is None for value in flags.values()):
        raise click.UsageError("give a flag such as --rounds, or the campaign's changed file")
    plan = read_plan(file, encoding, replaces=name.strip()) if file else None
    make_change(name, partial(interventions.edit, file=plan, changes=flags), yes)


def _names(text: str) -> list[str]:
    # A name can hold a comma, but never a semicolon.
    return [name for name in text.split(";" if ";" in text else ",") if name.strip()]


@command("pbem campaign tables league Ada,Bob,Cy Dee,Eli,Fay")
@campaign_name
@argument("chosen", metavar="[NAME,NAME,...]...", type=_names, nargs=-1)
@option("--round", "which", metavar="N", type=number(1, 9999), help="if not the next")
@flag("--draw", help="let the server draw that round's tables")
@yes_flag
@json_flag
def tables(
    name: str, chosen: list[list[str]], which: int | None, draw: bool, yes: bool, as_json: bool
) -> None:
    """Choose a coming round's tables, one list each. With none, show those that are chosen."""
    if bool(chosen) + draw + as_json > 1:
        raise click.UsageError("give either tables, --draw or --json")
    if chosen or draw:
        make_change(name, partial(interventions.choose_tables, tables=chosen, number=which), yes)
    else:
        ahead = [table for table in load(name)["tables"] if which in (None, table["round"])]
        show(as_json, ahead, print_tables)


@command('pbem campaign announce league "Prizes are on Friday at eight."')
@campaign_name
@argument("text", required=False)
@option("--file", type=Path, metavar="FILE", help="take the message from a text file")
@yes_flag
def announce(name: str, text: str | None, file: Path | None, yes: bool) -> None:
    if (text is None) == (file is None):
        raise click.UsageError("give either the message, in quotes, or --file")
    words = read_text(file) if file else text or ""
    make_change(name, partial(interventions.announce, text=words), yes)


def _amount(text: str) -> float:
    plain = re.sub("[−–]", "-", text.strip()).replace(",", ".")
    if not re.fullmatch(r"[+-]?([0-9]{1,6}(\.[0-9]{1,2})?|\.[0-9]{1,2})", plain) or not float(
        plain
    ):
        raise should_be(text, "like +2, or -1.5 for a penalty")
    return float(plain)


@command('pbem campaign points league Bob -3 --reason "Shared his mission."')
@campaign_name
@argument("member")
@argument("amount", metavar="POINTS", type=_amount)
@option("--reason", metavar="TEXT", required=True, help="shown with the standings")
@yes_flag
def points(name: str, member: str, amount: float, reason: str, yes: bool) -> None:
    make_change(name, partial(interventions.adjust, who=member, points=amount, reason=reason), yes)


@command()
@campaign_name
def start(name: str) -> None:
    with hosting.changing(server(), name) as (work, campaign):
        hosting.start_now(work, campaign)
    report(name)


@command()
@campaign_name
@yes_flag
def end(name: str, yes: bool) -> None:
    make_change(name, hosting.end_campaign, yes, ask=ask_if_attended)


@command()
@campaign_name
def recount(name: str) -> None:
    with hosting.changing(server(), name) as (work, campaign):
        before = campaign.tally
        refresh(work, campaign, everything=True)
    same = campaign.tally == before
    say("The standings match the games." if same else "The standings have been corrected.")
    report(name)

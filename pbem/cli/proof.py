"""pbem verify, and pbem game verify."""

import re
from pathlib import Path

import click
from click import argument

from pbem.cli.options import flag, json_flag, repeatable, should_be
from pbem.cli.parsing import command
from pbem.cli.terminal import print_json, say
from pbem.errors import UserError
from pbem.letters.filters import count
from pbem.record import check_record, read_record
from pbem.rules.audit import Finding


def _head(text: str) -> str:
    digits = "".join(text.split()).lower()
    if not re.fullmatch("[0-9a-f]{32,64}", digits):
        raise should_be(text, "the 64 hex digits of a head in a letter, or their first 32")
    return digits


_HEAD_HELP = "check that the head of the chain in a letter is on it (may be repeated)"
_head_option = repeatable("--head", "heads", metavar="HEX", type=_head, help=_HEAD_HELP)


@command("pbem verify friday-record.json")
@argument("file", type=Path)
@_head_option
@json_flag
def verify_file(file: Path, heads: list[str], as_json: bool) -> int:
    record = read_record(file)
    finding, _ = check_record(record, heads)
    if as_json:
        print_json({"game": record.name} | finding.to_json())
    else:
        _report(record.name, finding)
        if finding.ok and not (heads or finding.partial):
            say("To see that this is the past that your letters told, add --head HEX from one.")
    return int(not finding.ok)


@command()
@argument("name", required=False)
@flag("--all", "every", help="check every game")
@_head_option
@json_flag
def verify_games(name: str | None, every: bool, heads: list[str], as_json: bool) -> int:
    # Imported here, so that checking a file loads nothing of the database.
    from pbem.cli.server import server
    from pbem.service.records.proof import game_names, verify_game

    if every == (name is not None):
        raise click.UsageError("give either a NAME or --all")
    if every and heads:
        raise UserError("A head belongs to one game. Give that game's name in place of --all.")
    names = game_names(server()) if name is None else [name]
    findings = {name: verify_game(server(), name, heads) for name in names}
    if as_json:
        shown = [{"game": name} | finding.to_json() for name, finding in findings.items()]
        print_json(shown if every else shown[0])
    elif every:
        for name, finding in findings.items():
            say(_verdict(name, finding))
        say(f"{sum(finding.ok for finding in findings.values())} of {len(names)} games verified.")
    else:
        _report(names[0], findings[names[0]], "the stored state")
    return int(not all(finding.ok for finding in findings.values()))


def _verdict(name: str, finding: Finding) -> str:
    if finding.ok and finding.partial:
        return f"{name} is verified as far as the fog allows: {count(finding.events, 'event')}."
    if finding.ok:
        return f"{name} is verified: {count(finding.events, 'event')}."
    where = "" if finding.event is None else f" at event {finding.event}"
    return f"{name} FAILED{where}: {finding.problem}."


def _report(name: str, finding: Finding, *also: str) -> None:
    say(_verdict(name, finding))
    if not finding.ok:
        return
    checked = ["the chain", "the rules", count(finding.rolls, "roll")]
    if finding.partial:
        checked = ["the choice of map and rules", f"{checked[-1]} of your own"]
    else:
        also = ("the seals on times, names and reasons",) * bool(finding.seals) + also
    checked += [count(finding.missions, "mission")] * bool(finding.missions)
    checked += [count(finding.draws, "card draw")] * bool(finding.draws)
    say(f"Checked: {', '.join([*checked, *['the set-up'] * finding.set_up, *also])}.")
    if rolls := finding.salts + finding.salts_unchecked:
        say(f"The stored mail confirms the salts of {finding.salts} of {count(rolls, 'roll')}.")
    if finding.head:
        say(f"The head of the chain: {finding.head}")
    for head, events in finding.heads.items():
        say(f"{head} is on the chain, after {count(events, 'event')}.")
    for ruling in finding.rulings:
        say(f"A ruling at event {ruling['event']}, in turn {ruling['turn']}: {ruling['action']}.")
    for note in (*finding.unchecked, *finding.unsealed):
        say(f"Not checked: {note}")

"""pbem verify, and pbem game verify."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from pbem.cli.common import Commands, add_command, open_server
from pbem.cli.terminal import counted, print_json, say

if TYPE_CHECKING:
    from pbem.rules.audit import Finding


def register(commands: Commands) -> None:
    summary = "check a game's record; needs no settings or database"
    example = "pbem verify friday-record.json"
    verify = add_command(commands, "verify", _verify_file, summary, example, shows=True)
    verify.add_argument("file", metavar="FILE", type=Path)
    _add_head(verify)


def register_with_game(group: Commands) -> None:
    summary = "check a game's events, dice and stored state"
    verify = add_command(group, "verify", _verify_games, summary, shows=True)
    which = verify.add_mutually_exclusive_group(required=True)
    which.add_argument("name", metavar="NAME", nargs="?")
    which.add_argument("--all", action="store_true", help="check every game")
    _add_head(verify)


def _add_head(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--head",
        metavar="HEX",
        type=_head,
        action="append",
        default=[],
        help="check that the head of the chain in a letter is on it (may be repeated)",
    )


def _head(text: str) -> str:
    digits = "".join(text.split()).lower()
    if not re.fullmatch("[0-9a-f]{32,64}", digits):
        raise argparse.ArgumentTypeError(
            f"{text!r:.80} should be the 64 hex digits of a head in a letter, or their first 32"
        )
    return digits


def _verify_file(args: argparse.Namespace) -> int:
    from pbem.record import check_record, read_record

    record = read_record(args.file)
    finding, _ = check_record(record, args.head)
    if args.json:
        print_json({"game": record.name} | finding.to_json())
    else:
        _report(record.name, finding)
        if finding.ok and not args.head:
            say("To see that this is the past that your letters told, add --head HEX from one.")
    return int(not finding.ok)


def _verify_games(args: argparse.Namespace) -> int:
    from pbem.errors import UserError
    from pbem.service.records.proof import game_names, verify_game

    if args.all and args.head:
        raise UserError("A head belongs to one game. Give that game's name in place of --all.")
    with open_server(args) as server:
        names = game_names(server) if args.all else [args.name]
        findings = {name: verify_game(server, name, args.head) for name in names}
    if args.json:
        shown = [{"game": name} | finding.to_json() for name, finding in findings.items()]
        print_json(shown if args.all else shown[0])
    elif args.all:
        for name, finding in findings.items():
            say(_verdict(name, finding))
        say(f"{sum(finding.ok for finding in findings.values())} of {len(names)} games verified.")
    else:
        _report(args.name, findings[args.name], "the stored state")
    return int(not all(finding.ok for finding in findings.values()))


def _verdict(name: str, finding: "Finding") -> str:
    if finding.ok:
        return f"{name} is verified: {counted(finding.events, 'event')}."
    where = "" if finding.event is None else f" at event {finding.event}"
    return f"{name} FAILED{where}: {finding.problem}."


def _report(name: str, finding: "Finding", *also: str) -> None:
    say(_verdict(name, finding))
    if not finding.ok:
        return
    checked = ["the chain", "the rules", counted(finding.rolls, "roll")]
    checked += [counted(finding.draws, "card draw")] * bool(finding.draws)
    say(f"Checked: {', '.join([*checked, *['the set-up'] * finding.set_up, *also])}.")
    if finding.head:
        say(f"The head of the chain: {finding.head}")
    for head, events in finding.heads.items():
        say(f"{head} is on the chain, after {counted(events, 'event')}.")
    for ruling in finding.rulings:
        say(f"A ruling at event {ruling['event']}, in turn {ruling['turn']}: {ruling['action']}.")
    for note in finding.unchecked:
        say(f"Not checked: {note}")

"""pbem dispute list, show and resolve."""

from functools import partial
from typing import Any

from click import argument, option

from pbem.cli.mail_views import outcome_of, reading_of
from pbem.cli.options import flag, json_flag, reason_option, secrets_flag, yes_flag
from pbem.cli.parsing import command
from pbem.cli.rulings import make_ruling
from pbem.cli.server import reading
from pbem.cli.terminal import Json, bare_time, clock_time, pick, say, show, show_list
from pbem.durations import format_duration
from pbem.service.referee import cases
from pbem.service.referee.evidence import gather

_MOST_MAILS = 6
_MOST_MOVES = 4
_MOST_LINES = 10
_MOST_CHANGES = 12
_MOST_LETTERS = 8


@command()
@option("--game", metavar="NAME", help="only that game's")
@flag("--all", "closed_too", help="the closed ones too")
@json_flag
def list_all(game: str | None, closed_too: bool, as_json: bool) -> None:
    def row(case: Json) -> Json:
        cells = pick(case, "case", "game", "player", "turn", "status")
        return cells | {"opened": clock_time(case["opened"]), "complaint": _short(case["text"], 50)}

    with reading() as work:
        found = cases.list_cases(work.session, game, closed_too)
    none = "There are no cases." if closed_too else "No case is open. For the closed ones: --all"
    show_list(as_json, found, row, none)


def _short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 3]}..."


@command()
@argument("case", type=int)
@option("--turn", metavar="N", type=int, help="all the evidence of that turn")
@secrets_flag
@json_flag
def show_case(case: int, turn: int | None, secrets: bool, as_json: bool) -> None:
    with reading() as work:
        evidence = gather(work, case, turn, secrets)
    show(as_json, evidence, _print_case, turn is not None)


def _print_case(case: Json, whole: bool) -> None:
    say(f"Case {case['case']} in {case['game']}, from {case['player']} in turn {case['turn']}:")
    say(f'  "{_short(case["text"], len(case["text"]) if whole else 1000)}"')
    hold = f"Holds the clock until {clock_time(case['hold_until'])}." if case["hold_until"] else ""
    closed = f"Closed {clock_time(case['resolved'])}: {_short(case['resolution'] or '', 1000)}"
    say(f"Opened {clock_time(case['opened'])}. {closed if case['resolved'] else hold}".rstrip())
    say(f"Times are UTC. The grace after a deadline is {format_duration(case['grace'])}.")
    for turn in case["turns"]:
        say()
        _print_turn(turn, whole)


def _print_turn(turn: Json, whole: bool) -> None:
    def some(items: list[Any], most: int, indent: str = "  ") -> list[Any]:
        """The last few, so that a case fits a screen."""
        if whole or len(items) <= most:
            return items
        say(f"{indent}({len(items) - most} more with --turn {turn['turn']})")
        return items[-most:]

    title = f"Turn {turn['turn']}" if turn["turn"] else "Set-up"
    first, *moves = turn["deadlines"] or [turn]
    due = f", deadline {bare_time(first['deadline'])}" if first["deadline"] else ""
    still_open = ", still open" if turn["open"] else ""
    say(f"{title} ({', '.join(turn['movers'])}): began {bare_time(turn['began'])}{due}{still_open}")
    for move in some(moves, _MOST_MOVES):
        stood = f"the deadline was {bare_time(move['deadline'])}" if move["deadline"] else None
        say(f"  From {bare_time(move['from'])}, {stood or 'the clock was stopped'}")
    for mail in some(turn["mails"], _MOST_MAILS):
        sender = mail["player"] or mail["address"]
        say(f"  {mail['id']} from {sender}, arrived {bare_time(mail['at'])}: {outcome_of(mail)}")
        if mail["timing"]:
            dated = (
                f" (its sender dated it {mail['date_header']:.40})" if mail["date_header"] else ""
            )
            say(f"    {mail['timing']}{dated if 'LATE' in mail['timing'] else ''}")
        for line in some(mail["lines"], _MOST_LINES, "    "):
            say(f"    {reading_of(line)}")
    for event in some(turn["events"], _MOST_LINES):
        say(f"  {bare_time(event['at'])} {_short(event['what'], 300)}")
    for battle in some(turn["battles"], _MOST_LINES):
        say(f"  Battle: {battle}")
    changes = some(turn["changes"], _MOST_CHANGES)
    say(f"  Board, before -> after: {'; '.join(changes) or 'no change'}")
    routine = [] if whole else list(filter(_is_routine, turn["letters"]))
    for letter in some([n for n in turn["letters"] if n not in routine], _MOST_LETTERS):
        when = f" at {bare_time(letter['sent'])}" if letter["sent"] else ""
        say(f"  {letter['id']} {letter['kind']} to {letter['player']}: {outcome_of(letter)}{when}")
    if routine:
        listed = [f"{letter['id']} to {letter['player']}" for letter in routine]
        say(f"  The relay also took: {_short(', '.join(listed), 200)}")


def _is_routine(letter: Json) -> bool:
    """Whether it left without trouble, and called nobody to move."""
    arrived = letter["status"] == "sent" and "came back" not in letter["outcome"]
    return arrived and letter["kind"] not in ("your-turn", "reminder", "ruling")


@command('pbem dispute resolve 1 --reason "The dice check out."')
@argument("case", type=int)
@reason_option
@yes_flag
def resolve(case: int, reason: str, yes: bool) -> None:
    with reading() as work:
        name = cases.game_of(work.session, case)
    make_ruling(name, partial(cases.resolve, number=case), reason, yes)

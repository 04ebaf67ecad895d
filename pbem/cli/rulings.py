"""The referee's commands: pbem game rollback, amend, orders, extend, pause and the rest."""

import re
import sys
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click
from click import argument, option

from pbem import files
from pbem.cli import options
from pbem.cli.game_views import report
from pbem.cli.options import flag, repeatable, should_be
from pbem.cli.parsing import Command, command
from pbem.cli.server import server
from pbem.cli.terminal import confirm, say
from pbem.errors import UserError
from pbem.orders.vocabulary import FIGURES
from pbem.orders.words import clean, folded_words, number
from pbem.service.referee import amend as amending
from pbem.service.referee import orders, pace, rollback, ruling, seating
from pbem.service.referee.ruling import Action

_COMPOUND = re.compile(r"([+-]) ?=")
"""Ural+=3, which would otherwise set Ural to 3."""


def make_ruling(name: str, action: Action, reason: str, yes: bool, secrets: bool = False) -> None:
    """Show what a ruling would do to the game, ask unless `yes`, and then make it."""
    previewed = None
    if not yes:
        previewed = ruling.preview(server(), name, action, reason, secrets)
        for line in previewed.effect:
            say(line)
        confirm("Every player will be told. Go ahead?")
    done = ruling.rule(server(), name, action, reason, previewed, secrets)
    for line in [] if previewed else done.effect:
        say(line)
    say("Done. The players are being told, with your reason.")
    for line in done.outcome:
        say(f"  {line}")
    report(name)


def _ruling(example: str) -> Callable[[Callable[..., Action]], Command]:
    """Make a command, with NAME, --reason and --yes, of a function that chooses the action."""

    def decorate(choose: Callable[..., Action]) -> Command:
        @command(f'pbem game {example} --reason "..."')
        @argument("name")
        @options.reason_option
        @options.yes_flag
        @wraps(choose)
        def run(name: str, reason: str, yes: bool, secrets: bool = False, **given: Any) -> None:
            make_ruling(name, choose(**given), reason, yes, secrets)

        return run

    return decorate


@_ruling("rollback friday --to-turn 7")
@option("--to-turn", metavar="N", type=int, help="to the start of that turn; 0 is the set-up")
@flag("--undo", help="to just before the last rollback")
@options.secrets_flag
def roll_back(to_turn: int | None, undo: bool) -> Action:
    if undo == (to_turn is not None):
        raise click.UsageError("give either --to-turn or --undo")
    return rollback.undo if to_turn is None else partial(rollback.to_turn, turn=to_turn)


def _pair(text: str, example: str) -> tuple[str, str]:
    key, sign, value = text.rpartition("=")
    if not (sign and key.strip() and value.strip()):
        raise should_be(text, f"like {example}")
    return key.strip(), value.strip()


def _armies(text: str) -> tuple[str, amending.Armies]:
    example = "Ural=5, Ural=+3 or Ural=-2"
    territory, value = _pair(_COMPOUND.sub(r"=\1", clean(text)), example)
    sign = value[0] if value[0] in "+-" else ""
    words = folded_words(digits := value.removeprefix(sign).strip())
    count = number(words[0]) if len(words) == 1 and re.fullmatch(r"[\w,]+", digits) else None
    if count is None:
        raise should_be(text, f"like {example}")
    return territory, amending.Armies(-count if sign == "-" else count, relative=bool(sign))


def _owner(text: str) -> tuple[str, str]:
    return _pair(text, "Ural=Ada")


def _cards(text: str) -> tuple[str, list[str]]:
    player, cards = _pair(text, "Ada=infantry,joker or Ada=none")
    words = [] if cards.lower() == "none" else cards.lower().replace(",", " ").split()
    return player, [FIGURES.get(word, word) for word in words]


@_ruling("amend friday --owner Ural=Ada --armies Ural=5")
@repeatable("--armies", metavar="TERRITORY=N", type=_armies, help="N, or +N or -N more")
@repeatable("--owner", metavar="TERRITORY=PLAYER", type=_owner, help="give it to that player")
@repeatable("--cards", metavar="PLAYER=CARDS", type=_cards, help="a hand: infantry,joker or none")
@options.secrets_flag
def amend(armies: Any, owner: Any, cards: Any) -> Action:
    if not (armies or owner or cards):
        raise click.UsageError("give --armies, --owner or --cards")
    return partial(amending.amend, amendment=amending.Amendment(armies, owner, cards))


@_ruling('orders friday --player Ada "place 3 Peru" end')
@argument("typed", metavar="[ORDER]...", nargs=-1)
@option("--player", metavar="PLAYER", help="whose orders they are")
@option("--file", metavar="FILE", help="read the orders here; - is standard input")
@option("--mail", metavar="ID", help="accept this late or refused mail: in-7")
@options.secrets_flag
def enter_orders(
    typed: tuple[str, ...], player: str | None, file: str | None, mail: str | None
) -> Action:
    if sum(map(bool, (typed, file, mail))) > 1:
        raise click.UsageError("give the orders in one way: as arguments, with --file or --mail")
    if mail:
        return partial(orders.accept, mail_id=mail, player=player)
    if not player:
        raise click.UsageError("give --player with the orders, or --mail")
    return partial(orders.enter, player=player, text=_read_orders(typed, file))


def _read_orders(typed: tuple[str, ...], file: str | None) -> str:
    if typed and typed != ("-",):
        return "\n".join(typed).encode(errors="replace").decode()
    if file is not None and file != "-":
        return files.read_text(Path(file))
    if sys.stdin.isatty():
        print("Type the orders, one a line, and then Ctrl-D.", file=sys.stderr)
    data = sys.stdin.buffer.read(files.MEGABYTE + 1)
    if len(data) > files.MEGABYTE:
        raise UserError("The orders are larger than 1 MB. Give just one turn's.")
    return files.decode(data)


@_ruling("extend friday 2d")
@argument("time", type=options.seconds)
def extend(time: int) -> Action:
    """Move the deadline or the invitations' end later by TIME, such as 90m, 36h or 2d."""
    return partial(pace.extend, seconds=time)


@_ruling("pause friday")
def pause() -> Action:
    return pace.pause


@_ruling("resume friday")
def resume() -> Action:
    return pace.resume


@_ruling("skip friday Ada")
@argument("player", required=False)
@options.secrets_flag
def skip(player: str | None) -> Action:
    """Have the server play a turn safely, as no missed turn: PLAYER's, or that of all to move."""
    return partial(pace.skip, player=player)


@_ruling("replace friday Ada Dan=dan@example.org")
@argument("player")
@argument("heir", metavar="[NEWNAME=ADDRESS]", type=options.name_and_address, required=False)
@option("--bot", metavar="[NEWNAME][:LEVEL]", is_flag=False, flag_value="", help="to a computer")
@flag("--no-invite", help="the newcomer has agreed already")
def replace(player: str, heir: tuple[str, str] | None, bot: str | None, no_invite: bool) -> Action:
    if heir and bot is None:
        name, address = heir
        invite = not no_invite
        return partial(seating.replace, player=player, name=name, address=address, invite=invite)
    if heir or bot is None:
        raise click.UsageError("give either NEWNAME=ADDRESS or --bot")
    return partial(seating.replace_with_bot, player=player, name=bot)


@_ruling("eject friday Ada")
@argument("player")
def eject(player: str) -> Action:
    return partial(seating.eject, player=player)


@_ruling("end friday --draw")
@option("--winner", metavar="PLAYER|TEAM", help="that player wins, with any allies")
@flag("--draw", help="all who are still playing share a draw")
def end(winner: str | None, draw: bool) -> Action:
    if draw and winner is not None:
        raise click.UsageError("give either --winner or --draw")
    return partial(pace.end, winner=winner, draw=draw)

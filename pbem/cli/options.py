"""The flags, and the kinds of value, that several commands take."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from click import option

from pbem.cli.parsing import NewerOption
from pbem.durations import parse_duration
from pbem.errors import UserError
from pbem.settings import settings_path

newer_option = partial(option, cls=NewerOption)
flag = partial(option, is_flag=True)
repeatable = partial(option, multiple=True)
json_flag = flag("--json", "as_json", help="print JSON")
secrets_flag = flag("--secrets", help="also show hands, missions, fogged land and the like")
yes_flag = flag("--yes", "-y", help="do not ask first")
encoding_option = option(
    "--encoding", metavar="NAME", help="of a map or roster that is not Unicode, such as cp1251"
)
reason_option = option("--reason", metavar="TEXT", required=True, help="mailed to every player")


def config_flag() -> str | None:
    """What was given as `pbem --config FILE`."""
    return click.get_current_context().find_root().params.get("config")


def settings_file() -> Path:
    return settings_path(config_flag())


def should_be(text: str, wanted: str) -> click.BadParameter:
    return click.BadParameter(f"{text!r:.80} should be {wanted}")


def number(least: int, most: int | None = None) -> Callable[[str], int]:
    """The kind of value that is a whole number in this range."""
    start = f"from {least}" if least else "up"

    def convert(text: str) -> int:
        if not (text.strip().isdecimal() and least <= int(text) <= (most or int(text))):
            raise should_be(text, f"a number {start} to {most}" if most else f"a number {start} up")
        return int(text)

    return convert


def name_and_address(text: str) -> tuple[str, str]:
    name, _, address = text.partition("=")
    if not name.strip() or not address.strip():
        raise should_be(text, "like Ada=ada@example.org")
    return name, address


def house_rule(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not value:
        raise should_be(text, "like cards=fixed")
    return key, value


def seconds(text: str) -> int:
    try:
        return parse_duration(text)
    except UserError as error:
        raise click.BadParameter(str(error)) from None


def duration(text: str) -> str:
    """A length of time, checked but left as it was written."""
    seconds(text)
    return text

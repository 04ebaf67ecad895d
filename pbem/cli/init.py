"""pbem init: a few questions or flags, then a commented settings file."""

import json
import sys
import tomllib
from typing import Any

import click
from click import option
from jinja2 import Template

from pbem.cli.capacity import describe_limit
from pbem.cli.options import config_flag, flag, newer_option, settings_file
from pbem.cli.parsing import command
from pbem.cli.questions import SECURITY, WAYS_IN, Questions
from pbem.cli.terminal import say
from pbem.errors import UserError
from pbem.files import read_text, validate, write_private
from pbem.providers import Provider, providers
from pbem.resources import CONFIG
from pbem.settings import Settings, load_settings, refuse_relay_loop
from pbem.store.database import Database


@command("pbem init --address risk@example.org --relay-host smtp.example.org --no-input")
@option("--address", metavar="ADDRESS", help="the address that players write to")
@option("--host-address", metavar="ADDRESS", help="your own, for disputes and alerts")
@option(
    "--provider",
    "provider_name",
    type=click.Choice(list(providers()), case_sensitive=False),
    help="who has the mailbox, if the address's domain does not show it",
)
@option(
    "--way-in",
    type=click.Choice(WAYS_IN),
    help="how mail reaches pbem (default: imap at a known provider, else smtp)",
)
@option("--listen-host", metavar="HOST", help="default: 127.0.0.1")
@option("--listen-port", metavar="PORT", type=int, help="default: 8025")
@option("--imap-host", metavar="HOST", help="the mailbox's server")
@option("--imap-port", metavar="PORT", type=int)
@option("--imap-security", type=click.Choice(SECURITY))
@option("--imap-username", metavar="NAME")
@option("--imap-password-file", metavar="FILE")
@option("--imap-token-command", metavar="COMMAND", help="prints an OAuth token")
@option("--relay-host", metavar="HOST", help="the server that sends mail")
@option("--relay-port", metavar="PORT", type=int)
@option("--relay-security", type=click.Choice(SECURITY))
@option("--relay-username", metavar="NAME")
@option("--relay-password-file", metavar="FILE")
@option("--relay-token-command", metavar="COMMAND")
@newer_option(
    "--daily-limit", metavar="N", type=int, help="letters in 24 hours (default: by provider)"
)
@option(
    "--ca-file", metavar="FILE", help="the servers' certificate, if no public authority made it"
)
@newer_option("--web-url", metavar="URL", help="serve the web page, which players reach there")
@newer_option("--web-host", metavar="HOST", help="default: 127.0.0.1")
@newer_option("--web-port", metavar="PORT", type=int, help="default: 8080")
@option("--database", metavar="URL", help="default: sqlite:///pbem.db, next to the settings")
@flag("--no-input", help="ask nothing")
@flag("--force", help="replace an existing file")
def init(no_input: bool, force: bool, **given: Any) -> None:
    path = settings_file()
    if path.exists() and not force:
        raise UserError(f"{path} exists already. Edit it, or replace it with --force.")
    # Flags alone are enough in a script. Piped answers are read if there are no flags.
    asking = not no_input and (sys.stdin.isatty() or not given["address"])
    questions = Questions(given, asking)
    values = questions.answers()
    template = Template(read_text(CONFIG / "settings.toml.jinja"), trim_blocks=True)
    # JSON's strings and numbers are TOML's too.
    text = template.render(v=values, toml=lambda value: json.dumps(value, ensure_ascii=False))
    checked = tomllib.loads(text)
    for table in (checked["relay"], checked.get("imap", {})):
        if "username" in table and not {"password_file", "token_command"} & set(table):
            table.setdefault("password", "from the environment")
    refuse_relay_loop(validate(Settings, checked, "pbem init"))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_private(path, text.encode() + b"\n")
    say(f"Wrote {path}.")
    try:
        Database(load_settings(path).database, path.parent).close()
    except UserError as error:
        for line in f"It is not complete yet. {error}".splitlines():
            say(line)
    if questions.provider:
        _describe(questions.provider, values)
    if values["daily_limit"]:
        say(describe_limit(values["daily_limit"]))
    config = f" --config {path}" if config_flag() else ""
    say(f"Next, check it:   pbem{config} doctor")
    say(f"Then run it:      pbem{config} serve")
    say(f"And start a game: pbem{config} game create --help")


def _describe(provider: Provider, values: dict[str, Any]) -> None:
    """Say what the provider needs, and what is known to go wrong there."""
    if provider.oauth and not (values["imap_token_command"] or values["relay_token_command"]):
        say(f"{provider.name} takes no password. Set token_command, to print an OAuth token.")
    else:
        say(f"{provider.name} wants {provider.secret}.")
    for catch in (*provider.login_catches, *provider.catches):
        say(f"  - {catch}")
    say("pbem has not been tested with a live account there, so do run the check.")

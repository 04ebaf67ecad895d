"""pbem init: a few questions or flags, then a commented settings file."""

import argparse
import getpass
import json
import sys
from typing import Any

from pbem.cli.common import Commands, add_command
from pbem.cli.terminal import say
from pbem.errors import UserError

_SECURITY = ("starttls", "tls", "none")


def register(commands: Commands) -> None:
    example = "pbem init --address risk@example.org --relay-host smtp.example.org --no-input"
    summary = "write a settings file, asking for what the flags leave out"
    add = add_command(commands, "init", _init, summary, example).add_argument
    add("--address", help="the address that players write to")
    add("--host-address", metavar="ADDRESS", help="your own, for disputes and alerts")
    add("--way-in", choices=("imap", "smtp", "lmtp"), help="how mail reaches pbem (default: smtp)")
    add("--listen-host", metavar="HOST", help="default: 127.0.0.1")
    add("--listen-port", metavar="PORT", type=int, help="default: 8025")
    for table, what in (("imap", "the mailbox's server"), ("relay", "the server that sends mail")):
        add(f"--{table}-host", metavar="HOST", help=what)
        add(f"--{table}-port", metavar="PORT", type=int)
        add(f"--{table}-security", choices=_SECURITY)
        add(f"--{table}-username", metavar="NAME")
        add(f"--{table}-password-file", metavar="FILE")
    add("--database", metavar="URL", help="default: sqlite:///pbem.db, next to the settings")
    add("--no-input", action="store_true", help="ask nothing")
    add("--force", action="store_true", help="replace an existing file")


def _init(args: argparse.Namespace) -> None:
    import tomllib

    from jinja2 import Template

    from pbem.files import read_text, validate, write_private
    from pbem.resources import CONFIG
    from pbem.settings import Settings, load_settings, settings_path
    from pbem.store.database import Database

    path = settings_path(args.config)
    if path.exists() and not args.force:
        raise UserError(f"{path} exists already. Edit it, or replace it with --force.")
    values = _Interview(args).answers()
    template = Template(read_text(CONFIG / "settings.toml.jinja"), trim_blocks=True)
    # JSON's strings and numbers are TOML's too.
    text = template.render(v=values, toml=lambda value: json.dumps(value, ensure_ascii=False))
    checked = tomllib.loads(text)
    for table in (checked["relay"], checked.get("imap", {})):
        if "username" in table and "password_file" not in table:
            table.setdefault("password", "from the environment")
    validate(Settings, checked, "pbem init")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_private(path, text.encode() + b"\n")
    say(f"Wrote {path}.")
    try:
        Database(load_settings(path).database).close()
    except UserError as error:
        say(f"It is not complete yet. {error}")
    flag = f" --config {path}" if args.config else ""
    say(f"Next, check it:   pbem{flag} doctor")
    say(f"Then run it:      pbem{flag} serve")
    say(f"And start a game: pbem{flag} game create --help")


class _Interview:
    def __init__(self, args: argparse.Namespace) -> None:
        self._values: dict[str, Any] = dict(vars(args))
        # Flags alone are enough in a script. Piped answers are read if there are no flags.
        self._asking = not args.no_input and (sys.stdin.isatty() or not args.address)

    def answers(self) -> dict[str, Any]:
        values = self._values
        self._ask("address", "The address that players will write to", required=True)
        self._ask("host_address", "Your own address, for disputes and alerts (optional)")
        domain = values["address"].rpartition("@")[2]
        how = "How mail comes in: imap (a mailbox), smtp (directly) or lmtp (behind Postfix)"
        self._ask(
            "way_in", how, "imap" if values["imap_host"] else "smtp", ("imap", "smtp", "lmtp")
        )
        if values["way_in"] == "imap":
            self._ask("imap_host", "The mailbox's IMAP server", f"imap.{domain}")
            self._ask("imap_username", "Its user name", values["address"])
            self._ask_password("imap")
        by_mailbox = values["way_in"] == "imap"
        relay = values["imap_host"].replace("imap", "smtp", 1) if by_mailbox else "127.0.0.1"
        self._ask("relay_host", "The SMTP server that sends the letters", relay)
        local = values["relay_host"] in ("127.0.0.1", "localhost", "::1")
        security = "none" if local else "tls" if values["relay_port"] == 465 else "starttls"
        self._ask("relay_security", "Its security: starttls, tls or none", security, _SECURITY)
        self._ask("relay_username", "Its user name (optional)", values["imap_username"])
        if values["relay_username"] and values["relay_username"] == values["imap_username"]:
            for key in ("password", "password_file"):
                values[f"relay_{key}"] = values.get(f"relay_{key}") or values.get(f"imap_{key}")
        elif values["relay_username"]:
            self._ask_password("relay")
        return values

    def _ask(
        self,
        key: str,
        question: str,
        default: str | None = None,
        choices: tuple[str, ...] = (),
        required: bool = False,
    ) -> None:
        while self._values[key] is None and self._asking:
            try:
                answer = input(f"{question}{f' [{default}]' if default else ''}: ").strip()
            except EOFError:
                self._asking = False
                break
            if not answer and not required:
                break
            if fault := _fault(key, answer, choices):
                say(fault)
            else:
                self._values[key] = answer.lower() if choices else answer
        if self._values[key] is None:
            if required:
                raise UserError(f"init needs --{key}, as in: pbem init --address risk@example.org")
            self._values[key] = default

    def _ask_password(self, table: str) -> None:
        if self._asking and sys.stdin.isatty() and not self._values[f"{table}_password_file"]:
            self._values[f"{table}_password"] = getpass.getpass("Its password (not shown): ")


def _fault(key: str, answer: str, choices: tuple[str, ...]) -> str | None:
    from pbem.addresses import clean_address

    if choices and answer.lower() not in choices:
        return f"Type one of: {', '.join(choices)}."
    if key.endswith("address"):
        try:
            clean_address(answer)
        except ValueError as error:
            return str(error)
    return None

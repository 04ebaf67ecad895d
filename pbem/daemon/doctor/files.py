"""Checks settings that are valid but unwise, and who can read the files that hold secrets."""

import shlex
import stat
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from pbem.addresses import is_this_machine
from pbem.daemon.doctor.finding import FAILED, OK, WARNING, Finding
from pbem.errors import UserError
from pbem.files import read_toml
from pbem.servers import read_place, security_for
from pbem.settings import Imap, Relay, Settings, refuse_relay_loop
from pbem.store.database import sqlite_file


def check_settings(settings: Settings, path: Path) -> Iterator[Finding]:
    yield Finding("settings", OK, f"{path} is valid, for {settings.address}")
    if not settings.host_address:
        detail = "there is no host_address, so disputes and alerts are only logged"
        yield Finding("settings", WARNING, detail, "Set host_address to your own address.")
    for table, account in (("relay", settings.relay), ("imap", settings.imap)):
        if account and account.security == "none" and not is_this_machine(account.host):
            detail = f"mail and passwords travel between here and {account.host} unencrypted"
            fix = f'Under [{table}], set security to "starttls" or "tls".'
            yield Finding("settings", WARNING, detail, fix)
        if account:
            yield from _check_place(table, account)
    try:
        refuse_relay_loop(settings)
    except UserError as error:
        yield Finding("settings", FAILED, str(error))
    if settings.templates and not settings.templates.is_dir():
        detail = f"{settings.templates} is not a folder"
        yield Finding("settings", FAILED, detail, "Correct or remove templates.")


def _check_place(table: str, account: Relay | Imap) -> Iterator[Finding]:
    try:
        host, port, _ = read_place(account.host)
    except ValueError as error:
        yield Finding("settings", FAILED, f"{table}.host: {error}")
        return
    if host.lower() != account.host.lower():
        fix = f'Under [{table}], write host = "{host}"{f" and port = {port}" if port else ""}.'
        yield Finding("settings", FAILED, f"{account.host} is more than a server's name", fix)
    fitting = security_for(account.port)
    if fitting and account.security not in fitting:
        detail = f'port {account.port} does not go with security = "{account.security}"'
        yield Finding("settings", WARNING, detail, f'Under [{table}], set it to "{fitting[0]}".')


def check_secret_files(settings: Settings, path: Path) -> Iterator[Finding]:
    files = [
        path if _holds_password(path) else None,
        sqlite_file(settings.database),
        settings.relay.password_file,
        settings.imap.password_file if settings.imap else None,
        settings.listen.key if settings.listen else None,
        settings.dkim.key_file if settings.dkim else None,
    ]
    modes = {file: mode for file in files if file and (mode := _mode(file)) is not None}
    # A group may be meant to read one, as ssl-cert is on Debian.
    exposed = [file for file, mode in modes.items() if mode & (stat.S_IROTH | stat.S_IWOTH)]
    for file in exposed:
        detail = f"{file} holds a secret and is open to every user of this machine"
        yield Finding("secrets", WARNING, detail, f"Run: chmod 600 {shlex.quote(str(file))}")
    if modes and not exposed:
        yield Finding("secrets", OK, "no file that holds one is open to other users")


def _mode(file: Path) -> int | None:
    try:
        return file.stat().st_mode
    except OSError:
        return None  # the check that needs the file says so


def _holds_password(path: Path) -> bool:
    """Whether the settings file itself has a password. One from the environment does not count."""
    for name, value in read_toml(path).items():
        if isinstance(value, dict) and "password" in (key.strip().lower() for key in value):
            return True
        if name.strip().lower() == "database" and str(value).startswith("postgresql"):
            login = urlsplit(str(value).replace("[", "").replace("]", "")).password
            if login or "password=" in str(value):
                return True
    return False

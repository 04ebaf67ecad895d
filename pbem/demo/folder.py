"""The folder with a demo's settings and database: a temporary one, or that of --keep."""

import os
from pathlib import Path

import tomlkit

from pbem.demo.received import LOOPBACK
from pbem.errors import UserError
from pbem.settings import Settings, load_settings

SETTINGS, DATABASE, REPLAY = "pbem.toml", "pbem.db", "replay.html"
_HEADING = "# Written by pbem demo. Its relay stopped with it, so no letter can leave.\n"


def our_files(folder: Path) -> list[Path]:
    """What is there under a name that the demo writes to."""
    names = (SETTINGS, DATABASE, REPLAY)
    return sorted(path for path in folder.iterdir() if path.name.lower().startswith(names))


def claim(folder: Path, relay_port: int, web_port: int | None) -> Settings:
    """Write the settings, unless a file would be overwritten. No PBEM_ variable is read."""
    settings: dict[str, object] = {
        "address": "risk@example.org",
        "database": f"sqlite:///{DATABASE}",
        "listen": {"host": LOOPBACK, "port": 0},
        "relay": {"host": LOOPBACK, "port": relay_port, "security": "none"},
    }
    if web_port:
        url = f"http://{LOOPBACK}:{web_port}"
        settings["web"] = {"host": LOOPBACK, "port": web_port, "url": url}
    try:
        if not os.path.lexists(folder):
            folder.mkdir(mode=0o700, parents=True)
        if taken := our_files(folder):
            raise UserError(
                f"{taken[0]} is there already, and the demo overwrites nothing. "
                "Give --keep another folder."
            )
    except OSError as error:
        raise UserError(
            f"Cannot keep the game in {folder}: {error.strerror}. Give --keep another folder."
        ) from None
    write_new(folder / SETTINGS, (_HEADING + tomlkit.dumps(settings)).encode())
    return load_settings(folder / SETTINGS, environment={})


def write_new(path: Path, data: bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}. Give --keep another folder."
        ) from None

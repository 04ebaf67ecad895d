"""Makes a backup, while the daemon goes on."""

import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pbem.errors import HostError
from pbem.files import Section
from pbem.service.backups.archive import DATABASE, FILES, FORMAT, SETTINGS, Manifest, write_archive
from pbem.service.core.server import Server
from pbem.settings import overriding
from pbem.store.copying import is_sound, scratch_folder, snapshot
from pbem.store.database import SCHEMA

FROM_ELSEWHERE = "from-backup"
"""The folder, beside the settings, for files that were kept somewhere else."""
_DATED = re.compile(r"pbem-\d{8}-\d{6}\.zip")
_TEMPLATES = (".txt", ".html", ".jinja", ".css", ".js")


@dataclass
class Made:
    """A backup that has been written."""

    path: Path
    missing: list[Path] = field(default_factory=list)
    """Files that the settings name, but that could not be read."""


def dated_name(server: Server) -> str:
    return f"pbem-{server.now():%Y%m%d-%H%M%S}.zip"


def back_up(server: Server, settings_file: Path, target: Path) -> Made:
    if target.exists() and not (target.is_file() and _may_be_replaced(target)):
        raise HostError("not-a-backup", target=target)
    made, home = Made(target), settings_file.resolve().parent
    files: dict[str, Path] = {}
    places = {}
    for key, path in _named_paths(server.settings):
        path = Path(os.path.normpath(path))
        inside = path.is_relative_to(home)
        place = path.relative_to(home) if inside else Path(FROM_ELSEWHERE, key, path.name)
        if not os.access(path, os.R_OK):
            made.missing.append(path)
            continue
        places[key] = str(place)
        files |= {str(place / file.relative_to(path)): file for file in _files_at(path)}
    manifest = Manifest(
        format=FORMAT,
        database_schema=SCHEMA,
        made_at=server.now(),
        address=server.settings.address,
        files=sorted(files),
        places=places,
        environment={name: os.environ[name] for name in overriding(os.environ)},
    )
    try:
        with scratch_folder(target.parent) as scratch:
            snapshot(server.database, scratch / DATABASE)
            if not is_sound(scratch / DATABASE):
                raise HostError("database-damaged", database=server.database.name)
            members = {DATABASE: scratch / DATABASE, SETTINGS: settings_file}
            write_archive(target, manifest, members | {f"{FILES}/{n}": files[n] for n in files})
    except OSError as error:
        raise HostError(
            "backup-failed", path=error.filename or target, why=error.strerror
        ) from None
    return made


def drop_older(newest: Path, keep: int) -> list[Path]:
    """Delete all but `keep` dated backups. The one just made stays, whatever the clock said."""
    others = (path for path in newest.parent.iterdir() if _DATED.fullmatch(path.name))
    surplus = sorted(set(others) - {newest}, reverse=True)[keep - 1 :]
    for path in surplus:
        path.unlink()
    return surplus


def _may_be_replaced(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return DATABASE in archive.namelist()
    except zipfile.BadZipFile:
        return path.stat().st_size == 0


def _named_paths(section: Section, table: str = "") -> Iterator[tuple[str, Path]]:
    for key, value in section:
        if isinstance(value, Path):
            yield table + key, value
        elif isinstance(value, Section):
            yield from _named_paths(value, f"{key}.")


def _files_at(path: Path) -> list[Path]:
    """The file at a path, or the templates in it if it is a folder."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    return [file for file in path.rglob("*") if file.suffix in _TEMPLATES and file.is_file()]

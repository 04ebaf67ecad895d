"""The server that a command works on. The ORM is imported only when it is opened."""

from __future__ import annotations

from contextlib import AbstractContextManager, closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from pbem.cli.options import settings_file
from pbem.cli.terminal import say
from pbem.settings import Settings, load_settings

if TYPE_CHECKING:
    from pbem.service.core.server import Server
    from pbem.service.core.work import UnitOfWork

_SETTINGS = "pbem.settings"


def now() -> datetime:
    return datetime.now(UTC)


def settings() -> Settings:
    """The first call reads them."""
    meta = click.get_current_context().meta
    if _SETTINGS not in meta:
        meta[_SETTINGS] = load_settings(settings_file())
    loaded: Settings = meta[_SETTINGS]
    return loaded


def server() -> Server:
    """The server that the settings describe. The first call opens it, until the command ends."""
    context = click.get_current_context()
    if context.obj is None:
        context.obj = context.with_resource(_open())
    opened: Server = context.obj
    return opened


def _open() -> AbstractContextManager[Server]:
    from pbem.service.core.server import Server

    return closing(Server(settings(), now))


def reading() -> AbstractContextManager[UnitOfWork]:
    """A unit of work that only reads."""
    from pbem.service.core.work import read_only

    return read_only(server())


def warn_if_no_daemon() -> None:
    from pbem.service.deadlines.uptime import is_accounted_for

    with reading() as work:
        if not is_accounted_for(work):
            say("No daemon is running, so the letters wait. Start one with: pbem serve")

"""Checks the listener or the mailbox, and watches it for the test letter."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

from pbem.addresses import comparable
from pbem.daemon.doctor.database import watching_inbox
from pbem.daemon.doctor.finding import FAILED, OK, WARNING, Finding
from pbem.daemon.doctor.probe import Look, Probe
from pbem.daemon.doctor.relay import advice
from pbem.errors import UserError
from pbem.mail.arrival import Arrival
from pbem.mail.imap import ImapConnection, NotHandedOver
from pbem.mail.listener import server_tls, start_listener
from pbem.providers import Provider, provider_in
from pbem.settings import Imap, Listen, Settings

Checked = tuple[Finding, Look | None]
_GREETING_SECONDS = 5


class DaemonNotRunning(Exception):
    """Makes the listener answer 451, so that a player's mail waits for the daemon."""


def check_incoming(settings: Settings, probe: Probe) -> AbstractAsyncContextManager[Checked]:
    """Give a finding and, unless it failed, a function that looks for the test letter."""
    if settings.imap:
        return _mailbox(settings.imap, probe, provider_in(settings))
    return _listener(settings, settings.listen or Listen(), probe)


@contextlib.asynccontextmanager
async def _listener(settings: Settings, listen: Listen, probe: Probe) -> AsyncIterator[Checked]:
    place = f"{listen.host}:{listen.port} ({listen.protocol.upper()})"
    arrivals: list[Arrival] = []

    async def keep(arrival: Arrival) -> None:
        if not probe.is_in(arrival.raw):
            raise DaemonNotRunning("it is not the test letter, and will come again")
        arrivals.append(arrival)

    def accepts(address: str) -> bool:
        return comparable(address).endswith(f"@{settings.domain}")

    greeting = await _greeting(listen)
    async with contextlib.AsyncExitStack() as stack:
        checked: Checked
        try:
            if greeting is None:
                listener = await start_listener(listen, settings.domain, accepts, keep)
                stack.push_async_callback(listener.close)
                checked = (
                    Finding("listener", OK, f"{place} is free; the daemon is not running"),
                    lambda: (arrivals[0], False) if arrivals else None,
                )
            elif greeting.endswith(f"{listen.protocol.upper()} pbem"):
                server_tls(listen)
                checked = (
                    Finding("listener", OK, f"the daemon answers on {place}"),
                    stack.enter_context(watching_inbox(settings.database, probe)),
                )
            else:
                detail = f"{place} is taken by a program that says {greeting or 'nothing'!r}"
                fix = "Change listen.port; or, if that is pbem with older settings, restart it."
                checked = Finding("listener", FAILED, detail, fix), None
        except UserError as error:
            checked = Finding("listener", FAILED, str(error)), None
        yield checked


async def _greeting(listen: Listen) -> str | None:
    """The first line from whatever has the port, or None if nothing has."""
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(listen.host, listen.host)
    try:
        connect = asyncio.open_connection(host, listen.port)
        reader, writer = await asyncio.wait_for(connect, _GREETING_SECONDS)
    except (OSError, ValueError):
        return None
    try:
        line = await asyncio.wait_for(reader.readline(), _GREETING_SECONDS)
    except (OSError, ValueError):
        line = b""
    finally:
        writer.close()
    return line.decode("ascii", "replace").strip()[:300]


@contextlib.asynccontextmanager
async def _mailbox(
    settings: Imap, probe: Probe, provider: Provider | None
) -> AsyncIterator[Checked]:
    place = f"{settings.host}:{settings.real_port}"
    with contextlib.ExitStack() as stack:
        checked: Checked
        try:
            connection = stack.enter_context(contextlib.closing(ImapConnection(settings)))
            folders = [settings.folder, *filter(None, [connection.junk_folder()])]
            look = _watch_folders(connection, folders, probe)
            how = "IDLE" if connection.can_idle() else f"a poll every {settings.poll_seconds:g} s"
            detail = f"{place}: logged in; reads {' and '.join(folders)}, with {how}"
            if len(folders) > 1:
                checked = Finding("mailbox", OK, detail), look
            else:
                fix = "No junk folder was found. If there is one, name it in junk_folder."
                checked = Finding("mailbox", WARNING, detail, fix), look
        except Exception as error:
            fix = advice("imap", settings, str(error), provider)
            checked = Finding("mailbox", FAILED, f"{place}: {error}", fix), None
        yield checked


def _watch_folders(connection: ImapConnection, folders: list[str], probe: Probe) -> Look:
    """Looks only at mail that comes from now on."""
    last = {name: (connection.open(name).uidnext or 1) - 1 for name in folders}
    others: set[tuple[str, int]] = set()

    def look() -> tuple[Arrival, bool] | None:
        for name in folders:
            uids = connection.uids_after(last[name]) if connection.open(name).count else []
            for uid in (uid for uid in uids if (name, uid) not in others):
                with contextlib.suppress(NotHandedOver):  # the next look tries it again
                    if probe.is_in((summary := connection.summary(uid)).headers):
                        arrival = connection.download(summary)
                        connection.mark_seen(uid)
                        return arrival, name != folders[0]
                    others.add((name, uid))
        return None

    return look

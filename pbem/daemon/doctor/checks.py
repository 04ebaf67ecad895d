"""Runs the checks in order, each as far as those before it allow."""

from collections.abc import AsyncIterator
from pathlib import Path

from dns.resolver import Resolver

from pbem.daemon.doctor.database import check_database
from pbem.daemon.doctor.domain import check_dns
from pbem.daemon.doctor.files import check_secret_files, check_settings
from pbem.daemon.doctor.finding import FAILED, OK, SKIPPED, Finding
from pbem.daemon.doctor.incoming import check_incoming
from pbem.daemon.doctor.probe import Probe, round_trip
from pbem.daemon.doctor.provider import check_provider
from pbem.daemon.doctor.relay import check_relay, judge_sender
from pbem.daemon.doctor.templates import check_templates
from pbem.daemon.doctor.web import check_web
from pbem.errors import UserError
from pbem.mail.dkim import Signer
from pbem.mail.relay import RelayConnection
from pbem.mail.verdict import Outcome, Verdict
from pbem.providers import provider_in
from pbem.settings import load_settings


async def run_checks(
    path: Path, wait: float | None, dns: bool = False, resolver: Resolver | None = None
) -> AsyncIterator[Finding]:
    """Yield each finding. The test letter may take `wait` seconds; with None it is not sent."""
    try:
        settings = load_settings(path)
    except UserError as error:
        yield Finding("settings", FAILED, str(error))
        return
    for finding in (*check_settings(settings, path), *check_secret_files(settings, path)):
        yield finding
    for finding in check_provider(settings):
        yield finding
    if settings.templates and settings.templates.is_dir():
        for finding in check_templates(settings.templates):
            yield finding
    yield check_database(settings.database, path.parent)

    signer = None
    if settings.dkim:
        try:
            signer = Signer(settings.dkim, settings.domain)
            yield Finding("DKIM key", OK, f"signs as {signer.selector} for {signer.domain}")
        except UserError as error:
            yield Finding("DKIM key", FAILED, str(error))
    if dns:
        for finding in check_dns(settings, signer, resolver):
            yield finding

    if settings.web:
        for finding in check_web(settings.web):
            yield finding

    probe = Probe(settings)
    relay = RelayConnection(settings.relay, settings.domain)
    try:
        yield (outgoing := await check_relay(relay, settings.relay, provider_in(settings)))
        envelope = Verdict(Outcome.RELAY, "not tried")
        if outgoing.status != FAILED:
            envelope = await relay.send(probe.address, settings.address, None)
        async with check_incoming(settings, probe) as (incoming, look):
            yield incoming
            if (
                wait is not None
                and look
                and outgoing.status != FAILED
                and not envelope.blames_sender
            ):
                for finding in await round_trip(probe, relay, signer, look, wait):
                    yield finding
            elif wait is not None:
                yield Finding("test letter", SKIPPED, "it needs both the relay and the way in")
        if fault := judge_sender(relay, envelope, settings.address):
            yield fault
    finally:
        await relay.close()

"""Compares the settings with what is known of their mail provider."""

from collections.abc import Iterator

from pbem.addresses import is_this_machine
from pbem.daemon.doctor.finding import FAILED, OK, WARNING, Finding
from pbem.providers import Provider, provider_in
from pbem.settings import Settings

_CHECK = "provider"


def check_provider(settings: Settings) -> Iterator[Finding]:
    if provider := provider_in(settings):
        yield Finding(_CHECK, OK, " ".join([f"{provider.name}.", *provider.catches]))
        yield from _check_servers(settings, provider)
        yield from _check_limits(settings, provider)


def _check_servers(settings: Settings, provider: Provider) -> Iterator[Finding]:
    tables = ("imap", settings.imap, provider.imap), ("relay", settings.relay, provider.relay)
    for table, account, known in tables:
        if account is None:
            continue
        host = account.host.lower()
        if host != known.host and host.partition(".")[2] in provider.domains:
            detail = f"{provider.name} does not list {host} as its server"
            yield Finding(_CHECK, WARNING, detail, f'Under [{table}], set host = "{known.host}".')
        if (
            provider.oauth
            and (account.password or account.password_file)
            and not account.token_command
        ):
            # On this machine it may be a proxy, which logs in with a token of its own.
            status = WARNING if is_this_machine(host) else FAILED
            fix = f"Under [{table}], give token_command in its place: it prints an OAuth token."
            yield Finding(_CHECK, status, f"{provider.name} takes no password", fix)


def _check_limits(settings: Settings, provider: Provider) -> Iterator[Finding]:
    ours = settings.relay.daily_limit
    if provider.limit and not (ours and ours <= provider.limit):
        setting = f"daily_limit is {ours}" if ours else "there is no daily_limit"
        detail = f"{provider.name} sends about {provider.limit:,} letters a day, and {setting}"
        fix = f"Under [relay], set daily_limit = {provider.daily_limit}, unless your plan has more."
        yield Finding(_CHECK, WARNING, detail, fix)
    if settings.imap and settings.plus_addressing and not provider.plus_addressing:
        detail = f"{provider.name} does not deliver plus-addresses, so replies would bounce"
        yield Finding(_CHECK, WARNING, detail, "Under address, set plus_addressing = false.")

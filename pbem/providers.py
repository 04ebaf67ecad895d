"""The mail providers of config/providers.toml, and which of them a host uses."""

from functools import cache

from pbem.files import Section, read_toml
from pbem.resources import CONFIG
from pbem.settings import Security, Settings


class Endpoint(Section):
    """One of a provider's servers. What is left out is the settings' default."""

    host: str
    port: int | None = None
    security: Security | None = None


class Provider(Section):
    name: str
    domains: tuple[str, ...] = ()
    imap: Endpoint
    relay: Endpoint
    secret: str
    oauth: bool = False
    own_certificate: bool = False
    limit: int | None = None
    connections: int | None = None
    plus_addressing: bool = True
    login_catches: tuple[str, ...] = ()
    catches: tuple[str, ...] = ()

    @property
    def daily_limit(self) -> int | None:
        """The setting to use, which leaves a tenth for mail that is sent by hand."""
        return self.limit and self.limit - self.limit // 10


@cache
def providers() -> dict[str, Provider]:
    table = read_toml(CONFIG / "providers.toml")
    return {key: Provider.model_validate(entry) for key, entry in table.items()}


def provider_of(address: str, *hosts: str | None) -> Provider | None:
    """The provider that owns the address's domain, or else the first of these servers."""
    known = providers().values()
    domain = address.rpartition("@")[2].strip(" >").lower()
    by_domain = (one for one in known if domain in one.domains)
    # A server on a port of its own runs on the host's machine, so its name tells nothing.
    by_server = (
        one
        for host in filter(None, hosts)
        for one in known
        if host.lower() in (one.imap.host, one.relay.host) and not one.imap.port
    )
    return next(by_domain, None) or next(by_server, None)


def provider_in(settings: Settings) -> Provider | None:
    accounts = filter(None, (settings.relay, settings.imap))
    return provider_of(settings.address, *(account.host for account in accounts))

"""The host's settings file, and the environment variables that override it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    field_validator,
    model_validator,
)

from pbem.addresses import ascii_domain, clean_address, is_this_machine
from pbem.errors import HostError, UserError
from pbem.files import Section, read_text, read_toml, validate

Address = Annotated[str, AfterValidator(clean_address)]
Domain = Annotated[str, AfterValidator(ascii_domain)]
Port = Annotated[int, Field(ge=0, le=65535)]
Security = Literal["starttls", "tls", "none"]
# A token and its label take 44 of the 64 characters that RFC 5321 allows before the @.
LONGEST_LOCAL_PART = 20
_SITE = re.compile(r"([A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?")
_LOOPBACK = {"localhost": "127.0.0.1"}
_EVERY_HOST = ("", "0.0.0.0", "::")


class Account(Section):
    """Another server that we log in to."""

    host: Domain
    username: str | None = None
    password: SecretStr | None = None
    password_file: Path | None = None
    token_command: str | None = None
    ca_file: Path | None = None

    def read_password(self) -> str | None:
        if self.password is not None:
            return self.password.get_secret_value()
        return read_text(self.password_file).strip() if self.password_file else None

    @model_validator(mode="after")
    def _login_is_whole(self) -> Self:
        has_secret = bool(self.password or self.password_file or self.token_command)
        if has_secret and not self.username:
            raise ValueError("there is a password or token but no username. Add username.")
        if self.username and not has_secret:
            raise ValueError("username needs one of password, password_file or token_command.")
        return self


class Relay(Account):
    security: Security = "starttls"
    port: Port | None = None
    daily_limit: int | None = Field(default=None, ge=1)
    plus_sender: bool = True
    connections: int = Field(default=4, ge=1, le=64)
    timeout_seconds: float = Field(default=60, gt=0)

    @property
    def real_port(self) -> int:
        return self.port or {"starttls": 587, "tls": 465, "none": 25}[self.security]


class Imap(Account):
    security: Security = "tls"
    port: Port | None = None
    folder: str = "INBOX"
    junk_folder: str | None = None
    poll_seconds: float = Field(default=60, gt=0)

    @property
    def real_port(self) -> int:
        return self.port or (993 if self.security == "tls" else 143)


class Listen(Section):
    host: str = "127.0.0.1"
    port: Port = 8025
    protocol: Literal["smtp", "lmtp"] = "smtp"
    certificate: Path | None = None
    key: Path | None = None
    max_connections: int = Field(default=100, ge=1)
    idle_seconds: float = Field(default=300, gt=0)


class Dkim(Section):
    key_file: Path
    selector: str = Field(default="pbem", pattern=r"^[A-Za-z0-9._-]+$")
    domain: Domain | None = None


class Monitor(Section):
    host: str = "127.0.0.1"
    port: Port = 9325


def clean_url(url: str) -> str:
    """A site's address as browsers give it in Origin."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not _SITE.fullmatch(parts.netloc):
        raise ValueError('Write the address that players open, like "https://risk.example.org".')
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError("The page needs a host name of its own. Leave out the path after it.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"


class Web(Section):
    host: str = "127.0.0.1"
    port: Port = 8080
    url: Annotated[str, AfterValidator(clean_url)]
    proxies: tuple[IPvAnyNetwork, ...] = ()
    """Those whose X-Forwarded-For is believed."""

    @property
    def is_secure(self) -> bool:
        return self.url.startswith("https:")

    @property
    def is_private(self) -> bool:
        """Whether nobody on the way can read a request: it goes by HTTPS, or over loopback."""
        return self.is_secure or is_this_machine(urlsplit(self.url).hostname or "")

    @field_validator("proxies", mode="before")
    @classmethod
    def _split_proxies(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(Section):
    address: Address
    database: str = "sqlite:///pbem.db"
    host_address: Address | None = None
    sender_name: str = "Risk by mail"
    plus_addressing: bool = True
    trusted_authserv: str | None = None
    organisers: tuple[str, ...] = ()
    templates: Path | None = None
    keep_mail_days: float = Field(default=30, ge=0)
    log_format: Literal["text", "json"] = "text"
    listen: Listen | None = None
    imap: Imap | None = None
    relay: Relay
    dkim: Dkim | None = None
    monitor: Monitor | None = None
    web: Web | None = None
    _home: Path | None = None

    @property
    def home(self) -> Path | None:
        """The folder of the settings file, if they came from one."""
        return self._home

    def at_home(self, folder: Path) -> Self:
        self._home = folder
        return self

    def page(self, path: str) -> str | None:
        """The address of one of our web pages, if there are any."""
        return self.web.url + path if self.web else None

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]

    @field_validator("database")
    @classmethod
    def _database_is_supported(cls, url: str) -> str:
        if not url.startswith(("sqlite:///", "postgresql://", "postgresql+psycopg://")):
            raise ValueError('write "sqlite:///pbem.db" or "postgresql://user@host/name".')
        return url

    @field_validator("organisers", mode="before")
    @classmethod
    def _split_organisers(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.listen and self.imap:
            raise ValueError("there is both a [listen] and an [imap] table. Remove one.")
        if not self.address.isascii():
            raise ValueError("address: use only ASCII before the @, or many players cannot reply.")
        if self.plus_addressing and not has_room_for_token(self.address):
            raise ValueError(
                f"address: the part before the @ has a + or over {LONGEST_LOCAL_PART} characters, "
                "which leaves no room for a token. Shorten it, or set plus_addressing = false."
            )
        return self


def refuse_relay_loop(settings: Settings) -> None:
    """Refuse a [relay] that is our own listener. Commands that send nothing need not ask."""
    listen, relay = settings.listen or Listen(), settings.relay
    ours, theirs = (_LOOPBACK.get(host.lower(), host) for host in (listen.host, relay.host))
    same_host = ours == theirs or (ours in _EVERY_HOST and theirs in ("127.0.0.1", "::1"))
    if not settings.imap and same_host and listen.port == relay.real_port:
        raise HostError("relay-loop", host=relay.host, port=relay.real_port)


def has_room_for_token(address: str) -> bool:
    local = address.partition("@")[0]
    return "+" not in local and len(local) <= LONGEST_LOCAL_PART


def settings_path(flag: str | None) -> Path:
    return Path(flag or os.environ.get("PBEM_CONFIG") or "pbem.toml")


def load_settings(
    path: Path, environment: Mapping[str, str] = os.environ, draft: Path | None = None
) -> Settings:
    """The file's settings with the environment's on top. A `draft` is read as if at `path`."""
    if not (draft or path.exists()):
        raise UserError(
            f"{path}: no such settings file. Run `pbem init` to write one, or name yours with "
            "--config FILE or PBEM_CONFIG."
        )
    data = read_toml(draft or path)
    used = _override(data, environment)
    source = f"{path} (with {', '.join(used)})" if used else path
    return _with_absolute_paths(validate(Settings, data, source), path.resolve().parent)


def overriding(environment: Mapping[str, str]) -> dict[str, list[str]]:
    """The variables that are settings, as PBEM_CONFIG is not, each with its table and key."""
    ours = {name: name[5:].lower().split("__") for name in environment if name.startswith("PBEM_")}
    return {name: keys for name, keys in ours.items() if keys[0] in Settings.model_fields}


def _override(data: dict[str, Any], environment: Mapping[str, str]) -> list[str]:
    """Put the environment's settings into the data, and return the variables' names."""
    used = []
    for name, (*tables, key) in overriding(environment).items():
        spelt = {written.strip().lower(): written for written in data}
        table = data.setdefault(spelt.get(tables[0], tables[0]), {}) if tables else data
        if isinstance(table, dict):
            table[key] = environment[name]
            used.append(name)
    return used


def _with_absolute_paths(settings: Settings, folder: Path) -> Settings:
    """The settings with each relative path taken from the settings file's folder."""

    def changes(section: Section) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in section:
            if isinstance(value, Path):
                found[key] = folder / value.expanduser()
            elif isinstance(value, Section):
                found[key] = value.model_copy(update=changes(value))
        return found

    update = changes(settings)
    if settings.database.startswith("sqlite:///"):
        update["database"] = f"sqlite:///{folder / settings.database.removeprefix('sqlite:///')}"
    return settings.model_copy(update=update).at_home(folder)

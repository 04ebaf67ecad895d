"""The questions of pbem init, and the defaults that each answer gives to the next."""

import getpass
import sys
from typing import Any

from pbem.addresses import clean_address
from pbem.cli.terminal import say
from pbem.errors import UserError
from pbem.providers import Endpoint, Provider, provider_of, providers
from pbem.servers import read_place, security_for
from pbem.settings import clean_url, has_room_for_token

SECURITY = ("starttls", "tls", "none")
WAYS_IN = ("imap", "smtp", "lmtp")
_SECRETS = ("password", "password_file", "token_command")


class Questions:
    """Fills in what the flags left out: by asking while there are answers, then with defaults."""

    def __init__(self, given: dict[str, Any], asking: bool) -> None:
        self._values, self._asking = given, asking
        self.provider: Provider | None = providers().get(given["provider_name"])

    def answers(self) -> dict[str, Any]:
        values = self._values
        for table in ("imap", "relay", "listen"):
            self._split_host(table)
        self._ask("address", "The address that players will write to", required=True)
        self._ask("host_address", "Your own address, for disputes and alerts (optional)")
        self._find_provider()
        listens = values["listen_host"] or values["listen_port"]
        has_mailbox = values["imap_host"] or (self._has_the_mailbox() and not listens)
        how = "How mail comes in: imap (a mailbox), smtp (directly) or lmtp (behind Postfix)"
        self._ask("way_in", how, "imap" if has_mailbox else "smtp", WAYS_IN)
        if values["way_in"] == "imap":
            self._ask_mailbox()
        self._ask_relay()
        provider = self.provider
        if provider and provider.own_certificate:
            self._ask("ca_file", "The file with its exported certificate")
        self._ask_web()
        lacks_them = provider and not provider.plus_addressing and values["way_in"] == "imap"
        values["plus_addressing"] = has_room_for_token(values["address"]) and not lacks_them
        values["connections"] = provider and provider.connections
        if provider and values["daily_limit"] is None:
            values["daily_limit"] = provider.daily_limit
        return values

    def _has_the_mailbox(self) -> bool:
        """Whether the provider is known by more than the relay's name."""
        return bool(self._values["provider_name"] or provider_of(self._values["address"]))

    def _find_provider(self) -> None:
        hosts = self._values["relay_host"], self._values["imap_host"]
        self.provider = self.provider or provider_of(self._values["address"], *hosts)

    def _ask_mailbox(self) -> None:
        address = self._values["address"]
        guess = Endpoint(host=f"imap.{address.rpartition('@')[2]}")
        known = self.provider.imap if self.provider else guess
        self._ask_server("imap", "The mailbox's IMAP server", known)
        self._check_security("imap")
        self._ask("imap_username", "Its user name", address)
        self._ask_secret("imap")

    def _ask_relay(self) -> None:
        values = self._values
        known = Endpoint(host="127.0.0.1")
        if values["way_in"] == "imap":
            guess = Endpoint(host=values["imap_host"].replace("imap", "smtp", 1))
            is_theirs = self.provider and self.provider.imap.host == values["imap_host"]
            known = self.provider.relay if self.provider and is_theirs else guess
        self._ask_server("relay", "The SMTP server that sends the letters", known)
        local = values["relay_host"] in ("127.0.0.1", "localhost", "::1")
        security = "tls" if values["relay_port"] == 465 else "none" if local else "starttls"
        choices = security_for(values["relay_port"]) or SECURITY
        self._ask("relay_security", "Its security: starttls, tls or none", security, choices)
        self._check_security("relay")
        self._ask("relay_username", "Its user name (optional)", values["imap_username"])
        if values["relay_username"] and values["relay_username"] == values["imap_username"]:
            if not self._has_secret("relay"):
                values |= {f"relay_{key}": values.get(f"imap_{key}") for key in _SECRETS}
        elif values["relay_username"]:
            self._ask_secret("relay")

    def _ask_web(self) -> None:
        values = self._values
        self._ask("web_url", "The web page's address, like https://risk.example.org (optional)")
        if (values["web_host"] or values["web_port"]) and not values["web_url"]:
            raise UserError("The web page needs --web-url, the address that players open.")

    def _ask_server(self, table: str, question: str, known: Endpoint) -> None:
        values = self._values
        self._ask(f"{table}_host", question, known.host)
        self._split_host(table)
        if values[f"{table}_host"] == known.host and values[f"{table}_port"] in (None, known.port):
            values[f"{table}_port"] = known.port
            values[f"{table}_security"] = values[f"{table}_security"] or known.security
        self._find_provider()

    def _split_host(self, table: str) -> None:
        """Take a port and a scheme out of a host's name."""
        values = self._values
        if values[f"{table}_host"] is None:
            return
        try:
            place = read_place(values[f"{table}_host"])
        except ValueError as error:
            raise UserError(f"--{table}-host: {error}") from None
        values[f"{table}_host"] = place.host
        for key, found in (("port", place.port), ("security", place.security)):
            given = values.get(f"{table}_{key}")
            if found and given not in (None, found):
                raise UserError(f"--{table}-host says {found}, but --{table}-{key} says {given}.")
            values[f"{table}_{key}"] = found or given

    def _check_security(self, table: str) -> None:
        port, key = self._values[f"{table}_port"], f"{table}_security"
        if fitting := security_for(port):
            self._values[key] = self._values[key] or fitting[0]
            if self._values[key] not in fitting:
                raise UserError(
                    f"Port {port} does not work with {self._values[key]}. Give --{table}-security "
                    f"{fitting[0]}, or another --{table}-port."
                )

    def _has_secret(self, table: str) -> bool:
        return any(self._values.get(f"{table}_{key}") for key in _SECRETS)

    def _ask_secret(self, table: str) -> None:
        if self._has_secret(table) or not self._asking:
            return
        if self.provider and self.provider.oauth:
            say(f"{self.provider.name} takes no password. A tool such as oama fetches its tokens.")
            self._ask(f"{table}_token_command", "The command that prints an OAuth access token")
        elif sys.stdin.isatty():
            which = f": {self.provider.secret}" if self.provider else ""
            self._values[f"{table}_password"] = getpass.getpass(
                f"Its password{which} (not shown): "
            )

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


def _fault(key: str, answer: str, choices: tuple[str, ...]) -> str | None:
    """What is wrong with an answer, if anything."""
    if choices and answer.lower() not in choices:
        return f"Type one of: {', '.join(choices)}."
    try:
        if key.endswith("address"):
            clean_address(answer)
        elif key.endswith("host"):
            read_place(answer)
        elif key.endswith("url"):
            clean_url(answer)
    except ValueError as error:
        return str(error)
    return None

"""Checks the relay, and turns what another server said into advice."""

import re

from pbem.daemon.doctor.finding import FAILED, OK, WARNING, Finding
from pbem.mail.relay import OWN_LISTENER, RelayConnection
from pbem.mail.verdict import Verdict
from pbem.providers import Provider
from pbem.settings import Account, Imap, Relay

_NO_SUCH_HOST = re.compile("name or service|name resolution|nodename nor|no address associated")
_CLOSED = re.compile("connect call failed|connection refused")
_SILENT = re.compile("server ready|eof|closed|connection lost|timed out(?! connecting)")
_PORTS = {
    "relay": 'Port 587 goes with "starttls", and 465 with "tls".',
    "imap": 'Port 993 goes with "tls", and 143 with "starttls".',
}


async def check_relay(
    relay: RelayConnection, settings: Relay, provider: Provider | None
) -> Finding:
    verdict = await relay.check()
    detail = f"{settings.host}:{settings.real_port}: {verdict.detail}"
    if verdict.outcome == "sent":
        return Finding("relay", OK, detail)
    return Finding("relay", FAILED, detail, advice("relay", settings, verdict.detail, provider))


def judge_sender(relay: RelayConnection, envelope: Verdict, address: str) -> Finding | None:
    """What is wrong with the envelope sender, by all that the relay has said so far."""
    if relay.plus_refusal:
        detail = f"the relay refuses a plus-address as the sender: {relay.plus_refusal}"
        fix = (
            f"Letters still leave, from {address}. To spare the refused try, set plus_sender = "
            "false under [relay]. Leave plus_addressing as it is, since replies need it."
        )
        return Finding("envelope sender", WARNING, detail, fix)
    if envelope.blames_sender:
        detail = f"the relay refuses {address} as the sender: {envelope.detail}"
        fix = (
            "Log in as that address under [relay], or have the provider let this login send as it."
        )
        return Finding("envelope sender", FAILED, detail, fix)
    return None


def advice(table: str, account: Relay | Imap, said: str, provider: Provider | None) -> str:
    """How to mend a failure to connect or log in."""
    said = said.lower()
    own_files = (str(file).lower() for file in (account.password_file, account.ca_file) if file)
    if said.startswith(("token_command", "[imap]", *own_files)):
        return ""  # our own errors say how
    if said.startswith("the folder"):
        return "Under [imap], correct folder or junk_folder."
    if "certificate" in said:
        return (
            f"Under [{table}], host must be the name in the server's certificate. If a private "
            "authority issued that, name the authority's PEM file in ca_file."
        )
    if "auth extension" in said:
        return f'The server offers no login. Under [{table}], use "starttls" or remove username.'
    if said.startswith(("53", "454", "504", "the login was refused")):
        return f"Under [{table}], {_login_advice(account, provider)}"
    return _connection_advice(table, account, said)


def _connection_advice(table: str, account: Relay | Imap, said: str) -> str:
    port, usual = account.real_port, _PORTS[table]
    if said.startswith(OWN_LISTENER):
        return "Under [relay], name the mail server that sends your mail, not the [listen] port."
    if _NO_SUCH_HOST.search(said):
        return f"No server is called {account.host}. Under [{table}], correct host."
    if _CLOSED.search(said):
        return (
            f"Nothing listens on port {port}. Start that server, or correct host and port. {usual}"
        )
    if "starttls" in said and account.security == "starttls":
        return (
            f"The server offers no STARTTLS on port {port}. Use a port that does, or, if the "
            f'server is on this machine, set security = "none" under [{table}].'
        )
    if "ssl" in said and account.security == "tls":
        return f'Port {port} starts in plain text, so set security = "starttls". {usual}'
    if _SILENT.search(said) and account.security != "tls":
        return f'Port {port} is open but sends no greeting. It may need security = "tls". {usual}'
    return f"Under [{table}], check host and port, and that no firewall is in the way. {usual}"


def _login_advice(account: Account, provider: Provider | None) -> str:
    if account.token_command:
        check = "check username, and that the token is fresh and meant for it."
    elif provider:
        check = f"check username and password. {provider.name} wants {provider.secret}."
    else:
        check = "check username and password. Most providers want an app password, or a token."
    return " ".join([check, *(provider.login_catches if provider else ())])

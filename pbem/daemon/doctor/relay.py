"""Checks the relay, and turns what another server said into advice."""

from pbem.daemon.doctor.finding import FAILED, OK, WARNING, Finding
from pbem.mail.relay import RelayConnection
from pbem.mail.verdict import Verdict
from pbem.providers import Provider
from pbem.settings import Account, Relay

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


def advice(table: str, account: Account, said: str, provider: Provider | None) -> str:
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
    return (
        f"Under [{table}], check host, port and security, and that no firewall is in the way. "
        + _PORTS[table]
    )


def _login_advice(account: Account, provider: Provider | None) -> str:
    if account.token_command:
        check = "check username, and that the token is fresh and meant for it."
    elif provider:
        check = f"check username and password. {provider.name} wants {provider.secret}."
    else:
        check = "check username and password. Most providers want an app password, or a token."
    return " ".join([check, *(provider.login_catches if provider else ())])

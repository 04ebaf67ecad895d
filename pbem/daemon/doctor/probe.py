"""Sends a letter to the server's own address, to see which headers keep a reply token."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from email.parser import BytesHeaderParser
from email.utils import format_datetime

from pbem.daemon.doctor.finding import FAILED, OK, SKIPPED, WARNING, Finding
from pbem.mail.arrival import Arrival
from pbem.mail.compose import assemble, encode_body, encode_headers, format_address
from pbem.mail.dkim import Signer
from pbem.mail.reading.authentication import results_by_server, server_name
from pbem.mail.reading.fields import Fields
from pbem.mail.relay import RelayConnection
from pbem.settings import Settings

# Gives the test letter, or its bounce, and whether it lay in the junk folder; None until it is in.
Look = Callable[[], tuple[Arrival, bool] | None]
_CHECK = "test letter"
_TEXT = "pbem doctor sent this letter to test the mail set-up. You can delete it."


class Probe:
    """The test letter, with a random label wherever a real letter has its token."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.nonce = secrets.token_hex(13)
        self.label = f"probe-{self.nonce}"
        plus_address = settings.address.replace("@", f"+{self.label}@")
        self.address = plus_address if settings.plus_addressing else settings.address
        self.message_id = f"<{self.label}@{settings.domain}>"
        self.reference = f"<{self.label}.thread@{settings.domain}>"

    def letter(self) -> bytes:
        headers = [
            ("From", format_address(self.settings.sender_name, self.settings.address)),
            ("To", self.address),
            ("Reply-To", self.address),
            ("Subject", f"pbem doctor {self.nonce}"),
            ("Date", format_datetime(datetime.now(UTC))),
            ("Message-ID", self.message_id),
            ("References", self.reference),
            ("Auto-Submitted", "auto-generated"),
        ]
        return assemble(encode_headers(headers), encode_body(_TEXT, f"<p>{_TEXT}</p>"), [], [])

    def is_in(self, raw: bytes) -> bool:
        return self.nonce.encode() in raw


async def round_trip(
    probe: Probe, relay: RelayConnection, signer: Signer | None, look: Look, wait: float
) -> list[Finding]:
    """Send the test letter, wait for it to come back, and judge what is left of it."""
    letter = probe.letter()
    verdict = await relay.send(
        probe.address, probe.address, signer.sign(letter) if signer else letter
    )
    if verdict.outcome != "sent":
        if verdict.outcome in ("bad-mailbox", "recipient"):
            fix = _delivery_advice(probe.settings)
        else:
            fix = f"The relay must let this login send as {probe.settings.address}, and have quota."
        return [Finding(_CHECK, FAILED, f"the relay refused it: {verdict.detail}", fix)]

    started = time.monotonic()
    try:
        while not (found := await asyncio.to_thread(look)):
            waited = time.monotonic() - started
            if waited >= wait:
                detail = f"the relay took it, but it had not come back after {wait:g} seconds"
                fix = f"{_delivery_advice(probe.settings)} If mail is only slow, raise --wait."
                return [Finding(_CHECK, FAILED, detail, fix)]
            await asyncio.sleep(min(2, 0.1 + waited / 4, wait - waited))
    except Exception as error:
        said = str(error).partition("\n")[0]
        return [Finding(_CHECK, FAILED, f"looking for it failed: {said}", "Try again.")]
    return list(_judge(probe, *found))


def _judge(probe: Probe, arrival: Arrival, in_junk: bool) -> Iterator[Finding]:
    headers = BytesHeaderParser().parsebytes(arrival.raw)
    if arrival.sender == "" or headers.get_content_type() == "multipart/report":
        yield Finding(_CHECK, FAILED, "it bounced", _delivery_advice(probe.settings))
        return

    def holds(name: str, text: str) -> bool:
        return text in " ".join(map(str, headers.get_all(name, []))).lower()

    delivered_to = " ".join([*arrival.recipients, str(headers["To"])]).lower()
    places = {
        "Message-ID": holds("Message-ID", probe.label),
        "References": holds("References", probe.reference),
    }
    if probe.settings.plus_addressing:
        kept = holds("Reply-To", probe.address) and probe.label in delivered_to
        places = {"plus-address": kept} | places

    if not any(places.values()):
        detail = "it came back with its token in no place, so no reply would be recognised"
        yield Finding(_CHECK, FAILED, detail, "Use a relay that leaves these headers alone.")
    elif in_junk:
        fix = "Players' copies may land there too. Check the records with `pbem doctor --dns`."
        yield Finding(_CHECK, WARNING, "it came back, but into the junk folder", fix)
    else:
        yield Finding(_CHECK, OK, "it came back")
    if not probe.settings.plus_addressing:
        yield Finding("plus-address", SKIPPED, "plus_addressing is off")
    for place, kept in places.items():
        if kept:
            yield Finding(place, OK, "the token survived")
        else:
            fix = "One place is enough, but each is a fallback. See if the relay can leave it be."
            yield Finding(place, WARNING, "the token was removed or rewritten", fix)
    yield from _authserv(probe.settings.trusted_authserv, Fields(arrival.raw))


def _authserv(trusted: str | None, fields: Fields) -> Iterator[Finding]:
    """Check that the trusted server gave a verdict."""
    if not trusted:
        return
    names = [name for name, _ in results_by_server(fields) if name]
    if server_name(trusted) in names:
        yield Finding("trusted_authserv", OK, f"{trusted} gave its verdict on the letter")
    else:
        seen = f"only from {', '.join(names)}" if names else "nor from any other server"
        fix = "Servers often skip their own mail. Compare the headers of a mail from elsewhere."
        if names:
            fix = f'If {names[0]} takes in your mail, set trusted_authserv = "{names[0]}". {fix}'
        detail = f"the letter has no Authentication-Results from {trusted}, {seen}"
        yield Finding("trusted_authserv", WARNING, detail, fix)


def _delivery_advice(settings: Settings) -> str:
    if settings.imap:
        route = f"that no filter moves it out of {settings.imap.folder}"
    elif settings.listen and settings.listen.protocol == "lmtp":
        route = "that the mail server hands it to the [listen] port (see its log)"
    else:
        route = "that the domain's MX leads here (--dns) and port 25 reaches the [listen] port"
    advice = f"Check that {settings.address} gets mail, and {route}."
    if settings.plus_addressing:
        advice += " If the provider has no plus-addresses, set plus_addressing = false."
    return advice

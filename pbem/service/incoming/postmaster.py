"""Mail to postmaster, which every mail server must take (RFC 5321 section 4.5.1)."""

from datetime import timedelta

from pbem.addresses import comparable
from pbem.log import without_tokens
from pbem.mail.reading import Incoming
from pbem.orders.words import shorten
from pbem.service.core import tokens
from pbem.service.core.work import UnitOfWork
from pbem.service.outgoing.alerts import alert_host
from pbem.settings import Settings
from pbem.store.marks import within_cap
from pbem.store.statuses import MailOutcome
from pbem.store.tables import Mail

ALERTS_A_DAY = 5
_LONGEST_SHOWN = 2_000
_DAY = timedelta(days=1)


def is_postmaster(settings: Settings, address: str) -> bool:
    """Not with a mailbox, whose provider has its own, nor if that is the game's address."""
    if settings.imap or tokens.read_address(settings, address):
        return False
    return comparable(address) in ("postmaster", f"postmaster@{settings.domain}")


def tell_host(work: UnitOfWork, mail: Mail, incoming: Incoming) -> MailOutcome:
    """Quote the mail to the host. Its sender may be forged, so they get no answer."""
    if mail.sender == work.server.settings.address:
        return MailOutcome.POSTMASTER  # our own alert, come round again
    if within_cap(work.session, "postmaster", work.now, ALERTS_A_DAY, _DAY):
        words = without_tokens(f"{incoming.headers.subject}\n\n{incoming.text}".strip())
        shown = shorten(words, _LONGEST_SHOWN)
        alert_host(work, None, "postmaster-mail", shown, mail=mail.id, address=mail.sender)
    else:
        alert_host(work, "postmaster", "more-postmaster-mail", most=ALERTS_A_DAY)
    return MailOutcome.POSTMASTER

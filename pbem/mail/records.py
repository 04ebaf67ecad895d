"""The DNS records that let a domain's mail arrive, and be believed."""

from dataclasses import dataclass

from pbem.addresses import is_this_machine
from pbem.mail.dkim import Signer

_LONGEST_STRING = 255  # RFC 1035 section 3.3


@dataclass(frozen=True, slots=True)
class Record:
    name: str
    type: str
    value: str
    note: str

    @property
    def zone_line(self) -> str:
        value = self.value
        if self.type == "TXT":
            starts = range(0, len(value), _LONGEST_STRING)
            value = " ".join(f'"{value[at : at + _LONGEST_STRING]}"' for at in starts)
        return f"{self.name}. IN {self.type} {value}"


def dkim_record(signer: Signer) -> Record:
    return Record(
        f"{signer.selector}._domainkey.{signer.domain}",
        "TXT",
        f"v=DKIM1; k=rsa; p={signer.public_key}",
        "DKIM: the public key. If a form takes only one string, join the two without a space.",
    )


def spf_record(domain: str, relay_host: str) -> Record:
    note = "SPF: who may send. A domain has only one, so merge this with any that is there."
    if not is_this_machine(relay_host):
        note += f" Before ~all, add the include: that the provider of {relay_host} names."
    return Record(domain, "TXT", "v=spf1 mx ~all", note)


def dmarc_record(domain: str) -> Record:
    return Record(
        f"_dmarc.{domain}",
        "TXT",
        "v=DMARC1; p=none",
        "DMARC: keep yours if you have one. Once all the domain's mail passes, use p=quarantine.",
    )


def mx_record(domain: str) -> Record:
    return Record(
        domain,
        "MX",
        f"10 mail.{domain}.",
        "MX: where replies go. Only if the domain has none: name the machine that listens on 25.",
    )

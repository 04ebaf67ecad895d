import dns.exception
import dns.resolver
import dns.zone
import pytest

from pbem.daemon.doctor.domain import check_dns
from pbem.mail.dkim import Signer, generate_key
from pbem.mail.records import dkim_record, dmarc_record, mx_record, spf_record
from pbem.settings import Dkim, Relay, Settings

DOMAIN = "games.example.org"


class StubResolver:
    def __init__(self, lines):
        text = "\n".join(["$TTL 60", *lines])
        self.zone = dns.zone.from_text(text, ".", relativize=False, check_origin=False)

    def resolve(self, name, kind, lifetime):
        if self.zone.get_node(name) is None:
            raise dns.resolver.NXDOMAIN
        if (found := self.zone.get_rdataset(name, kind)) is None:
            raise dns.resolver.NoAnswer
        return found


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    file = tmp_path_factory.mktemp("dkim") / "key.pem"
    file.write_bytes(generate_key())
    dkim = Dkim(key_file=file)
    settings = Settings(address=f"risk@{DOMAIN}", relay=Relay(host="127.0.0.1"), dkim=dkim)
    return settings, Signer(dkim, DOMAIN)


@pytest.mark.parametrize(
    ("changes", "faults"),
    [
        ({}, {}),
        ({"DMARC": '_dmarc.example.org. TXT "v=DMARC1; p=reject"'}, {}),
        ({"other": f'{DOMAIN}. TXT "site-verification=1"'}, {}),
        ({"MX": ""}, {"MX": "failed"}),
        ({"MX": f"{DOMAIN}. A 127.0.0.1"}, {"MX": "warning"}),
        ({"MX": f"{DOMAIN}. MX 0 ."}, {"MX": "failed"}),
        ({"A": ""}, {"MX": "failed"}),
        ({"SPF": ""}, {"SPF": "warning"}),
        ({"SPF": f'{DOMAIN}. TXT "v=spf1 -all"'}, {"SPF": "failed"}),
        ({"SPF": f'{DOMAIN}. TXT "v=spf1 +all"'}, {"SPF": "warning"}),
        ({"other": f'{DOMAIN}. TXT "v=spf1 a -all"'}, {"SPF": "failed"}),
        ({"DKIM": ""}, {"DKIM": "failed"}),
        ({"DKIM": f'pbem._domainkey.{DOMAIN}. TXT "v=DKIM1; p=AAAA"'}, {"DKIM": "failed"}),
        ({"DMARC": ""}, {"DMARC": "warning"}),
    ],
)
def test_the_records_that_we_print_pass_and_faults_are_found(server, changes, faults):
    settings, signer = server
    zone = {
        "MX": mx_record(DOMAIN).zone_line,
        "A": f"mail.{DOMAIN}. A 127.0.0.1",
        "SPF": spf_record(DOMAIN, "127.0.0.1").zone_line,
        "DKIM": dkim_record(signer).zone_line,
        "DMARC": dmarc_record(DOMAIN).zone_line,
    }
    findings = list(check_dns(settings, signer, StubResolver((zone | changes).values())))
    assert [found.check for found in findings] == ["MX", "SPF", "DKIM", "DMARC"]
    assert {found.check: found.status for found in findings if found.status != "ok"} == faults
    assert all(found.fix for found in findings if found.status != "ok")


def test_a_silent_resolver_is_not_taken_for_missing_records(server):
    class Silent:
        def resolve(self, name, kind, lifetime):
            raise dns.exception.Timeout

    assert [(found.check, found.status) for found in check_dns(*server, Silent())] == [
        ("DNS", "failed")
    ]

import pytest
from pydantic import ValidationError

from pbem.addresses import clean_address
from pbem.mail.reading import read_headers
from pbem.orders import read_orders
from pbem.settings import Settings

SAME = {
    "ada@straße.de": "ada@xn--strae-oqa.de",
    "Ada@STRAẞE.de": "ada@xn--strae-oqa.de",
    "ada@strasse.de": "ada@strasse.de",
    "ada@βόλος.test": "ada@xn--nxasmm1c.test",
    "ada@ΒΌΛΟΣ-1.test": "ada@xn---1-e9b0buy4d.test",
    "ada@نامه\u200cای.test": "ada@xn--mgba3gch31f060k.test",
    "ada@bu\u0308cher。test": "ada@xn--bcher-kva.test",
    "JO\u0308RG@example.org": "jörg@example.org",
    "用户@例子.test": "用户@xn--fsqu00a.test",
    "संपर्क@example.org": "संपर्क@example.org",
    # Outside IDNA 2008, but in use, and in databases already.
    "ada@☃.test": "ada@xn--n3h.test",
    "ada@ab--c.bücher.test": "ada@ab--c.xn--bcher-kva.test",
}


@pytest.mark.parametrize(("typed", "stored"), SAME.items())
def test_an_address_has_one_form(typed, stored):
    assert clean_address(f" <MailTo:{typed}> ") == clean_address(stored) == stored
    headers = read_headers(f"From: Jörg <{typed}>\r\nCc: {typed}\r\n\r\n".encode())
    assert (headers.sender, headers.sender_name, headers.recipients) == (stored, "Jörg", (stored,))


@pytest.mark.parametrize(
    "local", ["“ada", "a\xa0b", "a\u202eb", "a\u2028b", "j\ufffdrg", "j\udcf6rg", "ａda", "ö" * 125]
)
def test_a_slip_is_no_address(local):
    with pytest.raises(ValueError, match="not a mail address"):
        clean_address(f"{local}@example.org")


@pytest.mark.parametrize("label", ["a\u200db", "ß☃", "ü" * 60, "a" * 64, "ü_", "", "\udcf6"])
def test_a_bad_domain_is_refused_and_not_changed_into_another(label):
    with pytest.raises(ValueError, match="not a mail address"):
        clean_address(f"ada@{label}.test")


def test_domains_in_the_settings():
    settings = Settings(
        address="risk@straße.test",
        relay={"host": "smtp.straße.test"},
        imap={"host": "straße.test"},
        dkim={"key_file": "key.pem", "domain": "straße.test"},
    )
    domains = {settings.domain, settings.relay.host[5:], settings.imap.host, settings.dkim.domain}
    assert domains == {"xn--strae-oqa.test"}
    with pytest.raises(ValidationError, match="only ASCII before the @"):
        Settings(address="würfel@example.org", relay={"host": "::1"})


@pytest.mark.parametrize(
    "order", ["set address {}", "new game friday\nplayers: Jörg <{}>, b@x.test"]
)
def test_an_order_keeps_the_address(order):
    read = read_orders(order.format("Jörg@Straße.test"), None).orders
    assert "'jörg@xn--strae-oqa.test'" in repr(read)

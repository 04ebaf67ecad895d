"""Mails with a part that is past a limit, and what is stored of large ones."""

import base64
import shutil
import sys

import pytest

from pbem.files import MEGABYTE
from pbem.mail.reading import condensed_apart, read_mail
from pbem.mail.reading.condensing import STORED_WHOLE, condensed

QUOTE = b"> " + b"quoted " * 10 + b"\r\n"
LONG_QUOTE = QUOTE * (3 * MEGABYTE // len(QUOTE))
PHOTO = ("image/jpeg\r\nContent-Transfer-Encoding: base64", base64.encodebytes(bytes(2 * MEGABYTE)))
TOO_MANY_TAGS = b"<p>place 3 Peru</p><blockquote>" + b"<br>" * 50_001


def mail(kind, *parts):
    body = b"".join(b"--b\r\nContent-Type: %b\r\n\r\n%b\r\n" % (t.encode(), p) for t, p in parts)
    return f"Content-Type: multipart/{kind}; boundary=b\r\n\r\n".encode() + body + b"--b--\r\n"


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [
        (b"end", TOO_MANY_TAGS, "end"),
        (b"end", b"<blockquote>" * 6000, "end"),
        (b"end", b"<blockquote>" + b"a" * 2_000_001, "end"),
        (b"end\n" + b">\n" * 500_001, b"<p>end</p>", "end"),
        (b"Please view this mail as HTML.", TOO_MANY_TAGS, None),
        (b"a" * 100_001, TOO_MANY_TAGS, None),
    ],
    ids=["tags", "depth", "characters", "lines", "a stub", "both"],
)
def test_the_version_that_can_be_read_is_read(plain, html, text):
    read = read_mail(mail("alternative", ("text/plain", plain), ("text/html", html)))
    assert (read.text, read.refusal) == ((text, None) if text else ("", "too-long"))


@pytest.mark.parametrize(
    "raw",
    [
        mail("mixed", ("text/plain", b"end"), PHOTO),
        b"Subject: a\r\n\r\nend\r\n\r\n" + LONG_QUOTE,
        b"Subject: a\r\n\r\n" + LONG_QUOTE + b"\r\nend\r\n",
        b"Subject: a\r\n\r\n" + b"a" * 3 * MEGABYTE,
        mail("mixed", *[("text/plain", b"end")] * 501, PHOTO),
    ],
    ids=["photo", "above a quote", "below a quote", "too long", "too many parts"],
)
def test_a_large_mail_is_cut_down_and_reads_the_same(raw):
    assert len(less := condensed(raw)) <= STORED_WHOLE < len(raw)
    assert read_mail(less) == read_mail(raw)


def test_another_process_does_it_and_its_failure_loses_nothing(monkeypatch):
    raw = mail("mixed", ("text/plain", b"end"), PHOTO)
    assert condensed_apart(raw, "") == condensed(raw, "") != raw
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    assert condensed_apart(raw, None) == raw


def test_a_mail_is_kept_whole_if_a_cut_would_lose_an_order():
    raw = b"Subject: a\r\n\r\n" + LONG_QUOTE + b"\r\nend\r\n\r\n" + LONG_QUOTE
    assert condensed(raw) == raw and read_mail(raw).text == "end"

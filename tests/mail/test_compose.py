import email
import email.policy
from email.header import decode_header, make_header

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbem.mail.compose import (
    assemble,
    encode_body,
    encode_headers,
    encode_part,
    format_address,
    with_crlf,
)

HEADERS = encode_headers([("Subject", "Your turn")])
AWKWARD = st.lists(
    st.sampled_from(["\r", "\n", " ", "\t", ".", "=", "é", "x" * 74, "--=_pbem_alternative", "\0"])
).map("".join)


def parse(raw):
    message = email.message_from_bytes(raw, policy=email.policy.default)
    assert not any(part.defects for part in message.walk())
    assert raw.isascii()
    assert with_crlf(raw) == raw
    assert max(map(len, raw.split(b"\r\n"))) <= 998
    return message


@pytest.mark.parametrize(
    ("inline", "attached", "types"),
    [
        (0, 0, "alternative plain html"),
        (1, 0, "related alternative plain html png"),
        (0, 1, "mixed alternative plain html json"),
        (2, 1, "mixed related alternative plain html png png json"),
    ],
)
def test_wrappers_are_added_as_needed(inline, attached, types):
    picture = encode_part(bytes(range(256)), "image/png", "map.png", "map@pbem")
    view = encode_part(b"{}", "application/json", "view.json")
    message = parse(assemble(HEADERS, encode_body("a", "b"), [picture] * inline, [view] * attached))
    assert [part.get_content_subtype() for part in message.walk()] == types.split()
    assert message["MIME-Version"] == "1.0"


def test_parts_keep_their_bytes_names_and_ids():
    picture = encode_part(bytes(range(256)) * 9, "image/png", "map.png", "map@pbem")
    view = encode_part(b"", "application/json", 'vué "1"\r\n.json')
    *_, inline, attached = parse(assemble(HEADERS, encode_body("", ""), [picture], [view])).walk()
    assert inline.get_content() == bytes(range(256)) * 9
    assert (inline["Content-ID"], inline.get_content_disposition()) == ("<map@pbem>", "inline")
    assert (attached.get_filename(), attached.is_attachment()) == ('vué "1"  .json', True)


@given(st.text() | AWKWARD)
def test_any_text_survives(text):
    message = parse(assemble(HEADERS, encode_body(text, text), [], []))
    expected = text.replace("\r\n", "\n").replace("\r", "\n")
    contents = [part.get_content().replace("\r\n", "\n") for part in message.iter_parts()]
    assert contents == [expected, expected]


@pytest.mark.parametrize(
    "subject", ["Plain", "Zoë’s turn " * 20 + "🎲", "=?utf-8?q?x?=", "w" * 2000, "word " * 40 + "."]
)
def test_subjects_survive(subject):
    headers = encode_headers([("Subject", subject)])
    assert parse(headers + b"\r\n")["Subject"] == subject
    assert max(map(len, headers.split(b"\r\n"))) <= 76


@given(st.sampled_from(["Subject", "References", "X-PBEM-Game"]), st.text() | AWKWARD)
def test_no_value_adds_a_header_or_ends_them(name, value):
    raw = encode_headers([(name, f"{value}\r\nBcc: eve@example.org{value}"), ("Last", "1")])
    assert email.message_from_bytes(raw).keys() == [name, "Last"]
    assert all(line.strip() for line in raw.splitlines())


def test_message_ids_are_never_broken():
    ids = [f"<{letter * 120}@example.org>" for letter in "abc"]
    raw = encode_headers([("References", " ".join([*ids, f"<{'z' * 2000}@example.org>"]))])
    assert raw.decode() == "References: " + "\r\n ".join(ids) + "\r\n"


@pytest.mark.parametrize("name", ["Ada", 'A. "B" \\ <eve@example.org>, C', "Zoë, 李", "=?x?q?y?="])
def test_a_name_stays_a_name(name):
    raw = encode_headers([("To", format_address(name, "ada@example.org"))])
    (to,) = parse(raw + b"\r\n")["To"].addresses
    assert (to.display_name, to.addr_spec) == (name, "ada@example.org")


def test_a_long_name_is_split_between_characters():
    value = format_address("李" * 40, "ada@example.org")
    assert str(make_header(decode_header(value))) == "李" * 40 + " <ada@example.org>"


def test_a_bad_header_name_is_refused():
    with pytest.raises(ValueError, match="not a header name"):
        encode_headers([("Bad: name", "x")])


@pytest.mark.parametrize("blank", [" ", "\t"])
def test_a_blank_at_the_end_of_a_full_line_keeps_within_76_columns(blank):
    text = "a" * 75 + blank + "\nb"
    body = encode_body(text, "")
    assert max(map(len, body.split(b"\r\n"))) <= 76
    first, _ = email.message_from_bytes(body).get_payload()
    assert first.get_payload(decode=True).decode() == text.replace("\n", "\r\n")

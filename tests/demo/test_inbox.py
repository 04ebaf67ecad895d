"""The inbox's HTTP side. test_page.py has it in a browser."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from pbem.demo.inbox import LARGEST_REPLY, open_inbox
from pbem.errors import UserError
from tests.support.demo import answer_to, ask, letters_after

SANDBOX = "sandbox allow-popups allow-popups-to-escape-sandbox"


@pytest.fixture(scope="module")
def url():
    with open_inbox() as url:
        letters_after(url, 0)
        yield url


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org"},
        {"Host": "example.org", "Origin": "http://example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_can_neither_read_nor_reply(url, headers):
    assert ask(url, "/letters/0/html", **headers)[0] == 403
    assert ask(url, "/letters?after=0", **headers)[0] == 403
    assert ask(url, "/state", **headers)[0] == 403
    assert ask(url, "/letters/0/reply", b"", **headers)[0] == 403


def test_localhost_and_a_link_from_elsewhere_are_welcome(url):
    host = f"localhost:{urlsplit(url).port}"
    assert ask(url, "/letters/0/html", Host=host, Origin=f"http://{host}")[0] == 200
    assert ask(url, "/", Sec_Fetch_Site="cross-site")[0] == 200


def headers_of(url, path, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().headers


@pytest.mark.parametrize("query", ["", "?key=", "?key=" + "0" * 32, "?key=%C3%A9%FF"])
def test_nobody_is_signed_in_without_the_key(url, query):
    assert ask(url, f"/board{query}")[0] == 403
    assert "Set-Cookie" not in headers_of(url, f"/board{query}")


@pytest.mark.parametrize("to", ["@example.org/", "//example.org", "/sign-in/spent", "/games/x%0A"])
def test_the_way_to_the_board_leads_nowhere_else(url, to):
    key = json.loads(ask(url, "/state")[1])["key"]
    place = urlsplit(headers_of(url, f"/board?key={key}&to={to}")["Location"])
    assert (place.hostname, place.path) == ("127.0.0.1", "/games/demo")


@pytest.mark.parametrize(
    "path",
    [
        "/letters/99/html",
        "/letters/-1/html",
        "/letters?after=x",
        "/../page.html",
        "/letters/0/attachments/map.png",
    ],
)
def test_what_is_not_there_is_not_found(url, path):
    assert ask(url, path)[0] == 404


@pytest.mark.parametrize(("length", "status"), [(LARGEST_REPLY + 1, 413), (-1, 400), ("x", 400)])
def test_a_reply_too_long_or_of_no_length_is_refused_unread(url, length, status):
    assert ask(url, "/letters/0/reply", b"", Content_Length=str(length))[0] == status


def test_a_reply_must_give_its_length(url):
    assert ask(url, "/letters/0/reply", b"0\r\n\r\n", Transfer_Encoding="chunked")[0] == 411


@pytest.mark.parametrize(
    ("path", "kind", "policy"),
    [
        ("/", "text/html; charset=utf-8", "default-src 'self'"),
        ("/inbox.js", "text/javascript; charset=utf-8", "default-src 'self'"),
        ("/letters/0/html", "text/html; charset=utf-8", SANDBOX),
        ("/letters/0/picture", "image/png", SANDBOX),
        ("/letters/0/reply", "text/plain; charset=utf-8", "default-src 'self'"),
    ],
)
def test_every_answer_has_its_policy_and_is_not_kept(url, path, kind, policy):
    headers = headers_of(url, path)
    assert headers["Content-Security-Policy"].startswith(f"{policy};")
    names = ("Content-Type", "X-Content-Type-Options", "Cache-Control")
    assert [headers[name] for name in names] == [kind, "nosniff", "no-store"]


def test_a_port_in_use_is_a_clear_error(url):
    with pytest.raises(UserError, match="another with --port"), open_inbox(urlsplit(url).port):
        pass


def test_the_examples_alone_play_a_game_to_its_end():
    with open_inbox() as url:
        (letter,) = letters_after(url, 0)
        for _ in range(300):
            letter = answer_to(url, letter, letter["example"])
            assert letter["kind"] != "rejected", letter["text"]
            if not letter["example"]:
                break
    assert letter["kind"] == "game-over"

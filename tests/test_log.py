import json
import logging

import pytest

from pbem.log import log, start_logging

TOKEN, KEY = "abcdefghijklmnopqrstuvwxyz234567abcde", "0f" * 32


@pytest.fixture(params=["text", "json"])
def lines(request, capsys):
    root, ours = logging.getLogger(), logging.getLogger("pbem")
    before = root.handlers[:], root.level, ours.level

    def logged(action):
        start_logging(request.param)
        action()
        return capsys.readouterr().err.splitlines()

    yield logged
    root.handlers[:], root.level, ours.level = before


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"550 <risk+b-{TOKEN}@example.org>", TOKEN),
        (f"one line\n{TOKEN.upper()}", TOKEN.upper()),
        (f"é{TOKEN}", TOKEN),
        (f"subject=unsubscribe%20{TOKEN}", TOKEN),
        (f'Failing row contains ({{"game": ["{KEY}"]}})', KEY),
        ("postgresql://pbem:ses@me@db/pbem", "me@db"),
        ("postgresql://db/pbem?password=sesame&x=1", "sesame"),
    ],
)
def test_no_secret_reaches_the_log(lines, text, secret):
    def speak():
        logging.getLogger("library").warning("%s", text)
        try:
            raise ValueError(text)
        except ValueError:
            log("trouble", trace=True, detail=text, nested=[text])

    logged = lines(speak)
    assert len(logged) == 2 and secret not in "".join(logged)


def test_a_value_cannot_forge_a_line(lines):
    (line,) = lines(lambda: log("mail in", sender="a\n\x1b[2Jb", mail=3))
    assert line.isprintable()
    assert json.loads(line)["mail"] == 3 if line.startswith("{") else line.endswith(" mail=3")

"""`pbem demo` as a process of its own, and its inbox as an HTTP client sees it."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

PBEM = (sys.executable, "-m", "pbem")


def bare_environment(**variables):
    """Without our settings, a display, or anything that leads Python to the checkout."""
    unwanted = ("PBEM_", "PYTHON", "VIRTUAL_ENV", "DISPLAY", "WAYLAND_DISPLAY")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    return kept | {name: str(value) for name, value in variables.items()}


@contextmanager
def demo_process(folder, *flags, command=PBEM, **variables):
    """It runs in the folder, and keeps its temporary files there."""
    with subprocess.Popen(
        [*command, "demo", *flags],
        cwd=folder,
        env=bare_environment(TMPDIR=folder, **variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def printed_url(process):
    for line in process.stdout:
        if found := re.search(r"http://\S+", line):
            return found[0]
    raise AssertionError(process.stderr.read())


def ask(url, path, body=None, **headers):
    """The status and content. With a body it is a POST. In a header's name, `_` stands for `-`."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def letters_after(url, count):
    return json.loads(ask(url, f"/letters?after={count}")[1])


def answer_to(url, letter, text):
    """Reply to the newest letter, and return the next."""
    status, sent = ask(url, f"/letters/{letter['number']}/reply", text.encode())
    assert status == 200, sent
    (answer,) = letters_after(url, letter["number"] + 1)
    assert answer["in_reply_to"] == json.loads(sent)["message_id"]
    return answer

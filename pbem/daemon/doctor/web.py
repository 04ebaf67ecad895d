"""Checks the web page: its port, and the address that players are given."""

import socket
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from pbem.daemon.doctor.finding import FAILED, OK, WARNING, Finding
from pbem.settings import Web

_CHECK = "web page"
_SECONDS = 5


def check_web(web: Web) -> Iterator[Finding]:
    """Blocks."""
    place, public = f"{web.host}:{web.port}", urlsplit(web.url)
    if not web.is_private:
        detail = f"at {web.url}, sign-in links and secret orders travel unencrypted"
        yield Finding(_CHECK, WARNING, detail, "Put a proxy with TLS before it: see deploy/proxy.")
    if web.is_secure and not web.proxies:
        detail = "no proxy is named, so all visitors share one limit on requests"
        yield Finding(_CHECK, WARNING, detail, 'Under [web], set proxies = ["127.0.0.1"].')
    own_host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(web.host, web.host)
    if _fault(HTTPConnection(own_host, web.port, _SECONDS)):
        yield _check_port(web, place)
        return
    connect = HTTPSConnection if web.is_secure else HTTPConnection
    if fault := _fault(connect(public.netloc, timeout=_SECONDS)):
        detail = f"the daemon serves it on {place}, but {web.url} gives: {fault}"
        yield Finding(_CHECK, FAILED, detail, f"Have your proxy pass {web.url} on to {place}.")
    else:
        yield Finding(_CHECK, OK, f"the daemon answers at {web.url}")


def _check_port(web: Web, place: str) -> Finding:
    family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
    try:
        socket.create_server((web.host, web.port), family=family).close()
    except OSError as error:
        detail = f"{place} cannot be used: {error.strerror}"
        return Finding(_CHECK, FAILED, detail, "Under [web], change host or port.")
    return Finding(_CHECK, OK, f"{place} is free; run this again with the daemon, to try {web.url}")


def _fault(connection: HTTPConnection) -> str | None:
    """What is wrong, unless our sign-in form is there."""
    try:
        connection.request("GET", "/sign-in")
        response = connection.getresponse()
        is_ours = b'action="/sign-in"' in response.read(100_000)
    except (OSError, HTTPException) as error:
        return str(error) or type(error).__name__
    finally:
        connection.close()
    return None if is_ours else f"another page, with the status {response.status}"

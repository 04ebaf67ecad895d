"""The web page on a World's own server and clock, and a visitor without JavaScript."""

import http.client
import re
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlencode

import pytest
from selectolax.lexbor import LexborHTMLParser

from pbem.daemon.background import in_thread
from pbem.web.app import serving_pages
from tests.support.letters import address_of
from tests.support.programs import free_port


class Page(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    html: str

    @property
    def tree(self):
        return LexborHTMLParser(self.html)

    def text(self, selector="main"):
        return " ".join(" ".join(n.text(separator=" ") for n in self.tree.css(selector)).split())

    def form(self, selector):
        """The action and the hidden fields of the form that holds this element."""
        form = self.tree.css_first(f"form:has({selector})")
        assert form, f"no form has {selector}"
        hidden = {i.attributes["name"]: i.attributes["value"] for i in form.css("[type=hidden]")}
        return form.attributes.get("action"), hidden


class Site:
    def __init__(self, world, port):
        self.world, self.port, self.url = world, port, f"http://127.0.0.1:{port}"

    def visitor(self):
        return Visitor(self)

    def link_for(self, name):
        """Ask for a sign-in link, and give its path."""
        self.visitor().post("/sign-in", address=address_of(name))
        self.settle()
        letter = self.world.last(name)
        assert letter.kind == "sign-in"
        return re.search(r"^http\S*(/sign-in/\w+)\r?$", letter.text, re.MULTILINE)[1]

    def signed_in(self, name):
        visitor = self.visitor()
        assert visitor.post(self.link_for(name)).status == 303
        return visitor

    def settle(self):
        """Wait for the page's thread, which takes its jobs in order."""
        self.visitor().get("/")


class Visitor:
    def __init__(self, site):
        self.site, self.cookie = site, ""

    def get(self, path, headers=()):
        return self.request("GET", path, None, dict(headers))

    def post(self, path, headers=(), **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", path, urlencode(fields), kind | dict(headers))

    def submit(self, page, selector, **fields):
        """Send a page's form, and give the page that follows."""
        action, hidden = page.form(selector)
        answer = self.post(action, **hidden | fields)
        return self.get(answer.headers["Location"]) if answer.status == 303 else answer

    def order(self, text, game="friday"):
        return self.submit(self.get(f"/games/{game}"), "#orders", orders=text)

    def press(self, page, button, **fields):
        return self.submit(page, f'[name=do][value="{button}"]', do=button, **fields)

    def request(self, method, path, body, headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.site.port, timeout=60)
        try:
            connection.request(method, path, body, {"Cookie": self.cookie} | headers)
            response = connection.getresponse()
            if cookie := response.headers["Set-Cookie"]:
                self.cookie = "" if "Max-Age=0" in cookie else cookie.partition(";")[0]
            return Page(response.status, response.headers, response.read().decode())
        finally:
            connection.close()


@contextmanager
def serving(world, **settings):
    """Orders from the page run at once, and their letters arrive in `world.letters`."""
    port = free_port()
    world.restart(web={"port": port, "url": f"http://127.0.0.1:{port}"} | settings)
    with in_thread(serving_pages(world.server, world.run, world.run), "web"):
        yield Site(world, port)


@pytest.fixture
def site(world):
    with serving(world) as site:
        yield site

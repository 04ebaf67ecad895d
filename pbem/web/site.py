"""What every route has: the server, the templates, and the visitor."""

import asyncio
import base64
import hmac
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from aiohttp import web
from cryptography.fernet import Fernet, InvalidToken

from pbem.service.core.forms import Form
from pbem.service.core.server import Server
from pbem.settings import Web
from pbem.web.limits import MOST_WAITING, SECONDS_TO_SEND, Limits, client_of
from pbem.web.pages import Pages

Result = TypeVar("Result")
_SEALED_LENGTH = 256


class Refusal(Exception):
    """Ends a request with the page that templates/web/problem.jinja has for this code."""

    def __init__(self, status: int, code: str, retry_after: float = 0) -> None:
        self.status, self.code, self.retry_after = status, code, retry_after


@dataclass
class Site:
    server: Server
    settings: Web
    pages: Pages
    thread: ThreadPoolExecutor
    """The only one that pages use, so that they never take the mail's."""
    wake_worker: Callable[[], None]
    wake_sender: Callable[[], None]
    limits: Limits = field(default_factory=Limits)
    waiting: int = 0

    @property
    def cookie_name(self) -> str:
        return cookie_name(self.settings)


def cookie_name(settings: Web) -> str:
    # The prefix keeps a neighbouring subdomain from setting it.
    name = "__Host-pbem" if settings.is_secure else "pbem"
    # The ports of one host share their cookies (RFC 6265 section 8.5).
    port = settings.url.rpartition(":")[2]
    return f"{name}-{port}" if port.isdecimal() else name


SITE = web.AppKey("site", Site)


class Visit:
    """One request."""

    def __init__(self, request: web.Request) -> None:
        self.request, self.site = request, request.app[SITE]
        self.server, self.render = self.site.server, self.site.pages.render
        self.cookie = request.cookies.get(self.site.cookie_name)
        self.client = client_of(request, self.site.settings.proxies)

    @property
    def now(self) -> float:
        return self.server.now().timestamp()

    async def run(self, job: Callable[[], Result]) -> Result:
        """Do blocking work in the page's thread, and charge the client for its time."""
        site, loop = self.site, asyncio.get_running_loop()
        if site.waiting >= MOST_WAITING:
            raise Refusal(503, "busy", 5)

        def charge(milliseconds: float) -> None:
            site.limits.milliseconds.spend(self.client, self.now, milliseconds)

        def timed() -> Result:
            before = time.thread_time()
            try:
                return job()
            finally:
                loop.call_soon_threadsafe(charge, 1000 * (time.thread_time() - before))

        site.waiting += 1
        try:
            return await loop.run_in_executor(site.thread, timed)
        finally:
            site.waiting -= 1

    async def fields(self) -> Mapping[str, str]:
        try:
            async with asyncio.timeout(SECONDS_TO_SEND):
                posted = await self.request.post()
        except TimeoutError:
            raise Refusal(408, "too-slow") from None
        except (ValueError, LookupError):  # not the encoding or the structure that it claims
            raise Refusal(400, "bad-form") from None
        return {key: value for key, value in posted.items() if isinstance(value, str)}

    def seal(self, form: Form | None = None) -> str:
        """A form's hidden field. Only this cookie can use it, and nobody can read it.

        Its numbers would count the events that fog hides.
        """
        form = form or Form(id=self.server.new_salt(), made_at=self.server.now())
        return self._key().encrypt(form.model_dump_json().ljust(_SEALED_LENGTH).encode()).decode()

    def unseal(self, fields: Mapping[str, str]) -> Form:
        try:
            return Form.model_validate_json(self._key().decrypt(fields.get("token", "").encode()))
        except (InvalidToken, UnicodeError):
            raise Refusal(403, "stale-form") from None

    def _key(self) -> Fernet:
        key = hmac.digest(self.server.secret, f"form:{self.cookie!a}".encode(), "sha256")
        return Fernet(base64.urlsafe_b64encode(key))


def see_other(path: str) -> web.Response:
    return web.Response(status=303, headers={"Location": path})

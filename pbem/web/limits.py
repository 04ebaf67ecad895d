"""How much one visitor may ask for."""

import ipaddress
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

from aiohttp import web

LARGEST_REQUEST = 400_000
"""Bytes. The longest text of orders fits, even if every letter takes three."""
SECONDS_TO_SEND = 20
MOST_WAITING = 50
"""Requests that wait for the page's one thread."""
_CLIENTS_KEPT = 20_000
Network = ipaddress.IPv4Network | ipaddress.IPv6Network


@dataclass
class Allowance:
    """A token bucket for each client: `most` at once, and then `rate` a second."""

    most: float
    rate: float
    _buckets: OrderedDict[str, tuple[float, float]] = field(default_factory=OrderedDict)

    def wait(self, client: str, now: float) -> float:
        """The seconds until the client may ask again. 0 if they may now."""
        return max(0, 1 - self._left(client, now)) / self.rate

    def spend(self, client: str, now: float, cost: float = 1) -> None:
        self._buckets[client] = self._left(client, now) - cost, now
        self._buckets.move_to_end(client)
        if len(self._buckets) > _CLIENTS_KEPT:
            self._buckets.popitem(last=False)

    def _left(self, client: str, now: float) -> float:
        left, then = self._buckets.get(client, (self.most, now))
        return min(self.most, left + max(0, now - then) * self.rate)


@dataclass
class Limits:
    requests: Allowance = field(default_factory=lambda: Allowance(600, 20))
    without_cookie: Allowance = field(default_factory=lambda: Allowance(150, 2))
    sign_ins: Allowance = field(default_factory=lambda: Allowance(30, 0.1))
    milliseconds: Allowance = field(default_factory=lambda: Allowance(20_000, 200))
    """Of processor time, so that a large map or a long game costs what it takes."""


def client_of(request: web.Request, proxies: Sequence[Network]) -> str:
    """The nearest address that is not one of our proxies. A whole IPv6 /64 is one client."""
    forwarded = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")
    client = ""
    for hop in (request.remote or "", *reversed(forwarded)):
        try:
            address = ipaddress.ip_address(hop.strip())
        except ValueError:
            break
        address = getattr(address, "ipv4_mapped", None) or address
        client = address.packed[:8].hex()
        if not any(address in proxy for proxy in proxies):
            break
    return client

"""Renders the pages of templates/web/. A host's file replaces the shipped one of its name."""

import hashlib
import re
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from aiohttp import web
from jinja2 import Environment, FunctionLoader, StrictUndefined

from pbem import files
from pbem.letters.filters import FILTERS, READER_CLOCK, ReaderClock
from pbem.resources import TEMPLATES, WORDS
from pbem.settings import Settings

_FOLDERS = ("board", "web")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]++@[\w-]++(?:\.[\w-]++)+")


def without_addresses(text: str) -> str:
    return _ADDRESS.sub(WORDS["address"], text) if "@" in text else text


class Pages:
    def __init__(self, settings: Settings) -> None:
        roots = [TEMPLATES, *filter(None, [settings.templates])]
        self._paths: dict[str, Path] = {
            path.name: path
            for root in roots
            for name in _FOLDERS
            for path in root.glob(f"{name}/*")
        }
        self._environment = Environment(
            loader=FunctionLoader(lambda name: files.read_text(self._paths[name])),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.filters.update(FILTERS)
        self._environment.globals.update(site_name=settings.sender_name, static=self._link)

    @cached_property
    def static(self) -> Mapping[str, tuple[bytes, str, str]]:
        """Each style sheet and script: its bytes, its type and its version."""
        found = {}
        for name, path in self._paths.items():
            if path.suffix in _TYPES:
                data = files.read_text(path).encode()
                found[name] = data, _TYPES[path.suffix], hashlib.sha256(data).hexdigest()[:12]
        return found

    def _link(self, name: str) -> str:
        return f"/static/{name}?{self.static[name][2]}"

    def render(
        self,
        name: str,
        status: int = 200,
        zone: str = "UTC",
        now: datetime | None = None,
        **values: Any,
    ) -> web.Response:
        token = READER_CLOCK.set(ReaderClock(ZoneInfo(zone), now))
        try:
            template = self._environment.get_template(f"{name}.jinja")
            html = template.render({"token": None, "now": now} | values)
        finally:
            READER_CLOCK.reset(token)
        # Here, since players can type an address wherever they can type.
        return web.Response(text=without_addresses(html), status=status, content_type="text/html")

"""Writes a letter: its subject, its text, its HTML and its pictures."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cache
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from markupsafe import Markup

from pbem.letters import plain
from pbem.letters.content import Content, GameFacts
from pbem.letters.filters import READER_CLOCK, ReaderClock, duration, when
from pbem.letters.illustrations import Picture, warm_up_painting
from pbem.letters.layout import Layout, as_page_html, plain_text
from pbem.letters.letter import LetterContext
from pbem.letters.shared import Cache
from pbem.letters.templates import Templates, shipped_templates, where_it_failed
from pbem.letters.unusual import modes_of
from pbem.mail.marks import LETTER_END, LETTER_MARK

__all__ = ["Picture", "Writer", "Written"]

log = logging.getLogger(__name__)

Made = TypeVar("Made")
_SHORT_TURN = 600
_LONGEST_SUBJECT = 150
_FAULTS_KEPT = 100


@dataclass(frozen=True)
class Written:
    subject: str
    text: str
    html: str
    pictures: tuple[Picture, ...]


class Writer:
    """Writes letters with the host's templates, or ours where those fail. It is thread-safe."""

    def __init__(self, overrides: Path | None = None) -> None:
        self.faults: list[str] = []
        """What has gone wrong in the host's templates. Each fault is logged once."""
        self._shared: WeakKeyDictionary[GameFacts, Cache] = WeakKeyDictionary()
        self._lock = threading.Lock()
        self._ours = _Renderer(shipped_templates())
        self._overrides = overrides
        self._hosts = cache(self._load_hosts)
        self._hosts(frozenset())

    def _load_hosts(self, modes: frozenset[str]) -> "_Renderer | None":
        if self._overrides is None:
            return None
        templates = Templates(self._overrides, modes)
        for fault in templates.faults:
            self._report(fault)
        try:
            return _Renderer(templates)
        except Exception as error:  # A template can raise anything.
            self._report(where_it_failed(error))
            return None

    def write(self, content: Content) -> Written:
        return self._with_templates(content, lambda one, shared: one.write(content, shared))

    def warm_up(self) -> Iterator[None]:
        """Load one thing that letters need at each step. They may be written between steps."""
        when(datetime.fromtimestamp(0, UTC))
        duration(0)
        yield
        yield from warm_up_painting()
        yield from (self._hosts(frozenset()) or self._ours).templates.compile_each()

    def subject(self, content: Content) -> str:
        return self._with_templates(content, lambda one, shared: one.subject(content, shared))

    def for_page(self, content: Content, *macros: str) -> list[Markup]:
        """What these macros of parts/web.html say, as HTML for the web page."""
        return self._with_templates(
            content, lambda one, shared: one.for_page(content, shared, macros)
        )

    def _with_templates(self, content: Content, make: Callable[["_Renderer", Cache], Made]) -> Made:
        shared = Cache()
        if content.game is not None:
            with self._lock:
                shared = self._shared.setdefault(content.game, shared)
        hosts = self._hosts(modes_of(content.game.options) if content.game else frozenset())
        token = READER_CLOCK.set(clock_of(content))
        try:
            if hosts is None:
                return make(self._ours, shared)
            try:
                return make(hosts, shared)
            except Exception as error:
                # If ours fails too, the fault is not the host's.
                made = make(self._ours, shared)
                self._report(where_it_failed(error))
                return made
        finally:
            READER_CLOCK.reset(token)

    def _report(self, fault: str) -> None:
        fault = plain.clean(fault)
        with self._lock:
            if fault in self.faults:
                return
            self.faults = [*self.faults[-_FAULTS_KEPT:], fault]
        log.warning("A template is broken, so the shipped one is used: %s", fault)


class _Renderer:
    """Writes with one set of templates."""

    def __init__(self, templates: Templates) -> None:
        self.templates = templates
        self._layout = Layout(templates["page.txt"], templates["page.html"])

    def write(self, content: Content, shared: Cache) -> Written:
        templates = self.templates
        letter = LetterContext(content, templates, shared)
        kind = templates[f"letters/{content.kind}.html"]
        subject = _one_line(kind.subject(letter))
        headline = _one_line(kind.headline(letter)) if hasattr(kind, "headline") else ""
        # A host's own frame may never ask for what was put off.
        body = str(kind.body(letter)) + str(letter.catch_up())
        if letter.view and letter.goal != "world":
            body += str(templates["parts/goals.html"].own(letter))
        if letter.together:
            body += str(templates["parts/rounds.html"].untold(letter))
        text, html = self._layout.both(body, shared.made)
        opening = "\n".join(plain.wrapped(subject, f"{LETTER_MARK} ", plain.GOES_ON))
        page = templates["page.html"].page(
            letter, plain.disarmed(headline or subject), Markup(html), LETTER_MARK, LETTER_END
        )
        if 'id="pbem-letter"' not in page or LETTER_END not in page:
            raise ValueError('The page must keep id="pbem-letter" and the end mark.')
        return Written(
            subject,
            f"{opening}\n\n{text}\n\n{LETTER_END}\n",
            str(page),
            (*letter.pictures.values(),),
        )

    def subject(self, content: Content, shared: Cache) -> str:
        kind = self.templates[f"letters/{content.kind}.html"]
        return _one_line(kind.subject(LetterContext(content, self.templates, shared)))

    def for_page(self, content: Content, shared: Cache, macros: Sequence[str]) -> list[Markup]:
        letter = LetterContext(content, self.templates, shared)
        parts = self.templates["parts/web.html"]
        return [as_page_html(str(getattr(parts, macro)(letter))) for macro in macros]


def _one_line(markup: str) -> str:
    line = plain.clean(plain_text(str(markup)))
    return line if len(line) <= _LONGEST_SUBJECT else line[: _LONGEST_SUBJECT - 1] + "…"


def clock_of(content: Content) -> ReaderClock:
    zone: tzinfo
    try:
        zone = ZoneInfo(content.timezone)
    except (ZoneInfoNotFoundError, ValueError):
        zone = UTC
    length = content.game.clock.get("length") if content.game else None
    return ReaderClock(zone, content.now, seconds=length is not None and length < _SHORT_TURN)

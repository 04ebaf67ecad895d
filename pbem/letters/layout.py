"""Lays out a letter's simple markup twice: as plain text, and as HTML that mail clients accept.

The markup is a flat run of blocks: h2, h3, p, li, tr and figure. A block's kind is its class, or
else its tag, and templates/page.txt and page.html say how each kind looks.
"""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pbem.letters import plain
from pbem.orders import could_be_order

HTML_BUDGET = 48_000
"""Bytes of body. With the page around it and its transfer encoding, a letter stays under 60 KB."""

_BLOCK = re.compile(r'<(h[23]|p|li|tr|figure)(?: class="([\w-]+)")?>(.*?)</\1>', re.DOTALL)
_CELL = re.compile(r"<t[hd]>(.*?)</t[hd]>")
_UNSPOKEN = re.compile(r"<span aria-hidden[^>]*>[^<]*</span>|<[^>]*>")
_SECTION = re.compile(r"(?=<h2>|<figure>)")
_LONGEST_CACHED = 1500


class Block(NamedTuple):
    kind: str
    text: str
    html: str
    cells: tuple[str, ...] = ()
    """Set for a row of figures, whose text is aligned with the rows around it."""


class Section(NamedTuple):
    blocks: list[Block]
    text: str
    html: str
    size: int


def plain_text(markup: str) -> str:
    text = _UNSPOKEN.sub("", markup) if "<" in markup else markup
    return html.unescape(text).strip(" ")


class Layout:
    def __init__(self, text_page: Any, html_page: Any) -> None:
        self._text_styles = text_page.blocks
        self._html_styles = html_page.blocks
        self._inline = tuple(html_page.inline.items())
        self._cut = Block("p", "", str(html_page.cut()))
        self._recent_block = lru_cache(maxsize=2048)(self._block)

    def both(self, markup: str, known: dict[Any, Any]) -> tuple[str, str]:
        """The text and the HTML. `known` keeps the sections for letters that have the same."""
        sections = []
        for source in _SECTION.split(markup):
            if (section := known.get((self, source))) is None:
                section = known[self, source] = self._section(source)
            if section.blocks:
                sections.append(section)
        most = _fair_share([section.size for section in sections])
        return (
            "\n\n".join(section.text for section in sections if section.text),
            "".join(s.html if s.size <= most else self._shortened(s, most) for s in sections),
        )

    def _section(self, source: str) -> Section:
        blocks = []
        for kind, inner in _blocks_in(source):
            make = self._recent_block if len(inner) < _LONGEST_CACHED else self._block
            if block := make(kind, inner):
                blocks.append(block)
        markup = self._html(blocks)
        return Section(blocks, self._text(blocks), markup, len(markup.encode()))

    def _block(self, kind: str, inner: str) -> Block | None:
        inner = plain.clean(inner)
        if not inner:
            return None
        style, form = self._text_styles[kind], self._html_styles[kind]["each"]
        if kind == "figure":
            return Block(kind, "", form.format(inner))
        cells = _CELL.findall(inner) if inner.startswith("<t") else None
        parts = cells or inner.split("<br>")
        quote = style.get("code", '"')
        spoken = [plain_text(p.replace("<code>", quote).replace("</code>", quote)) for p in parts]
        shown = [self._styled(part, text) for part, text in zip(parts, spoken, strict=True)]
        markup = form.format(*shown) if cells else form.format("<br>".join(shown))
        if style.get("aligned"):
            return Block(kind, "", markup, tuple(spoken))
        first, later = style.get("first", ""), style.get("later", "")
        lines = []
        for text in [style["each"].format(*spoken)] if "each" in style else spoken:
            lines += plain.wrapped(text, first, later)
            first = later
        return Block(kind, "\n".join(lines), markup)

    def _styled(self, markup: str, text: str) -> str:
        """With inline styles, and harmless when a client turns it back into text."""
        if "<code>" in markup:
            text = plain_text(markup)
        if could_be_order(text):
            markup = html.escape(plain.disarmed(text))
        elif "<" in markup:
            for tag, styled in self._inline:
                markup = markup.replace(tag, styled)
        return markup

    def _text(self, blocks: Sequence[Block]) -> str:
        rows = iter(_aligned([block.cells for block in blocks if block.cells]))
        lines: list[str] = []
        before = ""
        for block in blocks:
            if text := next(rows) if block.cells else block.text:
                if lines and before not in self._text_styles[block.kind].get("follows", ()):
                    lines.append("")
                lines.append(text)
                before = block.kind
        return "\n".join(lines)

    def _html(self, blocks: Sequence[Block]) -> str:
        """Blocks of kinds that share an opening tag, such as a list's, go inside one."""
        pieces, opened, closing = [], "", ""
        for block in blocks:
            style = self._html_styles[block.kind]
            if (opening := style.get("open", "")) != opened:
                pieces.append(closing + opening)
                opened, closing = opening, style.get("close", "")
            pieces.append(block.html + "\n")
        return "".join(pieces) + closing

    def _shortened(self, section: Section, most: int) -> str:
        blocks = section.blocks
        fits, too_many = 0, len(blocks)
        while too_many - fits > 1:
            middle = (fits + too_many) // 2
            if len(self._html([*blocks[:middle], self._cut]).encode()) <= most:
                fits = middle
            else:
                too_many = middle
        return self._html([*blocks[:fits], self._cut])


def _blocks_in(source: str) -> Iterator[tuple[str, str]]:
    """Each block's kind and content. Text outside any block is a paragraph."""
    pieces = _BLOCK.split(source)
    for at in range(0, len(pieces), 4):
        if pieces[at] and not pieces[at].isspace():
            yield "p", pieces[at]
        if at + 1 < len(pieces):
            yield pieces[at + 2] or pieces[at + 1], pieces[at + 3]


def _fair_share(sizes: list[int]) -> int:
    """The size to which the largest sections must shrink, for all to fit the budget."""
    left = HTML_BUDGET
    for done, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - done)):
            return share
        left -= size
    return HTML_BUDGET


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    """A table: names on the left, figures on the right. A long name gets a line to itself."""
    if not rows:
        return []
    widths = [max(map(plain.columns, column)) for column in zip(*rows, strict=True)]
    room = min(widths[0], plain.WIDTH - sum(width + 2 for width in widths[1:]))
    lines = []
    for name, *figures in rows:
        right = "".join(f"  {cell:>{w}}" for cell, w in zip(figures, widths[1:], strict=True))
        if (spare := room - plain.columns(name)) >= 0:
            lines.append(plain.disarmed(name + " " * spare + right))
        else:
            lines.append("\n".join([*plain.wrapped(name), " " * room + right]))
    return lines

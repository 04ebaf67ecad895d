"""Lays out a letter's simple markup twice: as plain text, and as HTML that mail clients accept.

The markup is a flat run of blocks: h2, h3, p, li, tr and figure. A block's kind is its class, or
else its tag, and templates/page.txt and page.html say how each kind looks. The further class
`text-only` keeps a block out of the HTML. Patterns pick the blocks out because an HTML parser,
selectolax included, drops a row that stands outside a table.
"""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, repeat
from typing import Any, NamedTuple

from markupsafe import Markup

from pbem.letters import plain
from pbem.orders.words import QUOTATION

HTML_BUDGET = 55_000
"""Bytes of body as sent. With the page around it, a letter's HTML stays under 60 KB."""

_BLOCK = re.compile(
    r'<(h[23]|p|li|tr|figure)(?: class="([\w -]+)")?>((?>(?:[^<]++|<(?!/\1>))*))</\1>'
)
_CELL = re.compile(r"<t[hd]>((?>(?:[^<]++|<(?!/t[hd]>))*))</t[hd]>")
_UNSPOKEN = re.compile(r"<span aria-hidden[^>]*>[^<]*</span>|<[^>]*>")
_SECTION = re.compile(r"<(?=h2[ >]|figure>)")
_STYLE = re.compile(r'(<[^<>]*) style="[^"]*"')
_AROUND = {"li": "<ul>{}</ul>", "tr": "<table>{}</table>", "figure": ""}
_LONGEST_CACHED = 1500
_TEXT_ONLY = "text-only"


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
    text = text.replace("&nbsp;", "\xa0").strip(" ")
    return html.unescape(text) if "&" in text else text


def as_page_html(markup: str) -> Markup:
    """The blocks as plain HTML for the web page, whose policy allows no inline style."""
    pieces = []
    for tag, run in groupby(_BLOCK.finditer(markup), key=lambda block: block[1]):
        blocks = "".join(block[0] for block in run if _TEXT_ONLY not in (block[2] or ""))
        pieces.append(_AROUND.get(tag, "{}").format(blocks))
    return Markup(_STYLE.sub(r"\1", plain.harmless("".join(pieces))))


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
        opening, *rest = _SECTION.split(markup)
        for source in [opening, *("<" + section for section in rest)]:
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
        for kind, inner, in_html in _blocks_in(source):
            make = self._recent_block if len(inner) < _LONGEST_CACHED else self._block
            if block := make(kind, inner, in_html):
                blocks.append(block._replace(html="") if block.html and not in_html else block)
        markup = self._html(blocks)
        return Section(blocks, self._text(blocks), markup, _sent_size(markup))

    def _block(self, kind: str, inner: str, in_html: bool) -> Block | None:
        if kind == "quote":
            return self._quotation(inner)
        inner = plain.clean(inner)
        if not inner:
            return None
        if kind not in self._text_styles or kind not in self._html_styles:
            raise LookupError(f'page.txt and page.html must both have a block called "{kind}".')
        style, form = self._text_styles[kind], self._html_styles[kind]["each"] if in_html else ""
        if kind == "figure":
            return Block(kind, "", form.format(inner))
        cells = _CELL.findall(inner) if inner.startswith("<t") else [inner]
        quote, between = style.get("code", '"'), style.get("br", "\n")
        html_between = self._html_styles[kind].get("br", "<br>")
        spoken, shown = [], []
        for cell in cells:
            lines = cell.split("<br>")
            flat = list(map(plain_text, lines))
            spoken.append(
                between.join(map(_quoted, lines, repeat(quote)) if "<code>" in cell else flat)
            )
            if in_html:
                shown.append(html_between.join(map(self._shown, lines, flat)))
        if style.get("aligned"):
            return Block(kind, "", form.format(*shown), tuple(spoken))
        if style.get("whole"):
            unbroken = map(plain.disarmed, spoken[0].split("\n"))
            return Block(kind, "\n".join(unbroken), form.format(*shown))
        first, later, rows = style.get("first", ""), style.get("later", ""), []
        for text in style.get("each", "{}").format(*spoken).split("\n"):
            rows += plain.wrapped(text, first, later, style.get("break", " "))
            first = later
        return Block(kind, "\n".join(rows), form.format(*shown))

    def _quotation(self, inner: str) -> Block:
        """A person's words, unchanged. The mark before each line keeps them from being orders."""
        style, form = self._text_styles["quote"], self._html_styles["quote"]["each"]
        rows, shown = [], []
        for line in plain.harmless(inner).splitlines() or [""]:
            text = html.unescape(_UNSPOKEN.sub("", line))
            rows += plain.wrapped(text, style.get("first", ""), style.get("later", ""))
            # A host's page may have left the mark out.
            if not plain_text(form).startswith(QUOTATION):
                line = self._shown(line, plain_text(line))
            shown.append(form.format(line) if text.strip() else "<br>")
        return Block("quote", "\n".join(map(str.rstrip, rows)), "".join(shown))

    def _shown(self, markup: str, flattened: str) -> str:
        """As styled HTML that stays harmless if a client turns it into text."""
        if plain.looks_like_order(flattened):
            calm = plain.without_order_after_semicolon(flattened)
            markup = markup if calm == flattened else html.escape(calm)
            markup = plain.GOES_ON * plain.looks_like_order(calm) + markup
        if "<" in markup:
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
        """The blocks as HTML. Neighbours with one opening tag, such as a list's, share it."""
        pieces, opened, closing = [], "", ""
        for block in (block for block in blocks if block.html):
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
            if _sent_size(self._html([*blocks[:middle], self._cut])) <= most:
                fits = middle
            else:
                too_many = middle
        return self._html([*blocks[:fits], self._cut])


def _quoted(markup: str, quote: str) -> str:
    """As text, with this mark around each order."""
    return plain_text(markup.replace("<code>", quote).replace("</code>", quote))


def _blocks_in(source: str) -> Iterator[tuple[str, str, bool]]:
    """Each block's kind, its content, and whether the HTML has it. Loose text is a paragraph."""
    pieces = _BLOCK.split(source)
    for at in range(0, len(pieces), 4):
        if pieces[at] and not pieces[at].isspace():
            yield "p", pieces[at], True
        if at + 1 < len(pieces):
            tag, classes, inner = pieces[at + 1], pieces[at + 2] or "", pieces[at + 3]
            yield classes.replace(_TEXT_ONLY, "").strip() or tag, inner, _TEXT_ONLY not in classes


def _sent_size(markup: str) -> int:
    """In quoted-printable (RFC 2045 section 6.7), where some bytes take three."""
    size = len(markup.encode())
    escaped = size - len(markup.encode("ascii", "ignore")) + markup.count("=")
    return (size + 2 * escaped + markup.count("\n")) * 78 // 75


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

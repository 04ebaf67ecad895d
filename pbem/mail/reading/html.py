"""HTML as the lines that a reader sees, with each quoted element reduced to one `>` line.

A blockquote that nothing marks as a quote may be an indent, so it keeps its lines, each marked.
Attributions and header blocks stay as text, so one set of rules finds them in HTML and plain mail.
Their elements cannot be dropped by class: editors leave typed text inside them.
"""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pbem.mail.marks import LETTER_END, LETTER_MARK
from pbem.mail.reading import limits
from pbem.mail.reading.limits import Refusal, Unreadable
from pbem.mail.reading.quote_headers import INDENT_MARK

EMBEDDED_FILE = r"data:[\w.+-]{1,40}/[\w.+-]{1,80};base64,[\w+/=%\r\n]*+"
_EMBEDDED_FILE = re.compile(EMBEDDED_FILE, re.A)
# The parser clones unclosed formatting elements into every later paragraph, and merges the
# attributes of repeated html and body tags. Both take quadratic time; it leaves spans alone.
_FORMATTING = re.compile(
    r"<(/?)(?:html|body|a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.I
)
_TAG = re.compile(r"""<(/?)([a-z][^\s/>]*+)(?>(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*)""", re.I)
_NEEDS_NO_END = re.compile(r"br|hr|img|p|li|t[dhr]|d[dt]|col|meta|link|input|wbr|option")
_UNSEEN = frozenset({"head", "style", "script", "title", "template", "xml", "svg", "select"})
_BLOCKS = re.compile(
    r"div|p|li|[uod]l|d[dt]|tr|table|h[1-6r]|pre|blockquote|center|section|article|header|footer"
    r"|address|figure|figcaption|caption|main|aside|nav|form|fieldset"
)
_SPACES = re.compile(r"[ \t\n\r\f]+")

_LETTER = "pbem-letter"
_LETTER_INSIDE = f'[id*="{_LETTER}"], [class*="{_LETTER}"]'
_CLIENT_QUOTE = 'blockquote[type="cite"], blockquote[class*="_quote"]'
_QUOTE = re.compile(r"yahoo_quoted|zmail_extra|quoted-?(?:text|content)|oriMsgHtmlSeperator", re.I)
_BAR = re.compile(r"border-(?:left|right|inline-start)[\w-]*:(?!none|0)")
_QUOTE_WRAPPER = re.compile(r"(?:gmail|protonmail)_quote")
_ORIGINAL_FOLLOWS = re.compile(
    r"divRplyFwdMsg|stopSpelling|zwchr|OLK_SRC_BODY_SECTION|reference-message-container"
)
_SIGNATURE = re.compile(
    r"gmail_signature(?!_prefix)|moz-signature|protonmail_signature_block|mobile-signature"
    r"|(?:^|\s)(?:x_)*Signature(?:\s|$)"
)


def html_lines(pieces: list[str], keep_signatures: bool) -> list[str]:
    """The lines of all the pieces, read as one page so that the limits hold for them together."""
    html = _EMBEDDED_FILE.sub("", "<br>".join(pieces))
    _check_size(html)
    body = LexborHTMLParser(_FORMATTING.sub(r"<\1span", html)).body
    return _Page(keep_signatures).read(body) if body else []


def _check_size(html: str) -> None:
    """Refuse HTML past a limit before parsing it, which is quadratic in depth and attributes."""
    tags = html.count("<")
    if len(html) > limits.MAX_HTML_CHARS or tags > limits.MAX_HTML_TAGS:
        raise Unreadable(Refusal.TOO_LONG)
    if tags <= limits.MAX_HTML_DEPTH and len(html) <= 4 * limits.MAX_HTML_TAG_CHARS:
        return
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = tag[2].lower()
        if tag.end() - tag.start() > limits.MAX_HTML_TAG_CHARS:
            raise Unreadable(Refusal.TOO_LONG)
        if not _NEEDS_NO_END.fullmatch(name) and (not tag[1] or unclosed[name]):
            step = -1 if tag[1] else 1
            unclosed[name] += step
            depth += step
            if depth > limits.MAX_HTML_DEPTH:
                raise Unreadable(Refusal.TOO_DEEP)


class _Page:
    """Walks the elements in order, and collects their text as lines."""

    def __init__(self, keep_signatures: bool) -> None:
        self.keep_signatures = keep_signatures
        self.lines: list[str] = []
        self.pieces: list[str] = []
        self.letter_was_quoted = False
        self.rule_starts_original = False
        self.indent: tuple[int, int] | None = None
        """In an indent: its first line, and the height of the stack at which it ends."""

    def read(self, body: LexborNode) -> list[str]:
        # Each entry is a node and whether its white space counts; None closes a block.
        stack: list[tuple[LexborNode | None, bool]] = [(body, False)]
        while stack:
            node, verbatim = stack.pop()
            if node is None:
                self.end_line()
                self.close_indent(len(stack))
            elif node.is_text_node:
                self.write(node.text_content or "", verbatim)
            elif node.is_element_node:
                tag, attributes = node.tag or "", node.attributes
                style = "".join((attributes.get("style") or "").lower().split())
                names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}"
                if tag in _UNSEEN or "display:none" in style or "mso-list:ignore" in style:
                    continue
                if self.may_be_indent(node, tag, names, style):
                    self.end_line()
                    self.indent = self.indent or (len(self.lines), len(stack))
                elif self.replace(node, tag, names, style):
                    continue
                if _BLOCKS.fullmatch(tag):
                    self.end_line()
                    stack.append((None, False))
                verbatim = verbatim or tag in ("pre", "textarea") or "white-space:pre" in style
                child = node.last_child
                while child is not None:
                    stack.append((child, verbatim))
                    child = child.prev
        self.end_line()
        return self.lines

    def may_be_indent(self, node: LexborNode, tag: str, names: str, style: str) -> bool:
        if tag != "blockquote" or self.letter_was_quoted or not _is_quote(node, tag, names, style):
            return False
        is_cited = "type" in node.attributes or "cite" in node.attributes
        if is_cited or "quot" in names.lower() or _BAR.search(style):
            return False
        return bool(self.indent) or not _holds_letter(node)

    def close_indent(self, height: int) -> None:
        if self.indent and self.indent[1] == height:
            first, self.indent = self.indent[0], None
            self.lines[first:] = [INDENT_MARK + line for line in self.lines[first:]]

    def replace(self, node: LexborNode, tag: str, names: str, style: str) -> bool:
        """Writes what the element stands for, and says whether that replaces its contents."""
        if tag == "br":
            self.end_line(even_if_empty=True)
        elif tag in ("td", "th"):
            self.pieces.append(" ")
        elif _is_quote(node, tag, names, style):
            is_letter = _holds_letter(node)
            self.letter_was_quoted |= is_letter
            self.add("", f"> {LETTER_MARK}" if is_letter else ">", "")
            return True
        elif _LETTER in names and not self.holds_typed_text(node):
            self.add(LETTER_MARK, LETTER_END)
            return True
        elif _SIGNATURE.search(names) and not self.keep_signatures:
            self.add("")
            return True
        elif _ORIGINAL_FOLLOWS.search(names) or (tag == "hr" and self.rule_starts_original):
            self.add("-----Original Message-----")
        elif tag == "hr" or (tag == "div" and "border-top" in style):
            self.add("_" * 32)
        self.rule_starts_original |= "appendonsend" in names
        return False

    def holds_typed_text(self, letter: LexborNode) -> bool:
        """Whether an editor that split the quote has put typed text in a copy of our element."""
        if letter.css_first(_CLIENT_QUOTE) is not None:
            return True
        return self.letter_was_quoted and LETTER_MARK not in letter.text()

    def write(self, text: str, verbatim: bool) -> None:
        if not verbatim:
            self.pieces.append(text)
            return
        if len(self.lines) + text.count("\n") > limits.MAX_LINES:
            raise Unreadable(Refusal.TOO_LONG)
        *whole, rest = text.split("\n")
        for line in whole:
            self.pieces.append(line)
            self.end_line(even_if_empty=True)
        self.pieces.append(rest)

    def add(self, *lines: str) -> None:
        self.end_line()
        self.lines += lines

    def end_line(self, even_if_empty: bool = False) -> None:
        line = _SPACES.sub(" ", "".join(self.pieces)).strip(" ")
        self.pieces.clear()
        if line or even_if_empty:
            self.lines.append(line)


def _holds_letter(node: LexborNode) -> bool:
    return node.css_first(_LETTER_INSIDE) is not None or LETTER_MARK in node.text()


def _is_quote(node: LexborNode, tag: str, names: str, style: str) -> bool:
    if tag == "blockquote":
        # The indent button of Gmail and Apple Mail makes a blockquote with no bar.
        is_indent = "border:none" in style and "40px" in style and "border-left" not in style
        return not is_indent or "quote" in names or node.attributes.get("type") == "cite"
    if _QUOTE_WRAPPER.search(names):
        return node.css_first("blockquote") is None
    return _QUOTE.search(names) is not None

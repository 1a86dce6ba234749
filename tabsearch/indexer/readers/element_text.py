"""What an HTML or JATS element shows. The two share one vocabulary here, as their tables do."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tabsearch.indexer.readers.display import footnote, prose, superscript

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_BOLD = {"b", "strong", "bold"}
_ITALIC = {"i", "em", "italic"}
_UNSEEN = {"script", "style", "template", "noscript", "select", "svg", "annotation", "alt-text"}
BLOCKS = {
    *("br", "hr", "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "pre", "blockquote", "center"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "section", "figure", "figcaption", "caption", "tr", "td"),
    *("th", "break", "list", "list-item", "def-item", "term", "def", "title", "label", "fn"),
}
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all", re.I)
_HIDDEN_CLASSES = {
    *("sortkey", "hidden", "d-none", "sr-only", "visually-hidden", "wb-inv"),
    *("mw-editsection", "navbar", "geo-nondefault", "geo-multi-punct"),
}
_ON_DESKTOP = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:table|block|inline|flex)")
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.I)
_ITALIC_STYLE = re.compile(r"font-style\s*:\s*italic", re.I)
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super", re.I)
_INDENT_STYLE = re.compile(
    r"(?:padding-left|margin-left|text-indent)\s*:\s*(\d{0,4}\.?\d{1,4})\s*(r?em|p[xt]|in|cm)", re.I
)
_SPACES_PER_UNIT = {"em": 4, "rem": 4, "px": 0.25, "pt": 0.33, "in": 24, "cm": 9.5}


def is_hidden(element: Element) -> bool:
    if element.get("hidden") is not None:
        return True
    if (style := element.get("style")) and HIDDEN_STYLE.search(style):
        return True
    names = element.get("class")
    return bool(
        names and not _HIDDEN_CLASSES.isdisjoint(names.split()) and not _ON_DESKTOP.search(names)
    )


def text_of(element: Element | None) -> str:
    """A caption, heading or note."""
    if element is None:
        return ""
    return prose(Content(element).raw if len(element) else element.text or "")


class Content:
    """The visible content of an element, apart from the tables inside it."""

    __slots__ = ("_pieces", "bold", "indent", "italic", "tables")

    def __init__(self, element: Element) -> None:
        self.bold = self.italic = True  # Until some text is not.
        self.indent = 0
        self.tables: list[Element] = []
        self._pieces: list[str] = []
        self._enter(element, False, False)

    @property
    def raw(self) -> str:
        return "".join(self._pieces)

    def _enter(self, element: Element, bold: bool, italic: bool) -> None:
        if style := element.get("style"):
            bold = bold or bool(_BOLD_STYLE.search(style))
            italic = italic or bool(_ITALIC_STYLE.search(style))
            if not any(map(str.strip, self._pieces[:8])):
                self.indent += _indent_of(style)
        if text := element.text:
            self._add(text, bold, italic)
        for child in element:
            self._visit(child, bold, italic)
            if text := child.tail:
                self._add(text, bold, italic)

    def _add(self, text: str, bold: bool, italic: bool) -> None:
        self._pieces.append(text)
        if not text.isspace():
            self.bold &= bold
            self.italic &= italic

    def _visit(self, element: Element, bold: bool, italic: bool) -> None:
        tag, has_attributes = element.tag, element.keys()
        if tag in _UNSEEN or (has_attributes and is_hidden(element)):
            return
        if tag in BLOCKS:
            self._pieces.append("\n")
            self._enter(element, bold, italic)
            self._pieces.append("\n")
        elif tag == "table":
            self.tables.append(element)
            self._pieces.append("\n")
        elif has_attributes and _is_footnote_link(element):
            self._pieces.append(footnote(Content(element).raw))
        elif tag == "mfrac":
            self._pieces.append("/".join(Content(term).raw.strip() for term in element))
        elif tag in ("msup", "msubsup") and len(element) > 1:
            *base, power = (Content(term).raw.strip() for term in element)
            self._pieces += [*base, superscript(power)]
        elif tag == "sup" or (has_attributes and _RAISED_STYLE.search(element.get("style", ""))):
            raised = Content(element).raw if len(element) else element.text or ""
            is_link = len(element) and any(map(_is_link, element))
            self._pieces.append(footnote(raised) if is_link else superscript(raised))
        else:
            self._enter(element, bold or tag in _BOLD, italic or tag in _ITALIC)


def _is_link(element: Element) -> bool:
    return element.tag == "xref" or "#" in element.get("href", "")


def _is_footnote_link(element: Element) -> bool:
    if element.get("ref-type") in ("table-fn", "fn"):
        return len("".join(map(str, element.itertext()))) <= 4  # A longer one is a linked word.
    return element.get("role") == "doc-noteref"


def _indent_of(style: str) -> int:
    lengths = _INDENT_STYLE.findall(style)
    return round(sum(float(length) * _SPACES_PER_UNIT[unit.lower()] for length, unit in lengths))

"""Web pages."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from lxml import etree

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse
from tabsearch.indexer.readers.element_text import HIDDEN_STYLE, text_of
from tabsearch.indexer.readers.flow import tables_in_flow
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Context, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_PMCID = re.compile(r"/(PMC\d+)")
_CONDITIONAL_RULES = re.compile(r"@media[^{}@]*+\{(?:[^{}]*+\{[^{}]*+\})*+")
_CLASS_SELECTOR = re.compile(r"(?:span)?\.([\w-]+)")


def read(part: Part) -> list[Table]:
    from tabsearch.indexer.readers.decoding import decode  # Records and Word files do without it.

    text = decode(part.data)
    page = parse_page(text)
    _require_whole(text.lower())
    _apply_hiding_rules(page)
    context = context_of(page)
    tables = tables_in_flow(page, context)
    if not tables and _is_only_a_table(page):
        return tables_in_flow(page, context, is_data=lambda _: True)
    return tables


def parse_page(text: str) -> Element:
    markup = text.encode(errors="replace")
    limits.require_parseable(markup)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    page = etree.fromstring(markup, parser)
    for error in parser.error_log:
        if error.level_name == "FATAL":  # The parser has dropped the rest.
            cause = error.message.partition(",")[0].strip()
            raise UnreadableError(f"the HTML cannot be read to its end ({cause})")
    return etree.Element("html") if page is None else page


def context_of(page: Element) -> Context:
    meta = {
        (tag.get("name") or tag.get("property") or "").lower(): collapse(tag.get("content", ""))
        for tag in page.iter("meta")
    }
    title = meta.get("citation_title") or text_of(next(page.iter("title"), None))
    url = meta.get("citation_fulltext_html_url") or meta.get("og:url", "")
    pmcid = _PMCID.search(url)
    return Context(
        title=title or text_of(next(page.iter("h1"), None)),
        doi=meta.get("citation_doi", ""),
        pmcid=pmcid[1] if pmcid else "",
        url=url,
    )


def _require_whole(text: str) -> None:
    """The parser would close the table, and a number cut in two would pass for a value."""
    end = max(text.rfind(tag) for tag in ("</table", "</body", "</html"))
    closes_its_tags = "<html" in text or "</tr" in text
    if closes_its_tags and text.rfind("<table") > end:
        raise UnreadableError("cut short: the page ends inside a table")


def _apply_hiding_rules(page: Element) -> None:
    """Hides the spans in cells, such as sort keys, that a style sheet hides by their class."""
    sheet = _CONDITIONAL_RULES.sub("", "".join(style.text or "" for style in page.iter("style")))
    hidden = {
        found[1]
        for selectors, _, body in (rule.partition("{") for rule in sheet.split("}"))
        if HIDDEN_STYLE.search(body)
        for selector in selectors.split(",")
        if (found := _CLASS_SELECTOR.fullmatch(selector.strip()))
    }
    for span in page.iter("span") if hidden else ():
        if not hidden.isdisjoint(span.get("class", "").split()):
            span.set("hidden", "")


def _is_only_a_table(page: Element) -> bool:
    """With nothing else on the page, even one row or column is not there to lay anything out."""
    tables = list(page.iter("table"))
    return len(tables) == 1 and next(tables[0].iter("a", "p", "h1", "h2"), None) is None

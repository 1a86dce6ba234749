"""JATS and BITS articles, as PubMed Central ships them, and other XML with the same tables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, pairwise
from typing import TYPE_CHECKING

from tabsearch.errors import UnsupportedError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.decoding import decode
from tabsearch.indexer.readers.element_table import read_table
from tabsearch.indexer.readers.element_text import text_of
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.xml_tree import count_in, parse_xml
from tabsearch.table import Context, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_ARTICLES = ("article", "book", "book-part-wrapper")


def read(part: Part) -> list[Table]:
    root = parse_xml(decode(part.data).strip().encode(errors="replace"), "utf-8")
    if root.tag == "html":
        from tabsearch.indexer.readers import html

        return html.read(part)
    _simplify(root)
    articles = [a for a in root.iter(*_ARTICLES) if next(a.iterancestors(*_ARTICLES), None) is None]
    allowance = limits.Allowance()
    tables = [table for article in articles or [root] for table in _tables(article, allowance)]
    if not tables and not articles:
        raise UnsupportedError(f"this XML is not a JATS article (its root is <{root.tag}>)")
    return tables


def _tables(article: Element, allowance: limits.Allowance) -> Iterator[Table]:
    context = _context_of(article)
    citations: dict[str, Element] = {}
    for link in article.iter("xref"):
        for target in link.get("rid", "").split():
            citations.setdefault(target, link)
    for element in article.iter("table"):
        if next(element.iterancestors("table"), None) is not None:
            continue
        table = read_table(element, allowance)
        if not table.grid.width:
            continue
        wraps = list(element.iterancestors("table-wrap", "table-wrap-group"))[::-1]
        headings = [text_of(wrap.find(tag)) for wrap in wraps for tag in ("label", "caption")]
        table.caption = " ".join(filter(None, [*headings, table.caption]))
        table.notes = [note for wrap in wraps for note in _notes_of(wrap)]
        # A table that floats at the end belongs to the section that first cites it.
        cited_at = (citations.get(wrap.get("id", "")) for wrap in wraps)
        section = _section_of(element) or next(filter(None, map(_section_of, cited_at)), "")
        table.context = replace(context, section=section, label=headings[0] if headings else "")
        yield table


def _context_of(article: Element) -> Context:
    meta = next(article.iter("article-meta", "book-meta"), article)
    ids = {tag.get("pub-id-type"): text_of(tag) for tag in meta.findall("article-id")}
    pmcid = ids.get("pmcid") or ids.get("pmc") or ""
    return Context(
        title=text_of(next(meta.iter("article-title", "book-title"), None)),
        doi=ids.get("doi", ""),
        pmcid=f"PMC{pmcid}" if pmcid.isdigit() else pmcid,
    )


def _section_of(element: Element | None) -> str:
    sections = () if element is None else element.iterancestors("sec", "app", "boxed-text")
    return next(filter(None, (text_of(section.find("title")) for section in sections)), "")


def _notes_of(wrap: Element) -> Iterator[str]:
    for foot in wrap.iterchildren("table-wrap-foot", "attrib"):
        groups = [list(child) if child.tag == "fn-group" else [child] for child in foot]
        is_one_text = foot.tag == "attrib" or (foot.text or "").strip()
        notes = [foot] if is_one_text else [note for group in groups for note in group]
        yield from filter(None, map(text_of, notes))


def _simplify(root: Element) -> None:
    """Rewrites the other ways to mark up a table into the XHTML one."""
    for group in list(root.iter("tgroup")):
        _rewrite_oasis(group)
    for array in root.iter("array"):
        if array.find("tbody") is not None:
            array.tag = "table"
    for head in root.iter("thead"):
        for upper, lower in pairwise(head):
            _restore_spans(list(upper), list(lower))
    for formula in root.iter("tex-math"):
        if body := (formula.text or "").partition(r"\begin{document}")[2]:
            formula.text = body.partition(r"\end{document}")[0].strip().strip("$")
    for choices in list(root.iter("alternatives")):
        best = [choice for choice in choices if choice.tag in ("table", "math")][:1]
        choices[:] = best or list(choices)


def _restore_spans(upper: list[Element], lower: list[Element]) -> None:
    """Some publishers lose `colspan`, leaving group headings bunched over the first columns.

    Where the row below repeats itself once for each heading, their spans are certain.
    """
    spans = (cell.get(name, "1") for cell in upper + lower for name in ("colspan", "rowspan"))
    if len(upper) >= len(lower) or any(span != "1" for span in spans):
        return
    headings = list(dropwhile(lambda cell: not text_of(cell), upper))
    below = lower[len(upper) - len(headings) :]
    if len(headings) > 1 and len(below) % len(headings) == 0:
        span = len(below) // len(headings)
        if len(set(map(text_of, below[::span]))) == 1 and text_of(below[0]):
            for heading in headings:
                heading.set("colspan", str(span))


def _rewrite_oasis(group: Element) -> None:
    """The OASIS (CALS) model names its columns, and counts the rows that a cell adds."""
    columns = {spec.get("colname"): n for n, spec in enumerate(group.findall("colspec"))}
    group.tag = "table"
    if (holder := group.getparent()) is not None and holder.tag == "table":
        holder.tag = "table-wrap-group"
    rows = group.findall("*/row")
    limits.require_within(len(rows) * len(columns), limits.MAX_MARKUP_TAGS, "tags")
    busy_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        row.tag, col = "tr", 0
        for entry in row.findall("entry"):
            first = columns.get(entry.get("namest") or entry.get("colname") or "", col)
            while col < first or busy_until.get(col, -1) >= number:
                if busy_until.get(col, -1) < number:  # An empty cell may be left out.
                    entry.addprevious(row.makeelement("td"))
                col += 1
            span = max(columns.get(entry.get("nameend") or "", col) - col, 0) + 1
            more = count_in(entry.get("morerows"), 0)
            busy_until.update(dict.fromkeys(range(col, col + span), number + more))
            entry.tag = "td"
            entry.attrib.update({"colspan": str(span), "rowspan": str(more + 1)})
            col += span

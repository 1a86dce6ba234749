"""Markdown, with pipe tables and HTML tables."""

import re

import pyromark

from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.decoding import decode
from tabsearch.indexer.readers.display import collapse, footnote, superscript
from tabsearch.indexer.readers.flow import tables_in_flow
from tabsearch.indexer.readers.html import context_of, parse_page
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Table

_EXTENSIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_FRONT_MATTER = re.compile(r"---\n(\w+:.*?)\n(?:---|\.\.\.)\n", re.S)
_TITLE = re.compile(r"^title: *[\"']?(.*?)[\"']?$", re.M)
# Two of Pandoc's extensions: m^2^ and 12[^note].
_SUPERSCRIPT = re.compile(r"\^([^\s^<>/\[\]]{1,12})\^")
_FOOTNOTE = re.compile(r"\[\^([\w-]{1,40})\]")


def read(part: Part) -> list[Table]:
    limits.require_size(len(part.data), limits.MAX_MARKDOWN_BYTES, "Markdown")
    text = decode(part.data).replace("\r\n", "\n")
    front = _FRONT_MATTER.match(text)
    body = _FOOTNOTE.sub(lambda found: footnote(found[1]), text[front.end() if front else 0 :])
    html = pyromark.html(body, options=_EXTENSIONS)
    page = parse_page(_SUPERSCRIPT.sub(lambda found: superscript(found[1]), html))
    context = context_of(page)
    if front and (title := _TITLE.search(front[1])):
        context.title = collapse(title[1])
    return tables_in_flow(page, context)

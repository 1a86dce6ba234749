"""XML parsing that never loads or expands an entity."""

from __future__ import annotations

import re
from html.entities import html5
from typing import TYPE_CHECKING, Any

from lxml import etree

from tabsearch.indexer.readers import limits

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

SAFE_PARSING: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_COUNT = re.compile(r"\s*0*(\d{1,9})")


def parse_xml(markup: bytes, encoding: str | None = None) -> Element:
    """A tree whose tags have no namespaces, since publishers disagree on them."""
    limits.require_parseable(markup)
    root = etree.fromstring(markup, etree.XMLParser(encoding=encoding, **SAFE_PARSING))
    for reference in list(root.iter(etree.Entity)):
        _replace_entity(reference)
    for element in root.iter():
        if (tag := element.tag)[0] == "{":
            element.tag = local_name(tag)
    return root


def local_name(name: str) -> str:
    """A prefix that was never declared stays in the name until the parser ends and says so."""
    return name.rpartition("}")[2].rpartition(":")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute in any namespace."""
    pairs: Any = () if element is None else element.items()
    return next((value for key, value in pairs if local_name(key) == name), default)


def count_in(text: str | None, default: int) -> int:
    """An attribute as browsers read a span: its leading digits. Nine of them pass every limit."""
    found = _COUNT.match(text) if text else None
    return int(found[1]) if found else default


def _replace_entity(reference: Any) -> None:
    """The DTD that is not loaded defines the same named characters as HTML."""
    character = etree.Element("character")
    character.text, character.tail = html5.get(f"{reference.name};", ""), reference.tail
    reference.getparent().replace(reference, character)

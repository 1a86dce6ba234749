"""XML parsing that never loads or expands an entity, and the zip files that hold office XML."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from html.entities import html5
from typing import TYPE_CHECKING, Any

from lxml import etree

from tabsearch.indexer.readers import limits

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_SAFE: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}


def parse_xml(markup: bytes, encoding: str | None = None) -> Element:
    """A tree whose tags have no namespaces, since publishers disagree on them."""
    limits.require_parseable(markup)
    root = etree.fromstring(markup, etree.XMLParser(encoding=encoding, **_SAFE))
    for element in list(root.iter()):
        if not isinstance(element.tag, str):
            _replace_entity(element)
        elif element.tag[0] == "{":
            element.tag = local_name(element.tag)
    return root


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute in any namespace."""
    pairs: Any = () if element is None else element.items()
    return next((value for key, value in pairs if local_name(key) == name), default)


def _replace_entity(reference: Any) -> None:
    """The DTD that is not loaded defines the same named characters as HTML."""
    character = etree.Element("character")
    character.text, character.tail = html5.get(f"{reference.name};", ""), reference.tail
    reference.getparent().replace(reference, character)


class Package:
    """A .docx, .xlsx or .ods file."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {e.filename.lower().replace("\\", "/"): e for e in self._zip.infolist()}
        size = sum(entry.file_size for entry in self._zip.infolist())
        limits.require_size(size, limits.MAX_UNPACKED_BYTES, "an office file when unpacked")

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def _entry(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise ValueError(f"it has no {name}")
        return self._entries[name.lower()]

    def tree(self, name: str) -> Element:
        limits.require_size(self._entry(name).file_size, limits.MAX_MARKUP_BYTES, "HTML or XML")
        return parse_xml(self._zip.read(self._entry(name)))

    def optional_tree(self, name: str) -> Element:
        return self.tree(name) if name in self else etree.Element("absent")

    def title(self, name: str) -> str:
        """The title among the document's properties."""
        return " ".join((self.optional_tree(name).findtext(".//title") or "").split())

    def require_few_cells(self, name: str, end_tag: bytes) -> None:
        """Counting takes a second, where parsing up to the limit would take a minute."""
        if self._entry(name).file_size > limits.MAX_CELLS * len(end_tag):
            with self._zip.open(self._entry(name)) as stream:
                pieces = iter(lambda: stream.read(limits.MB), b"")
                cells = sum(piece.count(end_tag) for piece in pieces)
            limits.require_within(cells, limits.MAX_CELLS, "cells")

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """The elements of some local names as each ends, forgotten as soon as they are used."""
        parser: Any = etree.XMLPullParser(tag=[f"{{*}}{tag}" for tag in tags], **_SAFE)
        held = 0
        with self._zip.open(self._entry(name)) as source:
            while piece := source.read(64 * 1024):
                held += len(piece)
                limits.require_size(held, limits.MAX_STREAMED_ELEMENT_BYTES, "one row")
                parser.feed(piece)
                for _, element in parser.read_events():
                    yield element
                    held = 0
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
        parser.close()

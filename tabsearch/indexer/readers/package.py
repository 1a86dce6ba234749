"""The zip that holds the XML of a .docx, .xlsx or .ods file."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from lxml import etree

from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse
from tabsearch.indexer.readers.xml_tree import SAFE_PARSING, parse_xml

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {e.filename.lower().replace("\\", "/"): e for e in self._zip.infolist()}
        size = sum(entry.file_size for entry in self._zip.infolist())
        limits.require_size(size, limits.MAX_UNPACKED_BYTES, "an office file when unpacked")

    def __contains__(self, name: str) -> bool:
        return bool(name) and name.lower() in self._entries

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
        return collapse(self.optional_tree(name).findtext(".//title") or "")

    def require_few(self, name: str, tag: bytes, limit: int, what: str) -> None:
        """Counting takes a second, where parsing up to the limit would take a minute."""
        if self._entry(name).file_size > limit * len(tag):
            with self._zip.open(self._entry(name)) as stream:
                count, rest = 0, b""  # A tag may begin at the end of a piece.
                while piece := stream.read(limits.MB):
                    count, rest = count + (rest + piece).count(tag), piece[1 - len(tag) :]
            limits.require_within(count, limit, what)

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """The elements of some local names as each ends, forgotten as soon as they are used."""
        parser: Any = etree.XMLPullParser(tag=[f"{{*}}{tag}" for tag in tags], **SAFE_PARSING)
        held = 0
        with self._zip.open(self._entry(name)) as source:
            while piece := source.read(64 * 1024):
                held += len(piece)
                limits.require_size(held, limits.MAX_ROW_BYTES, "one row")
                parser.feed(piece)
                for _, element in parser.read_events():
                    yield element
                    held = 0
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
        parser.close()

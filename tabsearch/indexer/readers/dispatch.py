"""Hands a file to its reader, and turns whatever goes wrong into an UnreadableError."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.formats import FORMATS, format_of, is_supported, unsupported
from tabsearch.indexer.readers.part import Part

if TYPE_CHECKING:
    from tabsearch.table import Table

_EMPTY = "the file is empty"
_BLANK_BYTES = b" \t\r\n\x00\xef\xbb\xbf\xff\xfe"  # With byte-order marks.


def split_file(path: Path) -> Iterator[Part]:
    """Streams a file's parts: itself, each supported member of an archive, or each record."""
    if not is_supported(path.name):
        raise unsupported(path.name)
    try:
        size = path.stat().st_size
        if size == 0:
            raise UnreadableError(_EMPTY)
        if format_of(path.name) in (None, "jsonl"):
            from tabsearch.indexer.readers.containers import unpack

            yield from unpack(path, size)
        else:
            limits.require_size(size, limits.MAX_DOCUMENT_BYTES, "one document")
            yield Part(path.name, path.read_bytes())
    except OSError as error:
        raise UnreadableError(describe(error)) from error


def describe(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def read_part(part: Part) -> list[Table]:
    """The tables of one document, in document order."""
    from tabsearch.indexer.readers.continued import join_continued
    from tabsearch.indexer.readers.signatures import require_content_fits_name

    module = format_of(part.name)
    if module is None:
        raise unsupported(part.name)
    kind, suffixes = FORMATS[module]
    limits.require_size(len(part.data), limits.MAX_DOCUMENT_BYTES, "one document")
    if not part.data.lstrip(_BLANK_BYTES):
        raise UnreadableError(_EMPTY)
    require_content_fits_name(part.data, suffixes.split()[0])
    try:
        return join_continued(import_module(f"{__package__}.{module}").read(part))
    except UnreadableError:
        raise
    except RecursionError as error:
        raise UnreadableError("its elements are nested too deeply") from error
    except MemoryError as error:
        raise UnreadableError("too large for the memory that is free") from error
    except Exception as error:  # Format libraries raise anything at all on a damaged file.
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise UnreadableError(f"damaged or cut short: not valid {kind} ({detail})") from error

"""The sizes past which a file is refused. docs/formats.md states them."""

from tabsearch.errors import UnreadableError

MB = 1024 * 1024

MAX_DOCUMENT_BYTES = 256 * MB  # One file, archive member or record, after decompression.
MAX_MARKUP_BYTES = 64 * MB  # A document that is parsed into a tree, at up to 20 times its size.
MAX_UNPACKED_BYTES = 2048 * MB  # The XML inside one workbook, which is streamed.
MAX_CELLS = 20_000_000  # In one document, with spans expanded and empty slots counted.
MAX_COLUMNS = 16_384
MAX_SPANNED_SLOTS = 2_000_000  # Covered by merged cells, in one table.
MAX_TABLE_NESTING = 16
MAX_ARCHIVE_NESTING = 4
MAX_PDF_PAGES = 5_000


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise UnreadableError(f"past the limit of {limit:,} {what}")


def require_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UnreadableError(f"larger than the limit of {limit // MB:,} MB for {what}")


def require_shape(height: int, width: int) -> None:
    require_within(width, MAX_COLUMNS, "columns")
    require_within(height * width, MAX_CELLS, "cells")

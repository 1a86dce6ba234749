"""The sizes past which a file is refused. docs/formats.md states them."""

from dataclasses import dataclass

from tabsearch.errors import UnreadableError

MB = 1024 * 1024

MAX_DOCUMENT_BYTES = 256 * MB  # One file, archive member or record, after decompression.
MAX_MARKUP_BYTES = 48 * MB  # A document that is parsed into a tree, at many times its size.
MAX_MARKUP_TAGS = 5_000_000
MAX_ROW_BYTES = 32 * MB
MAX_MARKDOWN_BYTES = 8 * MB
MAX_UNPACKED_BYTES = 1024 * MB  # The XML inside one workbook, which is streamed.
MAX_UNPACKING_RATIO = 200  # An archive may unpack to MAX_UNPACKED_BYTES plus this times its size.
MAX_CELLS = 20_000_000  # In one document, with spans expanded and empty slots counted.
MAX_CHARACTERS = 400_000_000  # In one workbook, with shared texts counted each time.
MAX_REPEATED_CHARACTERS = 50_000_000  # The copies in one document's merged and repeated cells.
MAX_ROWS = 5_000_000
MAX_COLUMNS = 16_384
MAX_SPANNED_SLOTS = 2_000_000  # Of merged cells and repeated rows, in one document.
MAX_TABLE_NESTING = 16
MAX_ARCHIVE_NESTING = 4
MAX_PDF_PAGES = 5_000


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise UnreadableError(f"past the limit of {limit:,} {what}")


def require_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UnreadableError(f"larger than the limit of {limit // MB:,} MB for {what}")


def require_parseable(markup: bytes) -> None:
    require_size(len(markup), MAX_MARKUP_BYTES, "HTML or XML")
    require_within(markup.count(b"<"), MAX_MARKUP_TAGS, "tags")


@dataclass(slots=True)
class Allowance:
    """Counts one document's cells before they are made, since a few bytes can ask for billions."""

    cells: int = 0
    spanned: int = 0
    characters: int = 0
    repeated: int = 0

    def check_grid(self, height: int, width: int) -> None:
        require_within(width, MAX_COLUMNS, "columns")
        require_within(height, MAX_ROWS, "rows")
        require_within(self.cells + height * width, MAX_CELLS, "cells")

    def take_grid(self, height: int, width: int) -> None:
        self.check_grid(height, width)
        self.cells += height * width

    def take_span(self, slots: int, text: str) -> None:
        self.spanned += slots
        require_within(self.spanned, MAX_SPANNED_SLOTS, "slots in merged cells or repeated rows")
        self.take_copies(slots - 1, text)

    def take_copies(self, count: int, text: str) -> None:
        self.repeated += count * len(text)
        require_within(self.repeated, MAX_REPEATED_CHARACTERS, "repeated characters")

    def take_text(self, length: int) -> None:
        self.characters += length
        if self.characters > MAX_CHARACTERS:  # This runs for every cell, so it saves the call.
            require_within(self.characters, MAX_CHARACTERS, "characters in cells")

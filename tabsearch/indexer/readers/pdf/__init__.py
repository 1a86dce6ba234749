"""Born-digital PDF.

A page has only words and lines at places. `regions` finds where tables may be, `structure` works
out their columns, header and rows, and `continuation` joins those that run over pages.
"""

from __future__ import annotations

import re
import threading
from importlib.util import find_spec
from typing import TYPE_CHECKING

from tabsearch.errors import UnreadableError, UnsupportedError
from tabsearch.extras import how_to_install
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.pdf.continuation import Piece, join_pieces
from tabsearch.indexer.readers.pdf.page_tables import pieces_on
from tabsearch.indexer.readers.signatures import PROTECTED
from tabsearch.table import Context, Table

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

_PDFIUM = threading.Lock()  # It must not be called from two threads at once.
_NO_TITLE = re.compile(r"^\W*(?:untitled|anonymous)|\.(?:docx?|xlsx?|pdf|dvi|indd|qx[dp])$", re.I)
_FEWEST_WORDS = 12  # A scan may be stamped with a date or a page number.


def read(part: Part) -> list[Table]:
    if find_spec("pypdfium2") is None:
        raise UnsupportedError(f"reading PDF needs pypdfium2: {how_to_install('pdf')}")
    import pypdfium2

    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(part.data)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise UnreadableError(PROTECTED) from error
            raise
        try:
            title, pieces = collapse(document.get_metadata_value("Title")), _pieces_of(document)
        finally:
            document.close()
    return [_table_of(piece, title) for piece in join_pieces(pieces)]


def _pieces_of(document: PdfDocument) -> list[Piece]:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    from tabsearch.indexer.readers.pdf.extraction import pages_of

    limits.require_within(len(document), limits.MAX_PDF_PAGES, "pages")
    pieces, scans = [], 0
    for number, source in enumerate(document, 1):
        pages = pages_of(source, number)
        pieces += [piece for page in pages for piece in pieces_on(page)]
        if sum(len(page.words) for page in pages) < _FEWEST_WORDS:
            scans += any(True for _ in source.get_objects(filter=[FPDF_PAGEOBJ_IMAGE]))
        source.close()
    if not pieces and scans > len(document) / 2:
        raise UnreadableError(
            "a scanned PDF, with pictures of pages and no text: run OCR on it first"
        )
    return pieces


def _table_of(piece: Piece, title: str) -> Table:
    context = Context(title="" if _NO_TITLE.search(title) else title, page=piece.page)
    return Table(piece.structure.grid, piece.caption, piece.notes, context)

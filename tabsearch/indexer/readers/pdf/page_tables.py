"""The tables of one page, each with its caption and notes."""

import re
from dataclasses import replace

from tabsearch.indexer.readers.pdf import regions
from tabsearch.indexer.readers.pdf.continuation import Piece
from tabsearch.indexer.readers.pdf.shapes import Page
from tabsearch.indexer.readers.pdf.structure import Structure, structure_of
from tabsearch.indexer.readers.pdf.surroundings import Surroundings

_FINDING_AID = re.compile(r"(?:table of )?contents|list of \w+|(?:[a-z ]+ )?index", re.I)
_MOST_MARGIN_LINES = 3  # A running head or foot, and the page number.


def pieces_on(page: Page) -> list[Piece]:
    page = replace(page)  # Each table takes its words off this copy.
    found: list[tuple[Structure, bool]] = []
    for find in (regions.grids, regions.ruled_stretches, regions.aligned_stretches):
        for region in find(page):
            structure = structure_of(page, region)
            if structure and structure.is_filled:
                found.append((structure, find is not regions.aligned_stretches))
                page.words = [word for word in page.words if not region.holds(word.box)]
    found.sort(key=lambda pair: (pair[0].box.top, pair[0].box.left))

    around = Surroundings(page)
    # From the top down, so that a page whose first caption stands below has them all below.
    boxes = [structure.box for structure, _ in found]
    captions = [around.take_caption_above(box) or around.take_caption_below(box) for box in boxes]
    pieces: list[Piece] = []
    for (structure, is_ruled), caption in zip(found, captions, strict=True):
        box = structure.box
        has_evidence = bool(caption) or is_ruled or structure.is_unmistakable
        is_certain = has_evidence and structure.grid.height > 1
        caption = caption or around.take_title(box)
        if not is_ruled and (structure.is_contents or _FINDING_AID.fullmatch(caption)):
            is_certain = False
        notes = around.take_notes(box, structure.size)
        opens = not pieces and around.lines_before(box) <= _MOST_MARGIN_LINES
        closes = around.lines_after(box) <= _MOST_MARGIN_LINES
        pieces.append(Piece(structure, page.number, caption, notes, opens, closes, is_certain))
    return pieces

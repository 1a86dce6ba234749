"""How many columns a heading spans, where no vertical rules say."""

from tabsearch.indexer.readers.pdf.cells import Block
from tabsearch.indexer.readers.pdf.columns import Columns
from tabsearch.indexer.readers.pdf.shapes import Rule


def widen(block: Block, header: list[Block], rules: list[Rule], columns: Columns) -> None:
    """Extends a heading over the columns that its underline or its centring gives it."""
    box = block.box
    below = [other for other in header if other.box.top > box.bottom]
    level = [b for b in header if b.box.top < box.bottom and b.box.bottom > box.top]
    start = max((b.cols.stop for b in level if b.cols.stop <= block.cols.start), default=0)
    stop = min(
        (b.cols.start for b in level if b.cols.start >= block.cols.stop), default=columns.count
    )
    free = range(max(start, min(block.cols.start, 1)), stop)
    if not below or any(gutter.rules for gutter in columns.gutters[free.start : free.stop - 1]):
        return
    floor = min((b.box.y for b in below if b.box.overlap(box) > 0), default=below[-1].box.y)
    underlines = (rule for rule in sorted(rules) if box.bottom - 1 < rule.place < floor)
    if rule := next((rule for rule in underlines if rule.covers(box.x)), None):
        cols = [col for col in free if rule.covers(columns.centre(col), slack=2)]
        is_own = not any(
            rule.covers(other.box.x) for other in level if other is not block and other.cols.start
        )
        if cols:
            ruled = range(cols[0], cols[-1] + 1)
            block.cols = ruled if is_own else _share(block, ruled, columns)
    elif any(box.left < gutter.x < box.right for gutter in columns.gutters):
        block.cols = _centred(block, free, columns) or block.cols


def _share(block: Block, free: range, columns: Columns) -> range:
    """Several headings over one rule are centred over their columns, or else begin with them."""
    centred = _centred(block, free, columns)
    if centred and len(centred) > 1:
        return centred
    if block.cols.start == 0:
        return block.cols
    return range(block.cols.start, max(free.stop, block.cols.stop))


def _centred(block: Block, free: range, columns: Columns) -> range | None:
    """The widest run of free columns that has the heading in its middle."""
    options = [
        range(first, last + 1)
        for first in range(free.start, block.cols.start + 1)
        for last in range(block.cols.stop - 1, free.stop)
        if abs((columns.centre(first) + columns.centre(last)) / 2 - block.box.x)
        < 1.5 * block.phrases[0].size
    ]
    return max(options, key=len, default=None)

"""Gathers the phrases of a table's body into cells."""

from dataclasses import dataclass
from itertools import pairwise

from tabsearch.indexer.readers.pdf.columns import Columns
from tabsearch.indexer.readers.pdf.rows import Row, rows_of
from tabsearch.indexer.readers.pdf.shapes import Box, Line, Phrase, Rule


@dataclass(slots=True, eq=False)
class Block:
    """The phrases of one cell."""

    phrases: list[Phrase]
    rows: range
    cols: range

    @property
    def box(self) -> Box:
        return Box.around(phrase.box for phrase in self.phrases)


def body_blocks(lines: list[Line], rules: list[Rule], columns: Columns, start: int) -> list[Block]:
    """`start` is the number of the body's first row."""
    dividers = [rule for rule in rules if _divides_rows(rule, columns)]
    rows, is_gridded = rows_of(lines, sorted(rule.place for rule in dividers), columns)
    blocks = [block for n, row in enumerate(rows, start) for block in _blocks_of(row, n)]
    if not is_gridded:
        return blocks
    rules_above = {
        n: [rule for rule in dividers if above[-1].box.y < rule.place <= row[0].box.y]
        for n, (above, row) in enumerate(pairwise(rows), start + 1)
    }
    return _Merger(blocks, rules_above, columns).merged()


def _divides_rows(rule: Rule, columns: Columns) -> bool:
    """Not a rule that underlines a word or a sum."""
    if rule.end - rule.start > 0.4 * columns.box.width:
        return True
    edges = map(columns.edges, range(columns.count))
    return columns.has_walls and any(
        rule.covers(left, 2) and rule.covers(right, 2) for left, right in edges
    )


def _blocks_of(row: Row, number: int) -> list[Block]:
    """Phrases that share a column share a cell."""
    blocks: list[Block] = []
    for phrase in sorted((p for line in row for p in line.phrases), key=lambda p: p.cols.start):
        if blocks and phrase.cols.start < blocks[-1].cols.stop:
            last = blocks[-1]
            last.phrases.append(phrase)
            last.cols = range(last.cols.start, max(last.cols.stop, phrase.cols.stop))
        else:
            blocks.append(Block([phrase], range(number, number + 1), phrase.cols))
    return blocks


class _Merger:
    """In a grid, a cell goes on through the rows whose rules stop short of its column."""

    def __init__(
        self, blocks: list[Block], rules_above: dict[int, list[Rule]], columns: Columns
    ) -> None:
        self._blocks, self._rules_above, self._columns = blocks, rules_above, columns
        self._owners = {(block.rows.start, col): block for block in blocks for col in block.cols}

    def merged(self) -> list[Block]:
        kept = []
        for block in self._blocks:
            if self._owners[block.rows.start, block.cols.start] is block:
                while self._take(block, block.rows.start - 1, edge=block.rows.start):
                    pass
                while self._take(block, block.rows.stop, edge=block.rows.stop):
                    pass
                kept.append(block)
        return kept

    def _take(self, block: Block, row: int, edge: int) -> bool:
        x = self._columns.centre(block.cols.start)
        if edge not in self._rules_above or any(r.covers(x) for r in self._rules_above[edge]):
            return False
        others = {self._owners[row, col] for col in block.cols if (row, col) in self._owners}
        if not all(_goes_on(block, other) for other in others):
            return False
        block.phrases += [phrase for other in others for phrase in other.phrases]
        block.rows = range(min(row, block.rows.start), max(row + 1, block.rows.stop))
        self._owners.update(dict.fromkeys(((row, col) for col in block.cols), block))
        return True


def _goes_on(block: Block, below: Block) -> bool:
    above, phrase = block.phrases[-1], below.phrases[0]
    leading = above.baseline - block.phrases[-2:][0].baseline  # Manuscripts are double-spaced.
    is_next_line = 0 < phrase.baseline - above.baseline < max(1.3 * phrase.size, 1.05 * leading)
    return below.cols == block.cols and is_next_line and not phrase.is_value

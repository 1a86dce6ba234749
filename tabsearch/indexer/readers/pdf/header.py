"""A table's header: where it ends, and its cells, which wrap and span as body cells do not."""

import re
from itertools import groupby, takewhile

from tabsearch.indexer.readers.pdf.cells import Block
from tabsearch.indexer.readers.pdf.columns import Columns
from tabsearch.indexer.readers.pdf.shapes import Box, Line, Phrase, Rule
from tabsearch.indexer.readers.pdf.spanners import widen

_MOST_LINES = 10
_MOST_UNRULED_LINES = 5
_HEADING_NUMBER = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?(?: \S+)?|\(.*\)|[^(]*\)")


def lines_above_rule(lines: list[Line], rules: list[Rule], box: Box) -> int:
    """How many lines the rule under the header sets off, or 0 if there is none."""
    levels = groupby(sorted(rules), key=lambda rule: rule.place)
    places = [place for place, pieces in levels if _runs_across(list(pieces), box)]
    counts = sorted({sum(line.box.y < y for line in lines) for y in places} - {0, len(lines)})
    most = max(len(line.phrases) for line in lines)
    for count in counts:
        head = lines[:count]
        if count > _MOST_LINES or sum(map(_is_data, head)) > 1:
            break
        # A rule under a spanning heading is followed by more of the header.
        headings = len({round(phrase.box.x / 10) for line in head for phrase in line.phrases})
        if headings > 0.6 * most or _is_data(lines[count]):
            is_first_of_many = _is_data(head[-1]) and len(counts) > 2 and not _is_bold(head[-1])
            return 0 if is_first_of_many else count
    return 0


def _runs_across(pieces: list[Rule], box: Box) -> bool:
    length = sum(piece.end - piece.start for piece in pieces)
    return pieces[0].start < box.left + 0.1 * box.width and length > 0.75 * box.width


def lines_above_body(lines: list[Line]) -> int:
    """The header of a table without rules: the few lines in bold, or before its numbers begin."""
    for is_header in (_is_bold, lambda line: not _is_data(line)):
        head = list(takewhile(is_header, lines))
        while (
            head
            and len(head[-1].phrases) == 1
            and head[-1].box.overlap(lines[-1].phrases[0].box) > 0
        ):
            head.pop()  # The label of the first group of rows.
        if 0 < len(head) <= min(_MOST_UNRULED_LINES, len(lines) - 2):
            return len(head)
    return 0 if _is_data(lines[0]) else 1


def _is_bold(line: Line) -> bool:
    return all(phrase.bold for phrase in line.phrases)


def _is_data(line: Line) -> bool:
    values = [p for p in line.phrases[1:] if p.is_number and not _HEADING_NUMBER.fullmatch(p.text)]
    return len(values) > 0.3 * (len(line.phrases) - 1)


def header_blocks(lines: list[Line], rules: list[Rule], columns: Columns) -> list[Block]:
    """Each cell starts below the cells over it, and those with none under them reach the body."""
    blocks = _stacks(lines, rules)
    for block in blocks:
        widen(block, blocks, rules, columns)
    lowest: dict[int, Block] = {}
    for block in blocks:
        level = max((lowest[col].rows.stop for col in block.cols if col in lowest), default=0)
        block.rows = range(level, level + 1)
        lowest |= dict.fromkeys(block.cols, block)
    height = max((block.rows.stop for block in blocks), default=0)
    for block in blocks:
        if all(lowest[col] is block for col in block.cols):
            block.rows = range(block.rows.start, height)
    return blocks


def _stacks(lines: list[Line], rules: list[Rule]) -> list[Block]:
    """The phrases of each heading, from the top down."""
    blocks: list[Block] = []
    lowest: dict[int, Block] = {}
    for line in lines:
        for phrase in line.phrases:
            over = {lowest[col] for col in phrase.cols if col in lowest}
            if len(over) == 1 and _continues(block := over.pop(), phrase, line, rules):
                block.phrases.append(phrase)
                block.cols = max(block.cols, phrase.cols, key=len)
            else:
                blocks.append(block := Block([phrase], range(0), phrase.cols))
            lowest |= dict.fromkeys(block.cols, block)
    return blocks


def _continues(block: Block, phrase: Phrase, line: Line, rules: list[Rule]) -> bool:
    last = block.phrases[-1]
    if last.baseline == phrase.baseline:
        return True
    neighbours = [p for p in line.phrases if p.cols != phrase.cols and p.cols.start in block.cols]
    is_ruled = any(last.box.y < r.place < phrase.box.y and r.covers(phrase.box.x) for r in rules)
    is_far = phrase.baseline - last.baseline > 1.6 * phrase.size and phrase.text[:1].isupper()
    return not (neighbours or is_ruled or is_far)

"""Which lines of a table's body make one row, and the cells of those rows."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from tabsearch.indexer.readers.pdf.columns import Columns
from tabsearch.indexer.readers.pdf.shapes import Line, Phrase, Rule

_LOOSEST_WRAP = 1.45  # In ems, from one baseline of a cell's text to the next.
_UNFINISHED = ("-", ",", "/", "&", " and", " or", " of", " in", " for", " to", " with", " the")


@dataclass(slots=True)
class Block:
    """The phrases of one cell."""

    phrases: list[Phrase]
    rows: range
    cols: range


def is_ruled_between(rules: list[Rule], above: Phrase, below: Phrase) -> bool:
    return any(
        above.box.y < rule.place < below.box.y
        and rule.covers(above.box.x)
        and rule.covers(below.box.x)
        for rule in rules
    )


def body_blocks(
    lines: list[Line], rules: list[Rule], columns: Columns, first_row: int
) -> list[Block]:
    dividers = [rule for rule in rules if rule.end - rule.start > 0.4 * columns.box.width]
    places = sorted(rule.place for rule in dividers)
    bands = [list(band) for _, band in groupby(lines, key=lambda line: bisect(places, line.box.y))]
    pitch = _row_pitch(lines)
    cut = [_rows_of(band, pitch) for band in bands]
    is_gridded = _has_rule_for_each_row(bands, cut, columns)
    rows = bands if is_gridded else [row for band in cut for row in band]
    blocks = [block for n, row in enumerate(rows, first_row) for block in _blocks_of(row, n)]
    return _merged_down(blocks, dividers, columns) if is_gridded else blocks


def _has_rule_for_each_row(
    bands: list[list[Line]], cut: list[list[list[Line]]], columns: Columns
) -> bool:
    """`cut` is the rows that the text alone gives within each band between rules."""
    several = sum(map(_holds_several_rows, bands))
    if any(gutter.rules for gutter in columns.gutters):
        return len(bands) > 1 and several <= len(bands) // 4
    return len(bands) > 2 and several <= len(bands) // 4 and sum(map(len, cut)) < 1.5 * len(bands)


def _holds_several_rows(band: list[Line]) -> bool:
    labelled = [line for line in band if len(line.phrases) > 1 and line.phrases[0].cols.start <= 1]
    with_values = sum(any(_is_new_value(p) for p in line.phrases[1:]) for line in labelled)
    fresh = sum(all(p.text[:1].isupper() for p in line.phrases) for line in labelled)
    return with_values > 1 or fresh > 2


def _is_new_value(phrase: Phrase) -> bool:
    """Not an interval or error in brackets, which belongs to the number above it."""
    return phrase.is_value and phrase.text[:1] not in "([±"


def _row_pitch(lines: list[Line]) -> float:
    """The usual distance down to a line that surely starts a row."""
    pitches = [
        line.baseline - above.baseline
        for above, line in pairwise(lines)
        if len(line.phrases) > 1 and line.phrases[0].cols.start == 0 and not line.text[:1].islower()
    ]
    return median(pitches) if pitches else 0


def _rows_of(band: list[Line], pitch: float) -> list[list[Line]]:
    rows: list[list[Line]] = []
    last: dict[int, Phrase] = {}  # The lowest phrase in each column of the current row.
    for line in band:
        if not rows or _starts_row(line, rows[-1][-1], last, pitch):
            rows.append([])
            last = {}
        rows[-1].append(line)
        last |= {phrase.cols.start: phrase for phrase in line.phrases}
    return rows


def _starts_row(line: Line, previous: Line, last: dict[int, Phrase], pitch: float) -> bool:
    is_overlapping = line.baseline - previous.baseline < 0.8 * line.size
    stacked = [(last[p.cols.start], p) for p in line.phrases if p.cols.start in last]
    if any(
        above.is_value and _is_new_value(phrase) and phrase.cols.start for above, phrase in stacked
    ):
        return True
    wrapped = [phrase for above, phrase in stacked if _wraps(above, phrase, pitch)]
    fresh = [phrase for phrase in line.phrases if phrase not in wrapped]
    if line.phrases[0].cols.start == 0:
        if line.phrases[0] in wrapped:  # Rows of lower-case words alone look wrapped, too.
            return (
                len(wrapped) == len(last) > 1
                and line.baseline - previous.baseline >= 0.95 * pitch
                and all(len(above.words) < 3 for above, _ in stacked)
            )
        return not (is_overlapping and 0 not in last)
    if is_overlapping or wrapped:
        return False
    return len(fresh) > 1 or fresh[0].is_value or len(fresh[0].cols) > 1 or fresh[0].bold


def _wraps(above: Phrase, phrase: Phrase, row_pitch: float) -> bool:
    distance = phrase.baseline - above.baseline
    if (
        distance > _LOOSEST_WRAP * phrase.size
        or above.bold != phrase.bold
        or above.text.endswith(":")
    ):
        return False
    if distance < 0.87 * row_pitch or above.text.endswith(_UNFINISHED):
        return True
    if phrase.is_value:
        return not _is_new_value(phrase) and above.is_number and _is_new_value(above)
    is_lower = phrase.text[:1].islower() and not any(c.isupper() for c in phrase.words[0].raw)
    is_short_label = len(above.words) == 1 and above.box.width < phrase.box.width
    return (is_lower and not is_short_label) or phrase.text[:1] == "("


def _blocks_of(row: list[Line], number: int) -> list[Block]:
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


def _merged_down(blocks: list[Block], rules: list[Rule], columns: Columns) -> list[Block]:
    """In a grid, a cell goes on through the rows whose rules stop short of its column."""
    first_row = blocks[0].rows.start
    lows = [min(b.phrases[0].box.y for b in row) for _, row in groupby(blocks, lambda b: b.rows)]
    between = [[r for r in rules if top < r.place < bottom] for top, bottom in pairwise(lows)]
    owners = {(b.rows.start, col): b for b in blocks for col in b.cols}
    merged = []
    for block in blocks:
        if owners[block.rows.start, block.cols.start] is not block:
            continue
        x = columns.centre(block.cols.start)
        for step in (-1, 1):
            while True:
                row = block.rows.start - 1 if step < 0 else block.rows.stop
                edge = row - first_row - (step > 0)
                if not 0 <= edge < len(between) or any(rule.covers(x) for rule in between[edge]):
                    break
                others = {id(o): o for col in block.cols if (o := owners.get((row, col)))}.values()
                if not all(step > 0 and _goes_on(block, other) for other in others):
                    break
                block.phrases += [phrase for other in others for phrase in other.phrases]
                block.rows = range(min(row, block.rows.start), max(row + 1, block.rows.stop))
                owners |= {(row, col): block for col in block.cols}
        merged.append(block)
    return merged


def _goes_on(block: Block, below: Block) -> bool:
    above, phrase = block.phrases[-1], below.phrases[0]
    is_close = phrase.baseline - above.baseline < 1.3 * phrase.size
    return below.cols == block.cols and is_close and not phrase.is_value

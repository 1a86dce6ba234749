"""Which lines of a table's body make one row."""

from bisect import bisect
from itertools import groupby, pairwise

from tabsearch.indexer.readers.pdf.columns import Columns
from tabsearch.indexer.readers.pdf.shapes import Line, Phrase

Row = list[Line]

_LOOSEST_WRAP = 1.45  # In ems, from one baseline of a cell's text to the next.
_UNFINISHED = ("-", ",", "/", "&", " and", " or", " of", " in", " for", " to", " with", " the")
_BULLETS = ("- ", "– ", "•", "▪", "◦", "●")


def rows_of(lines: list[Line], rules: list[float], columns: Columns) -> tuple[list[Row], bool]:
    """The rows, and whether each has a rule of its own. `rules` are heights, ascending."""
    bands = [list(band) for _, band in groupby(lines, key=lambda line: bisect(rules, line.box.y))]
    leading = _leading_within_cells(lines)
    rows = [row for band in bands for row in _cut(band, leading)]
    if columns.has_walls:
        has_row_rules = len(bands) > 1 or _is_one_long_row(lines, columns)
    else:
        has_row_rules = len(bands) > 2 and len(rows) < 1.5 * len(bands)
    crowded = sum(_holds_several_rows(band, columns) for band in bands)
    is_gridded = has_row_rules and crowded <= len(bands) // 4
    return (bands if is_gridded else rows), is_gridded


def is_rest_of_a_row(lines: list[Line], columns: Columns) -> bool:
    """Whether a page opens inside a row of long texts, and so not with a header."""
    if not columns.has_walls or columns.at(lines[0].box.left) == 0:
        return False
    return all(map(_runs_on, lines[0].phrases)) or _is_one_long_row(lines, columns)


def _runs_on(phrase: Phrase) -> bool:
    return phrase.words[0].raw.islower() and len(phrase.words) > 3


def _is_one_long_row(lines: list[Line], columns: Columns) -> bool:
    """Whether sentences run on from line to line, between walls and beside a short label."""
    running = sum(any(map(_runs_on, line.phrases)) for line in lines)
    labelled = sum(columns.at(line.box.left) == 0 for line in lines)
    return columns.has_walls and running > max(2, len(lines) / 2) and labelled < len(lines) / 2


def _holds_several_rows(band: list[Line], columns: Columns) -> bool:
    labelled = [line for line in band if len(line.phrases) > 1 and line.phrases[0].cols.start <= 1]
    with_values = sum(any(map(_is_new_value, line.phrases[1:])) for line in labelled)
    capitalised = sum(all(p.text[:1].isupper() for p in line.phrases) for line in labelled)
    return with_values > 1 or (capitalised > 2 and not _is_one_long_row(band, columns))


def _is_new_value(phrase: Phrase) -> bool:
    """Not an interval or error in brackets, which belongs to the number above it."""
    is_tail = phrase.text.count(")") > phrase.text.count("(")
    return phrase.is_value and phrase.text[:1] not in "([±" and not is_tail


def _leading_within_cells(lines: list[Line]) -> float | None:
    """The widest line spacing inside a cell, if rows are told apart by wider spacing than that."""
    steps = [(line.baseline - above.baseline, above, line) for above, line in pairwise(lines)]
    whole = [step for step, _, line in steps if 0.95 < step / line.size < _LOOSEST_WRAP]
    leading = (min(whole) if whole else lines[0].size) + 0.12 * lines[0].size
    close = [(above, line) for step, above, line in steps if step <= leading]
    new_rows = sum(_looks_like_next_row(above, line) for above, line in close)
    return leading if len(close) < len(steps) and new_rows <= 0.3 * len(close) else None


def _looks_like_next_row(above: Line, line: Line) -> bool:
    shared = {p.cols.start for p in above.phrases} & {p.cols.start for p in line.phrases}
    if len(shared) < 2:
        return False
    return any(map(_is_new_value, line.phrases[1:])) or not any(map(_is_lower, line.phrases))


def _is_lower(phrase: Phrase) -> bool:
    """Whether it begins as the middle of a sentence does, and not as pH or mRNA do."""
    return phrase.text[:1] in "([" or phrase.words[0].raw.islower()


def _cut(band: list[Line], leading: float | None) -> list[Row]:
    rows: list[Row] = []
    lowest: dict[int, Phrase] = {}  # In each column of the current row.
    for line in band:
        if not rows or _starts_row(line, rows[-1][-1], lowest, leading):
            rows.append([])
            lowest = {}
        rows[-1].append(line)
        lowest |= {phrase.cols.start: phrase for phrase in line.phrases}
    return rows


def _starts_row(
    line: Line, previous: Line, lowest: dict[int, Phrase], leading: float | None
) -> bool:
    first, step = line.phrases[0], line.baseline - previous.baseline
    stacked = [(lowest[p.cols.start], p) for p in line.phrases if p.cols.start in lowest]
    if any(
        above.is_value and _is_new_value(p) and _is_whole(above) and p.cols.start
        for above, p in stacked
    ):
        return True
    is_alone = len(line.phrases) == 1 and first.cols.start > 0
    if is_alone and stacked and _wraps(*stacked[0]):
        return False
    if first.cols.start and first.text.startswith(_BULLETS):
        return False
    if leading is not None:
        return step > leading or any(above.bold != p.bold for above, p in stacked[:1])
    wrapped = [phrase for above, phrase in stacked if _wraps(above, phrase)]
    is_beside = step < 0.8 * line.size  # Cells centred on each other share no baselines.
    if first.cols.start == 0:
        # Rows of a few lower-case words look wrapped, too.
        is_terse = len(stacked) == len(lowest) > 1 and all(len(a.words) < 3 for a, _ in stacked)
        return is_terse if first in wrapped else not (is_beside and 0 not in lowest)
    if is_beside or wrapped:
        return False
    return len(line.phrases) > 1 or first.is_value or len(first.cols) > 1 or first.bold


def _is_whole(value: Phrase) -> bool:
    return value.text.count("(") <= value.text.count(")") and not value.text.endswith(("±", ","))


def _wraps(above: Phrase, phrase: Phrase) -> bool:
    is_far = phrase.baseline - above.baseline > _LOOSEST_WRAP * phrase.size
    if is_far or above.bold != phrase.bold or above.text.endswith(":"):
        return False
    if not _is_whole(above) or (above.text.endswith(_UNFINISHED) and not above.is_value):
        return True
    if phrase.is_value:
        return not _is_new_value(phrase) and _is_new_value(above)
    is_group_label = len(above.words) == 1 and phrase.box.left > above.box.left + 1
    return _is_lower(phrase) and not is_group_label

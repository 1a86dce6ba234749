"""Rules for what only sheets have: tables side by side, sparse records, prose and contents."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from tabsearch.models.metadata.cells import Kind, is_name, is_value, kind_of
from tabsearch.models.metadata.decode import DATA, HEADER, UNITS
from tabsearch.table import Table

_Rows = Sequence[Sequence[str]]

_SAMPLE = 300  # Rows from each end.
_LONG_LIST = 30  # Rows.
_FULL_COLUMN = 0.85  # The share of its cells that are filled.
_MARKER = 6  # Characters in a footnote's number or a bullet.
_CONTENTS = re.compile(r"(?:(?:table|list) of )?contents|toc|list of tables", re.IGNORECASE)
_TABLE_NAME = re.compile(r"table \w?\d", re.IGNORECASE)


def _sample(sheet: Table, rows: Sequence[int]) -> _Rows:
    ends = rows if len(rows) <= 2 * _SAMPLE else [*rows[:_SAMPLE], *rows[-_SAMPLE:]]
    return [sheet.grid.rows[row] for row in ends]


def _texts(row: Sequence[str]) -> list[str]:
    return [text for text in dict.fromkeys(row) if text]


def is_prose(sheet: Table, rows: Sequence[int]) -> bool:
    """Whether a sheet is lines of text, perhaps numbered, with no table among them."""
    is_csv = not sheet.context.sheet
    lines = []
    for above, row in pairwise([*_sample(sheet, rows), ()]):
        texts = _texts(above)
        if len(texts) > 1 and (is_csv or (len(_texts(row)) != 1 and not _is_numbered(texts))):
            return False
        lines.append(" ".join(texts))
    has_heading = any(len(line.split()) <= 3 or line.endswith("?") for line in lines[:3])
    is_list = len(rows) >= _LONG_LIST and rows[-1] - rows[0] < len(rows) + 3
    if has_heading and (is_csv or is_list):
        return False  # One column, whose values may well be sentences.
    sentences = [line for line in lines if kind_of(line) is Kind.SENTENCE]
    if len(lines) == 1 or len(sentences) >= 0.3 * len(lines):
        return True
    is_scattered = sum(after > row + 1 for row, after in pairwise(rows)) > 2
    return is_scattered and 2 * sum(map(len, sentences)) > sum(map(len, lines))


def is_contents(sheet: Table, rows: Sequence[int]) -> bool:
    """Whether a sheet only lists the others. One with values, such as a price index, does not."""
    name, lines = sheet.context.sheet.strip(), map(_texts, _sample(sheet, rows))
    if name.lower() != "index" and not _CONTENTS.fullmatch(name):
        return False
    after_numbers = [text for texts in lines for text in texts[any(map(is_value, texts[:1])) :]]
    lists_tables = name.lower() != "index" or any(map(_TABLE_NAME.match, after_numbers))
    return lists_tables and not any(map(is_value, after_numbers))


def with_sparse_rows_as_data(sheet: Table, rows: Sequence[int], roles: list[int]) -> list[int]:
    """Among records with holes in every column, a lone first cell is one more record.

    Such a row is a label, title or note only if it has a style, or an empty row sets it off.
    """
    grid = sheet.grid
    start = roles.index(HEADER) + 1 if HEADER in roles else 0
    if not start or {HEADER, UNITS}.intersection(roles[start : start + 1]):
        return roles
    values = (grid.rows[row][1:] for row in rows[start:][:_SAMPLE])
    filled = [tuple(map(bool, texts)) for texts in values if any(texts)]
    shares = [sum(column) / len(filled) for column in zip(*filled, strict=True)]
    if len(set(filled)) < 3 or max(shares) > _FULL_COLUMN:
        return roles
    roles = roles.copy()
    for place, row in enumerate(rows[start:], start):
        if not any(grid.rows[row - 1]) or (row, 0) in grid.rich:
            break
        roles[place] = DATA
    return roles


def _is_numbered(texts: list[str]) -> bool:
    return len(texts) == 2 and len(texts[0]) <= _MARKER and len(texts[1].split()) > 3


def side_by_side(sheet: Table, rows: Sequence[int]) -> list[range]:
    """The columns of each table that stands beside another, or all columns as one range."""
    # Titles and notes may run across the empty columns between tables.
    lines = [row for row in _sample(sheet, rows) if len(_texts(row)) > 1]
    used = [col for col, texts in enumerate(zip(*lines, strict=True)) if any(texts)]
    starts = used[:1] + [col for before, col in pairwise(used) if col > before + 1]
    cuts = [0]
    for start, stop in pairwise([*starts[1:], sheet.grid.width]):
        left = [col for col in used if cuts[-1] <= col < start]
        right = [col for col in used if start <= col < stop]
        if len(left) > 1 and len(right) > 1 and _stand_apart(lines, left, right):
            cuts.append(start)
    return [range(start, stop) for start, stop in pairwise([*cuts, sheet.grid.width])]


def _stand_apart(lines: _Rows, left: list[int], right: list[int]) -> bool:
    """Whether the right block has rows of its own. Past a spacer, it leans on the left's labels."""

    def rows_in(cols: list[int]) -> set[int]:
        return {n for n, row in enumerate(lines) if sum(bool(row[col]) for col in cols) > 1}

    left_rows, right_rows = rows_in(left), rows_in(right)
    if len(left_rows) < 2 or len(right_rows) < 2:
        return False
    left_labels = [lines[n][left[0]] for n in sorted(left_rows)]
    right_labels = [lines[n][right[0]] for n in sorted(right_rows)]
    if left_labels[0] and left_labels[0] == right_labels[0]:
        return True
    if 2 * sum(not any(lines[n][col] for col in left) for n in right_rows) > len(right_rows):
        return True
    if all(kind_of(text) is Kind.AMOUNT for text in right_labels[-2:]):
        return False
    if not _mostly(right_labels[1:], is_name) or 2 * len(set(right_labels[1:])) < len(right_labels):
        return False
    if len(left_rows ^ right_rows) > 0.2 * len(left_rows | right_rows):
        return True
    left_values, right_values = (
        any(_mostly([row[col] for row in lines], is_value) for col in cols[1:])
        for cols in (left, right)
    )
    return left_values == right_values


def _mostly(texts: Sequence[str], test: Callable[[str], bool]) -> bool:
    filled = [text for text in texts if text]
    return sum(map(test, filled)) > 0.6 * len(filled)

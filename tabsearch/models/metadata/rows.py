"""From the roles of the rows that the model read to the layout of each table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tabsearch.models.metadata.cells import is_value
from tabsearch.models.metadata.decode import DATA, GROUP, HEADER, NOTE, TITLE, UNITS
from tabsearch.table import Grid
from tabsearch.table.layout import Layout, row_text
from tabsearch.table.stated_unit import is_only_a_unit

_HEAD, _TAIL = 20, 8
_AROUND_SEAM = np.arange(-4, 9)
_MOST_SEAMS = 1500
_LONGEST_ASIDE = 20  # More lines of one text each are a list.
_LABEL = re.compile(r"table [a-z]?\d\S* .{12}", re.IGNORECASE)
_SERIAL = re.compile(r"\d{1,9}").fullmatch
_CONTINUED = re.compile(r"\bcont(inued|'?d|\.)", re.IGNORECASE)


def rows_to_read(grid: Grid, rows: list[int], is_sheet: bool) -> list[int]:
    """Places in `rows`: both ends of a long table, and the seams where something else may begin."""
    if len(rows) <= _HEAD + _TAIL:
        return list(range(len(rows)))
    sizes = grid.width - np.array([grid.rows[row].count("") for row in rows])
    narrow = sizes <= (1 if sizes.max() < 5 else 2)
    narrow[np.isin(rows, [row for (row, col), c in grid.rich.items() if c.col_span > 2])] = True
    gap, change = np.diff(rows) > 1, narrow[1:] != narrow[:-1]
    anything = gap | change
    if is_sheet:
        anything[[place - 1 for place in _header_like(grid, rows)]] = True
    # Where nearly every row is a seam, only the surest kind tells anything.
    kinds = (np.flatnonzero(kind) + 1 for kind in (anything, gap | change, gap, gap & change))
    seams = next((found for found in kinds if len(found) <= _MOST_SEAMS), np.zeros(0, int))
    around = (seams[:, None] + _AROUND_SEAM).clip(0, len(rows) - 1).ravel()
    return sorted({*range(_HEAD), *around.tolist(), *range(len(rows) - _TAIL, len(rows))})


def _header_like(grid: Grid, rows: list[int]) -> list[int]:
    """Places below the head where a row has no value, and has words in a column of values."""
    columns = zip(*(grid.rows[row][:_HEAD] for row in rows[:_HEAD]), strict=True)
    values = [sum(map(is_value, texts)) for texts in columns]
    if max(values) < _HEAD / 2:
        return []
    col, lines = values.index(max(values)), (grid.rows[row] for row in rows[_HEAD:])
    return [
        place
        for place, texts in enumerate(lines, _HEAD)
        if texts[col][:1].isalpha() and not any(map(is_value, texts))
    ]


def count_texts(texts: list[str]) -> int:
    """How many different texts a row holds."""
    distinct = set(texts)
    return len(distinct) - ("" in distinct)


def is_label(texts: list[str]) -> bool:
    """Whether a row holds one text and has room for more."""
    return count_texts(texts) == 1 and len(texts) > 1


def lay_out(grid: Grid, rows: list[int], read: list[int], roles: list[int]) -> list[Layout]:
    """`roles` belong to the places `read` in `rows`. The rows between follow their neighbours."""
    layouts = [Layout()]
    labels_are_groups = len(read) < len(rows) and _are_groups(grid, [rows[n] for n in read], roles)
    for (place, role), (following, next_role) in pairwise(
        [*zip(read, roles, strict=True), (len(rows), NOTE)]
    ):
        if role in (TITLE, HEADER) and layouts[-1].body:
            layouts.append(Layout())
        layout = layouts[-1]
        _add(layout, rows[place], role)
        if unread := rows[place + 1 : following]:
            if role == next_role == TITLE or role == next_role == NOTE:
                for row in unread:
                    _add(layout, row, role)
            else:
                layout.body += unread
                if labels_are_groups:
                    layout.groups += [row for row in unread if is_label(grid.rows[row])]
    if len(layouts) > 1:
        layouts = list(_joined(grid, _without_prose(grid, layouts)))
    for layout in layouts:
        _drop_repeated_headers(grid, layout)
        _keep_numbered_rows(grid, layout)
        _start_caption_at_label(grid, layout)
    return layouts


def _are_groups(grid: Grid, rows: list[int], roles: list[int]) -> bool:
    """Whether the model took most lone texts in the body for group labels."""
    found = [role for row, role in zip(rows, roles, strict=True) if is_label(grid.rows[row])]
    return found.count(GROUP) > found.count(DATA)


def _add(layout: Layout, row: int, role: int) -> None:
    if role == TITLE:
        layout.titles.append(row)
    elif role in (HEADER, UNITS):
        layout.headers.append(row)
    elif role == NOTE:
        layout.notes.append(row)
    else:
        layout.body.append(row)
        if role == GROUP:
            layout.groups.append(row)


def _without_prose(grid: Grid, layouts: list[Layout]) -> list[Layout]:
    """A block that is only lines of text introduces the first table, or annotates the one above."""
    is_table = [
        len(block.body) > _LONGEST_ASIDE or not all(is_label(grid.rows[row]) for row in block.body)
        for block in layouts
    ]
    if not any(is_table):
        is_table[0] = True
    first = is_table.index(True)
    layouts[first].titles[:0] = [row for block in layouts[:first] for row in block.rows]
    tables: list[Layout] = []
    for block, stays in zip(layouts[first:], is_table[first:], strict=True):
        if stays:
            tables.append(block)
        else:
            tables[-1].notes += block.rows
    return tables


def _joined(grid: Grid, layouts: list[Layout]) -> Iterator[Layout]:
    """A block that repeats the header above it, under no new title, is more of the same table."""
    table = layouts[0]
    for block in layouts[1:]:
        known = {row_text(grid, row) for row in table.titles}
        titles = [row for row in block.titles if row_text(grid, row) not in known]
        headers = [grid.rows[row] for row in block.headers]
        repeats = headers and headers == [grid.rows[row] for row in table.headers]
        if repeats and all(_CONTINUED.search(row_text(grid, row)) for row in titles):
            table.notes += titles + block.notes
            table.body += block.body
            table.groups += block.groups
        else:
            yield table
            table = block
    yield table


def _drop_repeated_headers(grid: Grid, layout: Layout) -> None:
    headers = [grid.rows[row] for row in layout.headers if count_texts(grid.rows[row]) > 1]
    repeats = {row for row in layout.body if grid.rows[row] in headers}
    repeats -= {cell.row for cell in grid.nesting_cells()} if repeats else set()
    if repeats and len(repeats) < len(layout.body):
        layout.body = [row for row in layout.body if row not in repeats]


def _keep_numbered_rows(grid: Grid, layout: Layout) -> None:
    """A number and a sentence look like a footnote, but not where they count on from the body."""
    for row in sorted(layout.notes):
        if layout.body[-1:] != [row - 1]:
            return
        numbers = [next(filter(None, grid.rows[n]), "") for n in (row - 1, row)]
        if not all(map(_SERIAL, numbers)) or int(numbers[1]) != int(numbers[0]) + 1:
            return
        layout.notes.remove(row)
        layout.body.append(row)


def lift_stray_title(grid: Grid, layout: Layout) -> None:
    """A lone text on top of a sheet's header is a title if it is not about the columns under it."""
    if len(layout.headers) < 2 or not is_label(texts := grid.rows[layout.headers[0]]):
        return
    cols = [col for col in layout.cols if texts[col]]
    values = layout.cols[layout.header_cols :]
    is_over_labels = cols and cols[-1] < values[0] and layout.headers[1] > layout.headers[0] + 1
    is_at_right_edge = cols and cols[0] > values[0] and cols[-1] == values[-1]
    if is_over_labels or (is_at_right_edge and is_only_a_unit(texts[cols[0]])):
        layout.titles.append(layout.headers.pop(0))


def _start_caption_at_label(grid: Grid, layout: Layout) -> None:
    """What stands above "Table 2" is the publisher's banner, which would crowd out the title."""
    labelled = (n for n, row in enumerate(layout.titles) if _LABEL.match(row_text(grid, row)))
    start = next(labelled, 0)
    layout.notes += layout.titles[:start]
    del layout.titles[:start]

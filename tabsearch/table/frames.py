"""Between tables and pandas DataFrames."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from tabsearch.extras import require
from tabsearch.table.grid import Cell, Grid
from tabsearch.table.quantity import Quantity, parse_quantity
from tabsearch.table.table import Table
from tabsearch.table.years import is_year

if TYPE_CHECKING:
    import pandas as pd

_IS_MISSING = re.compile(r"[-–—.…:*]*|n/?a|nan", re.IGNORECASE).fullmatch
_LARGEST_EXACT = 2**53


def to_pandas(table: Table) -> pd.DataFrame:
    """Column and row paths become the two indexes. Columns of bare numbers become numeric."""
    pandas = _import_pandas()
    rows, cols = table.data_rows, table.data_cols
    commas = table.decimal_comma_columns()
    data = {col: _column([table.grid.rows[r][col] for r in rows], col in commas) for col in cols}
    frame = pandas.DataFrame(data, index=range(len(rows)))
    frame.columns = _index([table.column_path(col) for col in cols])
    frame.index = _index([table.row_path(row) for row in rows])
    names = [" ".join(table.column_path(col)) or None for col in range(table.header_cols)]
    if names and len(names) <= frame.index.nlevels:
        frame.index.names = [None] * (frame.index.nlevels - len(names)) + names
    return frame


def from_pandas(frame: pd.DataFrame, caption: str = "") -> Table:
    """Column levels become header rows and index levels header columns, unless they only count."""
    pandas = _import_pandas()
    header_rows, header_cols = _label_levels(frame.columns), _label_levels(frame.index)
    header_rows = header_rows or any(frame.index.names[:header_cols])
    stub = [_texts(frame.index.get_level_values(level)) for level in range(header_cols)]
    columns = stub + [_texts(column) for _, column in frame.items()]
    head = [
        [""] * header_cols + _texts(frame.columns.get_level_values(level))
        for level in range(header_rows)
    ]
    if head:
        head[-1][:header_cols] = _texts(pandas.Series(frame.index.names[:header_cols]))
    rows = head + [list(row) for row in zip(*columns, strict=True)]
    grid = Grid.from_rows(rows, _merged_headers(head))
    table = Table(grid, caption, header_rows=len(head), header_cols=header_cols)
    # Python wrote the numeric columns, so their 1.234 never holds a thousands mark.
    numeric = {header_cols + n for n, dtype in enumerate(frame.dtypes) if dtype.kind in "iuf"}
    return replace(table, decimal_commas=sorted(set(table.decimal_comma_columns()) - numeric))


def _import_pandas() -> Any:
    require("pandas", "pandas")
    import pandas

    return pandas


def _column(texts: list[str], decimal_comma: bool) -> Sequence[str | float | None]:
    """Numbers if that loses nothing, and otherwise the texts."""
    numbers: list[float | None] = []
    for text in texts:
        quantity = parse_quantity(text, decimal_comma)
        value = quantity.value if quantity else None
        is_bare = value is not None and quantity == Quantity(value) and text[-1].isdigit()
        if not (is_bare and abs(value or 0) < _LARGEST_EXACT) and not _IS_MISSING(text):
            break
        numbers.append(value)
    if len(numbers) < len(texts) or all(number is None for number in numbers):
        return [text or None for text in texts]
    if all(number is not None and number.is_integer() for number in numbers):
        return [int(number or 0) for number in numbers]
    return numbers


def _index(paths: list[tuple[str, ...]]) -> pd.Index:
    pandas = _import_pandas()
    depth = max(map(len, paths), default=0)
    if not depth:
        return pandas.RangeIndex(len(paths))
    padded = [path + ("",) * (depth - len(path)) for path in paths]
    return (
        pandas.MultiIndex.from_tuples(padded) if depth > 1 else pandas.Index(p for (p,) in padded)
    )


def _label_levels(index: pd.Index) -> int:
    """0 for the row or column numbers that pandas gives by default, even after a filter."""
    if index.dtype.kind != "i" or index.name is not None:
        return index.nlevels
    return int(not index.empty and all(is_year(str(number)) for number in index))


def _texts(values: pd.Series | pd.Index) -> list[str]:
    pairs = zip(values.tolist(), values.isna(), strict=True)
    return ["" if is_missing else _text(value) for value, is_missing in pairs]


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return " ".join(str(value).split())


def _merged_headers(head: list[list[str]]) -> list[Cell]:
    """An outer label spans the neighbouring columns that share it and every label above it."""
    cells = []
    for row, texts in enumerate(head[:-1]):
        paths = list(zip(*head[: row + 1], strict=True))
        for _, run in groupby(range(len(texts)), paths.__getitem__):
            first, *others = run
            if texts[first]:
                cells.append(Cell(row, first, texts[first], col_span=len(others) + 1))
    return cells

"""A table of the Web Data Commons corpora, whose `relation` lists its columns."""

from itertools import zip_longest
from typing import Any

from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse
from tabsearch.table import Cell, Context, Grid, Markup, Table


def is_table(record: Any) -> bool:
    columns = record.get("relation") if isinstance(record, dict) else None
    return isinstance(columns, list) and all(isinstance(column, list) for column in columns)


def read_record(record: dict[str, Any]) -> list[Table]:
    columns = record["relation"]
    limits.Allowance().take_grid(max(map(len, columns), default=0), len(columns))
    rows = [list(map(_text, row)) for row in zip_longest(*columns)]
    if not rows:
        return []
    caption = _text(record.get("title"))
    title, url = _text(record.get("pageTitle")), _text(record.get("url"))
    grid = Grid.from_rows(rows, _header_cells(record, rows))
    return [Table(grid, caption, context=Context(title, url=url))]


def _text(value: Any) -> str:
    return "" if value is None else collapse(str(value))


def _header_cells(record: dict[str, Any], rows: list[list[str]]) -> list[Cell]:
    if not record.get("hasHeader"):
        return []
    position = record.get("headerPosition")
    cells = []
    if position in ("FIRST_COLUMN", "MIXED"):
        cells += [Cell(row, 0, texts[0], markup=Markup.TH) for row, texts in enumerate(rows)]
    if position != "FIRST_COLUMN":
        cells += [Cell(0, col, text, markup=Markup.THEAD) for col, text in enumerate(rows[0])]
    return cells

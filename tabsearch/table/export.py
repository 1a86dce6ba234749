"""Writes a table as it looks (HTML, CSV, Markdown) or as tidy data. Its text always stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from html import escape
from itertools import chain

from tabsearch.table.grid import Cell
from tabsearch.table.table import Table
from tabsearch.table.tidy import PATH_SEPARATOR, TIDY_FIELDS, tidy_rows, tidy_tuples

__all__ = ["FORMATS", "tidy_rows", "to_csv", "to_html", "to_markdown", "to_tidy_csv"]

HIGHLIGHT_CLASS = "match"
# Terminal escapes, and the lone surrogates that UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]").match
_HARMLESS = re.compile(r"\s*(?:[-+]?[$€£]?[\d.,]+(?:[eE][-+]?\d+)?%?|-+|\+)").fullmatch
_MARKDOWN_SYNTAX = re.compile(r"[\\|*_`~\[\]<>&$]")
_MARKDOWN_BLOCK = re.compile(r"^(?=[-+#=])|(?<=^\d)(?=[.)] )|(?<=^\d\d)(?=[.)] )")


def to_html(table: Table, highlight: Collection[tuple[int, int]] = ()) -> str:
    """A <table> element. The cells that cover the `highlight` slots get the class "match"."""
    return _printable(_HtmlWriter(table, highlight, is_nested=False).table())


def to_html_page(table: Table) -> str:
    """A whole document, for saving as a file."""
    return (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
        f"<title>{_printable(escape(_caption(table) or 'Table'))}</title>\n"
        "<style>table{border-collapse:collapse}th,td{border:1px solid #999;padding:.2em .5em}"
        "tbody th{text-align:left}</style>\n"
        f"</head><body>\n{to_html(table)}\n</body></html>\n"
    )


def to_csv(table: Table) -> str:
    """The grid alone. A merged cell's text repeats, and marks are left out to keep numbers pure."""
    return _csv(_text_rows(table, lambda cell, level: "  " * level + _flat_text(cell)))


def to_tidy_csv(table: Table) -> str:
    return _csv(chain([TIDY_FIELDS], tidy_tuples(table)))


def to_markdown(table: Table) -> str:
    """A pipe table, which has one header row: each column's whole path."""

    def write_cell(cell: Cell, level: int) -> str:
        marks = f"<sup>{_markdown(cell.marks)}</sup>" if cell.marks else ""
        return "&emsp;" * level + _markdown(_flat_text(cell)) + marks

    columns = range(table.grid.width)
    rows = list(_text_rows(table, write_cell, _markdown))
    header = [
        PATH_SEPARATOR.join(rows[heading.row][heading.col] for heading in leaf.lineage())
        if leaf
        else ""
        for leaf in table.column_headings
    ]
    body = rows[table.header_rows :]
    for row in table.group_rows:
        label = next((text for text in rows[row] if text), "")
        body[row - table.header_rows] = [f"**{label}**" * bool(label), *("" for _ in columns[1:])]
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(columns), *body)]
    caption, *notes = (
        _MARKDOWN_BLOCK.sub(r"\\", _markdown(text)) for text in (_caption(table), *table.notes)
    )
    return _printable("\n\n".join(filter(None, [caption, "\n".join(lines), *notes])) + "\n")


FORMATS: dict[str, Callable[[Table], str]] = {
    "html": to_html_page,
    "csv": to_csv,
    "markdown": to_markdown,
    "tidy": to_tidy_csv,
}


class _HtmlWriter:
    def __init__(
        self, table: Table, highlight: Collection[tuple[int, int]], is_nested: bool
    ) -> None:
        self._table = table
        self._is_nested = is_nested
        self._levels = _indent_levels(table)
        self._group_rows = set(table.group_rows)
        covering = (table.grid.rich.get(slot) or Cell(*slot, "") for slot in highlight)
        self._highlight = {(cell.row, cell.col) for cell in covering}

    def table(self) -> str:
        table, caption = self._table, _caption(self._table)
        # Browsers cut a row span short at the end of a section.
        head = table.header_rows
        if any(cell.row < head < cell.row + cell.row_span for cell in table.grid.rich.values()):
            head = 0
        notes = (f'<td colspan="{table.grid.width}">{_html(note)}</td>' for note in table.notes)
        parts = [
            f"<caption>{_html(caption)}</caption>\n" if caption else "",
            _section("thead", map(self._row, range(head))),
            _section("tbody", map(self._row, range(head, table.grid.height))),
            _section("tfoot", notes),
        ]
        return f"<table>\n{''.join(parts)}</table>"

    def _row(self, row: int) -> str:
        grid = self._table.grid
        cols = (col for col in range(grid.width) if grid.starts_at(row, col))
        return "".join(self._cell(grid.cell(row, col)) for col in cols)

    def _cell(self, cell: Cell) -> str:
        scope = self._scope(cell)
        attributes = {
            "scope": scope,
            "rowspan": cell.row_span > 1 and str(cell.row_span),
            "colspan": cell.col_span > 1 and str(cell.col_span),
            # A nested table's cells have no slot in the table that was asked for.
            "data-row": not self._is_nested and str(cell.row),
            "data-col": not self._is_nested and str(cell.col),
            "class": (cell.row, cell.col) in self._highlight and HIGHLIGHT_CLASS,
        }
        content = "&emsp;" * self._levels.get((cell.col, cell.indent), 0) + _html(cell.text)
        content += f"<sup>{_html(cell.marks)}</sup>" if cell.marks else ""
        content += "".join(_HtmlWriter(table, (), is_nested=True).table() for table in cell.nested)
        tag = "th" if scope else "td"
        written = "".join(f' {name}="{value}"' for name, value in attributes.items() if value)
        return f"<{tag}{written}>{content}</{tag}>"

    def _scope(self, cell: Cell) -> str:
        if cell.row < self._table.header_rows:
            return "col"
        if cell.row in self._group_rows and cell.text:
            return "rowgroup"
        return "row" if cell.col < self._table.header_cols else ""


def _section(tag: str, rows: Iterable[str]) -> str:
    lines = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f"<{tag}>\n{lines}</{tag}>\n" if lines else ""


def _caption(table: Table) -> str:
    label = table.context.label
    return table.caption if table.caption.startswith(label) else f"{label} {table.caption}".strip()


def _indent_levels(table: Table) -> dict[tuple[int, int], int]:
    """For each column of labels and indent in it, how many steps in that is."""
    labels = (cell for cell in table.grid.rich.values() if cell.col < max(table.header_cols, 1))
    levels: dict[tuple[int, int], int] = {}
    steps: dict[int, int] = {}
    for col, indent in sorted({(cell.col, cell.indent) for cell in labels if cell.indent}):
        levels[col, indent] = steps[col] = steps.get(col, 0) + 1
    return levels


def _text_rows(
    table: Table, write_cell: Callable[[Cell, int], str], write_text: Callable[[str], str] = str
) -> Iterator[list[str]]:
    """`write_cell` gets each cell that is more than a text, with its level of indentation."""
    levels, rich = _indent_levels(table), table.grid.rich
    for row, texts in enumerate(table.grid.rows):
        yield [
            write_cell(cell, levels.get((col, cell.indent), 0))
            if (cell := rich.get((row, col)))
            else write_text(text)
            for col, text in enumerate(texts)
        ]


def _flat_text(cell: Cell) -> str:
    """A cell's text, then a line for each row of the tables inside it."""
    lines = [cell.text]
    for table in cell.nested:
        rows = _text_rows(table, lambda inner, _: _flat_text(inner))
        lines += ["; ".join(filter(None, row)) for row in rows]
    return "\n".join(filter(None, lines))


def _csv(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_csv_field, row) for row in rows)
    return out.getvalue()


@lru_cache(maxsize=4096, typed=True)  # Most fields of tidy data repeat.
def _csv_field(value: object) -> object:
    if isinstance(value, float):
        return repr(value or 0.0).removesuffix(".0")
    if not isinstance(value, str):
        return value
    text = _printable(value)
    return f"'{text}" if _FORMULA(text) and not _HARMLESS(text) else text


def _html(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text).replace("\n", "<br>")


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)

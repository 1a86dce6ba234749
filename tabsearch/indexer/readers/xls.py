"""Excel 97-2003 workbooks."""

import io
from itertools import pairwise
from typing import Any

import xlrd

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse, markup_of, superscript
from tabsearch.indexer.readers.number_format import BUILT_IN_CODES, formatter
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.sheet import PLAIN, CellStyle, Sheet
from tabsearch.indexer.readers.signatures import PROTECTED
from tabsearch.table import Table

_SUPERSCRIPT = 1
_LOCAL_DATE_FORMATS = (14, 22)


def read(part: Part) -> list[Table]:
    try:
        book = xlrd.open_workbook(
            file_contents=part.data,
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,  # So that the limits are checked after each sheet.
            logfile=io.StringIO(),
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError(PROTECTED) from error
        raise
    styles = {number: _style_of(book, style) for number, style in enumerate(book.xf_list)}
    tables, allowance = [], limits.Allowance()
    for source in book:
        if not source.visibility:
            sheet = Sheet(collapse(source.name), allowance)
            _fill(sheet, source, styles)
            tables += sheet.tables(title="")
        book.unload_sheet(source.number)
    return tables


def _style_of(book: Any, style: Any) -> CellStyle:
    key, font = style.format_key, _font(book, style.font_index)
    stated = None if key in _LOCAL_DATE_FORMATS else book.format_map.get(key)
    code = (stated and stated.format_str) or BUILT_IN_CODES.get(key, "")
    markup = markup_of(font.weight >= 600, bool(font.italic))
    return CellStyle(formatter(code, bool(book.datemode)), markup, style.alignment.indent_level)


def _font(book: Any, index: int) -> Any:
    return book.font_list[index] if index < len(book.font_list) else xlrd.formatting.Font()


def _fill(sheet: Sheet, source: Any, styles: dict[int, CellStyle]) -> None:
    for row in range(source.nrows):
        values = source.row_values(row)
        texts = [""] * len(values)
        for col in [col for col, value in enumerate(values) if value != ""]:
            cell = source.cell(row, col)
            show, markup, indent = styles.get(cell.xf_index, PLAIN)
            if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                raw, indent = show(float(cell.value)).strip(), 0
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                raw = "TRUE" if cell.value else "FALSE"
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                raw = xlrd.error_text_from_code.get(cell.value, "#N/A")
            else:
                raw = _rich_text(source, row, col, cell.value)
            texts[col] = sheet.display(row, col, raw, markup, indent)
        sheet.add_row(row, texts)
    for top, bottom, left, right in source.merged_cells:
        sheet.merge(top, left, bottom - top, right - left)
    sheet.hidden_cols.update(_hidden(source.colinfo_map))
    if ("_filterdatabase", source.number) not in source.book.name_and_scope_map:
        sheet.hidden_rows.update(_hidden(source.rowinfo_map))


def _hidden(lines: dict[int, Any]) -> list[int]:
    return [number for number, line in lines.items() if line.hidden and not line.outline_level]


def _rich_text(source: Any, row: int, col: int, text: str) -> str:
    runs = source.rich_text_runlist_map.get((row, col))
    if not runs:
        return text
    raw = text[: runs[0][0]]
    for (start, font), (stop, _) in pairwise([*runs, (len(text), 0)]):
        is_raised = _font(source.book, font).escapement == _SUPERSCRIPT
        raw += superscript(text[start:stop]) if is_raised else text[start:stop]
    return raw

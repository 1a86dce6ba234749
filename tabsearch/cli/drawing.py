"""Tables and hits, drawn for a terminal."""

import os
from collections.abc import Collection, Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table as Drawing
from rich.text import Text

from tabsearch.cli.terminal import console, counted, plain
from tabsearch.search.hits import Hit
from tabsearch.table import Cell, Table

ROLE_STYLES = {
    "title": "bold",
    "header row": "bold cyan",
    "header column": "green",
    "group label": "magenta",
    "note": "dim italic",
}
_MATCH = "bold black on yellow"
_CELL_WIDTH = 32
_GAP = 3  # Padding and a rule between two columns.

Slot = tuple[int, int]


def draw_table(table: Table, most_rows: int | None) -> RenderableType:
    rows = range(min(table.grid.height, table.header_rows + (most_rows or table.grid.height)))
    size = f"{counted(table.grid.height, 'row')} × {counted(table.grid.width, 'column')}"
    headers = (
        f"{counted(table.header_rows, 'header row')}, {counted(table.header_cols, 'header column')}"
    )
    parts = [plain(_heading(table), ROLE_STYLES["title"]), plain(_place(table), "dim")]
    parts.append(plain(f"{size}; {headers}", "dim"))
    drawings = [_draw_grid(table, rows, columns, (), wrap=True) for columns in _pages(table, rows)]
    if hidden := table.grid.height - len(rows):
        drawings = [*drawings[:1], plain(f"… {counted(hidden, 'more row')}", "dim"), *drawings[1:]]
    notes = [plain(note, ROLE_STYLES["note"]) for note in table.notes]
    return Group(*parts, *drawings, *notes, "")


def draw_legend() -> Text:
    return Text("  ").join(Text(role, style) for role, style in ROLE_STYLES.items())


def draw_hit(rank: int, hit: Hit) -> RenderableType:
    table = hit.excerpt
    title = _heading(table)
    if hit.text is not None:
        title = hit.text
    elif hit.column is not None:
        title = (
            f"{' › '.join(table.column_path(hit.column)) or f'Column {hit.column}'}  in  {title}"
        )
    score = f"  {hit.score:.2f}{' (weak)' * hit.weak}"
    top = Text.assemble(f"{rank}. ", plain(title, "dim" if hit.weak else "bold"), (score, "dim"))
    if hit.text is not None:
        lines = [
            plain("  ".join(filter(None, [each.id, each.source, each.caption])), "dim")
            for each in hit.evidence.occurrences
        ]
        return Group(top, Padding(Group(*lines), (0, 0, 1, 3), expand=False))
    body = [plain(_place(table), "dim"), *_evidence(hit), _preview(hit)]
    return Group(top, Padding(Group(*body), (0, 0, 1, 3), expand=False))


def _evidence(hit: Hit) -> Iterator[Text]:
    for cell in hit.evidence.cells:
        yield plain(str(cell), "yellow")
    pairs = [
        f"{pair.query_header or pair.query_column} ≈ {pair.header or pair.column}"
        for pair in hit.evidence.columns
    ]
    if pairs and hit.column is None:
        yield plain(";  ".join(pairs), "yellow")


def _preview(hit: Hit) -> RenderableType:
    table = hit.excerpt
    places = {row: place for place, row in enumerate(hit.excerpt_rows)}
    marked = {(places[cell.row], cell.col) for cell in hit.evidence.cells if cell.row in places}
    if hit.column is not None:
        marked.add((max(table.header_rows - 1, 0), hit.column))
    rows = range(table.grid.height)
    first = [0, *sorted(col for _, col in marked), *range(table.grid.width)]
    columns = _fitting(table, rows, list(dict.fromkeys(first)), console().width - 3)
    return _draw_grid(table, rows, sorted(columns), marked, wrap=False)


def _heading(table: Table) -> str:
    context = table.context
    names = filter(None, [context.title, context.section, context.sheet])
    return table.caption or " › ".join(names) or os.path.basename(context.member or table.source)


def _place(table: Table) -> str:
    context = table.context
    sheet = "!".join(filter(None, [context.sheet, context.range]))
    page = f"page {context.page}" if context.page else ""
    return "  ".join(filter(None, [table.id, table.source, context.member, sheet, page]))


def _pages(table: Table, rows: Sequence[int]) -> Iterator[list[int]]:
    """A wide table is drawn in parts, each with the first header column."""
    stub = list(range(min(table.header_cols, 1, table.grid.width - 1)))
    rest = list(range(len(stub), table.grid.width))
    while rest:
        taken = max(1, len(_fitting(table, rows, stub + rest, console().width)) - len(stub))
        yield stub + rest[:taken]
        rest = rest[taken:]


def _fitting(table: Table, rows: Sequence[int], columns: list[int], room: int) -> list[int]:
    for number, col in enumerate(columns):
        room -= min(_CELL_WIDTH, max(len(table.grid.rows[row][col]) for row in rows)) + _GAP
        if room < 0:
            return columns[: max(number, 1)]
    return columns


def _draw_grid(
    table: Table, rows: Sequence[int], columns: Sequence[int], marked: Collection[Slot], wrap: bool
) -> RenderableType:
    drawing = Drawing(
        box=box.SQUARE, show_header=False, show_edge=False, pad_edge=False, border_style="dim"
    )
    for _ in columns:
        drawing.add_column(
            max_width=_CELL_WIDTH, no_wrap=not wrap, overflow="fold" if wrap else "ellipsis"
        )
    for row in rows:
        texts = []
        for place, col in enumerate(columns):
            cell = table.grid.cell(row, col)
            is_repeat = cell.row < row or (place > 0 and cell.col <= columns[place - 1])
            style = _MATCH if (row, col) in marked else _role_style(table, row, col)
            texts.append(plain("" if is_repeat else _cell_text(table, cell, wrap), style))
        drawing.add_row(*texts, end_section=row == table.header_rows - 1)
    return drawing


def _role_style(table: Table, row: int, col: int) -> str:
    if row < table.header_rows:
        return ROLE_STYLES["header row"]
    if row in table.group_rows:
        return ROLE_STYLES["group label"]
    return ROLE_STYLES["header column"] if col < table.header_cols else ""


def _cell_text(table: Table, cell: Cell, wrap: bool) -> str:
    depth = len(table.row_path(cell.row)) - table.header_cols if cell.col == 0 else 0
    text = "  " * max(depth, 0) + cell.text + (f"^{cell.marks}" if cell.marks else "")
    inner = [" | ".join(row) for nested in cell.nested for row in nested.grid.rows]
    return ("\n" if wrap else " / ").join(filter(None, [text, *inner]))

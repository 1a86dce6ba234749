"""Tables and hits, drawn for a terminal."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rich.segment import Segment, Segments
from rich.text import Text

from tabsearch.cli.grids import ROLE_STYLES, GridDrawing, Line
from tabsearch.cli.terminal import console, counted, plain
from tabsearch.table import Table

if TYPE_CHECKING:
    from tabsearch.search.hits import Hit

_INDENT = 3
_HEADING_LENGTH, _ANSWER_LENGTH = 60, 160


def draw_table(
    table: Table, most_rows: int, most_parts: int = 0, height: int | None = None
) -> Segments:
    """A limit of 0 is none. `height` is the whole table's, where `table` is only its start."""
    height = height or table.grid.height
    shown = min(table.grid.height, table.header_rows + (most_rows or height))
    facts = (
        f"{counted(height, 'row')} × {counted(table.grid.width, 'column')}; "
        f"{counted(table.header_rows, 'header row')}, {counted(table.header_cols, 'header column')}"
    )
    lines = _wrapped(plain(_heading(table), ROLE_STYLES["title"]))
    lines += _wrapped(plain(f"{_place(table)}\n{facts}", "dim"))

    # A wide table is drawn in parts, each with the first header column.
    grid, parts = GridDrawing(table, shown, wrap=True), 0
    stub = list(range(min(table.header_cols, 1, table.grid.width - 1)))
    rest = list(range(len(stub), table.grid.width))
    while rest and not 0 < most_parts <= parts:
        taken = max(1, len(grid.fitting(stub + rest, console().width)) - len(stub))
        lines += [[]] * (parts > 0) + list(grid.lines(stub + rest[:taken]))
        rest, parts = rest[taken:], parts + 1

    lines += _wrapped(_left_out(height - shown, len(rest)))
    lines += _wrapped(plain("\n".join(table.notes), ROLE_STYLES["note"]))
    return _printable(lines)


def draw_legend() -> Text:
    return Text("  ").join(Text(role, style) for role, style in ROLE_STYLES.items())


def draw_hit(rank: int, hit: "Hit") -> Segments:
    title = plain(_title(hit), "dim" if hit.weak else "bold")
    score = f"  {hit.score:.2f}{' (weak)' * hit.weak}"
    body = [line for text in _details(hit) for line in _wrapped(text, _INDENT)]
    if hit.text is None:
        body += _preview(hit)
    top = _wrapped(Text.assemble(f"{rank}. ", title, (score, "dim")))
    return _printable([*top, *([Segment(" " * _INDENT), *line] for line in body)])


def _title(hit: "Hit") -> str:
    if hit.text is not None:
        return hit.text
    if hit.column is None:
        return _heading(hit.excerpt)
    header = " › ".join(hit.excerpt.column_path(hit.column)) or f"Column {hit.column}"
    return f"{header}  in  {_heading(hit.excerpt)}"


def _details(hit: "Hit") -> Iterator[Text]:
    if hit.text is not None:
        for each in hit.evidence.occurrences:
            caption = _cut(each.caption, _HEADING_LENGTH)
            yield plain(f"{each.id}  {_near(each.source)}  {caption}", "dim")
        return
    if (document := hit.excerpt.context.title) not in _heading(hit.excerpt):
        yield plain(document)
    yield plain(_place(hit.excerpt), "dim")
    for cell in hit.evidence.cells:
        short = replace(
            cell,
            row_path=[_cut(heading, _HEADING_LENGTH) for heading in cell.row_path],
            column_path=[_cut(heading, _HEADING_LENGTH) for heading in cell.column_path],
            text=_cut(cell.text, _ANSWER_LENGTH),
        )
        yield plain(str(short), "yellow")
    if hit.column is None:
        pairs = (
            f"{pair.query_header or pair.query_column} ≈ {pair.header or pair.column}"
            for pair in hit.evidence.columns
        )
        yield plain(";  ".join(pairs), "yellow")


def _preview(hit: "Hit") -> list[Line]:
    """The columns that fit, with the first and the matching ones among them."""
    table = hit.excerpt
    places = {row: place for place, row in enumerate(hit.excerpt_rows)}
    marked = {(places[cell.row], cell.col) for cell in hit.evidence.cells if cell.row in places}
    if hit.column is not None:
        marked.add((max(table.header_rows - 1, 0), hit.column))
    grid = GridDrawing(table, table.grid.height, wrap=False, marked=marked)
    wanted = dict.fromkeys([0, *sorted(col for _, col in marked), *range(table.grid.width)])
    columns = grid.fitting(list(wanted), console().width - _INDENT)
    return [*grid.lines(columns), *_wrapped(_left_out(0, table.grid.width - len(columns)))]


def _heading(table: Table) -> str:
    context = table.context
    names = filter(None, [context.title, context.section, context.sheet])
    heading = table.caption or " › ".join(names) or os.path.basename(context.member or table.source)
    return " ".join(heading.split())


def _place(table: Table) -> str:
    context = table.context
    sheet = "!".join(filter(None, [context.sheet, context.range]))
    page = f"page {context.page}" if context.page else ""
    return "  ".join(filter(None, [table.id, _near(table.source), context.member, sheet, page]))


def _near(source: str) -> str:
    """A path under the current folder is given from there."""
    return source.removeprefix(os.path.join(Path.cwd(), "")).replace("\n", "\\n")


def _left_out(rows: int, columns: int) -> Text:
    parts = [counted(n, f"more {noun}") for n, noun in [(rows, "row"), (columns, "column")] if n]
    return Text(f"… {' and '.join(parts)}" if parts else "", "dim")


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def _wrapped(text: Text, indent: int = 0) -> list[Line]:
    """No line for an empty text."""
    options = console().options.update_width(console().width - indent)
    return console().render_lines(text, options, pad=False) if text else []


def _printable(lines: Iterable[Line]) -> Segments:
    """Without the spaces at the lines' ends, and with an empty line below."""
    segments: Line = []
    for line in [*lines, []]:
        while line and not line[-1].text.strip():
            line = line[:-1]
        if line:
            segments += [*line[:-1], line[-1]._replace(text=line[-1].text.rstrip())]
        segments.append(Segment.line())
    return Segments(segments)

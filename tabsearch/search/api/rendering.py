"""Tables as HTML for the page, never more than a block of rows at a time."""

from dataclasses import replace

from tabsearch.errors import UsageError
from tabsearch.indexer.stores import View
from tabsearch.search.api.examples import Example
from tabsearch.search.hits import Hit
from tabsearch.search.paging import PagedTable
from tabsearch.table import Context
from tabsearch.table.blocks import Block
from tabsearch.table.export import to_html
from tabsearch.table.record import Record, describe

_EXAMPLE_ROWS = 4


def render_hits(view: View, hits: list[Hit]) -> list[Record]:
    heights = {entry.id: entry.height for entry in view.catalog.claimants({h.id for h in hits})}
    return [
        hit.to_dict()
        | {"rendering": _render(Block(hit.excerpt, hit.excerpt_rows), heights[hit.id])}
        for hit in hits
        if hit.id in heights  # Else a writer has just removed it.
    ]


def render_example(example: Example, height: int) -> Record:
    """The example's table may be only its first block."""
    table = example.table
    start = Block(table, range(table.grid.height)).excerpt(table.body_rows[:_EXAMPLE_ROWS])
    return describe(start.table) | {
        "tables": example.tables,
        "headers": [table.column_path(col) for col in range(table.grid.width)],
        "rendering": _render(start, height),
    }


def describe_page(table: PagedTable, row: int) -> Record:
    """The block that holds a row."""
    height = table.entry.height
    if row >= height:
        raise UsageError(f"The table has rows 0 to {height - 1}.")
    number = table.block_number(row)
    block = table.block(number)
    page = {
        "start": table.block(number - 1).rows[-1] + 1 if number else block.table.header_rows,
        "stop": block.rows[-1] + 1,
        "rendering": _render(block, height),
    }
    return describe(block.table) | {"page": page}


def _render(block: Block, height: int) -> Record:
    grid_alone = replace(block.table, caption="", notes=[], context=Context())
    return {
        "html": to_html(grid_alone),
        "rows": list(block.rows),
        "height": height,
        "header_rows": block.table.header_rows,
    }

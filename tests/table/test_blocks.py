from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch import read_tables
from tabsearch.table import Cell, Grid, Table
from tabsearch.table.blocks import Block, join_blocks, split_blocks
from tabsearch.table.record import describe, to_record


def stored(table):
    return [Block.from_bytes(block.to_bytes()) for block in split_blocks(table)]


@st.composite
def long_tables(draw):
    height, width = draw(st.integers(150, 420)), 40
    rows = [[f"row {r}", *(str(r * c) for c in range(1, width))] for r in range(height)]
    groups = sorted(draw(st.sets(st.integers(1, height - 1), max_size=6)))
    for row in groups:
        rows[row] = [f"group {row}"]
    start = draw(st.integers(80, 110))
    merged = Cell(start, 3, "merged", row_span=draw(st.integers(1, 30)), col_span=2, marks="a")
    return Table(Grid.from_rows(rows, [merged]), header_rows=1, header_cols=1, group_rows=groups)


@settings(max_examples=15)
@given(long_tables())
def test_a_long_table_comes_back_whole_and_its_rows_keep_their_paths_in_blocks(table):
    blocks = stored(table)
    assert len(blocks) > 1
    assert to_record(join_blocks(blocks)) == to_record(table)
    for block in blocks:
        for place, row in enumerate(block.rows):
            assert block.table.row_path(place) == table.row_path(row)


def test_storing_keeps_spans_marks_and_nested_tables(examples):
    tables = read_tables(examples / "corpus")
    assert any(list(table.nested()) for table in tables)
    for table in tables:
        back = replace(join_blocks(stored(table)), id=table.id, source=table.source)
        assert describe(back) == describe(table)


def test_every_block_reads_decimal_commas_as_the_whole_column_does():
    rows = [["Mass", "Note"], ["0,5", "x"], *(["1,250", "x"] for _ in range(4500))]
    last = stored(Table(Grid.from_rows(rows), header_rows=1))[-1].table
    assert last.quantity(1, 0).value == 1.25

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from typer.testing import CliRunner

from tabsearch.cli.app import app
from tabsearch.cli.drawing import draw_hit, draw_table
from tabsearch.cli.terminal import console
from tabsearch.errors import UsageError
from tabsearch.table import Cell, Grid, Table


def text_of(drawing):
    return "".join(segment.text for segment in drawing.segments)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_merged_header_is_drawn_across_its_columns():
    rows = [["", "", ""], ["", "n", "%"], ["Nausea", "32", "26.7"]]
    merged = [Cell(0, 0, "Event", row_span=2), Cell(0, 1, "All patients", col_span=2)]
    drawn = text_of(draw_table(Table(Grid.from_rows(rows, merged), header_rows=2), 0))
    assert drawn.endswith(
        "Event  │ All patients\n"
        "       │ n  │ %\n"
        "───────┼────┼────────\n"
        "Nausea │ 32 │ 26.7\n"
        "\n"
    )  # fmt: skip


@settings(max_examples=30)
@given(st.lists(st.lists(st.text("a表 \n\t", max_size=50), min_size=1), min_size=1, max_size=4))
def test_a_table_fits_the_terminal_and_loses_no_text(rows):
    drawn = text_of(draw_table(Table(Grid.from_rows(rows)), 0))
    for line in drawn.split("\n"):
        assert cell_len(line) <= console().width
        assert line == line.rstrip()
    assert drawn.count("表") == str(rows).count("表")


def test_a_hit_names_its_document_and_a_near_source_briefly(example_index, examples, monkeypatch):
    monkeypatch.chdir(examples)
    (hit,) = example_index.search("median survival with bevacizumab", k=1)
    assert text_of(draw_hit(1, hit)).split("\n")[1:3] == [
        "   An invented trial in metastatic colorectal cancer",
        f"   {hit.id}  corpus/colorectal-trial.html",
    ]


def test_inspect_says_what_it_leaves_out_of_a_wide_table(tmp_path):
    header = ",".join(f"Measure {col}" for col in range(90))
    (tmp_path / "wide.csv").write_text("\n".join([header, *[",".join("1" * 90)] * 10]))
    brief = run("inspect", tmp_path / "wide.csv")
    left_out = int(re.search(r"… 2 more rows and (\d+) more columns", brief)[1])
    assert len(set(re.findall(r"Measure \d+", brief))) == 90 - left_out
    assert "Measure 89" in run("inspect", tmp_path / "wide.csv", "--rows", 0)


def test_show_draws_the_start_of_a_table_of_many_blocks(index, tmp_path, monkeypatch):
    monkeypatch.setattr("tabsearch.table.blocks.BLOCK_CELLS", 1)
    rows = (f"item {n},{n}" for n in range(1, 351))
    (tmp_path / "long.csv").write_text("\n".join(["Name,Crates", *rows]))
    index.add(tmp_path / "long.csv")
    drawn = run("show", index.search("crates")[0].id, "--rows", 101, "--index", tmp_path / "index")
    assert "351 rows × 2 columns" in drawn
    assert "item 101 │ 101\n… 249 more rows" in drawn


def test_export_takes_its_format_from_the_name_of_its_file(examples, tmp_path):
    example = examples / "example.html"
    for name, start in [
        ("a.HTML", "<!DOCTYPE"),
        ("a.md", "Side effects by"),
        ("a.txt", "Side effect,"),
    ]:
        run("export", example, "-o", tmp_path / name)
        assert (tmp_path / name).read_text().startswith(start)
    with pytest.raises(UsageError, match=r"A \.xlsx file cannot be written"):
        run("export", example, "-o", tmp_path / "a.xlsx")
    assert not (tmp_path / "a.xlsx").exists()

from hypothesis import given
from hypothesis import strategies as st

from tabsearch.table import Cell, Grid, Markup, Table
from tabsearch.table.headers import MAX_LEVELS


def table(text, header_rows=1, header_cols=1, merges=()):
    """Cells are split at |. A leading dot indents, * makes bold, and # marks a group row."""
    lines = [line.strip() for line in text.strip().splitlines()]
    rows, rich = [], []
    for row, line in enumerate(lines):
        cells = line.lstrip("#").split("|")
        rows.append([cell.lstrip(".*") for cell in cells])
        for col, cell in enumerate(cells):
            markup = Markup.BOLD if "*" in cell else Markup.NONE
            rich.append(Cell(row, col, rows[row][col], indent=cell.count("."), markup=markup))
    rich += [Cell(row, col, rows[row][col], *spans) for row, col, *spans in merges]
    groups = [row for row, line in enumerate(lines) if line.startswith("#")]
    grid = Grid.from_rows(rows, rich)
    return Table(grid, header_rows=header_rows, header_cols=header_cols, group_rows=groups)


def columns(table):
    return [">".join(table.column_path(col)) for col in range(table.grid.width)]


def rows(table):
    return [">".join(table.row_path(row)) for row in table.body_rows]


def test_a_merged_header_is_one_parent_of_the_columns_under_it():
    merged = table("Area|2020||P\n|Men|Women|\nNorth|1|2|3", 2, merges=[(0, 0, 2, 1), (0, 1, 1, 2)])
    assert columns(merged) == ["Area", "2020>Men", "2020>Women", "P"]
    assert merged.column_headings[1].parent is merged.column_headings[2].parent


def test_blank_cells_continue_an_unmerged_spanning_header():
    sheet = table("Area|Total|Sex||Age|\n||Men|Women|Young|Old", 2)
    assert columns(sheet) == ["Area", "Total", "Sex>Men", "Sex>Women", "Age>Young", "Age>Old"]


def test_an_unmerged_span_ends_where_its_parent_ends():
    sheet = table("|Sales||Staff|\n|Home|||Abroad\n|a|b|c|d", 3)
    assert columns(sheet)[1:] == ["Sales>Home>a", "Sales>Home>b", "Staff>c", "Staff>Abroad>d"]


def test_the_last_of_some_equal_spans_does_not_run_on():
    trial = table("|Drug|Placebo|\nOutcome|n=20|n=21|P", 2)
    assert columns(trial) == ["Outcome", "Drug>n=20", "Placebo>n=21", "P"]


def test_a_label_centred_over_its_columns_heads_them_all():
    sheet = table("||Men|||Women|\nYear|a|b|c|a|b|c", 2)
    assert columns(sheet)[1:] == [f"{sex}>{x}" for sex in ("Men", "Women") for x in "abc"]


def test_the_heading_of_the_row_labels_does_not_spread_over_the_values():
    assert columns(table("Sector||\nName|2019|2020", 2)) == ["Sector>Name", "2019", "2020"]


def test_blank_cells_stay_blank_in_a_header_that_merges_others():
    merged = table("|Dose||\nArm|low|high|P", 2, merges=[(0, 1, 1, 2)])
    assert columns(merged) == ["Arm", "Dose>low", "Dose>high", "P"]


def test_a_blank_row_header_continues_the_one_above():
    months = table("Year|Month|n\n2020|Jan|1\n|Feb|2\n2021|Jan|3\nTotal||6", header_cols=2)
    assert rows(months) == ["2020>Jan", "2020>Feb", "2021>Jan", "Total"]


def test_staggered_columns_are_levels():
    codes = table("A|B|C|name\n1|||x\n|11||x\n||111|x\n|12||x\n2|||x", header_cols=3)
    assert rows(codes) == ["1", "1>11", "1>11>111", "1>12", "2"]


def test_indented_rows_fall_under_a_row_that_holds_data_too():
    fields = table("Field|n\nAll|9\n.Science|6\n..Physics|2\n.Arts|3\nUnknown|1")
    assert rows(fields) == ["All", "All>Science", "All>Science>Physics", "All>Arts", "Unknown"]


def test_group_rows_in_a_run_are_levels_and_a_single_one_replaces_the_innermost():
    survey = table("x|n\n#Men\n#Age\nyoung|1\n#Job\nnone|2\n#Women\n#Age\nyoung|3")
    assert [path for path in rows(survey) if path[-5:].islower() and path.count(">") == 2] == [
        "Men>Age>young",
        "Men>Job>none",
        "Women>Age>young",
    ]


def test_a_group_row_replaces_the_group_of_its_own_style():
    assert rows(table("x|n\n#*Men\n#Age\nyoung|1\n#*Women\nall|2"))[-1] == "Women>all"


def test_a_group_ends_where_the_indent_steps_back():
    trial = table("x|n\n#Sex\n.Male|1\n.Female|2\nAge|3")
    assert rows(trial) == ["Sex", "Sex>Male", "Sex>Female", "Age"]


def test_a_centred_group_label_keeps_rows_that_are_less_indented():
    assert rows(table("x|n\n#...AGE\nyoung|1\nold|2")) == ["AGE", "AGE>young", "AGE>old"]


def test_a_group_ends_at_a_row_that_looks_like_its_label():
    assert rows(table("x|n\n#*Sex\nMale|1\n*Total|3"))[-1] == "Total"
    assert rows(table("x|n\n#Sex, n (%)\nMale|1\nAge, mean (SD)|3"))[-1] == "Age, mean (SD)"


def test_a_row_with_only_a_p_value_heads_the_rows_that_it_tests():
    trial = table("x|A|B|P value\nSex|||0,4\nMale|1|2|\nFemale|3|4|\nAge|5|6|0,1")
    assert rows(trial) == ["Sex", "Sex>Male", "Sex>Female", "Age"]


def test_a_ragged_margin_does_not_nest_without_end():
    ragged = table("x|n\n" + "\n".join(f"{'.' * n}row{n}|1" for n in range(1500)))
    assert len(ragged.row_path(1500)) <= MAX_LEVELS + 2


LINES = st.tuples(
    st.sampled_from(["", "", "#"]), st.sampled_from(["", ".", "..", "*"]), st.integers(0, 2)
)


@given(st.lists(LINES, min_size=1, max_size=12), st.data())
def test_a_block_under_its_lineage_has_the_paths_of_the_whole_table(shapes, data):
    lines = [
        f"#{style}g{n}" if group else [f"{style}a{n}||1", f"|b{n}|1", f"{style}a{n}|b{n}|1"][form]
        for n, (group, style, form) in enumerate(shapes)
    ]
    whole = table("\n".join(["x|y|n", *lines]), header_cols=2)
    start = data.draw(st.sampled_from(whole.body_rows))
    above = {heading.row for heading in whole.row_headings[start].lineage()}
    kept = sorted({0, *above, *range(start, whole.grid.height)})
    groups = [place for place, row in enumerate(kept) if row in whole.group_rows]
    block = Table(whole.grid.select(kept), header_rows=1, header_cols=2, group_rows=groups)
    assert rows(block)[kept.index(start) - 1 :] == rows(whole)[start - 1 :]


def test_an_indented_year_is_no_part_of_the_year_above():
    series = table("|n\nWheat|9\n.2008|4\n..2009|5\n.2010|6")
    assert [series.row_path(row) for row in (3, 4)] == [("Wheat", "2009"), ("Wheat", "2010")]

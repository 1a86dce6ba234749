import pytest

FIRST = [["Drug", "n"], ["Iron", "61"]]


def page(*tables, top="td"):
    return "".join(
        f"<table><caption>{caption}</caption><tr><{top}>{f'<{top}>'.join(head)}"
        + "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
        + "</table>"
        for caption, (head, *rows) in tables
    )


@pytest.mark.parametrize(
    "captions",
    [
        ("Table 1. Arms", "Table 1 (continued)"),
        ("Table 1", "TABLE 1. Cont."),
        ("Arms.", "Arms. (Continued)"),
    ],
)
@pytest.mark.parametrize(
    ("second", "whole"),
    [
        ([["Drug", "n"], ["Zinc", "7"]], [*FIRST, ["Zinc", "7"]]),
        ([["Zinc", "7"]], [*FIRST, ["Zinc", "7"]]),
        ([["Drug", "mg"], ["Iron", "5"]], [["Drug", "n", "mg"], ["Iron", "61", "5"]]),
    ],
)
def test_a_continued_table_joins_the_one_that_it_names(read, captions, second, whole):
    text = page((captions[0], FIRST), ("Table 2. Doses", FIRST), (captions[1], second))
    joined, other = read("a.html", text)
    assert (joined.caption, joined.grid.rows, other.grid.rows) == (captions[0], whole, FIRST)
    assert len(joined.origin_rows) == len(whole)


@pytest.mark.parametrize(
    ("caption", "second"),
    [
        ("Table 1 (continued)", [["Site", "Year"], ["Hull", "2020"]]),
        ("Table 2. Patients whose treatment was continued", FIRST),
        ("Table 1. Arms", FIRST),
    ],
)
def test_a_table_with_another_header_or_name_stays_apart(read, caption, second):
    assert len(read("a.html", page(("Table 1. Arms", FIRST), (caption, second), top="th"))) == 2

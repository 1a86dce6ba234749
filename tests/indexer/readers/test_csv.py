import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch.errors import UnreadableError

ROWS = [
    ["Station", "Rain (mm)", "Remark"],
    ["Mühlbach", "812,4", "dry, warm; calm"],
    ["São Paulo", "1.020,7", 'said "£5 ± 1"'],
]


def written(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("separator", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")]
)
def test_a_file_reads_the_same_however_it_was_saved(read, encoding, separator, ending):
    (table,) = read("a.CSV", written(ROWS, separator, ending).encode(encoding))
    assert table.grid.rows == ROWS
    assert table.is_sheet


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "Город,Население"),
        ("cp932", "都市,さいたま"),
        ("cp1250", "Město,Počet obyvatel,Plzeň,České Budějovice"),
        ("mac_roman", "Größe,Fläche,München,Köln"),
        ("cp1252", "Größe,Fläche,München,Köln"),
        ("cp1252", "Cost (£),Mean ± SD,Dose (µg)"),
    ],
)
def test_an_undeclared_code_page_is_told_by_its_words(read, encoding, words):
    assert read("a.csv", f"{words}\n1,2\n".encode(encoding))[0].grid.rows[0] == words.split(",")


def test_titles_with_commas_and_empty_rows_keep_their_places(read):
    (table,) = read("a.csv", "Rain, by town\nWet, in mm\n\nTown;Rain\nAu;1,5\nOrt;2,5\n")
    assert table.grid.rows[0] == ["Rain, by town", ""]
    assert table.grid.rows[2:] == [["", ""], ["Town", "Rain"], ["Au", "1,5"], ["Ort", "2,5"]]


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ("Rain\n1,5\n2,25\n", ["2,25"]),
        ("id,tags\n1,a;b\n2,c;d\n", ["2", "c;d"]),
        ("sep=;\na;b\n1,5;2\n", ["1,5", "2"]),
        ('a, b\n1, "x, y"\n', ["1", "x, y"]),
        ('a,b\n="007",2\n', ["007", "2"]),
        ('a,b\n5" nail,2\n', ['5" nail', "2"]),
        ('a\tb\n"open\t1\nnext\t2\n', ["next", "2"]),
    ],
)
def test_what_programs_really_write(read, text, last_row):
    assert read("a.csv", text)[0].grid.rows[-1] == last_row


def test_leading_spaces_indent_a_row_label(read):
    (table,) = read("a.csv", "Item,n\nAll,3\n  Men,1\n")
    assert (table.grid.rows[2][0], table.grid.cell(2, 0).indent) == ("Men", 2)


def test_a_quote_that_swallows_rows_is_reported(read):
    with pytest.raises(UnreadableError, match='never closed in the line: 1,"open'):
        read("a.csv", 'a,b\n1,"open\n2,x\n')


words = st.text('abé12,;."| \n', max_size=6)


@settings(max_examples=150)
@given(st.lists(st.tuples(words, words, words), min_size=2, max_size=6), st.sampled_from(",;\t"))
def test_any_fully_quoted_rows_read_back(read, rows, separator):
    rows = [("Name", "Town", "Note"), *rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    expected = [[" ".join(field.split()) for field in row] for row in rows]
    assert read("a.csv", text.getvalue())[0].grid.rows == expected

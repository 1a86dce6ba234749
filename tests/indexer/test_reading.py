import logging
import os

import openpyxl
import pytest

from tabsearch import read_tables
from tabsearch.benchmark.samples import zipped
from tabsearch.errors import UsageError
from tabsearch.indexer.reading import read_named_table
from tabsearch.settings import Settings

CSV = "Town,Rain\nAu,1\nOrt,2\n"


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    for number, name in enumerate(["Rain", "2020", "Run #2"], 7):
        sheet = book.create_sheet(name)
        for row in [[f"Table {number}. Rain in some towns"], [], ["Town", "Rain", "Days"]]:
            sheet.append(row)
        for town in ("Au", "Ort", "Hull"):
            sheet.append([town, 1.5, 12])
    book.save(path := tmp_path / "a#1.xlsx")
    return path


@pytest.mark.parametrize(
    ("choice", "sheet"),
    [("2", "2020"), ("2020", "2020"), ("run #2", "Run #2"), ("TABLE 7", "Rain")],
)
def test_a_table_is_named_by_its_number_sheet_or_label(workbook, choice, sheet):
    assert read_named_table(f"{workbook}#{choice}", Settings()).context.sheet == sheet


def test_an_open_or_wrong_choice_lists_the_tables(workbook, caplog):
    with caplog.at_level(logging.INFO, "tabsearch"):
        assert read_named_table(str(workbook), Settings()).context.label == "Table 7"
    assert "#1 Rain, #2 2020, #3 Run #2" in caplog.text
    with pytest.raises(UsageError, match=r"no table '4'\. It has #1 Rain, #2 2020"):
        read_named_table(f"{workbook}#4", Settings())


@pytest.mark.parametrize(("sheet", "caption"), [("Table 3", "Table 3 Rain"), ("Table 1", "3 Rain")])
def test_a_bare_number_in_a_title_takes_its_word_from_the_sheet(tmp_path, sheet, caption):
    book = openpyxl.Workbook()
    book.active.title = sheet
    for row in [["3 Rain"], [], ["Town", "Rain", "Days"], ["Au", 1.5, 12], ["Ort", 2.5, 14]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_tables(tmp_path)[0].caption == caption


def test_a_table_in_an_archive_knows_its_member(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"data/b.csv": CSV}))
    assert [table.context.member for table in read_tables(tmp_path)] == ["data/b.csv"]


def test_odd_names_are_read_and_broken_links_each_get_one_line(cli, tmp_path):
    names = [os.fsdecode(b"bad\xff"), "new\nline", "\x1b[31mred", "l" * 240]
    for name in names:
        (tmp_path / f"{name}.csv").write_text(CSV)
        (tmp_path / f"{name}.xlsx").touch()
    for name, target in {"loop.csv": "loop.csv", "gone.csv": "nothing", "back": "."}.items():
        (tmp_path / name).symlink_to(target)
    done = cli("inspect", tmp_path, "--json")
    assert len({table["source"] for table in done.lines}) == len(names)
    assert done.stderr.replace(f"Skipped {tmp_path}/", "").splitlines() == [
        "\\u001b[31mred.xlsx: the file is empty",
        "back: a link back to a folder that holds it",
        "bad\\xff.xlsx: the file is empty",
        "gone.csv: a link to something that is missing",
        f"{'l' * 240}.xlsx: the file is empty",
        "loop.csv: a link that leads round in a circle",
        "new\\nline.xlsx: the file is empty",
    ]

import json

import pytest

from tabsearch.errors import UnreadableError, UnsupportedError
from tabsearch.table import Markup

HTML = "<table><tr><td>Drug</td><td>n</td></tr><tr><td>Iron</td><td>61</td></tr></table>"
WDC = {
    "relation": [["Lake", "Alder"], ["Depth", "12"]],
    "pageTitle": "Lakes",
    "url": "https://example.org/lakes",
    "hasHeader": True,
    "headerPosition": "FIRST_ROW",
}


def test_a_record_keeps_its_id_and_its_pages_context(read):
    html = f"<title>Trial</title><h2>Results</h2>{HTML}<p>Counts at entry.</p>"
    (table,) = read("a.jsonl", json.dumps({"id": "t1", "html": html}))
    assert (table.id, table.context.title, table.context.section) == ("t1", "Trial", "Results")
    assert table.notes == ["Counts at entry."]


@pytest.mark.parametrize(
    "html",
    [
        HTML.replace("<table>", '<table class="navbox">'),
        f"<table><tr><td>{HTML}</td></tr></table>",
        f"<table><tr><th>a</th></tr><tr><td>1</td></tr></table>{HTML}",
    ],
)
def test_a_record_always_gives_its_one_main_table(read, html):
    (table,) = read("a.jsonl", json.dumps({"id": 7, "html": html}))
    assert (table.id, table.grid.rows[1]) == ("7", ["Iron", "61"])


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"html": HTML}, 'no "id"'),
        ({"id": "a"}, 'no "html"'),
        ({"id": "a", "html": "x"}, "no table"),
    ],
)
def test_a_bad_record_says_what_it_lacks(read, record, cause):
    with pytest.raises(UnreadableError, match=cause):
        read("a.jsonl", json.dumps(record))


@pytest.mark.parametrize(
    "text", [json.dumps([WDC, WDC]), f"{json.dumps(WDC)}\n{json.dumps(WDC)}\n"]
)
def test_wdc_columns_become_rows(read, text):
    first, second = read("a.json", text)
    assert first.grid.rows == second.grid.rows == [["Lake", "Depth"], ["Alder", "12"]]
    assert first.grid.cell(0, 1).markup == Markup.THEAD
    assert (first.context.title, first.context.url) == ("Lakes", WDC["url"])


def test_a_cord19_article_gives_the_tables_that_have_cells(read):
    mention = {"ref_id": "TABREF0", "text": "(Table 1)"}
    article = {
        "paper_id": "PMC42",
        "metadata": {"title": "Iron"},
        "body_text": [{"section": "Results", "ref_spans": [mention]}],
        "ref_entries": {"FIGREF0": {"text": "A plot"}, "TABREF0": {"text": "Arms", "html": HTML}},
    }
    (table,) = read("a.json", json.dumps(article))
    assert (table.caption, table.grid.rows[1]) == ("Arms", ["Iron", "61"])
    context = table.context
    assert (context.section, context.label, context.pmcid) == ("Results", "Table 1", "PMC42")


def test_other_json_is_named_as_such(read):
    with pytest.raises(UnsupportedError, match="neither a CORD-19 article nor a WDC table"):
        read("package.json", '{"name": "x"}')


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"ref_entries": {"T": {"text": 1.5}}}, "ref_entries.T.text has the wrong type"),
        ({"ref_entries": {}, "body_text": ["a"]}, "body_text.0 has the wrong type"),
        ({"relation": [["a"], 7]}, "nor a WDC table"),
    ],
)
def test_json_of_another_shape_says_what_is_wrong(read, record, cause):
    with pytest.raises(UnreadableError, match=cause):
        read("a.json", json.dumps(record))

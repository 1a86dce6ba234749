import json
import lzma

import pytest

from tabsearch import read_tables
from tabsearch.errors import UsageError
from tabsearch.search.evaluation.folders import read_suites
from tabsearch.search.evaluation.slices import column_slice, table_slices
from tabsearch.table import Cell, Grid, Table


def write_queries(folder, *queries):
    (folder / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))


def test_each_kind_of_query_is_a_suite_with_its_own_metric(suite_folder):
    assert [(suite.name, suite.metric) for suite in read_suites(suite_folder)] == [
        ("suite-text", "mrr@20"),
        ("suite-table", "map@20"),
        ("suite-column", "map@20"),
    ]


def test_a_class_makes_its_other_members_relevant(suite_folder):
    topic = read_suites(suite_folder)[1].topics[0]
    assert (topic.own, set(topic.relevant)) == ("ae-colon", {"ae-lung", "ae-vaccine", "ae-kidney"})


def test_a_suite_says_how_it_is_scored_and_options_win(suite_folder, run_eval):
    (suite_folder / "suite.toml").write_text('metric = "ndcg@20"')
    results = run_eval("bm25", metric=["suite-text=Recall@10"], judged_only=["suite-table"])
    assert [(r["metric"], r["judged_only"]) for r in results.values()] == [
        ("recall@10", False),
        ("ndcg@20", True),
        ("ndcg@20", False),
    ]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_answers_as_a_spreadsheet_saves_them_read_like_clean_ones(suite_folder, encoding, end):
    clean = read_suites(suite_folder)[0].topics
    qrels = suite_folder / "qrels.tsv"
    text = "query\ttarget\tscore\n\n" + qrels.read_text()
    qrels.unlink()
    data = lzma.compress(text.replace("\n", end).encode(encoding))
    (suite_folder / "qrels.tsv.xz").write_bytes(data)
    assert read_suites(suite_folder)[0].topics == clean


def test_a_column_may_be_named_by_its_header(suite_folder):
    write_queries(suite_folder, {"id": 1, "table": "surv-heart", "column": "Significance"})
    ((topic,),) = (suite.topics for suite in read_suites(suite_folder))
    assert topic.own == "surv-heart#2"


def test_entities_are_matched_in_any_letter_case(suite_folder, run_eval):
    write_queries(suite_folder, {"id": 1, "kind": "entity", "text": "Upper Orrin"})
    (suite_folder / "labels.tsv").write_text("UPPER ORRIN\tplace\nLower Orrin\tplace\nRash\tevent")
    results = run_eval("bm25,column,tabsearch", judged_only=["suite"])
    assert [result["headline"] for result in results.values()] == [1, 1, 1]


def test_the_tables_may_be_a_folder_of_files(suite_folder, corpus, run_eval):
    (suite_folder / "tables.jsonl").unlink()
    tables = read_tables(corpus.rename(suite_folder / "tables"))
    (wanted,) = (table.id for table in tables if table.source.endswith("rainfall.csv"))
    write_queries(suite_folder, {"id": "q", "text": "rainfall at the harbour"})
    (suite_folder / "qrels.tsv").write_text(f"q\t{wanted}\t1")
    assert [result["headline"] for result in run_eval("tabsearch,bm25").values()] == [1, 1]


def test_a_sample_is_part_of_every_larger_one(suite_folder):
    suite = read_suites(suite_folder)[0]
    small, large = ({topic.id for topic in suite.sample(size).topics} for size in (2, 5))
    assert (len(small), len(large)) == (2, 5)
    assert small < large


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("queries.jsonl", None, "is not a suite"),
        ("queries.jsonl", "\n", "holds no query"),
        ("queries.jsonl", '{"id": "text-1", "table": "gone"}', "names the table gone"),
        ("queries.jsonl", '{"id": "text-1", "table": "ae-lung", "column": 9}', 'no column "9"'),
        ("qrels.tsv", None, "an answer for the query text-1, nor for 7 more"),
        ("qrels.tsv", "text-1,ae-colon,1", "line 1: expected query, target, grade"),
        ("qrels.tsv", "text-1\tae-colon\t0.5", "line 1: a grade is a whole number"),
        ("labels.tsv", "a\tone\na\ttwo", "line 2: a already has another class"),
        ("suite.toml", "judged = true", "suite.toml: judged"),
        ("suite.toml", "metric = map", "suite.toml: Invalid value"),
        ("tables.jsonl", '{"id": "a", "html": "<table><tr><td>x"}\n' * 2, "a is used twice"),
    ],
)
def test_a_faulty_suite_is_told_the_cause(suite_folder, run_eval, name, content, message):
    path = suite_folder / name
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(UsageError, match=message):
        run_eval("bm25")


def test_columns_and_tables_fall_into_the_papers_slices():
    header, row = ["Drug", "Dose", "Age", "Weight"], ["Oramab", "5 mg", "20–30", "70 ± 9"]
    flat = Table(Grid.from_rows([header, row]), header_rows=1, header_cols=1)
    deep = Table(Grid.from_rows([header, header, *[row] * 10]), header_rows=2, header_cols=1)
    nesting = Table(Grid.from_rows([header], [Cell(0, 0, "", nested=(flat,))]))
    kinds = [column_slice(flat, col).split()[0] for col in range(4)]
    assert kinds == ["textual", "numerical", "range", "range"]
    assert list(table_slices(flat)) == ["small tables", "relational tables", "mostly numbers"]
    assert list(table_slices(deep)) == ["large tables", "HMD with VMD", "mostly numbers"]
    assert list(table_slices(nesting)) == ["small tables", "nested tables"]

import json
import subprocess
import sys

import pytest

HOSTILE = "[bold]\x1b[2J\x9b31m\u202e<script>"


@pytest.fixture
def at(example_index):
    return ("--index", example_index.settings.index)


def test_index_names_what_it_skips_and_goes_on(cli, corpus, tmp_path):
    (corpus / "paper.tex").write_text("x")
    (corpus / "broken.xlsx").write_text("x")
    done = cli("index", corpus, cwd=tmp_path)
    assert done.stdout == ""
    assert "paper.tex: this kind of file is not supported" in done.stderr
    assert "broken.xlsx: " in done.stderr
    assert "Indexed 13 tables from 6 files" in done.stderr
    assert "6 files unchanged" in cli("index", corpus, "--strict", cwd=tmp_path, code=1).stderr
    cli("index", corpus / "broken.xlsx", cwd=tmp_path, code=1)
    cli("remove", corpus / "formulary.csv", cwd=tmp_path)
    env = {"TABSEARCH_INDEX": str(tmp_path / ".tabsearch")}
    assert cli("status", "--json", env=env).lines[0]["tables"] == 12


def test_a_hit_is_drawn_with_its_caption_source_evidence_and_rows(cli, at):
    text = cli("query", "median survival with bevacizumab", "-k", 1, *at).stdout
    for part in ("Efficacy by treatment", "colorectal-trial.html", "(months) = 20.3", "│ 20.3"):
        assert part in text


def test_hits_of_each_kind_are_drawn(cli, at, examples):
    example = ("--table", examples / "example.html")
    assert "Side effect ≈ " in cli("query", *example, *at).stdout
    assert "Toxicity  in  " in cli("query", *example, "--column", "Side effect", *at).stdout
    assert "Cetuximab" in cli("query", "--entity", "bevacizumab", *at).stdout


def test_a_batch_ranks_as_single_queries_do(cli, at, example_index, tmp_path):
    table = example_index.search("efficacy")[0].id
    queries = [
        {"id": "a", "kind": "text", "text": "survival"},
        {"id": "b", "kind": "column", "table": table, "column": 0},
        {"id": "c", "kind": "entity", "text": "Nausea"},
    ]
    (tmp_path / "q.jsonl").write_text("\n\n".join(map(json.dumps, queries)))
    lines = cli("query", "--batch", tmp_path / "q.jsonl", "-k", 5, *at).lines
    columns = example_index.search(table=table, column=0, k=5)
    entities = example_index.search(entity="Nausea", k=5)
    assert lines == [
        {"query": "a", "targets": [hit.id for hit in example_index.search("survival", k=5)]},
        {"query": "b", "targets": [f"{hit.id}#{hit.column}" for hit in columns]},
        {"query": "c", "targets": [hit.text.casefold() for hit in entities]},
    ]
    (tmp_path / "q.jsonl").write_text('{"id": "a", "text": "x"}\n{"text": "y"}')
    assert "line 2: id" in cli("query", "--batch", tmp_path / "q.jsonl", *at, code=2).stderr


def test_inspect_prints_grid_headers_origin_and_quantities(cli, examples):
    (table,) = cli("inspect", examples / "corpus/harbour-rainfall.csv", "--json").lines
    assert table["caption"] == "Monthly weather at an invented harbour"
    assert table["notes"] == ["Source: invented."]
    assert table["grid"][1] == ["January", "112,4", "3,1"]
    assert table["header_rows"] == 1
    assert table["origin"] == {"rows": [2, 3, 4, 5, 6], "columns": [0, 1, 2]}
    expected = {"row": 1, "col": 1, "value": 112.4, "spread": None, "unit_class": "length"}
    assert table["quantities"][0].items() >= expected.items()


def test_show_and_export_take_an_id_or_a_file(cli, at, example_index, examples):
    assert "FOLFIRI | 8.7" in cli("show", example_index.search("CAPOX")[0].id[:7], *at).stdout
    tidy = cli("export", f"{examples}/corpus/lung-trial.xml#2", "--format", "tidy").stdout
    assert sum("Pemetrexed" in line for line in tidy.splitlines()) == 3


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["query"], 2, "Give one of"),
        (["query", "--where", "age >"], 2, "Write it like"),
        (["query", "--table", "nowhere.html"], 1, "nowhere.html"),
    ],
)
def test_errors_have_a_message_and_an_exit_code(cli, at, arguments, code, message):
    assert message in cli(*arguments, *at, code=code).stderr


def test_users_text_is_never_an_escape_code_or_markup(cli, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/\x1b[2J.csv").write_text(f"Name,Size\n{HOSTILE},1\nother,2\n")
    (tmp_path / "data/\x1b[2J.bin").touch()
    commands = [("index", "data"), ("query", "bold"), ("query", "bold", "--json"), ("status",)]
    results = [cli(*command, cwd=tmp_path) for command in [*commands, ("inspect", "data")]]
    for done in results:
        assert not set(done.stdout + done.stderr) & set("\x1b\x9b\u202e")
    assert "[bold]" in results[1].stdout
    assert results[2].lines[0]["source"].endswith("\x1b[2J.csv")


def test_indexing_and_querying_import_no_heavy_library(tmp_path, examples):
    script = f"""
import sys, tabsearch
index = tabsearch.Index({str(tmp_path)!r})
index.add({str(examples / "corpus")!r})
assert index.search(table={str(examples / "example.html")!r})
heavy = {{"torch", "transformers", "sklearn", "pint", "pandas", "celery", "fastapi"}}
sys.exit(", ".join(heavy & set(sys.modules)) or None)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")

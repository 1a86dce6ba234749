import json
import sys
from xml.etree import ElementTree

import pytest

from tabsearch.errors import NotFoundError, TabsearchError, UsageError
from tabsearch.search.batch import read_queries

COMPOSITES = ["column", "colcomp", "row", "tblcomp1", "tblcomp2"]


def stored_runs(tmp_path):
    return {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/runs/*/*.jsonl")}


def test_the_command_prints_and_writes_its_report(cli, examples, tmp_path):
    done = cli("eval", examples / "suite", "--systems", "bm25,word2vec", "--slices", cwd=tmp_path)
    out = tmp_path / "tabsearch-eval"
    bm25, word2vec, *_ = json.loads((out / "results.json").read_text())
    for text in (done.stdout, (out / "results.md").read_text()):
        assert f"{bm25['headline']:.3f}" in text
        assert "range columns" in text
    low, high = bm25["intervals"]["mrr@20"]
    assert low < bm25["headline"] < high
    assert (bm25["p_value"], word2vec["compared_with"]) == (None, "bm25")
    assert 0 < word2vec["p_value"] <= 1
    assert "word2vec" in "".join(ElementTree.parse(out / "results.svg").getroot().itertext())


def test_tabsearch_is_scored_on_what_an_index_answers(run_eval, suite_folder, index, tmp_path):
    index.add(suite_folder / "tables.jsonl")
    queries = read_queries(suite_folder / "queries.jsonl", 1000)
    lines = [
        json.dumps({"query": name, "targets": index.targets(q)}) for name, q in queries.items()
    ]
    (tmp_path / "batch.jsonl").write_text("\n".join(lines))
    results = run_eval(f"tabsearch,tabbin,batch=run:{tmp_path}/batch.jsonl")
    for suite in ("suite-text", "suite-table", "suite-column"):
        assert results[suite, "batch"]["scores"] == results[suite, "tabsearch"]["scores"]
        assert results[suite, "tabbin"]["headline"] > 0.7
        assert results[suite, "tabsearch"]["tokens"] > 500


def test_each_composite_runs_on_its_kinds_and_pays_for_all_its_segments(run_eval):
    results = run_eval(",".join(COMPOSITES))
    done = {key: result for key, result in results.items() if result["status"] == "done"}
    assert [name for suite, name in done if suite == "suite-column"] == COMPOSITES[:2]
    tokens = [done["suite-table", name]["tokens"] for name in COMPOSITES[2:]]
    assert tokens == sorted(set(tokens))
    best = [("suite-text", "tblcomp2"), ("suite-table", "tblcomp2"), ("suite-column", "colcomp")]
    assert min(done[key]["headline"] for key in best) > 0.7


def test_a_text_encoder_finds_what_shares_no_word_and_keeps_to_its_limit(run_eval):
    results = run_eval("bm25,dense,hybrid,short=dense@8", sample=4)
    bm25, dense, hybrid, short = (r for (s, _), r in results.items() if s == "suite-table")
    assert min(dense["headline"], hybrid["headline"]) > bm25["headline"]
    assert hybrid["tokens"] == bm25["tokens"] + dense["tokens"]
    assert short["tokens"] == 16 * 8


def test_runs_are_reused_until_the_tables_change(run_eval, suite_folder, tmp_path):
    first, made = run_eval("bm25"), stored_runs(tmp_path)
    assert run_eval("bm25") == first
    assert stored_runs(tmp_path) == made
    tables = suite_folder / "tables.jsonl"
    tables.write_text(tables.read_text().replace("Fever", "Chills"))
    assert {r["status"] for r in run_eval("bm25", stored=True).values()} == {"not run"}


def test_a_sample_does_not_replace_the_whole_run(run_eval):
    whole = run_eval("bm25")
    assert run_eval("bm25", sample=2)["suite-text", "bm25"]["queries"] == 2
    assert run_eval("bm25", stored=True) == whole


@pytest.mark.parametrize("kept", [lambda data: data[:50], lambda data: data.split(b"\n")[0]])
def test_a_run_that_was_cut_short_is_made_again(run_eval, tmp_path, kept):
    first = run_eval("bm25")["suite-text", "bm25"]
    for path in stored_runs(tmp_path):
        path.write_bytes(kept(path.read_bytes()))
    assert run_eval("bm25")["suite-text", "bm25"]["scores"] == first["scores"]


def test_fresh_makes_every_run_again(run_eval, tmp_path):
    run_eval("bm25")
    made = stored_runs(tmp_path)
    run_eval("bm25", fresh=True)
    assert all(time > made[path] for path, time in stored_runs(tmp_path).items())


def test_a_trec_run_is_ordered_by_score_and_its_gaps_are_counted(run_eval, suite_folder, tmp_path):
    queries = suite_folder / "queries.jsonl"
    queries.write_text("\n".join(queries.read_text().splitlines()[:2]))
    (tmp_path / "suite.trec").write_text("text-1 Q0 ae-colon 1 0.2 x\ntext-1 Q0 no such 2 0.9 x")
    result = run_eval(f"$tuta$=run:{tmp_path}/{{suite}}.trec")["suite", "$tuta$"]
    assert (result["headline"], result["cpu_seconds"]) == (0.25, None)
    assert result["counts"] == {"queries without an answer": 1, "unknown targets": 1}
    assert "$tuta$" in (tmp_path / "out" / "results.svg").read_text()


@pytest.mark.parametrize(
    ("systems", "options", "message"),
    [
        ("tuta", {}, '"tuta" is not a system'),
        ("bm25@5", {}, "is not a system"),
        ("bm25,bm25", {}, "named twice"),
        (",", {}, "at least one"),
        ("llm", {}, "No LLM is set"),
        ("run:nowhere", {}, "no run file"),
        ("bm25", {"metric": ["f1"]}, "not a metric"),
        ("bm25", {"judged_only": ["other"]}, 'No suite is named "other"'),
    ],
)
def test_a_wrong_request_is_told_the_cause(run_eval, systems, options, message):
    with pytest.raises((UsageError, NotFoundError), match=message):
        run_eval(systems, **options)


def test_a_missing_library_names_its_extra(run_eval, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(TabsearchError, match=r"needs gensim: run `pip install .\.\[eval\]"):
        run_eval("word2vec")

import json
import re
from collections import Counter

import pytest

from tabsearch.errors import TabsearchError, UsageError
from tabsearch.search.evaluation.folders import read_suites
from tabsearch.search.evaluation.harness import estimate_calls, evaluate
from tabsearch.search.evaluation.runs import RunFolder
from tabsearch.search.evaluation.systems.llm_ranker import read_ranking
from tabsearch.search.evaluation.systems.names import SystemFactory
from tabsearch.search.llm.chat import Reply


@pytest.fixture
def suite(examples):
    return read_suites(examples / "suite")[1]


@pytest.fixture
def run(suite, tmp_path):
    def run(name, **options):
        systems = SystemFactory(tmp_path / "replies", **options).labelled([name])
        return evaluate(suite, systems, RunFolder(tmp_path))[0]

    return run


def candidates(prompt):
    return {int(n): json.loads(text) for n, text in re.findall(r"^(\d+)\. (.*)", prompt, re.M)}


def test_an_llm_alone_is_scored_on_what_it_chooses(endpoint, run):
    def choose_the_weather(request):
        shown = candidates(request.prompt).items()
        request.reply(str([n for n, text in shown if re.search("Rain|Precipitation", text)]))

    endpoint.script = [choose_the_weather]
    result = run("llm")
    assert result.headline == 1 / 8  # One query is about the weather.
    assert (result.tokens, result.counts["candidates shown"]) == (800, 8 * 15)


def test_rag_shows_the_retrievers_best_in_another_order(endpoint, run, tmp_path):
    endpoint.script = ["[1, 2, 3, 4]"]
    assert run("rag:bm25", candidates=4).counts["replies in the order shown"] == 8
    bm25, rag = (
        [json.loads(line)["targets"] for line in path.read_text().splitlines()]
        for path in sorted(tmp_path.glob("suite-table/*.jsonl"))
    )
    best = [ranking[1:5] for ranking in bm25]  # After the query itself.
    assert list(map(set, rag)) == list(map(set, best))
    assert rag != best


def test_a_malformed_reply_scores_nothing(endpoint, run):
    endpoint.script = ["They all look alike to me."]
    result = run("rag:bm25")
    assert (result.headline, result.counts["malformed replies"]) == (0, 8)


def test_a_cut_off_reply_is_counted(endpoint, run):
    endpoint.script = [lambda request: request.reply("[2, 99, 1", "length")]
    counts = run("llm").counts
    assert (counts["cut-off replies"], counts["invented ids"]) == (8, 8)


def test_the_context_limits_the_candidates(endpoint, run, monkeypatch):
    monkeypatch.setenv("TABSEARCH_LLM_CONTEXT", "700")
    assert 8 <= run("llm").counts["candidates shown"] < 8 * 6
    monkeypatch.setenv("TABSEARCH_LLM_CONTEXT", "200")
    with pytest.raises(UsageError, match="no candidate"):
        run("llm")


def test_a_run_stops_at_the_cap_and_resumes_as_estimated(endpoint, run, suite, tmp_path):
    def estimate():
        systems = SystemFactory(tmp_path / "replies").labelled(["bm25", "llm"])
        ((_, _, found),) = estimate_calls([suite], systems, RunFolder(tmp_path))
        return found

    whole = estimate()
    assert (whole.calls, whole.reply_tokens, endpoint.requests) == (8, 800, [])
    with pytest.raises(TabsearchError, match="cap of 5 LLM calls"):
        run("llm", max_calls=5)
    assert (len(endpoint.requests), estimate().calls) == (5, 3)
    assert 0 < estimate().prompt_tokens < whole.prompt_tokens
    assert run("llm", max_calls=5).counts["replies"] == len(endpoint.requests) == 8


def test_another_model_does_not_get_the_stored_replies(endpoint, run, monkeypatch):
    run("llm")
    monkeypatch.setenv("TABSEARCH_LLM_MODEL", "another")
    run("llm")
    assert len(endpoint.requests) == 16


@pytest.mark.parametrize(
    ("text", "is_cut_off", "ranking", "faults"),
    [
        ("[3, 1]", False, [3, 1], {}),
        ('Unlike [2], these fit:\n```json\n["3",\n "1"]\n```', False, [3, 1], {}),
        ("<think>[5, 6, 7]</think> 3, 1.", False, [3, 1], {}),
        ("[]", False, [], {}),
        ("[3, 0, 3, 13, -1, 1]", False, [3, 1], {"invented ids": 3, "repeated ids": 1}),
        (f"[{'9' * 5000}]", False, [], {"invented ids": 1}),
        ("[3, 1", True, [3], {"cut-off replies": 1}),
        ("[3, 1] since", True, [3, 1], {"cut-off replies": 1}),
        ("The mean is 3 in 2 arms [1.5]", False, [], {"malformed replies": 1}),
        ("", False, [], {"malformed replies": 1}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_reply_is_read_and_its_faults_counted(text, is_cut_off, ranking, faults):
    counts = Counter()
    assert read_ranking(Reply(text, is_cut_off, 0), 12, counts) == ranking
    assert +counts == faults

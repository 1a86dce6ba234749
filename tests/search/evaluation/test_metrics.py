import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabsearch.search.evaluation.metrics import confidence_interval, paired_p_value, query_scores
from tabsearch.search.evaluation.suite import Scoring, Suite, Topic
from tabsearch.search.query import Query


def scores_of(grades, ranking, judged_only=False):
    topic = Topic("q", Query(table="own"), grades=grades)
    suite = Suite("suite", Path(), [topic], Scoring(judged_only=judged_only))
    return {name: each[0] for name, each in query_scores(suite, {"q": ranking}).items()}


def test_a_worked_example():
    assert scores_of({"a": 2, "b": 1, "c": 1}, ["x", "b", "y", "a"]) == pytest.approx(
        {
            "map@20": (1 / 2 + 2 / 4) / 3,
            "mrr@20": 1 / 2,
            "ndcg@20": (1 / math.log2(3) + 2 / math.log2(5)) / (2 + 1 / math.log2(3) + 1 / 2),
            "recall@10": 2 / 3,
        }
    )


@given(st.integers(1, 60))
def test_a_perfect_ranking_scores_one_however_many_targets_are_relevant(count):
    targets = [f"target {n}" for n in range(count)]
    scores = scores_of(dict.fromkeys(targets, 1), targets)
    assert [scores[name] for name in ("map@20", "mrr@20", "ndcg@20")] == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(("rank", "expected"), [(20, 1 / 20), (21, 0)])
def test_ranks_past_twenty_earn_nothing(rank, expected):
    assert scores_of({"a": 1}, [*map(str, range(rank - 1)), "a"])["mrr@20"] == expected


def test_the_query_and_repeats_take_no_place():
    assert scores_of({"own": 1, "a": 1}, ["own", "x", "x", "a"])["map@20"] == 1 / 2


def test_judged_only_drops_the_unjudged_but_not_the_wrong():
    grades, ranking = {"a": 1, "wrong": 0}, ["unjudged", "wrong", "a"]
    assert scores_of(grades, ranking)["mrr@20"] == pytest.approx(1 / 3)
    assert scores_of(grades, ranking, judged_only=True)["mrr@20"] == 1 / 2


@pytest.mark.parametrize(("grades", "ranking"), [({"a": 1}, []), ({"a": 0}, ["a"])])
def test_a_query_with_nothing_found_or_to_find_scores_zero(grades, ranking):
    assert set(scores_of(grades, ranking).values()) == {0}


def test_an_interval_is_about_two_standard_errors_each_way_and_repeatable():
    scores = np.tile([0.0, 1.0], 200)
    assert confidence_interval(scores) == pytest.approx((0.451, 0.549), abs=0.005)
    assert confidence_interval(scores) == confidence_interval(scores)
    assert confidence_interval(np.array([0.3])) == (0.3, 0.3)


def test_the_test_is_paired():
    scores = np.linspace(0, 0.9, 30)
    assert paired_p_value(scores + np.tile([0.01, 0.02], 15), scores) < 0.001
    assert paired_p_value(scores[::-1], scores) == pytest.approx(1)
    assert paired_p_value(scores, scores) == 1
    assert paired_p_value(scores[:1] + 0.1, scores[:1]) is None

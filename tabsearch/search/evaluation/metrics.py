"""Scores for each query, from trec_eval, and the statistics over them."""

from itertools import islice

import numpy as np
import pytrec_eval
from scipy import stats

from tabsearch.search.evaluation.runs import Rankings
from tabsearch.search.evaluation.suite import DEPTH, Metric, Suite

_CUT = 20
_TREC_NAMES: dict[Metric, str] = {
    "map@20": "map_cut_20",
    "mrr@20": "recip_rank",
    "ndcg@20": "ndcg_cut_20",
    "recall@10": "recall_10",
}
_RESAMPLES = 2000


def query_scores(suite: Suite, rankings: Rankings) -> dict[Metric, np.ndarray]:
    """In the order of the topics. A query with no answer, or no relevant target, scores 0."""
    qrels, run = {}, {}
    for place, topic in enumerate(suite.topics):
        best = list(islice(suite.eligible(topic, rankings.get(topic.id, [])[:DEPTH]), _CUT))
        if best and (relevant := topic.relevant):
            qrels[str(place)] = relevant
            run[str(place)] = {target: float(-rank) for rank, target in enumerate(best)}
    scores = {metric: np.zeros(len(suite.topics)) for metric in _TREC_NAMES}
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, set(_TREC_NAMES.values()))
    for key, values in evaluator.evaluate(run).items():
        for metric, name in _TREC_NAMES.items():
            scores[metric][int(key)] = values[name]
        # trec_eval divides by all relevant targets, so that a perfect top 20 may score far below 1.
        scores["map@20"][int(key)] *= max(len(qrels[key]) / _CUT, 1)
    return scores


def confidence_interval(scores: np.ndarray) -> tuple[float, float]:
    """95% for the mean, by resampling the queries."""
    if np.ptp(scores) == 0:
        return float(scores[0]), float(scores[0])
    result = stats.bootstrap((scores,), np.mean, n_resamples=_RESAMPLES, method="percentile", rng=0)
    return float(result.confidence_interval.low), float(result.confidence_interval.high)


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float | None:
    """Of a two-sided t-test. None if the difference is the same, and not 0, on every query."""
    differences = first - second
    if np.allclose(differences, differences[0]):
        return 1.0 if np.isclose(differences[0], 0) else None
    return float(stats.ttest_rel(first, second).pvalue)

"""Fits the text ranker: the weights of a linear score, by a softmax over each text's candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tabsearch.indexer.stores import View
from tabsearch.search.by_text import TextSearch
from tabsearch.search.engine import MIN_DEPTH
from tabsearch.search.query import Query
from tabsearch.search.scope import Scope
from tabsearch.search.searcher import Features
from tabsearch.store.records import split_key

_RIDGE = 1e-4
_NEWTON_STEPS = 12


class Contest(NamedTuple):
    features: Features
    winner: int


def contest(view: View, text: str, table_id: str) -> Contest | None:
    """None if the table is not among the text's candidates, which teaches the ranker nothing."""
    blocks, features, _ = TextSearch(view, Scope(view, Query(text)), text).candidates(MIN_DEPTH)
    wanted = {entry.key for entry in view.catalog.find(table_id, 1) if entry.id == table_id}
    winners = [place for place, key in enumerate(blocks) if split_key(key)[0] in wanted]
    return (
        Contest(features, max(winners, key=features["bm25_of_best"].__getitem__))
        if winners
        else None
    )


def fit(examples: Sequence[Contest]) -> dict[str, float]:
    """Weights that add up to 1, so that scores lie between about 0 and 1."""
    names = list(examples[0].features)
    matrices = [np.column_stack([each.features[name] for name in names]) for each in examples]
    weights = np.zeros(len(names))
    for _ in range(_NEWTON_STEPS):
        gradient, hessian = _RIDGE * weights, _RIDGE * np.eye(len(names))
        for matrix, example in zip(matrices, examples, strict=True):
            scores = matrix @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = matrix - chances @ matrix
            gradient -= centred[example.winner] / len(examples)
            hessian += (centred.T * chances) @ centred / len(examples)
        weights -= 0.5 * np.linalg.solve(hessian, gradient)  # Full steps overshoot from zero.
    return dict(zip(names, (weights / abs(weights.sum())).round(4).tolist(), strict=True))

"""Runs systems on suites, and scores them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from tabsearch.search.evaluation.bench import Bench, System
from tabsearch.search.evaluation.metrics import confidence_interval, paired_p_value, query_scores
from tabsearch.search.evaluation.runs import Run, RunFolder
from tabsearch.search.evaluation.slices import slice_members
from tabsearch.search.evaluation.suite import Kind, Metric, Suite
from tabsearch.search.evaluation.systems.llm_ranker import Estimate, LlmRanker

Reuse = Literal["stored", "never", "only"]


@dataclass(slots=True)
class SliceScore:
    queries: int
    headline: float


@dataclass(slots=True)
class Result:
    """One system on one suite. Only a result that is `done` has figures."""

    suite: str
    system: str
    kind: Kind
    queries: int
    metric: Metric
    judged_only: bool
    status: Literal["done", "not run", "not applicable"]
    headline: float | None = None
    scores: dict[Metric, float] = field(default_factory=dict)
    intervals: dict[Metric, tuple[float, float]] = field(default_factory=dict)
    compared_with: str | None = None
    p_value: float | None = None
    cpu_seconds: float | None = None
    tokens: int | None = None
    counts: dict[str, int] = field(default_factory=dict)
    slices: dict[str, SliceScore] = field(default_factory=dict)


def evaluate(
    suite: Suite,
    systems: Mapping[str, System],
    runs: RunFolder,
    reuse: Reuse = "stored",
    with_slices: bool = False,
) -> list[Result]:
    """Each system is tested against the first that has a result."""
    results, metric = [], suite.metric
    reference: tuple[str, np.ndarray] | None = None
    with Bench(suite, runs, is_fresh=reuse == "never") as bench:
        members = slice_members(suite, bench.tables) if with_slices else {}
        for label, system in systems.items():
            facts = (suite.kind, len(suite.topics), metric, suite.scoring.judged_only)
            result = Result(suite.name, label, *facts, status="not applicable")
            results.append(result)
            if suite.kind not in system.kinds:
                continue
            run = bench.stored(system) if reuse == "only" else bench.run(system)
            result.status = "done" if run else "not run"
            if run is None:
                continue
            scores = query_scores(suite, run.rankings)
            _fill(result, run, scores, members)
            if reference:
                result.compared_with, first_scores = reference
                result.p_value = paired_p_value(scores[metric], first_scores)
            else:
                reference = (label, scores[metric])
    return results


def _fill(
    result: Result, run: Run, scores: Mapping[Metric, np.ndarray], slices: Mapping[str, list[int]]
) -> None:
    result.scores = {name: float(each.mean()) for name, each in scores.items()}
    result.intervals = {name: confidence_interval(each) for name, each in scores.items()}
    result.headline, result.counts = result.scores[result.metric], run.counts
    result.slices = {
        name: SliceScore(len(places), float(scores[result.metric][places].mean()))
        for name, places in slices.items()
    }
    if run.cost:
        result.cpu_seconds, result.tokens = run.cost.cpu_seconds, run.cost.tokens


def estimate_calls(
    suites: Sequence[Suite], systems: Mapping[str, System], runs: RunFolder
) -> Iterator[tuple[str, str, Estimate]]:
    """What each suite and LLM system would cost. The retrievers run, but no LLM does."""
    for suite in suites:
        with Bench(suite, runs) as bench:
            for label, system in systems.items():
                if isinstance(system, LlmRanker) and suite.kind in system.kinds:
                    yield suite.name, label, system.estimate(bench)

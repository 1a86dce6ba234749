"""Results as tables of text, for a terminal or for Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from statistics import mean

from tabsearch.search.evaluation.harness import Result
from tabsearch.search.evaluation.suite import METRICS
from tabsearch.table import Grid, Table
from tabsearch.table.export import to_markdown

_SIGNIFICANT = 0.05
_GAPS = {"not run": "not run", "not applicable": "–"}


def _table(caption: str, rows: list[list[str]], notes: Sequence[str] = ()) -> Table:
    return Table(Grid.from_rows(rows), caption, list(notes), header_rows=1)


def by_suite(results: Sequence[Result]) -> Iterator[list[Result]]:
    return (list(group) for _, group in groupby(results, lambda result: result.suite))


def suite_tables(results: Sequence[Result]) -> Iterator[Table]:
    """Of one suite: every metric, and then the slices if there are any."""
    first, metric = results[0], results[0].metric.upper()
    done = [result for result in results if result.status == "done"]
    rows = [["System", *map(str.upper, METRICS), f"95% CI of {metric}", "p", "CPU s", "Tokens"]]
    rows += [_details(result) for result in results if result.status != "not applicable"]
    notes = [f"p: paired t-test of {metric} against {done[0].system}."] if done[1:] else []
    notes += [
        f"{result.system}: " + ", ".join(f"{name} {n:,}" for name, n in result.counts.items())
        for result in done
        if result.counts
    ]
    if others := [result.system for result in results if result.status == "not applicable"]:
        notes.append(f"Not for {first.kind} queries: {', '.join(others)}.")
    scope = ", judged targets only" if first.judged_only else ""
    yield _table(f"{first.suite} ({first.kind} queries: {first.queries:,}{scope})", rows, notes)
    if done and done[0].slices:
        rows = [
            [name, str(each.queries), *(f"{r.slices[name].headline:.3f}" for r in done)]
            for name, each in done[0].slices.items()
        ]
        header = ["Slice", "Queries", *(result.system for result in done)]
        yield _table(f"{first.suite}: {metric} by slice", [header, *rows])


def _details(result: Result) -> list[str]:
    if result.status != "done":
        return [result.system, _GAPS[result.status]]
    low, high = result.intervals[result.metric]
    p_value = result.p_value
    return [
        result.system,
        *(f"{result.scores[metric]:.3f}" for metric in METRICS),
        f"{low:.3f}–{high:.3f}",
        "" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}",
        "" if result.cpu_seconds is None else f"{result.cpu_seconds:,.1f}",
        "" if result.tokens is None else f"{result.tokens:,}",
    ]


def summary_table(results: Sequence[Result]) -> Table:
    """Each system's headline on each suite, its mean for each kind of query, and its cost."""
    suites = list(by_suite(results))
    rows = [["Suite", "Metric", *(result.system for result in suites[0])]]
    rows += [[each[0].suite, each[0].metric.upper(), *map(_headline, each)] for each in suites]
    for kind in dict.fromkeys(result.kind for result in results):
        family = [each for each in suites if each[0].kind == kind]
        if len(family) > 1:
            rows.append([f"Mean of {kind} suites", "", *map(_mean, zip(*family, strict=True))])
    rows += _cost_rows(zip(*suites, strict=True))
    note = (
        f"† Not significantly different from the first figure in its row (paired t-test, "
        f"p ≥ {_SIGNIFICANT}). – The system is not for this kind of query."
    )
    return _table("", rows, [note])


def _cost_rows(by_system: Iterable[Sequence[Result]]) -> list[list[str]]:
    timed = [[result for result in each if result.tokens is not None] for each in by_system]
    totals: dict[str, list[float]] = {
        "Suites timed": [len(each) for each in timed],
        "CPU s": [sum(result.cpu_seconds or 0 for result in each) for each in timed],
        "Tokens, thousands": [sum(result.tokens or 0 for result in each) / 1000 for each in timed],
    }
    return [[name, "", *(f"{total:,.0f}" for total in row)] for name, row in totals.items()]


def _headline(result: Result) -> str:
    if result.headline is None:
        return _GAPS[result.status]
    return f"{result.headline:.3f}{'†' * ((result.p_value or 0) >= _SIGNIFICANT)}"


def _mean(results: Sequence[Result]) -> str:
    """A mean over only some of the suites would compare with no other."""
    headlines = [result.headline for result in results if result.headline is not None]
    return f"{mean(headlines):.3f}" if len(headlines) == len(results) else ""


def markdown(results: Sequence[Result]) -> str:
    details = (table for each in by_suite(results) for table in suite_tables(each))
    return "\n".join(map(to_markdown, [summary_table(results), *details]))

"""`tabsearch eval`."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tabsearch.cli.options import AsJson
from tabsearch.cli.terminal import console, plain, print_json, say
from tabsearch.errors import UsageError
from tabsearch.extras import require

if TYPE_CHECKING:
    from tabsearch.search.evaluation.harness import Result
    from tabsearch.search.evaluation.suite import Suite
    from tabsearch.table import Table

_SYSTEMS_HELP = (
    "With commas between: tabsearch, tabbin, column, colcomp, row, tblcomp1, tblcomp2, bm25, "
    "word2vec, dense[:MODEL], hybrid[:MODEL], bert[:MODEL], run:FILE, llm, rag:RETRIEVER. "
    "The others are tested against the first."
)


def evaluate(
    folders: Annotated[list[Path], typer.Argument(metavar="SUITE...", help="Suite folders.")],
    systems: Annotated[str, typer.Option(metavar="NAMES", help=_SYSTEMS_HELP)] = "tabsearch,bm25",
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Keeps the runs, the LLM's replies and the report.")
    ] = Path("tabsearch-eval"),
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="[SUITE=]METRIC", help="map@20, mrr@20, ndcg@20 or recall@10."),
    ] = None,
    judged_only: Annotated[
        list[str] | None,
        typer.Option(metavar="SUITE", help="Drop this suite's unjudged targets. Repeatable."),
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Use this many queries.")] = None,
    slices: Annotated[bool, typer.Option("--slices", help="Also score groups of queries.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Make stored runs again.")] = False,
    stored: Annotated[bool, typer.Option("--stored", help="Report stored runs only.")] = False,
    bfloat16: Annotated[bool, typer.Option("--bfloat16", help="For dense, hybrid, bert.")] = False,
    candidates: Annotated[int, typer.Option(min=1, help="How many RAG gives the LLM.")] = 30,
    max_calls: Annotated[int, typer.Option(min=0, help="Stop after this many LLM calls.")] = 200,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Print the LLM calls and tokens, and make none.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare tabsearch with other systems on labelled suites."""
    require("eval", "pytrec_eval", "scipy", "matplotlib")
    if fresh and stored:
        raise UsageError("Give --fresh or --stored, not both.")
    suites = _read_suites(folders, metric or [], judged_only or [])
    suites = [suite.sample(sample) for suite in suites] if sample else suites

    from tabsearch.search.evaluation import harness, report
    from tabsearch.search.evaluation.runs import RunFolder
    from tabsearch.search.evaluation.systems.names import SystemFactory

    factory = SystemFactory(out / "replies", bfloat16, candidates, max_calls)
    chosen, runs = factory.labelled(systems.split(",")), RunFolder(out / "runs")
    out.mkdir(parents=True, exist_ok=True)
    if estimate:
        for name, label, calls in harness.estimate_calls(suites, chosen, runs):
            if as_json:
                print_json({"suite": name, "system": label, **asdict(calls)})
            else:
                console().print(plain(f"{name}, {label}: {calls}"))
        return
    reuse: harness.Reuse = "never" if fresh else "only" if stored else "stored"
    results: list[Result] = []
    for suite in suites:
        found = harness.evaluate(suite, chosen, runs, reuse, slices)
        results += found
        if as_json:
            for result in found:
                print_json(result)
        else:
            for table in report.suite_tables(found):
                _draw(table)
    if len(suites) > 1 and not as_json:
        _draw(report.summary_table(results))
    _save(results, out)


def _read_suites(folders: list[Path], metrics: list[str], judged_only: list[str]) -> list[Suite]:
    """The options win over each suite's own suite.toml."""
    from tabsearch.search.evaluation.folders import read_suites
    from tabsearch.search.evaluation.suite import METRICS

    suites: dict[str, Suite] = {}
    for suite in (each for folder in folders for each in read_suites(folder)):
        if suites.setdefault(suite.name, suite) is not suite:
            raise UsageError(f"Two suites are named {suite.name}.")

    def change(name: str, **scoring: object) -> None:
        if name not in suites:
            raise UsageError(f'No suite is named "{name}". These are: {", ".join(suites)}.')
        suites[name] = replace(
            suites[name], scoring=suites[name].scoring.model_copy(update=scoring)
        )

    for name, _, metric in sorted(each.rpartition("=") for each in metrics):
        if metric.lower() not in METRICS:
            raise UsageError(f'"{metric}" is not a metric. Choose from {", ".join(METRICS)}.')
        for each in [name] if name else list(suites):
            change(each, metric=metric.lower())
    for name in judged_only:
        change(name, judged_only=True)
    return list(suites.values())


def _draw(table: Table) -> None:
    from rich import box
    from rich.table import Table as Drawing

    header, *rows = table.grid.rows
    drawing = Drawing(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for col, name in enumerate(header):
        drawing.add_column(plain(name), justify="right" if col else "left", overflow="fold")
    for row in rows:
        drawing.add_row(*map(plain, row))
    notes = [plain(note, "dim") for note in table.notes]
    for part in (plain(table.caption or "All suites", "bold"), drawing, *notes, ""):
        console().print(part)


def _save(results: list[Result], out: Path) -> None:
    import orjson

    from tabsearch.search.evaluation.chart import draw_chart
    from tabsearch.search.evaluation.report import markdown

    (out / "results.json").write_bytes(orjson.dumps(results, option=orjson.OPT_INDENT_2))
    (out / "results.md").write_text(markdown(results), "utf-8")
    draw_chart(results, out / "results.svg")
    say(f"Wrote results.json, results.md and results.svg in {out}", "dim")

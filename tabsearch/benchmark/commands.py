"""The other commands and the readers, each on a small and a large input."""

from collections.abc import Sequence
from pathlib import Path

from tabsearch.benchmark.measuring import Figure, Figures, peak_memory, run, timed
from tabsearch.benchmark.samples import WRITERS, write_sample
from tabsearch.benchmark.scale import Sample

_COLD_RUNS = 5
_MOST_PRINTED_ROWS = 10_000  # 200 pages
_TEXT = "adverse events by treatment arm"


def time_cold_starts(samples: Sequence[Sample], folder: Path) -> Figures:
    example = _sample_file(folder, ".html", 10)
    yield timed("--help", "--help", repeats=_COLD_RUNS)
    for sample in samples:
        for name, asked in (("text", [_TEXT]), ("--table", ["--table", str(example)])):
            name = f"cold {name} query at {sample}"
            yield timed(name, "query", *asked, *sample.at, repeats=_COLD_RUNS)


def time_index_commands(sample: Sample) -> Figures:
    """It leaves the index empty."""
    yield timed(f"status of {sample}", "status", *sample.at)
    for kind in ("tables", "columns", "entities"):
        yield timed(f"cluster {kind} of {sample}", "cluster", kind, "--json", *sample.at)
    yield timed(f"reindex {sample}", "reindex", *sample.at)
    yield timed(f"remove all {sample}", "remove", sample.corpus, *sample.at)


def time_table_commands(folder: Path, rows: int) -> Figures:
    file, size = _sample_file(folder, ".csv", rows), f"{rows:,} rows"
    seconds, peak_bytes = run("index", file, "--index", folder / f"index-of-{rows}-rows")
    yield Figure(f"index {size}", seconds, "s")
    yield from peak_memory(f"index {size}", peak_bytes)
    yield timed(f"inspect --json {size}", "inspect", file, "--json")
    for form in ("csv", "tidy"):
        yield timed(f"export {size} as {form}", "export", file, "--format", form)
    shorter = _sample_file(folder, ".csv", rows // 10)
    yield timed(f"match {rows // 10:,} rows with as many", "match", shorter, shorter, "--json")


def time_readers(folder: Path, rows: int) -> Figures:
    """`inspect` reads and classifies the whole file, and draws only its first rows."""
    for suffix in WRITERS:
        height = min(rows, _MOST_PRINTED_ROWS) if suffix in (".docx", ".pdf") else rows
        yield timed(
            f"read {height:,} rows of {suffix}", "inspect", _sample_file(folder, suffix, height)
        )


def _sample_file(folder: Path, suffix: str, rows: int) -> Path:
    path = folder / f"{rows}-rows{suffix}"
    write_sample(path, rows)
    return path

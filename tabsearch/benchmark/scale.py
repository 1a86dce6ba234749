"""Making a large index, and keeping it up to date."""

from collections.abc import Sequence
from pathlib import Path

from tabsearch.benchmark.corpus import TABLES_IN_A_FILE, varied, write_files
from tabsearch.benchmark.measuring import Figure, Figures, disk_bytes, peak_memory, run, timed


class Sample:
    """A corpus of some size, and its index."""

    def __init__(self, folder: Path, tables: int) -> None:
        self.tables = tables
        self.corpus, self.index = folder / f"corpus{tables}", folder / f"index{tables}"
        self.at = ("--index", self.index)

    def __str__(self) -> str:
        return f"{self.tables:,} tables"

    def build(self, originals: Sequence[str]) -> Figures:
        write_files(self.corpus, varied(originals), self.tables)
        seconds, peak_bytes = run("index", self.corpus, *self.at)
        yield Figure(f"index {self}", self.tables / seconds, "tables/s")
        yield from peak_memory(f"index {self}", peak_bytes)
        yield Figure(f"index {self}, on disk", disk_bytes(self.index) / self.tables, "bytes/table")

    def update(self, originals: Sequence[str]) -> Figures:
        files = len(list(self.corpus.iterdir()))
        yield timed(f"index {files:,} unchanged files", "index", self.corpus, *self.at, repeats=3)
        extra = self.corpus.with_name(f"extra{self.tables}")
        write_files(extra, varied(originals, seed=1), TABLES_IN_A_FILE)
        yield timed(f"index one more file into {self}", "index", extra, *self.at)
        yield timed(f"remove one file from {self}", "remove", extra, *self.at)

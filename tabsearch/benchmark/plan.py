"""Every measurement, in order."""

from collections.abc import Sequence
from pathlib import Path

from tabsearch.benchmark.commands import (
    time_cold_starts,
    time_index_commands,
    time_readers,
    time_table_commands,
)
from tabsearch.benchmark.corpus import read_originals
from tabsearch.benchmark.measuring import Figures, run
from tabsearch.benchmark.peer import against_the_peer
from tabsearch.benchmark.queries import time_queries
from tabsearch.benchmark.samples import write_sample
from tabsearch.benchmark.scale import Sample

_FEW_ROWS = 100


def measure(files: Sequence[Path], peer_files: Sequence[Path], size: int, folder: Path) -> Figures:
    """`size` is the number of tables in the large index, and of rows in the long table."""
    originals = read_originals(files)
    _fill_the_caches(folder)
    for number, file in enumerate(peer_files):
        yield from against_the_peer(file, folder / f"peer{number}")
    small, medium, large = (Sample(folder, size // part) for part in (100, 10, 1))
    for sample in (small, medium, large):
        yield from sample.build(originals)
    yield from time_queries(large)
    yield from time_cold_starts([small, large], folder)
    for sample in (small, large):
        yield from sample.update(originals)
    for sample in (small, medium):
        yield from time_index_commands(sample)
    for rows in sorted({_FEW_ROWS, size}):
        yield from time_table_commands(folder, rows)
        yield from time_readers(folder, rows)


def _fill_the_caches(folder: Path) -> None:
    """The first run on a machine downloads and prepares the model."""
    write_sample(folder / "first.csv", 10)
    run("index", folder / "first.csv", "--index", folder / "first")

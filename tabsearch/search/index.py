"""The Index, over which the command line, the REST API and the Python API are thin layers."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tabsearch.errors import UsageError
from tabsearch.indexer.files import absolute, printable
from tabsearch.indexer.stores import Stores
from tabsearch.search.engine import Search
from tabsearch.search.example import find_entry
from tabsearch.search.hits import Hit
from tabsearch.search.query import Query
from tabsearch.settings import Settings
from tabsearch.store.embedded.preloading import preload
from tabsearch.store.opening import cluster_libraries
from tabsearch.store.records import COLLECTIONS, Collection
from tabsearch.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from tabsearch.indexer.cluster.health import ClusterStatus
    from tabsearch.indexer.report import Progress, Report
    from tabsearch.search.clustering import Cluster

PathLike = str | os.PathLike[str]


@dataclass(slots=True)
class Status:
    sources: int
    tables: int
    vectors: dict[str, int]  # By collection.
    unfinished: list[str]  # Files whose indexing is under way, or was interrupted.
    problems: list[str]  # The parts of indexed files that were skipped.
    roots: dict[str, str]
    format: int
    model: str
    backbone: str
    typer: str


def _no_progress(done: int, total: int) -> None:
    pass


class Index:
    """An index, which `add` creates. Threads and processes may share one.

    With a path it is embedded in that folder. Without one it is where the settings say: on their
    servers if they name any, or else in their folder.
    """

    def __init__(self, path: PathLike | None = None, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        if path or not settings.is_on_servers:
            settings = settings.in_folder(Path(path or settings.index))
        self.settings = settings
        self.stores = Stores(self.settings)

    def add(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        prune: bool = False,
        model: PathLike | None = None,
        progress: Progress = _no_progress,
        wait: bool = True,
    ) -> Report:
        """Indexes files and folders. Unchanged files are skipped, and bad ones are reported.

        `prune` also drops the sources that are gone from these folders. Where workers index, and
        `wait` is false, it returns once everything has been sent to them.
        """
        from tabsearch.indexer.report import report_if_none_exists

        paths = _paths(paths)
        if report := report_if_none_exists(paths):
            return report
        if self.settings.redis_url:
            with cluster_libraries():
                from tabsearch.indexer.cluster.submitting import submit
            return submit(self.stores, paths, prune, _folder(model), progress, wait)
        if not wait:
            raise UsageError("Only workers can go on alone, and they need TABSEARCH_REDIS_URL.")
        from tabsearch.indexer import pipeline

        return pipeline.add(self.stores, paths, prune, _folder(model), progress)

    def remove(self, paths: PathLike | Iterable[PathLike]) -> int:
        """Drops the sources at or under these paths, and returns how many. No file is touched."""
        from tabsearch.indexer import pipeline

        return pipeline.remove(self.stores, _paths(paths))

    def reindex(self, model: PathLike | None = None, progress: Progress = _no_progress) -> int:
        """Rebuilds all vectors from the stored tables, with the default model or another."""
        from tabsearch.indexer import pipeline

        return pipeline.reindex(self.stores, _folder(model), progress)

    def move_to(self, target: Index, progress: Progress = _no_progress) -> int:
        """Copies all tables and vectors into an empty index, and returns how many tables."""
        from tabsearch.indexer.moving import move

        return move(self.stores, target.stores, progress)

    def search(
        self,
        text: str | None = None,
        *,
        table: Table | pd.DataFrame | PathLike | None = None,
        column: str | int | None = None,
        entity: str | None = None,
        where: str | Sequence[str] = (),
        source: str | None = None,
        joinable: bool = False,
        k: int = 10,
    ) -> list[Hit]:
        """The best `k` hits for a text, an example table or one of its columns, or an entity.

        `table` is a Table, a DataFrame, a file, FILE#2 for its second table, or an id.
        """
        conditions = [where] if isinstance(where, str) else where
        example = None if table is None else self.example(table)
        if source and os.path.lexists(os.path.expanduser(source)):
            source = printable(absolute(source))
        return self.run(Query(text, example, column, entity, conditions, source, joinable, k))

    def run(self, query: Query) -> list[Hit]:
        """Like `search`, but a table given as text is only ever an id, so it reads no file."""
        return self.stores.read(lambda view: Search(view, query).hits())

    def targets(self, query: Query) -> list[str]:
        """The names of the hits that `run` gives, without the cost of their evidence."""
        return self.stores.read(lambda view: Search(view, query).targets())

    def cluster(
        self,
        of: Collection = "tables",
        *,
        like: Sequence[Table | PathLike] = (),
        threshold: float | None = None,
    ) -> list[Cluster]:
        """Groups the whole index. With `like`, gives the one cluster around those tables."""
        from tabsearch.search.clustering import find_clusters

        examples = [self.example(each) for each in like]
        return self.stores.read(lambda view: find_clusters(view, of, examples, threshold))

    def example(self, table: Table | pd.DataFrame | PathLike) -> Table | str:
        """A table, or the id that is left when the text names no file."""
        if isinstance(table, Table):
            return table
        if not isinstance(table, str | os.PathLike):
            from tabsearch.table.frames import from_pandas

            return from_pandas(table)
        from tabsearch.indexer.reading import read_named_table

        return read_named_table(os.fspath(table), self.settings) or os.fspath(table)

    def table(self, id: str) -> Table:
        """A whole table, by its id or the start of it."""
        return self.stores.read(lambda view: view.table(find_entry(view, id)))

    def status(self) -> Status:
        view = self.stores.view()
        manifest, sources = view.manifest, view.catalog.sources()
        assert manifest.generation
        return Status(
            sources=sum(source.live is not None for source in sources),
            tables=sum(source.live.tables for source in sources if source.live),
            vectors={name: view.vectors.count(name) for name in COLLECTIONS},
            unfinished=[manifest.locate(s.root, s.path) for s in sources if s.pending],
            problems=[
                f"{manifest.locate(source.root, source.path)}: {problem}"
                for source in sources
                if source.live
                for problem in source.live.problems
            ],
            roots=manifest.roots,
            format=manifest.format,
            model=manifest.generation.model,
            backbone=manifest.generation.backbone,
            typer=manifest.typer,
        )

    def cluster_status(self) -> ClusterStatus | None:
        """The servers' health, the workers and the jobs. None for an embedded index."""
        if not self.settings.is_on_servers:
            return None
        with cluster_libraries():
            from tabsearch.indexer.cluster.health import cluster_status
        return cluster_status(self.settings)

    def preload(self) -> None:
        """Reads an embedded index into the system's cache, so that no query waits for the disk."""
        if not self.settings.is_on_servers:
            preload(self.settings.index)

    def close(self) -> None:
        self.stores.close()

    def __repr__(self) -> str:
        place = self.settings.elasticsearch_url or os.fspath(self.settings.index)
        return f"Index({place!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _folder(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser().absolute()

"""`tabsearch status`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from tabsearch.cli.options import AsJson, IndexFolder
from tabsearch.cli.terminal import counted, defused, print_json

if TYPE_CHECKING:
    from tabsearch.indexer.cluster.health import ClusterStatus
    from tabsearch.search.index import Status

Line = tuple[str, object]


def status(as_json: AsJson = False, folder: IndexFolder = None) -> None:
    """Say what the index holds, and how any servers are doing."""
    from tabsearch import Index

    found = None
    with Index(folder) as opened:
        cluster = opened.cluster_status()
        try:
            found = opened.status()
        finally:  # When the index cannot be read, the servers' health says why.
            _print(found, cluster, as_json)
    if cluster and not all(server.is_up for server in cluster.servers):
        raise typer.Exit(1)


def _print(found: Status | None, cluster: ClusterStatus | None, as_json: bool) -> None:
    if as_json:
        if record := (asdict(found) if found else {}) | (asdict(cluster) if cluster else {}):
            print_json(record)
        return
    lines = [*(_index_lines(found) if found else ()), *(_cluster_lines(cluster) if cluster else ())]
    for name, value in lines:
        print(defused(f"{name:<12}{value}"))


def _index_lines(found: Status) -> Iterable[Line]:
    return [
        ("Sources", f"{found.sources:,}"),
        ("Tables", f"{found.tables:,}"),
        ("Vectors", ", ".join(f"{name} {count:,}" for name, count in found.vectors.items())),
        *(("Root", f"{name} at {place}") for name, place in found.roots.items()),
        *(("Unfinished", source) for source in found.unfinished),
        *(("Problem", problem) for problem in found.problems),
        ("Model", f"{found.model} on {found.backbone}"),
        ("Cell typer", found.typer),
        ("Format", found.format),
    ]


def _cluster_lines(cluster: ClusterStatus) -> Iterator[Line]:
    for server in cluster.servers:
        yield "Server", f"{server.name} is {'up' if server.is_up else 'DOWN'}: {server.detail}"
    for worker in cluster.workers:
        refusals = "".join(f", refuses job {job}" for job in worker.refused)
        yield "Worker", f"{worker.name}: {worker.processes} × {worker.device}{refusals}"
    for job in cluster.jobs:
        files = f"{job.finished:,} of {counted(job.files, 'file')}"
        left = f", {counted(job.parcels, 'parcel')} to go" if job.parcels else ""
        yield "Job", f"{job.id} {job.state}: {files}, {counted(job.tables, 'table')}{left}"
        yield from (("  Failure", failure) for failure in job.failures)
        if job.hindrance:
            yield "  Waiting", job.hindrance

"""The commands that change an index."""

import time
from pathlib import Path
from typing import Annotated

import typer

from tabsearch.cli.options import AsJson, IndexFolder, Paths, Strict
from tabsearch.cli.terminal import counted, print_json, progress_bar, say
from tabsearch.errors import UsageError

Model = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model from `train encoder`.")
]


def index(
    paths: Paths,
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop the sources that are gone from these folders.")
    ] = False,
    strict: Strict = False,
    detach: Annotated[
        bool, typer.Option("--detach", help="With workers: stop once everything has been sent.")
    ] = False,
    model: Model = None,
    as_json: AsJson = False,
    folder: IndexFolder = None,
) -> None:
    """Add files and folders to the index, or bring them up to date."""
    from tabsearch import Index

    if strict and detach:
        raise UsageError("--strict has to wait for the workers, so it cannot go with --detach.")
    started = time.perf_counter()
    with Index(folder) as opened, progress_bar("Indexing") as progress:
        try:
            report = opened.add(paths, prune=prune, model=model, progress=progress, wait=not detach)
        except KeyboardInterrupt:
            say("Stopped. The finished work is kept; run the command again for the rest.")
            raise
    for problem in report.problems:
        say(f"Skipped {problem}", "yellow")
    others = {"unchanged": report.unchanged, "removed": report.removed, "skipped": report.failed}
    done = f"Indexed {counted(report.tables, 'table')} from {counted(report.files, 'file')}"
    if report.queued:
        done = f"Sent {counted(report.queued, 'file')} to the workers"
    say(
        f"{done} in {time.perf_counter() - started:.1f} s"
        + "".join(
            f"; {counted(number, 'file')} {what}" for what, number in others.items() if number
        )
    )
    if as_json:
        print_json(report)
    is_of_use = report.files or report.unchanged or report.removed or report.queued
    if not is_of_use or (strict and report.problems):
        raise typer.Exit(1)


def remove(paths: Paths, folder: IndexFolder = None) -> None:
    """Drop files or folders from the index. The files themselves stay."""
    from tabsearch import Index

    with Index(folder) as opened:
        say(f"Removed {counted(opened.remove(paths), 'source')}")


def reindex(model: Model = None, folder: IndexFolder = None) -> None:
    """Rebuild the vectors from the stored tables, with the default model or another."""
    from tabsearch import Index

    with Index(folder) as opened, progress_bar("Encoding") as progress:
        tables = opened.reindex(model, progress)
    say(f"Encoded {counted(tables, 'table')}")


def move(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The embedded index.")],
) -> None:
    """Copy an embedded index to the servers, without encoding again. The folder stays."""
    from tabsearch import Index

    with Index(folder) as origin, Index() as target, progress_bar("Copying") as progress:
        if not target.settings.is_on_servers:
            raise UsageError(
                "No servers are set. Set TABSEARCH_ELASTICSEARCH_URL and TABSEARCH_QDRANT_URL."
            )
        tables = origin.move_to(target, progress)
    say(f"Copied {counted(tables, 'table')} to the servers")

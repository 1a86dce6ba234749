"""`tabsearch worker`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def worker(
    processes: Annotated[
        int | None, typer.Option(min=1, help="By default one for each GPU, or else for each core.")
    ] = None,
    device: Annotated[Device, typer.Option(help="auto takes CUDA if it can.")] = Device.AUTO,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Refuse work for any model but this one."),
    ] = None,
) -> None:
    """Read, encode and store what `index` sends through Redis."""
    from tabsearch.settings import Settings
    from tabsearch.store.opening import cluster_libraries

    with cluster_libraries():
        from tabsearch.indexer.cluster.worker import run_worker

    settings = Settings(workers=processes) if processes else Settings()
    raise typer.Exit(run_worker(settings, device.value, model))

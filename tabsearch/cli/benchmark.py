"""`tabsearch benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from tabsearch.cli.options import AsJson
from tabsearch.cli.terminal import defused, print_json
from tabsearch.extras import require


def benchmark(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help='JSON Lines of {"id", "html"}: the tables to vary.'),
    ],
    peer: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also index this file against the peer. Repeatable."),
    ] = None,
    size: Annotated[
        int, typer.Option(min=100, help="Tables in the large index, and rows in the long table.")
    ] = 100_000,
    as_json: AsJson = False,
) -> None:
    """Time indexing, queries, commands and readers on this machine."""
    require("eval", "bm25s", "psutil", "pypdfium2", "reportlab", "xlwt")
    from tempfile import TemporaryDirectory

    from tabsearch.benchmark.plan import measure

    with TemporaryDirectory(prefix="tabsearch-benchmark-") as folder:
        for figure in measure(files, peer or (), size, Path(folder)):
            if as_json:
                print_json(figure._asdict())
            else:
                print(f"{figure.value:10,.2f} {figure.unit:12}{defused(figure.name)}", flush=True)

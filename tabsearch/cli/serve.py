"""`tabsearch serve`."""

from typing import Annotated

import typer

from tabsearch.cli.options import IndexFolder


def serve(
    host: Annotated[
        str, typer.Option(help="The address. Any but loopback needs TABSEARCH_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A host name that clients use. Repeatable."),
    ] = None,
    folder: IndexFolder = None,
) -> None:
    """Serve the search page and the REST API."""
    from tabsearch import Index
    from tabsearch.search.api.access import Access
    from tabsearch.search.api.server import run_server

    with Index(folder) as index:
        run_server(index, Access(host, index.settings.api_key, allow_host or ()), port)

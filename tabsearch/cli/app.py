"""The list of commands. Each imports what it needs when it runs, so that --help is instant."""

from typing import Annotated

import typer

from tabsearch.cli.changing import index, reindex, remove
from tabsearch.cli.query import query
from tabsearch.cli.serve import serve
from tabsearch.cli.status import status
from tabsearch.cli.viewing import export, inspect, show

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (index, query, serve, inspect, show, export, status, remove, reindex):
    app.command()(command)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(version("tabsearch"))
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find tables, columns and entities in papers, workbooks and web pages."""

"""The list of commands. Each imports what it needs when it runs, so that --help is instant."""

from typing import Annotated

import typer

from tabsearch.cli.ask import ask
from tabsearch.cli.benchmark import benchmark
from tabsearch.cli.changing import index, move, reindex, remove
from tabsearch.cli.cluster import cluster
from tabsearch.cli.evaluate import evaluate
from tabsearch.cli.match import match
from tabsearch.cli.query import query
from tabsearch.cli.serve import serve
from tabsearch.cli.status import status
from tabsearch.cli.train_encoder import train_encoder
from tabsearch.cli.train_matcher import train_matcher
from tabsearch.cli.train_metadata import train_metadata
from tabsearch.cli.train_ranker import train_ranker
from tabsearch.cli.viewing import export, inspect, show
from tabsearch.cli.worker import worker

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
)
for command in (
    *(index, query, serve, inspect, show, export, status, remove, reindex),
    *(cluster, match, ask, worker, move, benchmark),
):
    app.command()(command)
app.command("eval")(evaluate)

train = typer.Typer(no_args_is_help=True, help="Train a model on your own data.")
train.command("encoder")(train_encoder)
train.command("metadata")(train_metadata)
train.command("matcher")(train_matcher)
train.command("ranker")(train_ranker)
app.add_typer(train, name="train")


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

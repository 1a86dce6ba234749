"""tabsearch match"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tabsearch.cli.options import AsJson, IndexFolder
from tabsearch.cli.terminal import console, counted, plain, print_json, say
from tabsearch.cli.viewing import load_table
from tabsearch.extras import require

if TYPE_CHECKING:
    from tabsearch.search.matching import Match
    from tabsearch.table import Table

_TABLE_HELP = "FILE, FILE#2, or the id of an indexed table."


def match(
    left: Annotated[str, typer.Argument(help=_TABLE_HELP)],
    right: Annotated[str, typer.Argument(help=_TABLE_HELP)],
    matcher: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A matcher from `train matcher`.")
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The lowest score. [default: the matcher's, or 0.55]"),
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Let a row match several rows, not only its best.")
    ] = False,
    as_json: AsJson = False,
    folder: IndexFolder = None,
) -> None:
    """Find the rows of two tables that describe the same thing."""
    from tabsearch.search.matching import match_rows

    tables = load_table(left, folder), load_table(right, folder)
    trained = None
    if matcher:
        require("train", "torch")
        from tabsearch.models.matcher.network import Matcher

        trained = Matcher.load(matcher)
    matches = match_rows(*tables, trained, threshold, one_to_one=not every)
    if as_json:
        for found in matches:
            print_json(_describe(*tables, found))
    elif matches:
        _draw(*tables, matches)
    say(f"{counted(len(matches), 'pair')} of rows matched")


def _describe(left: Table, right: Table, found: Match) -> dict:
    return {
        "score": found.score,
        "left_row": left.origin_rows[found.left],
        "right_row": right.origin_rows[found.right],
        "left": left.grid.rows[found.left],
        "right": right.grid.rows[found.right],
    }


def _draw(left: Table, right: Table, matches: list[Match]) -> None:
    from rich import box, table

    drawn = table.Table("Score", "Row", "Left", "Row", "Right", box=box.SIMPLE_HEAD)
    for found in matches:
        cells = [f"{found.score:.2f}"]
        for side, row in ((left, found.left), (right, found.right)):
            cells += [str(side.origin_rows[row] + 1), " | ".join(filter(None, side.grid.rows[row]))]
        drawn.add_row(*map(plain, cells))
    console().print(drawn)

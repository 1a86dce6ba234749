"""`tabsearch cluster`."""

from typing import Annotated, Literal

import typer

from tabsearch.cli.options import AsJson, IndexFolder
from tabsearch.cli.terminal import console, counted, plain, print_json, say

_MEMBERS_SHOWN = 5


def cluster(
    of: Annotated[
        Literal["tables", "columns", "entities"], typer.Argument(metavar="tables|columns|entities")
    ],
    like: Annotated[
        list[str] | None,
        typer.Option(
            help="An example table, to seed one cluster: FILE, FILE#2 or an id. Repeatable."
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The least cosine that links two members. [default: 0.5]"),
    ] = None,
    as_json: AsJson = False,
    folder: IndexFolder = None,
) -> None:
    """Group the tables, columns or entities of the whole index."""
    from tabsearch import Index

    with Index(folder) as index:
        clusters = index.cluster(of, like=like or (), threshold=threshold)
    for each in clusters:
        if as_json:
            print_json(each)
            continue
        console().print(plain(f"{each.label}  ({len(each.members):,})", "bold"))
        for member in each.members[:_MEMBERS_SHOWN]:
            place = member.id if member.column is None else f"{member.id}#{member.column}"
            line = "  ".join(filter(None, [place, member.text, member.caption or member.source]))
            console().print(plain(f"  {line}"), no_wrap=True, overflow="ellipsis")
    say(counted(len(clusters), "cluster"))

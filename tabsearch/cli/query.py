"""`tabsearch query`."""

from pathlib import Path
from typing import Annotated

import typer

from tabsearch.cli.options import AsJson, IndexFolder
from tabsearch.cli.terminal import console, print_json, say
from tabsearch.errors import UsageError


def query(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="What to find.")
    ] = None,
    table: Annotated[
        str | None, typer.Option(help="An example table: FILE, FILE#2 (its second table) or an id.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="A column of the example: a header or a 0-based number.")
    ] = None,
    joinable: Annotated[
        bool, typer.Option("--joinable", help="Rank by how many of the column's values are held.")
    ] = False,
    entity: Annotated[str | None, typer.Option(help="A name, to find others of its kind.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(help='A condition such as "age > 65 years". Repeatable.')
    ] = None,
    source: Annotated[
        str | None, typer.Option(help='Only this file or folder, or a pattern such as "*.xlsx".')
    ] = None,
    batch: Annotated[
        Path | None, typer.Option(help="A .jsonl file of queries; prints the ids that each finds.")
    ] = None,
    k: Annotated[int, typer.Option("-k", help="How many hits.")] = 10,
    as_json: AsJson = False,
    folder: IndexFolder = None,
) -> None:
    """Find tables, columns or entities."""
    from tabsearch import Index

    text = " ".join(words) if words else None
    with Index(folder) as index:
        if batch:
            from tabsearch.search.batch import read_queries

            if text or table or column or entity or joinable:
                raise UsageError("--batch takes its queries from the file alone.")
            for name, each in read_queries(batch, k, where or (), source).items():
                print_json({"query": name, "targets": index.targets(each)})
            return
        hits = index.search(
            text,
            table=table,
            column=column,
            entity=entity,
            where=where or (),
            source=source,
            joinable=joinable,
            k=k,
        )
    if not hits:
        say("No hits")
    for rank, hit in enumerate(hits, 1):
        if as_json:
            print_json(hit.to_dict())
        else:
            from tabsearch.cli.drawing import draw_hit

            console().print(draw_hit(rank, hit))

"""`tabsearch status`."""

from tabsearch.cli.options import AsJson, IndexFolder
from tabsearch.cli.terminal import defused, print_json


def status(as_json: AsJson = False, folder: IndexFolder = None) -> None:
    """Say what the index holds, and what made it."""
    from tabsearch import Index

    with Index(folder) as opened:
        found = opened.status()
    if as_json:
        print_json(found)
        return
    lines = [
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
    for name, value in lines:
        print(defused(f"{name:<12}{value}"))

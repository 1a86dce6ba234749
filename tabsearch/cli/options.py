"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

IndexFolder = Annotated[
    Path | None,
    typer.Option(
        "--index", metavar="DIR", help="The index. [default: $TABSEARCH_INDEX or .tabsearch]"
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 1 if anything was skipped.")]
Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Files or folders.", readable=False)
]
TableName = Annotated[
    str, typer.Argument(metavar="TABLE", help="An id or the start of one, FILE, or FILE#2.")
]

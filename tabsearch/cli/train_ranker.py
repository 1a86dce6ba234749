"""`tabsearch train ranker`."""

from pathlib import Path
from typing import Annotated

import typer

from tabsearch.cli.options import IndexFolder
from tabsearch.cli.terminal import print_json, progress_bar, say
from tabsearch.errors import UsageError


def train_ranker(
    pairs: Annotated[Path, typer.Argument(help='A .jsonl file of {"text", "table"} records.')],
    folder: IndexFolder = None,
) -> None:
    """Fit the text ranker's weights to texts about an index's tables, and print them as JSON."""
    import orjson

    from tabsearch import Index
    from tabsearch.search.fitting import contest, fit

    try:
        records = [orjson.loads(line) for line in pairs.read_bytes().splitlines() if line.strip()]
        texts = [(str(record["text"]), str(record["table"])) for record in records]
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f'Each line of {pairs} must be {{"text", "table"}}: {error}') from None
    contests = []
    with Index(folder) as index, progress_bar("Searching") as progress:
        for done, (text, table) in enumerate(texts, 1):
            contests.append(contest(index.stores.view(), text, table))
            progress(done, len(texts))
    usable = [each for each in contests if each]
    if not usable:
        raise UsageError("No text retrieves its table. Are the tables in this index?")
    say(f"Fitting to {len(usable):,} of {len(texts):,} pairs")
    print_json(fit(usable))

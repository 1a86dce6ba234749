"""tabsearch train matcher"""

from pathlib import Path
from typing import Annotated

import typer

from tabsearch.cli.terminal import print_json, progress_bar, say
from tabsearch.cli.training_options import Device, Seed, require_empty
from tabsearch.extras import require


def train_matcher(
    pairs: Annotated[
        Path,
        typer.Argument(help='JSON Lines of {"left": {...}, "right": {...}, "match": 0 or 1}.'),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the matcher.")
    ],
    valid: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Pairs that set the threshold. [default: a fifth]"),
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pairs to measure on, after training.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The encoder to start from.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the pairs.")] = 4,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Fit a matcher to labelled pairs of rows, and print its F1."""
    require("train", "torch")
    from tabsearch.models.matcher.records import read_pairs

    training = read_pairs(pairs)
    measured = {name: read_pairs(file) for name, file in (("valid", valid), ("test", test)) if file}
    require_empty(output)

    from tabsearch.models.tabbin import DEFAULT_MODEL
    from tabsearch.models.training import matcher as fitting

    if valid is None:
        training, measured["valid"] = fitting.split_pairs(training, seed)
    with progress_bar("Training") as progress:
        matcher = fitting.train_matcher(
            training, measured["valid"], model or DEFAULT_MODEL, epochs, seed, device, progress
        )
    matcher.save(output)
    say(f"Saved the matcher in {output}")
    for name, held in measured.items():
        found = fitting.quality(matcher.probabilities(held) >= matcher.threshold, held)
        figures = {key: round(value, 4) for key, value in found._asdict().items()}
        print_json({"split": name, "pairs": len(held), "threshold": matcher.threshold, **figures})

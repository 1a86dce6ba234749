"""What the commands that need torch share."""

from pathlib import Path
from typing import Annotated

import typer

from tabsearch.errors import UsageError

Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Equal seeds give equal runs.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]


def require_empty(folder: Path, advice: str = "Name another folder.") -> None:
    """Checked before training, so that no work is lost and no model is overwritten."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty. {advice}")

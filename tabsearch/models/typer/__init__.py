"""Type inference: gives each cell one of the 14 cell types, and finds abbreviations."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from tabsearch.table import Table
    from tabsearch.table.cell_types import CellType
    from tabsearch.table.quantity import Quantity


class Typer(Protocol):
    name: str  # Differs whenever the results may, so an index can record which typer built it.

    def cell_types(
        self, texts: Sequence[str], quantities: Sequence[Quantity | None]
    ) -> list[CellType]:
        """The type of each text, given the quantity that it was read as."""

    def abbreviations(self, table: Table) -> dict[str, str]:
        """Each short form that the table defines, with its long form."""


def load_typer(terms: Path | None = None, spacy_model: str | None = None) -> Typer:
    """`terms` is a folder of the user's term lists; `spacy_model` is a model's name or path."""
    from tabsearch.models.typer.rules import RuleTyper

    rules = RuleTyper(terms)
    if spacy_model is None:
        return rules
    from tabsearch.models.typer.spacy_typer import SpacyTyper

    return SpacyTyper(rules, spacy_model)

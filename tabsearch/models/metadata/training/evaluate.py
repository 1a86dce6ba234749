"""How often the classifier gets a table's headers exactly right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tabsearch.models.metadata.classifier import Classifier
from tabsearch.models.metadata.training.examples import Example, is_unit_row
from tabsearch.table import Table
from tabsearch.table.layout import filled_rows


@dataclass(slots=True)
class Outcomes:
    """For each table of a suite, whether it was right."""

    header_rows: list[bool] = field(default_factory=list)
    header_cols: list[bool] = field(default_factory=list)


def evaluate(trials: Iterable[tuple[Classifier, Example]]) -> dict[str, Outcomes]:
    """A labelled grid is read as a sheet, and its first table counts."""
    suites: dict[str, Outcomes] = defaultdict(Outcomes)
    for classifier, example in trials:
        tables = classifier.classify(Table(example.grid, is_sheet=not example.has_markup))
        rows = [list(table.origin_rows[: table.header_rows]) for table in tables[:1]]
        cols = [list(table.origin_cols[: table.header_cols]) for table in tables[:1]]
        outcomes = suites[example.suite]
        outcomes.header_rows.append(any(right in rows for right in _right_headers(example)))
        if example.header_cols is not None:
            outcomes.header_cols.append(example.header_cols in cols)
    return dict(suites)


def _right_headers(example: Example) -> list[list[int]]:
    """Sources differ on a row of units under the header, so either reading is right."""
    header = example.leading_header
    below = [row for row in filled_rows(example.grid) if row > max(header, default=-1)][:1]
    if below and is_unit_row(example.grid.rows[below[0]]):
        return [header, header + below]
    return [header]

"""The paper's experiment: accuracy on balanced sets, for each kind of metadata and each method."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random
from typing import NamedTuple, get_args

from tabsearch.errors import UsageError
from tabsearch.models.metadata.classifier import Classifier
from tabsearch.models.metadata.training.ensemble import (
    Ensemble,
    Line,
    Metadata,
    Variant,
    cell_forest,
    column_line,
    find_metadata,
    row_line,
)
from tabsearch.models.metadata.training.examples import Example, roles_of
from tabsearch.table import Grid, Table
from tabsearch.table.layout import Role

QUESTIONS = ("top", "left", "hierarchical", "relational")

_POSITIVES = 500  # In each test set, beside as many negatives.
_TRAINING_TABLES = 2500

_Method = Callable[[Sequence[Grid]], list[Metadata]]


class _Bare(NamedTuple):
    """A table as the paper takes it: without titles, notes or markup."""

    grid: Grid
    header_rows: int
    header_cols: int | None

    def below_header(self) -> Grid:
        return self.grid.select(range(self.header_rows, self.grid.height))

    def beside_header(self) -> Grid:
        cols = range(self.header_cols or 0, self.grid.width)
        return self.grid.select(range(self.grid.height), cols)


def compare(
    train: Sequence[Example], test: Sequence[Example], default: Classifier
) -> Iterator[tuple[str, list[float]]]:
    """Each method's name and its accuracy on the QUESTIONS. `default` has not seen `test`."""
    test_sets = _test_sets(_bare(test))
    if not all(test_sets.values()):
        raise UsageError("a comparison needs flat and hierarchical headers, and header columns")

    def accuracies(method: _Method) -> list[float]:
        return [_accuracy(method, question, test_sets[question]) for question in QUESTIONS]

    lines, labels = _training_lines(_bare(train)[:_TRAINING_TABLES])
    yield "Random forest on cells", accuracies(partial(find_metadata, cell_forest(lines, labels)))
    for variant in get_args(Variant):
        ensemble = Ensemble(variant, lines, labels)
        yield variant, accuracies(partial(find_metadata, ensemble.first_layer_alone))
        both_layers = partial(find_metadata, ensemble.with_naive_bayes)
        yield f"{variant} + Naive Bayes", accuracies(both_layers)
    yield "Line network (default)", accuracies(lambda grids: [_found(default, g) for g in grids])


def _bare(examples: Sequence[Example]) -> list[_Bare]:
    tables = []
    for example in (example for example in examples if not example.has_markup):
        header = example.leading_header
        body = [row for row, roles in roles_of(example).items() if roles & {Role.DATA, Role.GROUP}]
        width = example.grid.width
        if header and len(body) > 2 and header[-1] < body[0] and width > (example.stub_width or 1):
            grid = example.grid.select(header + body)
            tables.append(_Bare(grid, len(header), example.stub_width))
    Random(0).shuffle(tables)
    return tables


def _training_lines(tables: Sequence[_Bare]) -> tuple[list[Line], list[bool]]:
    """Each metadata line, and a data line for it: as in the paper, from the table's far end."""
    lines = []
    for grid, header_rows, header_cols in tables:
        for row in range(min(header_rows, 2)):
            lines += [row_line(grid, row), row_line(grid, grid.height - 2 - row)]
        if header_cols:
            lines += [column_line(grid, 0), column_line(grid, grid.width - 1)]
    return lines, [True, False] * (len(lines) // 2)


def _test_sets(tables: Sequence[_Bare]) -> dict[str, list[tuple[Grid, Grid]]]:
    """For each question, pairs of a table for which the answer is yes and one for which not."""
    deep = [table.grid for table in tables if table.header_rows > 1]
    flat = [table.grid for table in tables if table.header_rows == 1]
    with_stub = [table for table in tables if table.header_cols][:_POSITIVES]
    return {
        "top": [(table.grid, table.below_header()) for table in tables[:_POSITIVES]],
        "left": [(table.grid, table.beside_header()) for table in with_stub],
        "hierarchical": list(zip(deep, flat, strict=False))[:_POSITIVES],
        "relational": list(zip(flat, deep, strict=False))[:_POSITIVES],
    }


def _accuracy(method: _Method, question: str, pairs: list[tuple[Grid, Grid]]) -> float:
    found = method([grid for pair in pairs for grid in pair])
    right = [getattr(answer, question) == (n % 2 == 0) for n, answer in enumerate(found)]
    return sum(right) / len(right)


def _found(classifier: Classifier, grid: Grid) -> Metadata:
    for table in classifier.classify(Table(grid)):
        return Metadata(table.header_rows > 0, table.header_cols > 0, table.header_rows > 1)
    return Metadata(top=False, left=False, hierarchical=False)

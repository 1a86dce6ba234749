"""A labelled table in a form that is easy to cut and dress, and its features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from tabsearch.models.metadata.cells import Cells, Style, styles_of
from tabsearch.models.metadata.lines import Lines, column_lines, row_lines, viewed_columns
from tabsearch.models.metadata.training.examples import Example, evident_stub_width, roles_of
from tabsearch.table.layout import Role

Sample = tuple[Lines, np.ndarray]  # With [line, class]: whether that class may be right.

_HEADER = {Role.HEADER, Role.UNITS}


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability


@dataclass(slots=True)
class Row:
    texts: list[str]
    styles: list[int]
    roles: set[Role]
    gap: bool = False  # Whether an empty row stands above.

    @classmethod
    def plain(cls, texts: Sequence[str], role: Role) -> Row:
        return cls(list(texts), [0] * len(texts), {role})

    @classmethod
    def merged(cls, text: str, role: Role, width: int) -> Row:
        styles = [int(Style.WIDE), *[int(Style.WIDE | Style.FROM_LEFT)] * (width - 1)]
        return cls([text] * width, styles if width > 1 else [0], {role})

    @property
    def is_header(self) -> bool:
        return self.roles <= _HEADER

    @property
    def is_data(self) -> bool:
        return self.roles == {Role.DATA}

    @property
    def is_body(self) -> bool:
        return Role.DATA in self.roles or Role.GROUP in self.roles

    def pick(self, cols: Sequence[int]) -> Row:
        texts, styles = [self.texts[col] for col in cols], [self.styles[col] for col in cols]
        return Row(texts, styles, self.roles, self.gap)

    def mark(self, style: int, cols: slice = slice(None)) -> None:
        self.styles[cols] = [old | style for old in self.styles[cols]]

    def pad(self, left: int, width: int) -> None:
        right = width - left - len(self.texts)
        self.texts = [""] * left + self.texts + [""] * right
        self.styles = [0] * left + self.styles + [0] * right


@dataclass(slots=True)
class Draft:
    rows: list[Row]
    stub: int | None  # The number of header columns, if known.
    is_sheet: bool = False
    has_markup: bool = False

    @classmethod
    def of(cls, example: Example) -> Draft:
        roles = roles_of(example)
        rows = list(roles)
        texts = [example.grid.rows[row] for row in rows]
        cols = viewed_columns(texts)
        styles = styles_of(example.grid, rows, cols).tolist()
        lines = [
            Row([line[col] for col in cols], style, roles[row], row - 1 not in roles)
            for row, line, style in zip(rows, texts, styles, strict=True)
        ]
        if example.stub_width:
            stub: int | None = sum(col < example.stub_width for col in cols)
        else:
            stub = evident_stub_width([line.texts for line in lines if line.is_data])
            if example.stub_width == 0:
                stub = None if stub else 0  # Labellers now and then overlook a plain stub.
        return cls(lines, stub, has_markup=example.has_markup)

    @property
    def width(self) -> int:
        return len(self.rows[0].texts)

    @property
    def headers(self) -> list[Row]:
        return [row for row in self.rows if row.is_header]

    @property
    def data(self) -> list[Row]:
        return [row for row in self.rows if row.is_data]

    @property
    def has_title(self) -> bool:
        return self.rows[0].roles == {Role.TITLE}

    @property
    def stub_rests_on_merge(self) -> bool:
        """Some sources end the stub where the last row has a merged label, such as "Total"."""
        return self.stub == 1 and any(row.styles[0] & Style.WIDE for row in self.data[-2:])

    @property
    def is_flat(self) -> bool:
        """Whether it has one full header row and no merged cells."""
        merged = int(Style.WIDE | Style.TALL)
        if len(self.headers) != 1 or not all(self.headers[0].texts[1:]):
            return False
        return not any(style & merged for row in self.rows for style in row.styles)

    def pick(self, cols: Sequence[int], stub: int | None) -> Draft:
        """A copy with some columns, without the rows that this leaves empty."""
        rows = (row.pick(cols) for row in self.rows)
        return replace(self, rows=[row for row in rows if any(row.texts)], stub=stub)

    def samples(self) -> tuple[Sample, Sample | None]:
        """What the row network learns from it, and the column network if the stub is known."""
        rows = self.rows
        cols = viewed_columns([row.texts for row in rows])
        texts = [[row.texts[col] for col in cols] for row in rows]
        cells = Cells.encode(texts, np.array([row.styles for row in rows])[:, cols])
        lines = row_lines(cells, np.array([row.gap for row in rows]), self.is_sheet)
        by_row = lines, np.array([[role in row.roles for role in Role] for row in rows])
        data = [n for n, row in enumerate(rows) if row.is_data]
        if self.stub is None or not data:
            return by_row, None
        headers = [n for n, row in enumerate(rows[: data[0]]) if row.is_header]
        lines, places = column_lines(cells, headers, data)
        in_stub = np.array(cols)[places] < self.stub
        return by_row, (lines, np.stack([~in_stub, in_stub], axis=1))

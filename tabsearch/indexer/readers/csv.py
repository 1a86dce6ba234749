"""Delimited text: CSV and TSV with any usual separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.decoding import encoding_of
from tabsearch.indexer.readers.display import collapse, make_cell
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Grid, Table

_SEPARATORS = "\t;|,"  # A tie goes to the earlier, which is less likely to be part of a text.
_NO_SEPARATOR = "\x1f"
_SAMPLED_LINES = 300
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.I)
# What is left in a field when a line was split at the wrong character.
_LEFTOVER = re.compile(r'\t|[;|](?! )|,(?![ \d])|(?<!\d),\d|"[,;]|[,;] ?"')
_DECIMAL_COMMA = re.compile(r"-?[\d.]+(?:,\d+)?\s*")
_EXCEL_TEXT = re.compile(r'="([^"]*)"')  # Written to stop Excel from dropping leading zeros.

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES))


def read(part: Part) -> list[Table]:
    source = _Source(part.data)
    allowance, height, width = limits.Allowance(), 0, 0
    for height, fields in enumerate(source.records(), 1):  # Refuse before anything is kept.
        if len(fields) > width or height % 1024 == 0:
            width = max(width, len(fields), 1)
            allowance.check_grid(height, width)
    allowance.take_grid(height, width)

    rows, indented = [], []
    has_excel_text = b'="' in part.data
    for number, fields in enumerate(source.records()):
        if has_excel_text:
            fields = [_unwrap(field) for field in fields]
        rows.append(fields if _is_tidy(fields) else list(map(collapse, fields)))
        if fields and fields[0][:1].isspace() and rows[-1][0]:
            indented.append(make_cell(number, 0, fields[0]))
    return [Table(Grid.from_rows(rows, indented), is_sheet=True)]


def _is_tidy(fields: list[str]) -> bool:
    """One look at a whole row is several times quicker than one at each field."""
    row = f"|{'|'.join(fields)}|"
    return row.isprintable() and not ("  " in row or "| " in row or " |" in row)


def _unwrap(field: str) -> str:
    found = _EXCEL_TEXT.fullmatch(field)
    return found[1] if found else field


class _Source:
    def __init__(self, data: bytes) -> None:
        self._data, self._encoding, self._skipped = data, encoding_of(data), 0
        sample = [line[:100_000] for line in islice(self._lines(), _SAMPLED_LINES)]
        if sample and (declared := _DECLARED.fullmatch(sample[0])):
            self._separator, self._skipped = declared[1], 1
        else:
            self._separator = _separator_of([line for line in sample if line.strip()])
        self._has_spaced_quotes = any(f'{self._separator} "' in line for line in sample)

    def _lines(self) -> Iterator[str]:
        lines = io.TextIOWrapper(io.BytesIO(self._data), self._encoding, "replace", newline="")
        return islice(lines, self._skipped, None)

    def records(self) -> Iterator[list[str]]:
        taken: list[str] = []  # The lines of the record being read.

        def lines() -> Iterator[str]:
            for line in self._lines():
                limits.require_size(len(line), limits.MAX_ROW_BYTES, "one row")
                taken.append(line)
                yield line

        reader = self._reader(lines(), strict=True)
        while True:
            try:
                for fields in reader:
                    taken.clear()
                    yield fields
                return
            except csv.Error:
                yield from self._with_stray_quote(taken)
                taken.clear()

    def _with_stray_quote(self, lines: list[str]) -> list[list[str]]:
        """Lenient about a quote within a line, but not about one that swallows lines."""
        if self._separator == "\t":  # Many programs write TSV with no quoting at all.
            return [line.rstrip("\r\n").split("\t") for line in lines]
        if len(lines) == 1 and lines[0].count('"') % 2 == 0:
            return list(self._reader(iter(lines), strict=False))
        start = collapse(lines[0])[:60]
        raise UnreadableError(f"damaged or cut short: a quote is never closed in the line: {start}")

    def _reader(self, lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        spaced = self._has_spaced_quotes
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=spaced, strict=strict)


def _separator_of(lines: list[str]) -> str:
    """The one that cuts most lines into equally many clean fields. Title lines fit none."""
    if len(lines) > 1 and "," not in lines[0] and all(map(_DECIMAL_COMMA.fullmatch, lines[1:])):
        return _NO_SEPARATOR
    scores = {separator: _score(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    # Most lines of a single column have no separator, and those that do are text.
    is_one_column = scores[best] < len(lines) / 10 or (scores[best] < 2 < len(lines))
    return _NO_SEPARATOR if is_one_column and best not in ",\t" else best


def _score(lines: list[str], separator: str) -> float:
    votes: Counter[int] = Counter()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        with suppress(csv.Error):  # A line whose quotes do not fit gives no vote.
            if len(fields := next(reader)) > 1:
                votes[len(fields)] += 1 if any(map(_LEFTOVER.search, fields)) else 2
    return (max(votes.values(), default=0) + votes.total()) / 4

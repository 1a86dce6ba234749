"""Training tables, arranged so that related ones are quick to draw."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from pydantic import BaseModel

from tabsearch.models.json_lines import read_lines
from tabsearch.models.tabbin.sequences import column_header, sampled
from tabsearch.models.training.folding import fold
from tabsearch.table import Table

FOLDED_SHARE = 0.1
_DIGITS = re.compile(r"\d+")
_NOT_WORD = re.compile(r"[^\w%#]+")


class Column(NamedTuple):
    table: Table
    col: int


def origin(table: Table) -> str:
    """The article, page or file that a table is from. One file of records may hold many."""
    return table.context.doi or table.context.title.casefold() or table.source


def header_key(table: Table, col: int) -> str:
    """Equal for "Week 12" and "week-4". Empty for a column without a header."""
    innermost = "".join(column_header(table, col)[-1:]).casefold()
    return _NOT_WORD.sub("", _DIGITS.sub("0", innermost))


class Corpus:
    """`sentences` are texts that people wrote about tables, by table id."""

    def __init__(
        self, tables: Iterable[Table], sentences: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self.tables = [sampled(table) for table in tables if table.body_rows and table.grid.width]
        self.sentences = sentences or {}

    def split(self, share: float) -> tuple[Corpus, Corpus]:
        """Training and validation tables. An origin lies wholly on one side.

        Four origins or fewer are too few to spare one.
        """
        ranked = sorted(self.by_origin, key=lambda name: zlib.crc32(ascii(name).encode()))
        held = set(ranked[: max(round(share * len(ranked)), 1)] if len(ranked) > 4 else ())
        return (
            Corpus((table for table in self.tables if origin(table) not in held), self.sentences),
            Corpus((table for table in self.tables if origin(table) in held), self.sentences),
        )

    @cached_property
    def by_origin(self) -> dict[str, list[Table]]:
        tables = defaultdict(list)
        for table in self.tables:
            tables[origin(table)].append(table)
        return tables

    @cached_property
    def shared_headers(self) -> list[list[list[Column]]]:
        """For each header that several origins use, the columns of each origin."""
        found: dict[str, dict[str, list[Column]]] = defaultdict(lambda: defaultdict(list))
        for table in self.tables:
            name = origin(table)
            for col in range(table.grid.width):
                if key := header_key(table, col):
                    found[key][name].append(Column(table, col))
        return [list(origins.values()) for origins in found.values() if len(origins) > 1]

    @cached_property
    def _header_odds(self) -> list[float]:
        # Common headers come up more often, but not so often that they crowd out the rest.
        return list(accumulate((len(origins) - 1) ** 0.7 for origins in self.shared_headers))

    def draw_shared_headers(self, rng: Random, count: int) -> list[list[list[Column]]]:
        """Up to `count` different ones."""
        if not self.shared_headers:
            return []
        places = range(len(self.shared_headers))
        drawn = dict.fromkeys(rng.choices(places, cum_weights=self._header_odds, k=3 * count))
        return [self.shared_headers[place] for place in list(drawn)[:count]]

    @cached_property
    def _by_subject_word(self) -> dict[str, list[Table]]:
        tables = defaultdict(list)
        for table in self.tables:
            for word in _subject_words(table):
                tables[word].append(table)
        return tables

    def draw_lookalikes(self, rng: Random, count: int) -> list[Table]:
        """Up to `count` tables, in groups that are hard to tell apart.

        A group is a table, others from its origin, and others with a rare word of its subject.
        """
        drawn: dict[int, Table] = {}
        for table in rng.sample(self.tables, min(count, len(self.tables))):
            sharing = (self._by_subject_word[word] for word in _subject_words(table))
            similar = min((found for found in sharing if len(found) > 8), key=len, default=[])
            group = [table]
            for others in (self.by_origin[origin(table)], similar):
                group += rng.sample(others, min(3, len(others)))
            drawn |= {id(member): member for member in group}
        return list(drawn.values())[:count]


def _subject_words(table: Table) -> list[str]:
    return list(dict.fromkeys(f"{table.context.title} {table.caption}".casefold().split()))


class _SentenceLine(BaseModel):
    text: str
    table: str


def read_sentences(files: Iterable[Path]) -> dict[str, list[str]]:
    sentences = defaultdict(list)
    for file in files:
        for line in read_lines(file, _SentenceLine):
            sentences[line.table].append(line.text)
    return dict(sentences)


def sometimes_folded(table: Table, rng: Random) -> Table:
    return (rng.random() < FOLDED_SHARE and fold(table)) or table

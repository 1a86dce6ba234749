"""Finds the rows of two tables that describe the same thing."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tabsearch.errors import UsageError
from tabsearch.models.matcher.evidence import Rarity, all_words, word_overlap
from tabsearch.models.matcher.records import Pair, Record, to_record
from tabsearch.models.matcher.sequences import record_sequence
from tabsearch.models.tabbin import DEFAULT_MODEL, Encoder
from tabsearch.models.tabbin.surface import hashed_ngrams
from tabsearch.models.tabbin.vectors import compose
from tabsearch.store.chunking import chunks
from tabsearch.table import Table

if TYPE_CHECKING:
    from tabsearch.models.matcher.network import Matcher

MAX_ROWS = 50_000
CANDIDATES = 5
SIMILARITY_THRESHOLD = 0.55
_SPELLING_SIZE = 1024
_ENCODED_AT_ONCE = 256
_BLOCK = 1024


@dataclass(frozen=True, slots=True)
class Match:
    left: int  # A row of the left table's grid.
    right: int
    score: float  # From 0 to 1.


def match_rows(
    left: Table,
    right: Table,
    matcher: Matcher | None = None,
    threshold: float | None = None,
    one_to_one: bool = True,
) -> list[Match]:
    """In the order of the left table. Without a trained matcher, the score is a similarity."""
    ours, theirs = _records(left), _records(right)
    if not ours or not theirs:
        return []
    lefts, rights = list(ours.values()), list(theirs.values())
    encoder = Encoder(DEFAULT_MODEL)
    cosines = block(record_vectors(lefts, encoder), record_vectors(rights, encoder))
    pairs = [Pair(lefts[a], rights[b]) for a, b in cosines]
    if matcher:
        scores = matcher.probabilities(pairs).tolist()
    else:
        scores = similarities(pairs, list(cosines.values()), Rarity.measure(lefts + rights))
    if threshold is None:
        threshold = matcher.threshold if matcher else SIMILARITY_THRESHOLD
    left_rows, right_rows = list(ours), list(theirs)
    found = [
        Match(left_rows[a], right_rows[b], round(score, 4))
        for (a, b), score in zip(cosines, scores, strict=True)
        if score >= threshold
    ]
    found.sort(key=lambda match: (-match.score, match.left, match.right))
    return sorted(_each_row_once(found) if one_to_one else found, key=lambda match: match.left)


def record_vectors(records: Sequence[Record], encoder: Encoder) -> np.ndarray:
    """Meaning ⊕ spelling. The row model alone confuses one model number with the next."""

    def encode(some: Sequence[Record]) -> np.ndarray:
        meaning = encoder.run("row", [record_sequence(one, encoder.vocabulary) for one in some])
        spelling = hashed_ngrams([f" {' '.join(all_words(r))} " for r in some], 3, _SPELLING_SIZE)
        return compose([meaning, spelling], [1, 1], "concatenation")

    with ThreadPoolExecutor(os.cpu_count()) as threads:  # The network runs without the GIL.
        return np.vstack(list(threads.map(encode, chunks(records, _ENCODED_AT_ONCE))))


def block(left: np.ndarray, right: np.ndarray) -> dict[tuple[int, int], float]:
    """The pairs worth judging, with their cosines: each vector's nearest on the other side."""
    backwards = {(a, b): cosine for (b, a), cosine in _nearest(right, left).items()}
    return backwards | _nearest(left, right)


def similarities(pairs: Sequence[Pair], cosines: Sequence[float], rarity: Rarity) -> list[float]:
    return [
        (min(max(cosine, 0), 1) + word_overlap(pair.left, pair.right, rarity)) / 2
        for pair, cosine in zip(pairs, cosines, strict=True)
    ]


def _nearest(queries: np.ndarray, targets: np.ndarray) -> dict[tuple[int, int], float]:
    count, found = min(CANDIDATES, len(targets)), {}
    for start in range(0, len(queries), _BLOCK):
        for query, cosines in enumerate(queries[start : start + _BLOCK] @ targets.T, start):
            for target in np.argpartition(cosines, -count)[-count:].tolist():
                found[query, target] = float(cosines[target])
    return found


def _records(table: Table) -> dict[int, Record]:
    if len(table.body_rows) > MAX_ROWS:
        raise UsageError(
            f"{table.source or 'A table'} has {len(table.body_rows):,} rows, and at most "
            f"{MAX_ROWS:,} can be matched."
        )
    groups = set(table.group_rows)
    rows = [row for row in table.body_rows if row not in groups]
    cols = [col for col in range(table.grid.width) if not _numbers_the_rows(table, rows, col)]
    records = {
        row: to_record([table.grid.rows[row][col] for col in cols or range(table.grid.width)])
        for row in rows
    }
    return {row: record for row, record in records.items() if any(record)}


def _numbers_the_rows(table: Table, rows: list[int], col: int) -> bool:
    """Row 7 of one table has nothing to do with row 7 of another."""
    texts = [table.grid.rows[row][col] for row in rows]
    counts = ([str(number) for number in range(first, first + len(rows))] for first in (0, 1))
    return len(rows) > 1 and texts in counts


def _each_row_once(best_first: list[Match]) -> list[Match]:
    kept, lefts, rights = [], set(), set()
    for match in best_first:
        if match.left not in lefts and match.right not in rights:
            kept.append(match)
            lefts.add(match.left)
            rights.add(match.right)
    return kept

"""Terms that let a word index find the few tables in which a condition can hold.

For each header word and dimension, a table is indexed under the least and the greatest quantity
that the word labels, each as a bucket on a log scale.
"""

from __future__ import annotations

import math
import zlib
from bisect import bisect
from collections import defaultdict
from functools import lru_cache

from tabsearch.table.abbreviations import find_abbreviations
from tabsearch.table.measures import Interval, Measure, bare_scale, extent, measures
from tabsearch.table.phrases import NEGATIONS, STATISTICS, Glossary, Words, is_number
from tabsearch.table.table import Table
from tabsearch.table.units import PERCENT, SIZE_MARGIN, Unit, parse_unit

# Twelve decades either side of 1, with 16 buckets to each, or 2 for the rare negative numbers.
_BUCKET_STARTS = [
    *(-(10 ** (step / 2)) for step in range(24, -25, -1)),
    *(10 ** (step / 16) for step in range(-192, 193)),
]
_WORD_LENGTH = 16
_NO_UNIT = ":"
# The cell at "Age" and "p" is no age. Only a condition with one of these words can mean it.
_QUALIFIERS = STATISTICS | NEGATIONS


def quantity_terms(table: Table) -> set[str]:
    """The terms to index with a table, or with a block of its rows."""
    by_words: defaultdict[tuple[Words, str], list[float]] = defaultdict(list)
    labels: set[Words] = set()
    for measure in measures(table, Glossary(find_abbreviations(table))):
        row, column = measure.row, measure.column
        owners: tuple[Words, ...] = (row.words, column.words)
        if (required := column.required or row.required) and required <= _QUALIFIERS:
            labels.update(owners)
            owners = (required,)
        for tag, number in _numbers(measure):
            for words in owners:
                by_words[words, tag].append(number)
    terms = {stem for words in labels for stem in _stems(words)}
    by_stem: defaultdict[str, list[float]] = defaultdict(list)
    for (words, tag), numbers in by_words.items():
        stems, ends = _stems(words), (min(numbers), max(numbers))
        terms.update(stems)
        for stem in stems:
            by_stem[stem + tag] += ends
    for start, numbers in by_stem.items():
        terms.update((f"{start}<{_bucket(min(numbers))}", f"{start}>{_bucket(max(numbers))}"))
    return terms


def term_groups(words: Words, wanted: Interval, unit: Unit | None) -> list[list[str]]:
    """A table can match only if `quantity_terms` has a term of every group."""
    tag, size = _scale_of(unit.name) if unit else (_NO_UNIT, 1)
    margin = 1e-6 if unit in (None, PERCENT) else SIZE_MARGIN
    endings = []
    if wanted.low > -math.inf:
        first = _bucket((wanted.low - abs(wanted.low) * margin) * size)
        endings.append([f"{tag}>{bucket}" for bucket in range(first, len(_BUCKET_STARTS) + 1)])
    if wanted.high < math.inf:
        last = _bucket((wanted.high + abs(wanted.high) * margin) * size)
        endings.append([f"{tag}<{bucket}" for bucket in range(last + 1)])
    stems = sorted(_stems(words))
    if words.isdisjoint(_QUALIFIERS):
        return [[stem + ending for ending in each] for each in endings for stem in stems]
    valued = [[stem + ending for ending in each for stem in stems] for each in endings]
    return [*valued, *([stem] for stem in stems)]


def _stems(words: Words) -> list[str]:
    return [word[:_WORD_LENGTH] for word in words if not is_number(word)]


def _numbers(measure: Measure) -> list[tuple[str, float]]:
    """What a cell is compared as: without a unit, in its dimension, and as a percentage."""
    quantity = measure.quantity
    number = quantity.value
    if number is None:
        # An interval that fits inside a condition has each finite end inside it.
        low, high, _, _ = extent(quantity, 1)
        number = high if high < math.inf else low
    found = [(_NO_UNIT, number * bare_scale(quantity))]
    if quantity.unit:
        tag, size = _scale_of(quantity.unit)
        found.append((tag, size and number * quantity.scale * size))
    has_share = quantity.percent is not None or quantity.denominator
    if has_share and quantity.unit != PERCENT.name and (share := measure.share) is not None:
        found.append((_scale_of(PERCENT.name)[0], share))
    return found


@lru_cache(maxsize=1024)
def _scale_of(name: str) -> tuple[str, float]:
    """A short tag for a unit's dimension, and its size. Temperatures, with their offsets, get 0."""
    unit = parse_unit(name)
    if unit is None:
        return _NO_UNIT, 1
    return f":{zlib.crc32(unit.dimension.encode()) & 0xFFFF:x}", 0 if unit.has_offset else unit.size


def _bucket(number: float) -> int:
    return bisect(_BUCKET_STARTS, number)

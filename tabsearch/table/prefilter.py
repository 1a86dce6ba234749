"""Terms that let a word index find the few tables in which a condition can hold.

A table is indexed under each header word that labels a quantity, and under word:dimension:bucket
for each quantity, where buckets are steps on a log scale.
"""

from __future__ import annotations

import math
import zlib
from bisect import bisect
from collections import defaultdict
from functools import lru_cache

from tabsearch.table.abbreviations import find_abbreviations
from tabsearch.table.measures import Interval, Measure, bare_scale, extent, measures
from tabsearch.table.phrases import Glossary, Words, is_number
from tabsearch.table.table import Table
from tabsearch.table.units import PERCENT, SIZE_MARGIN, Unit, parse_unit

# Five to a decade, for twelve decades either side of 1. Zero has a bucket of its own.
_BUCKET_STARTS = [math.ulp(0), *(10 ** (step / 5) for step in range(-59, 61))]
_WORD_LENGTH = 16


def quantity_terms(table: Table) -> set[str]:
    """The terms to index with a table, or with a block of its rows."""
    endings: defaultdict[Words, list[str]] = defaultdict(list)
    for measure in measures(table, Glossary(find_abbreviations(table))):
        row, column, found = measure.row, measure.column, _endings(measure)
        under_row, under_column = endings[row.words], endings[column.words]
        if required := column.required or row.required:
            endings[required] += found
        else:
            under_row += found
            under_column += found
    by_word: defaultdict[str, set[str]] = defaultdict(set)
    for words, found_under in endings.items():
        for stem in _stems(words):
            by_word[stem].update(found_under)
    return {stem + ending for stem, held in by_word.items() for ending in ("", *held)}


def term_groups(words: Words, wanted: Interval, unit: Unit | None) -> list[list[str]]:
    """A table can match only if `quantity_terms` has a term of every group."""
    tag, size = _scale_of(unit.name if unit else None)
    first = last = 0
    if size:
        low, high = wanted.low * size, wanted.high * size
        margin = 1e-6 if unit in (None, PERCENT) else SIZE_MARGIN
        first = _bucket(min(low * (1 - margin), low * (1 + margin)))
        last = _bucket(max(high * (1 - margin), high * (1 + margin)))
    stems = sorted(_stems(words))
    valued = [f"{stem}{tag}{bucket}" for stem in stems for bucket in range(first, last + 1)]
    return [valued, *([stem] for stem in stems if len(stems) > 1)]


def _stems(words: Words) -> list[str]:
    return [word[:_WORD_LENGTH] for word in words if not is_number(word)]


def _endings(measure: Measure) -> list[str]:
    quantity = measure.quantity
    number = quantity.value
    if number is None:
        # An interval that fits inside a condition has each finite end inside it.
        low, high, _, _ = extent(quantity, 1)
        number = high if high < math.inf else low
    if quantity.unit:
        bare = _ending(None, number * bare_scale(quantity))
        found = [bare, _ending(quantity.unit, number * quantity.scale)]
    else:
        found = [_ending(None, number * quantity.scale)]
    has_share = quantity.percent is not None or quantity.denominator
    if has_share and quantity.unit != PERCENT.name and (share := measure.share) is not None:
        found.append(_ending(PERCENT.name, share))
    return found


@lru_cache(maxsize=16384)
def _ending(unit: str | None, number: float) -> str:
    tag, size = _scale_of(unit)
    return f"{tag}{_bucket(number * size) if size else 0}"


@lru_cache(maxsize=1024)
def _scale_of(name: str | None) -> tuple[str, float]:
    """A short tag for a unit's dimension, and its size. Temperatures, with their offsets, get 0."""
    unit = parse_unit(name) if name else None
    if unit is None:
        return "::", 1
    tag = f":{zlib.crc32(unit.dimension.encode()) & 0xFFFF:x}:"
    return tag, 0 if unit.has_offset else unit.size


def _bucket(number: float) -> int:
    """Never decreases as the number grows."""
    return bisect(_BUCKET_STARTS, number) if number >= 0 else -bisect(_BUCKET_STARTS, -number)

"""Decides whether a cell is a value of the attribute that a condition names.

Having the attribute's words in its headers is not enough. The row "Age > 65" holds counts of
people, the column "p" holds p-values, and "Weight change" is not a weight.
"""

from __future__ import annotations

from typing import NamedTuple

from tabsearch.table.measures import Measure
from tabsearch.table.phrases import (
    COUNTS,
    DERIVED,
    MEASURES,
    STATISTICS,
    SUMMARIES,
    TIMES,
    Phrase,
    Side,
    Words,
    is_number,
)
from tabsearch.table.units import Unit


class Attribute(NamedTuple):
    """What a condition asks about, as one table may spell it."""

    words: Words
    spellings: Words  # `words`, with the other form of each abbreviation.
    unit: Unit | None
    caption: str

    def names(self, measure: Measure) -> bool:
        row, column = measure.row, measure.column
        return (
            self.words <= row.words | column.words
            and all(not side.required or side.required & self.words for side in (row, column))
            and self._is_whole(row.phrases + column.phrases)
            and not any(self._is_a_level(side) or self._is_shifted(side) for side in (row, column))
            and not self._is_only_a_group(row, column)
            and not self._is_only_a_group(column, row)
            and not self._is_a_coefficient(measure)
            and not (self.unit is None and self._counts_something_else(measure))
        )

    def _is_whole(self, phrases: tuple[Phrase, ...]) -> bool:
        """One header is about all the words, or else each word is in one that it half names.

        So "overall survival" is not the column "Overall" of the row "Progression-free survival".
        """
        touched = [phrase for phrase in phrases if phrase.words & self.words - phrase.asides]
        if any(self.words <= phrase.words and self._is_about(phrase) for phrase in touched):
            return True
        named = (phrase.words for phrase in touched if phrase.subject and self._half_names(phrase))
        return self.words.difference(*named) <= SUMMARIES | COUNTS | STATISTICS

    def _is_about(self, phrase: Phrase) -> bool:
        """True for "temperature" in "Daily temperature", not "protein" in "Low protein diet"."""
        return self._half_names(phrase) or not phrase.heads.isdisjoint(self.spellings)

    def _half_names(self, phrase: Phrase) -> bool:
        return len(phrase.subject) <= 2 * len(phrase.subject & self.spellings)

    def _is_a_level(self, side: Side) -> bool:
        """Whether the words stand in "Age > 65" or "Age › 18–29", and do not name that level."""
        if not side.label.is_level:
            return False
        for depth, phrase in enumerate(side.phrases):
            if not phrase.label.is_level or any(map(is_number, phrase.words & self.words)):
                continue
            about = side.phrases[depth - 1] if depth and not phrase.subject else phrase
            if about.words & self.words:
                return True
        return False

    def _is_shifted(self, side: Side) -> bool:
        """Whether a header says "change" or "age-adjusted" and the attribute does not."""
        allowed = TIMES if self.unit and self.unit.dimension == "time" else frozenset()
        for phrase in side.phrases:
            shifts = phrase.shifts - allowed
            applies = shifts & DERIVED or (shifts and phrase.words & self.words)
            if applies and not phrase.label.tests and not shifts & self.spellings:
                return True
        return False

    def _is_only_a_group(self, side: Side, other: Side) -> bool:
        """Whether the words are found in "High dose (n = 20)", across from "Weight (kg)"."""
        if self.words & other.words or side.required:
            return False
        measured = [phrase for phrase in other.phrases if phrase.subject or phrase.words & MEASURES]
        if side.label.group_size and measured and not (side.label.unit or other.label.group_size):
            return True
        is_other_unit = other.label.is_physical and other.label.unit != side.label.unit
        return is_other_unit and any(phrase.label.is_physical for phrase in measured)

    def _is_a_coefficient(self, measure: Measure) -> bool:
        """Whether a cell is a correlation, which in a matrix of them only the caption says."""
        value = measure.quantity.value
        is_small = value is not None and abs(value) <= 1
        return is_small and not self.words & STATISTICS and "correlation" in self.caption.lower()

    def _counts_something_else(self, measure: Measure) -> bool:
        """Whether a cell counts the people measured, or one category under the attribute."""
        if not measure.is_count or self.words & COUNTS:
            return False
        if measure.beside_means and measure.column.label.counts and not measure.column.label.unit:
            return not self.words & measure.column.words
        for side in (measure.row, measure.column):
            subjects = [phrase for phrase in side.phrases if phrase.subject]
            if subjects and self.words & side.words:
                is_measured = any(phrase.label.is_physical for phrase in side.phrases)
                if is_measured or subjects[-1].words & SUMMARIES:
                    return True
                if not self.words & subjects[-1].words:
                    return True
        return False

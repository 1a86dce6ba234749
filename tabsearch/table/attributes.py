"""Decides whether a cell is a value of the attribute that a condition names.

Having the attribute's words in its headers is not enough. The row "Age > 65" holds counts of
people, the column "p" holds p-values, and "Weight change" is not a weight.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from tabsearch.table.labels import Label, read_label, read_path
from tabsearch.table.units import Unit, parse_unit
from tabsearch.table.words import terms

Words = frozenset[str]
_ODDS_RATIO = re.compile(r"\b[aA]?OR\b")  # As "or" it would be dropped as a stop word.
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_MODIFIER = re.compile(r"\b(non)[- ]\w|\w[-‐ ](adjusted|free)\b|\w[-‐](based|matched|for)\b", re.I)


@lru_cache(maxsize=16384)
def words_of(text: str) -> Words:
    return frozenset(terms(_ODDS_RATIO.sub("odds ratio", text).replace("Δ", " change ")))


_SUMMARIES = words_of("mean median average sd se sem iqr")
_COUNTS = words_of("n no number count frequency patients subjects participants cases sample")
_FILLERS = _SUMMARIES | _COUNTS | words_of("range ci value total percent percentage level")
_STATISTICS = words_of(
    "p q t f z r r2 b d u df chi χ2 β beta odds hazard ratio hr rr risk irr smd fdr icc auc "
    "coefficient correlation effect significance sd se sem deviation error iqr cv ci interval"
)
_DERIVED = words_of(
    "change difference diff delta loss gain reduction increase decrease improvement decline ratio"
)
_TIMES = words_of("duration onset")
_NEGATIONS = re.compile(
    r"(?:no|not|none|never|absent|negative|missing|unknown|without)\b(?!\.| of| ?\(%)", re.I
).match


class Phrase(NamedTuple):
    """One header."""

    words: Words  # With the other form of each abbreviation in it.
    subject: Words  # What it is about: no units, numbers, fillers or words in brackets.
    label: Label
    shifts: Words  # Words that make it another attribute, such as "change".


class Side(NamedTuple):
    """A cell's row path or column path."""

    phrases: tuple[Phrase, ...] = ()
    words: Words = frozenset()
    label: Label = Label()
    required: Words = frozenset()  # If any, an attribute must have one of them.
    levels: Words = frozenset()  # The words of "Age > 65", which name no value by themselves.

    @property
    def is_bare_count(self) -> bool:
        """True for "Placebo › n", but not for "Number of seeds" or "n (%)"."""
        return self.label.counts and not self.label.unit and not self.phrases[-1].subject


class Glossary:
    """Reads the paths of one table, with its abbreviations."""

    def __init__(self, abbreviations: dict[str, str]) -> None:
        pairs = ((words_of(short), words_of(long)) for short, long in abbreviations.items())
        self._pairs = [(short, long) for short, long in pairs if short and long]

    def side(self, path: tuple[str, ...]) -> Side:
        side = _read_side(path)
        if not self._pairs or (words := self.expand(side.words)) is side.words:
            return side
        phrases = tuple(p._replace(words=self.expand(p.words)) for p in side.phrases)
        required, levels = self.expand(side.required), self.expand(side.levels)
        return Side(phrases, words, side.label, required, levels)

    def expand(self, words: Words) -> Words:
        others = [s | g for s, g in self._pairs if s <= words or g <= words]
        return words.union(*others) if others else words


@lru_cache(maxsize=16384)
def _read_phrase(text: str) -> Phrase:
    words = words_of(text)
    outside = words_of(_BRACKETS.sub(" ", text)) if "(" in text or "[" in text else words
    shifts = words & _DERIVED | outside & _TIMES
    if modifier := _MODIFIER.search(text):
        shifts |= words_of(modifier[modifier.lastindex or 0])
    return Phrase(words, frozenset(filter(_is_subject, outside)), read_label(text), shifts)


@lru_cache(maxsize=16384)
def _is_subject(word: str) -> bool:
    return not (word in _FILLERS or word[0].isdigit() or (len(word) > 1 and parse_unit(word)))


@lru_cache(maxsize=4096)
def _read_side(path: tuple[str, ...]) -> Side:
    if not path:
        return Side()
    outer, phrase, label = _read_side(path[:-1]), _read_phrase(path[-1]), read_path(path)
    required: Words = frozenset()
    if phrase.label.tests or phrase.label.is_spread:
        required = phrase.words & _STATISTICS or phrase.words
    elif label.tests:
        required = outer.required
    elif _NEGATIONS(path[-1]):
        required = words_of(path[-1].split()[0])
    levels = outer.levels
    if phrase.label.is_level and label.is_level:
        is_bare = outer.phrases and not phrase.subject
        levels |= phrase.words | (outer.phrases[-1].words if is_bare else frozenset())
    return Side((*outer.phrases, phrase), outer.words | phrase.words, label, required, levels)


class Attribute(NamedTuple):
    """What a condition asks about, as one table may spell it."""

    words: Words
    spellings: Words  # `words`, with the other form of each abbreviation.
    unit: Unit | None

    def names(self, row: Side, column: Side, is_count: bool) -> bool:
        """`is_count` says that the number compared is a count, and not its percentage."""
        return (
            self._is_whole(row.phrases + column.phrases)
            and self._fits(row)
            and self._fits(column)
            and not self._is_only_a_group(row, column)
            and not self._is_only_a_group(column, row)
            and not (is_count and self._counts_something_else(row, column))
        )

    def _is_whole(self, phrases: tuple[Phrase, ...]) -> bool:
        """One header has all the words, or else each word is in a header that it mostly names.

        So "overall survival" is not the column "Overall" of the row "Progression-free survival".
        """
        if any(self.words <= phrase.words for phrase in phrases):
            return True
        named = (p.words for p in phrases if 2 * len(p.subject & self.spellings) >= len(p.subject))
        return self.words - _FILLERS <= frozenset().union(*named)

    def _fits(self, side: Side) -> bool:
        if side.required and side.required.isdisjoint(self.words):
            return False
        if self.words & side.levels and not any(w[0].isdigit() for w in self.words & side.levels):
            return False
        allowed = _TIMES if self.unit and self.unit.dimension == "time" else frozenset()
        return not any(
            phrase.shifts - allowed and phrase.shifts.isdisjoint(self.spellings)
            for phrase in side.phrases
            if not phrase.label.tests
            and (phrase.shifts & _DERIVED or not phrase.words.isdisjoint(self.words))
        )

    def _is_only_a_group(self, side: Side, other: Side) -> bool:
        """Whether the words are found in "High dose (n = 20)", across from "Weight (kg)"."""
        if not self.words.isdisjoint(other.words) or side.label.unit or side.required:
            return False
        measures = [phrase for phrase in other.phrases if phrase.subject]
        if side.label.group_size and measures and not other.label.group_size:
            return True
        return any(p.label.is_physical for p in measures)

    def _counts_something_else(self, row: Side, column: Side) -> bool:
        """Whether a count is of the people measured, or of a category under the attribute."""
        if asks_for_count(self.words):
            return False
        for side in (row, column):
            subjects = [phrase for phrase in side.phrases if phrase.subject]
            if subjects and not self.words.isdisjoint(side.words):
                if self.words.isdisjoint(subjects[-1].words) or side.words & _SUMMARIES:
                    return True
                if any(p.label.is_physical for p in side.phrases):
                    return True
        return False


def has_summaries(columns: list[Side]) -> bool:
    """Whether a table has columns of means, beside which a column "n" is the sample size."""
    return any(side.words & _SUMMARIES and not side.label.counts for side in columns)


def asks_for_count(words: Words) -> bool:
    return not words.isdisjoint(_COUNTS)

"""A cell's headers as sets of words, in the form that conditions are matched against."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from tabsearch.table.labels import MAX_LABEL_LENGTH, NOTHING, Label, read_label, read_path
from tabsearch.table.units import parse_unit
from tabsearch.table.words import terms

Words = frozenset[str]
NO_WORDS: Words = frozenset()
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PART_END = re.compile(
    r"[,;:/&(\[—]|\s[-–]\s|\b(?:of|in|with|and|or|for|to|at|by|from|on|after|before|during|per)\b"
)
_ODDS_RATIO = re.compile(r"\b[aA]?OR\b")
_MODIFIER = re.compile(r"\b(non)[- ]\w|\w[-‐ ](adjusted|free)\b|\w[-‐](based|matched)\b", re.I)
# The circumstances of a measurement, and the divisor of its unit.
_ASIDE = re.compile(
    r"(?<=\w) (?:during|after|before|since|per|at(?! least)) [^,;()]*|g\b[^,;()/]*/\w+ [^,;()]*"
)
_NEGATING = "no|not|none|never|absent|negative|missing|unknown|without"
_NEGATION = re.compile(rf"(?:{_NEGATING})\b(?!\.| of| ?\(%)", re.IGNORECASE)


@lru_cache(maxsize=16384)
def words_of(text: str) -> Words:
    if "OR" in text:  # As "or" it would be dropped as a stop word.
        text = _ODDS_RATIO.sub("odds ratio", text)
    return frozenset(terms(text.replace("Δ", " change ").replace("∆", " change ")))


def is_number(word: str) -> bool:
    return word[0].isdigit()


SUMMARIES = words_of("mean median average sd se sem iqr")
COUNTS = words_of("n no number count frequency patients subjects participants cases sample")
STATISTICS = words_of(
    "p q t f z r r2 b d u df chi χ2 β beta odds hazard ratio hr rr risk irr smd fdr icc auc "
    "coefficient correlation effect significance sd se sem deviation error iqr cv ci interval"
)
DERIVED = words_of(
    "change difference diff delta loss gain reduction increase decrease improvement decline ratio "
    "vs versus"
)
NEGATIONS = words_of(_NEGATING)
TIMES = words_of("duration onset")
MEASURES = words_of("level score rate concentration content grade")
_FILLERS = SUMMARIES | COUNTS | MEASURES | words_of("range ci value total percent percentage")


@dataclass(slots=True)
class Phrase:
    """One header. Indexing needs its words alone, so the rest is worked out on demand."""

    text: str
    words: Words  # With the other form of each abbreviation in it.

    @property
    def label(self) -> Label:
        return read_label(self.text)

    @property
    def subject(self) -> Words:
        """What it is about: no units, numbers, fillers or words in brackets."""
        return _subject(self.text)

    @property
    def heads(self) -> Words:
        """The last telling word of each part: "length" and "stay" in "Length of hospital stay"."""
        parts = (filter(_is_telling, terms(part)) for part in _PART_END.split(self.text))
        return frozenset(words[-1] for words in map(list, parts) if words)

    @property
    def shifts(self) -> Words:
        """Words that make it another attribute, such as "change"."""
        shifts = words_of(self.text) & DERIVED | self.subject & TIMES
        modifier = _MODIFIER.search(self.text)
        return shifts | words_of(modifier[modifier.lastindex or 0]) if modifier else shifts

    @property
    def asides(self) -> Words:
        """The "surgery" of "Pain after surgery"."""
        return words_of(self.text) - words_of(_ASIDE.sub(" ", self.text))


@lru_cache(maxsize=4096)
def _subject(text: str) -> Words:
    return frozenset(filter(_is_telling, words_of(_BRACKETS.sub(" ", text))))


def _is_telling(word: str) -> bool:
    return not (word in _FILLERS or is_number(word) or (len(word) > 1 and parse_unit(word)))


@dataclass(slots=True)
class Side:
    """A cell's row path or column path."""

    phrases: tuple[Phrase, ...] = ()
    words: Words = NO_WORDS
    label: Label = NOTHING
    required: Words = NO_WORDS  # If any, an attribute must have one: "p" for a p-value.


_NO_SIDE = Side()


@lru_cache(maxsize=4096)
def _read_side(path: tuple[str, ...]) -> Side:
    if not path:
        return _NO_SIDE
    text = path[-1]
    outer, words, label = _read_side(path[:-1]), words_of(text), read_path(path)
    required = NO_WORDS
    if label.is_spread or (label.tests and read_label(text).tests):
        required = words & STATISTICS or frozenset(w for w in words if not is_number(w))
    elif label.tests:
        required = outer.required
    elif negation := _NEGATION.match(text):
        required = words_of(negation[0])
    phrase = Phrase(text[:MAX_LABEL_LENGTH], words)
    return Side((*outer.phrases, phrase), outer.words | words, label, required)


class Glossary:
    """Reads the paths of one table, with its abbreviations."""

    def __init__(self, abbreviations: dict[str, str], wanted: Words | None = None) -> None:
        """With `wanted`, it keeps only those that the words name in short, or by half in full."""
        pairs = ((words_of(short), words_of(long)) for short, long in abbreviations.items())
        self._pairs = [
            (short, long)
            for short, long in pairs
            if short and long
            if wanted is None or short <= wanted or 2 * len(long & wanted) >= len(long)
        ]

    def side(self, path: tuple[str, ...]) -> Side:
        side = _read_side(path)
        if not self._pairs or (words := self.expand(side.words)) is side.words:
            return side
        phrases = tuple(Phrase(phrase.text, self.expand(phrase.words)) for phrase in side.phrases)
        return Side(phrases, words, side.label, self.expand(side.required))

    def words(self, path: tuple[str, ...]) -> Words:
        """Those of `side(path)`, at much less cost."""
        return self.expand(NO_WORDS.union(*map(words_of, path)))

    def expand(self, words: Words) -> Words:
        """Adds the other form of each abbreviation among the words."""
        forms = [short | long for short, long in self._pairs if short <= words or long <= words]
        return words.union(*forms) if forms else words

"""How far two records agree, word by word."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain

import numpy as np

from tabsearch.models.matcher.records import Record


class Agreement(IntEnum):
    """What a word has in the other record."""

    NOTHING = 0
    SIMILAR = 1  # "photoshp" has "photoshop".
    INSIDE = 2  # "dp29f" has "dp-29f" or "dp 29f".
    SAME = 3


class WordClass(IntEnum):
    WORD = 0
    NUMBER = 1
    CODE = 2


_CREDITS = (0, 0.5, 0.9, 1)  # For each Agreement.
_RARITIES = 3
_KINDS = len(Agreement) * len(WordClass)
WORD_STATES = _KINDS * _RARITIES
SIDE_FEATURES = 2 * (2 * _KINDS + 3) + 3

_PUNCTUATION = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?").fullmatch


class Rarity:
    """Inverse document frequency, from 0 for a word in every record to 1 for an unseen one."""

    def __init__(self, known: Mapping[str, float]) -> None:
        self.known = known

    @classmethod
    def measure(cls, records: Iterable[Record]) -> Rarity:
        distinct = dict.fromkeys(records)
        counts = Counter(word for record in distinct for word in all_words(record))
        top = math.log(len(distinct) + 2)
        # A word that only one match holds is as rare as any new word.
        return cls({word: round(1 - math.log(n) / top, 3) for word, n in counts.items() if n > 2})

    def __call__(self, word: str) -> float:
        return self.known.get(word, 1.0)


def all_words(record: Record) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(record)))


def word_states(record: Record, other: Record, rarity: Rarity) -> dict[str, int]:
    """For each word, its agreement, its class and its rarity as one number below WORD_STATES."""
    states = {}
    for word, agreement in _agreements(record, other).items():
        kind = agreement * len(WordClass) + _word_class(word)
        states[word] = kind * _RARITIES + (rarity(word) > 0.55) + (rarity(word) > 0.8)
    return states


def word_overlap(left: Record, right: Record, rarity: Rarity) -> float:
    """From 0 to 1. The record that is better covered counts double, as the other may say more."""

    def covered(record: Record, other: Record) -> float:
        found = total = 0.0
        for word, agreement in _agreements(record, other).items():
            total += (weight := rarity(word))
            found += weight * _CREDITS[agreement]
        return found / max(total, 1e-6)

    low, high = sorted([covered(left, right), covered(right, left)])
    return (low + 2 * high) / 3


def side_features(record: Record, other: Record, rarity: Rarity) -> np.ndarray:
    """(SIDE_FEATURES,): how much of `record`'s name, and of all of it, is found in `other`."""
    states = word_states(record, other, rarity)
    features: list[float] = []
    for ours, theirs in ((_name(record), _name(other)), (all_words(record), all_words(other))):
        kinds = np.array([states[word] // _RARITIES for word in ours], np.int64)
        weights = np.bincount(kinds, [rarity(word) for word in ours], _KINDS)
        grams = _trigrams(ours)
        shared = len(grams & _trigrams(theirs)) / max(len(grams), 1)
        features += [*weights / max(weights.sum(), 1e-6), *np.log1p(weights)]
        features += [shared, _best_code(ours, theirs), math.log1p(len(ours)) / 3]
    return np.array(features + _amount_features(record, other), np.float32)


@lru_cache(maxsize=100_000)
def _squeezed(word: str) -> str:
    return _PUNCTUATION.sub("", word)


def _plain(word: str) -> str:
    """Version 7.0 is version 7."""
    return word.rstrip("0").rstrip(".") if "." in word and _NUMBER(word) else word


def _word_class(word: str) -> WordClass:
    if _NUMBER(word):
        return WordClass.NUMBER
    return WordClass.CODE if any(map(str.isdigit, word)) else WordClass.WORD


def _agreements(record: Record, other: Record) -> dict[str, Agreement]:
    theirs = all_words(other)
    same, joined = set(map(_plain, theirs)), "".join(map(_squeezed, theirs))
    return {word: _agreement(word, same, joined) for word in all_words(record)}


def _agreement(word: str, same: set[str], joined: str) -> Agreement:
    if _plain(word) in same:
        return Agreement.SAME
    letters = _squeezed(word)
    if len(letters) > 2 and letters in joined:
        return Agreement.INSIDE
    if len(letters) > 4 and not _NUMBER(word):
        part = max(len(letters) * 2 // 3, 4)
        if letters[:part] in joined or letters[-part:] in joined:
            return Agreement.SIMILAR
    return Agreement.NOTHING


def _name(record: Record) -> Sequence[str]:
    """The first cell that holds more than numbers."""
    return next((cell for cell in record if not all(map(_NUMBER, cell))), ())


def _trigrams(words: Iterable[str]) -> set[str]:
    text = f" {' '.join(map(_squeezed, words))} "
    return {text[start : start + 3] for start in range(len(text) - 2)}


def _best_code(ours: Iterable[str], theirs: Iterable[str]) -> float:
    """The overlap of the two likest codes, such as model numbers."""
    left, right = (
        [
            _trigrams([word])
            for word in words
            if len(word) > 3 and _word_class(word) == WordClass.CODE
        ]
        for words in (ours, theirs)
    )
    return max((len(a & b) / len(a | b) for a in left for b in right), default=0.0)


def _amount_features(record: Record, other: Record) -> list[float]:
    """Whether both have an amount, such as a price, and how close the closest two are."""
    ours, theirs = (
        [math.log1p(float(cell[-1])) for cell in side if cell and _is_amount(cell)]
        for side in (record, other)
    )
    gaps = [abs(a - b) for a in ours for b in theirs]
    return [1.0, min(*gaps, 2.0), math.exp(-10 * min(gaps))] if gaps else [0.0, 0.0, 0.0]


def _is_amount(cell: Sequence[str]) -> bool:
    return bool(_NUMBER(cell[-1])) and (len(cell) == 1 or "." in cell[-1])

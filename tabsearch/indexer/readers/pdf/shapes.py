"""What a page is made of. Lengths are in points, and y grows down the page."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from tabsearch.indexer.readers.display import prose

Point = tuple[float, float]

_NUMERIC = re.compile(r"[-–−—+<>≤≥~±$£€(\[ ]*[.·]?\d[^A-Za-z]*(?:[A-Za-z]{1,3}\b[^A-Za-z]*)?")
_PLACEHOLDER = re.compile(r"[-–−—.…*†‡]+|N/?A|n\.?[/a-z]\.?a?|N[SDR]")


def turn(x: float, y: float, turns: int) -> Point:
    """From PDF space, where y grows upward, to that of text with so many quarter turns."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns % 4]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: Box) -> bool:
        """Whether the other's centre is inside."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def overlap(self, other: Box) -> float:
        """The width that both share."""
        return min(self.right, other.right) - max(self.left, other.left)


class Rule(NamedTuple):
    """A straight line at `place` on one axis, from `start` to `end` on the other."""

    place: float
    start: float
    end: float

    def covers(self, point: float, slack: float = 0) -> bool:
        return self.start - slack <= point <= self.end + slack


@dataclass(slots=True)
class Word:
    raw: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    italic: bool = False
    is_attached: bool = False  # To the word before, with no space between them.
    is_in_sentence: bool = False  # Drawn in one go with the word before.

    @property
    def box(self) -> Box:
        top = self.baseline - 0.7 * self.size
        return Box(self.left, top, self.right, self.baseline + 0.1 * self.size)


class Phrase:
    """Words on one line with no more than ordinary spaces between them."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.box = Box.around(word.box for word in words)
        self.raw = "".join(
            word.raw if word.is_attached else f" {word.raw}" for word in words
        ).lstrip()
        self.text = prose(self.raw)
        self.size = max(word.size for word in words)
        self.baseline = words[0].baseline
        self.bold = all(word.bold for word in words)
        self.is_number = bool(_NUMERIC.fullmatch(self.text))
        self.is_value = self.is_number or bool(_PLACEHOLDER.fullmatch(self.text))
        self.cols = range(0)  # Set once the table's columns are known.


class Line:
    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        self.box = Box.around(phrase.box for phrase in phrases)
        self.size = max(phrase.size for phrase in phrases)
        self.baseline = phrases[0].baseline

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def gaps(self) -> list[tuple[float, float]]:
        return [(left.box.right, right.box.left) for left, right in pairwise(self.phrases)]


@dataclass(slots=True)
class Page:
    number: int
    words: list[Word]
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)

    def crop(self, box: Box, slack: float = 3) -> Page:
        """The words inside a box, and the rules in or around it."""
        left, top, right, bottom = box
        return Page(
            self.number,
            [word for word in self.words if box.holds(word.box)],
            [
                rule
                for rule in self.horizontals
                if top - slack <= rule.place <= bottom + slack
                and rule.start < right
                and rule.end > left
            ],
            [
                rule
                for rule in self.verticals
                if left - slack <= rule.place <= right + slack
                and rule.start < bottom - slack
                and rule.end > top + slack
            ],
        )

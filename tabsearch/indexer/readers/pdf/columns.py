"""A table's columns, from its vertical rules and from the white space that runs down it."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from tabsearch.indexer.readers.pdf.shapes import Box, Line, Page, Phrase, Rule

_STEPS_PER_POINT = 2


@dataclass(frozen=True, slots=True)
class Gutter:
    left: float
    right: float
    rules: tuple[Rule, ...] = ()

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


class Columns:
    def __init__(self, area: Page, box: Box, lines: list[Line], body: list[Line]) -> None:
        """`body` is the lines below the header, whose spanning cells would hide gutters."""
        self.box = box
        self.gutters = _walls(area.verticals, lines, box)
        rows = [line for line in body if len(line.phrases) > 1]
        if self.gutters:
            self._add_unruled(rows)
        else:
            heading = lines[: len(lines) - len(body)][-1:]
            for gutter in _open_gutters(rows + [h for h in heading if len(h.phrases) > 1], box):
                self._add_if_used(gutter, lines)
            self._join_halves(lines, body)

    @property
    def count(self) -> int:
        return len(self.gutters) + 1

    @property
    def has_walls(self) -> bool:
        return any(gutter.rules for gutter in self.gutters)

    def at(self, x: float) -> int:
        return bisect(self.gutters, x, key=lambda gutter: gutter.x)

    def edges(self, col: int) -> tuple[float, float]:
        left = self.gutters[col - 1].x if col else self.box.left
        return left, self.gutters[col].x if col < len(self.gutters) else self.box.right

    def centre(self, col: int) -> float:
        left = self.gutters[col - 1].right if col else self.box.left
        return (left + (self.gutters[col].left if col < len(self.gutters) else self.box.right)) / 2

    def place(self, line: Line) -> Line:
        """The line with each phrase's columns set, and phrases cut where two cells nearly touch."""
        phrases = [piece for phrase in line.phrases for piece in self._cut(phrase)]
        for phrase in phrases:
            phrase.cols = self._under(phrase.box)
        for n, phrase in enumerate(phrases):
            start = phrases[n - 1].cols.stop if n else 0
            stop = phrases[n + 1].cols.start if n + 1 < len(phrases) else self.count
            phrase.cols = self._between_walls(phrase, start, stop)
        return Line(phrases)

    def _under(self, box: Box) -> range:
        """A phrase spans a gutter only if it reaches the text on both sides, or lies within it."""
        first = sum(gutter.left - 1 <= box.left for gutter in self.gutters)
        last = sum(gutter.right + 1 < box.right for gutter in self.gutters)
        if first > last:
            first = last = self.at(box.x)
        return range(first, last + 1)

    def _between_walls(self, phrase: Phrase, start: int, stop: int) -> range:
        """Where a vertical rule is left out, a cell goes on to the next one."""

        def is_open(gutter: Gutter) -> bool:
            return bool(gutter.rules) and not any(r.covers(phrase.box.y) for r in gutter.rules)

        first, end = phrase.cols.start, phrase.cols.stop
        while first > start and is_open(self.gutters[first - 1]):
            first -= 1
        while end < stop and is_open(self.gutters[end - 1]):
            end += 1
        return range(first, end)

    def _cut(self, phrase: Phrase) -> list[Phrase]:
        groups = [phrase.words[:1]]
        for left, right in pairwise(phrase.words):
            is_loose = not right.is_in_sentence or right.left - left.right > 0.4 * right.size
            is_at_gutter = any(
                left.right <= gutter.right + 1 and right.left >= gutter.left - 1
                for gutter in self.gutters
                if not gutter.rules
            )
            is_apart = self._under(left.box) != self._under(right.box)
            if is_loose and not right.is_attached and is_at_gutter and is_apart:
                groups.append([])
            groups[-1].append(right)
        return [phrase] if len(groups) == 1 else [Phrase(words) for words in groups]

    def _add_if_used(self, gutter: Gutter, lines: Sequence[Line]) -> None:
        """Only if a whole phrase is left on each side of it."""
        col = self.at(gutter.x)
        left, right = self.edges(col)
        boxes = (phrase.box for line in lines for phrase in line.phrases)
        inside = [box for box in boxes if left <= box.left and box.right <= right]
        has_left_side = any(box.right <= gutter.x for box in inside)
        if has_left_side and any(box.left >= gutter.x for box in inside):
            self.gutters.insert(col, gutter)

    def _add_unruled(self, rows: list[Line]) -> None:
        """Vertical rules may set off only groups of columns."""
        for gutter in _open_gutters(rows, self.box):
            left, right = self.edges(self.at(gutter.x))
            pairs = [pair for line in rows for pair in pairwise(line.phrases)]
            divided = sum(
                left <= a.box.left
                and a.box.right <= gutter.x <= b.box.left
                and b.box.right <= right
                for a, b in pairs
                if b.text[:1] != "("
            )
            if divided >= max(2, 0.6 * len(rows)):
                self._add_if_used(gutter, rows)

    def _join_halves(self, lines: list[Line], body: list[Line]) -> None:
        """Undoes a gutter between a heading and its values, or inside `45  (23%)`."""
        head = [phrase.box for line in lines[: len(lines) - len(body)] for phrase in line.phrases]
        for gutter in list(self.gutters):
            col = self.gutters.index(gutter)
            rows = [{self.at(p.box.x): p.text for p in line.phrases} for line in lines]
            seconds = [row[col + 1] for row in rows if col in row and col + 1 in row]
            headed = {self.at(box.x) for box in head}
            is_in_brackets = all(text.startswith(("(", "[")) for text in seconds)
            if not {col, col + 1} <= headed and (not seconds or (headed and is_in_brackets)):
                self.gutters.remove(gutter)


def _walls(verticals: list[Rule], lines: list[Line], box: Box) -> list[Gutter]:
    """The vertical rules that have text on both sides, and some between each two."""
    gutters: list[Gutter] = []
    centres = sorted(phrase.box.x for line in lines for phrase in line.phrases)
    for passed, group in groupby(sorted(verticals), key=lambda rule: bisect(centres, rule.place)):
        rules = tuple(group)
        if 0 < passed < len(centres):
            gutters.append(Gutter(rules[0].place, rules[-1].place, rules))
    return gutters


def _open_gutters(rows: list[Line], box: Box) -> list[Gutter]:
    """Strips that more lines leave open than cross, the clearest first."""
    crossed = _profile([(p.box.left, p.box.right) for line in rows for p in line.phrases], box)
    opened = _profile([gap for line in rows for gap in line.gaps], box)
    plateaus = [
        (count, list(run)) for count, run in groupby(range(len(crossed)), crossed.__getitem__)
    ]
    valleys = [
        (count, -len(steps), steps)
        for (before, _), (count, steps), (after, _) in zip(
            plateaus, plateaus[1:], plateaus[2:], strict=False
        )
        if count < min(before, after) and max(opened[step] for step in steps) > 2 * count
    ]
    return [
        Gutter(box.left + steps[0] / _STEPS_PER_POINT, box.left + steps[-1] / _STEPS_PER_POINT)
        for _, _, steps in sorted(valleys)
    ]


def _profile(spans: list[tuple[float, float]], box: Box) -> list[int]:
    """How many spans cover each step across the box."""
    last = int(min(box.width, 20_000) * _STEPS_PER_POINT) + 1
    changes = [0] * (last + 1)
    for span in spans:
        start, end = (min(max(round((x - box.left) * _STEPS_PER_POINT), 0), last) for x in span)
        changes[start] += 1
        changes[end] -= 1
    return list(accumulate(changes))

"""From loose words to lines of phrases."""

import re
from collections.abc import Iterable, Sequence

from tabsearch.indexer.readers.pdf.shapes import Line, Phrase, Rule, Word

_WIDEST_SPACE = 0.55  # In ems. Justified text can have wider ones.
_NUMBER = re.compile(r"[-–−$(]?\d[\d,.–-]*[%)*]*")
_THOUSANDS = re.compile(r"[-–−$(]?\d{1,3} \d{3}(?:[.,]\d+)?\W*")
_LEANS_RIGHT = re.compile(r"[$£€±<>≤≥•▪◦●■]")


def lines_of(
    words: Iterable[Word], verticals: Sequence[Rule] = (), space: float = _WIDEST_SPACE
) -> list[Line]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        if rows and word.baseline - rows[-1][0].baseline < 0.3 * min(word.size, rows[-1][0].size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [_line(row, verticals, space) for row in rows]


def _line(words: list[Word], verticals: Sequence[Rule], space: float) -> Line:
    walls = [rule.place for rule in verticals if rule.covers(words[0].box.y)]
    first, *others = sorted(words, key=lambda word: word.left)
    groups = [[first]]
    for word in others:
        last = groups[-1][-1]
        if word.raw == last.raw and word.left - last.left < 0.15 * word.size:
            continue  # Printed twice to look bold.
        is_walled = any(last.right - 1 <= wall <= word.left + 1 for wall in walls)
        if is_walled or _is_break(last, word, space):
            groups.append([word])
        else:
            groups[-1].append(word)
    return Line([Phrase(group) for group in groups])


def _is_break(left: Word, right: Word, space: float) -> bool:
    gap = (right.left - left.right) / max(left.size, right.size)
    if right.is_attached or (gap < 5 and _LEANS_RIGHT.fullmatch(left.raw)):
        return False
    if right.raw[0] == "±" and gap < 1.5:
        return False
    if _NUMBER.fullmatch(left.raw) and _NUMBER.fullmatch(right.raw):
        is_one_value = right.raw[0] == "(" or left.raw[-1] in ",–-"
        is_one_value = is_one_value or bool(_THOUSANDS.fullmatch(f"{left.raw} {right.raw}"))
        if not is_one_value and (len(left.raw) > 4 or not right.is_in_sentence):
            return True
    return gap > (max(space, 0.9) if _is_typewritten(left) and _is_typewritten(right) else space)


def _is_typewritten(word: Word) -> bool:
    """A space is then as wide as a letter."""
    return abs((word.right - word.left) / (len(word.raw) * word.size) - 0.6) < 0.005

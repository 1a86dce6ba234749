"""The words of a page, from PDFium."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from tabsearch.indexer.readers.display import superscript
from tabsearch.indexer.readers.pdf.lines import lines_of
from tabsearch.indexer.readers.pdf.rules import rules_of, segments_of
from tabsearch.indexer.readers.pdf.shapes import Page, Word, turn
from tabsearch.indexer.readers.symbol_font import from_symbol_font

_BOLD = re.compile(rb"bold|black|heavy|demi|-Bd|\.B|cmbx|Medi\b", re.I)
_ITALIC = re.compile(rb"ital|oblique|-It|\.I|cmti", re.I)
_LEADER = re.compile(r"[.…·_]{4,}|…{2,}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LINE_END_HYPHENS = (0x02, 0xFFFE, 0xAD)
_FEWEST_WORDS_OF_A_TURNED_TABLE = 60


class _Style(NamedTuple):
    turns: int  # Quarter turns of the text.
    baseline: float
    size: float
    bold: bool
    italic: bool


_SLANTED = _Style(0, 0, 0, False, False)  # A watermark, which is passed over.


def pages_of(source: pypdfium2.PdfPage, number: int) -> list[Page]:
    """The page held so that its text is upright, and again for a table that is printed sideways."""
    words: dict[int, list[Word]] = defaultdict(list)
    for turns, word in _Characters(source).words():
        words[turns].append(word)
    order = sorted(words, key=lambda turns: -len(words[turns]))
    segments = list(segments_of(source)) if words else []
    pages: list[Page] = []
    for turns in order:
        cleaned = _without_leaders(_with_scripts(words[turns]))
        if not pages or len(cleaned) >= _FEWEST_WORDS_OF_A_TURNED_TABLE:
            pages.append(Page(number, cleaned, *rules_of(segments, turns)))
        else:
            pages[0].words += _set_upright(cleaned, order[0] - turns, pages[0])
    return pages


class _Characters:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._owner = page.get_textpage()
        self._text = self._owner.raw
        self._name = ctypes.create_string_buffer(128)

    def words(self) -> Iterator[tuple[int, Word]]:
        """Each with its quarter turns. A word goes on growing after it is yielded."""
        word, before = None, _SLANTED
        for character, left, right, style, space in self._characters():
            gap = (left - word.right) / style.size if word else math.inf
            # PDFium also makes up a space wherever the baseline shifts.
            touches = -1.2 < gap < 0.17 and (
                space is None or (gap < 0.08 and self._is_made_up(space))
            )
            if word and touches and (style is before or _is_same_line(style, before)):
                word.raw += character
                word.right = max(right, word.right)
            else:
                shift = abs(style.baseline - before.baseline)
                is_on_line = shift < 0.7 * max(style.size, before.size)
                word = Word(character, left, right, *style[1:], is_attached=touches and is_on_line)
                word.is_in_sentence = space is not None and self._is_typed(space)
                yield style.turns, word
            before = style

    def _characters(self) -> Iterator[tuple[str, float, float, _Style, int | None]]:
        """Each visible one, with its edges and style and the index of a space before it."""
        text, box = self._text, pdfium.FS_RECTF()
        style, edges, space = _SLANTED, None, None
        for index in range(pdfium.FPDFText_CountChars(text)):
            character = _character(pdfium.FPDFText_GetUnicode(text, index))
            if character.isspace():
                space = index
                continue
            pdfium.FPDFText_GetLooseCharBox(text, index, box)
            if edges != (box.top, box.bottom):  # Asking for every character would double the time.
                style, edges = self._style(index), (box.top, box.bottom)
            left, right = box.left, box.right
            if style is _SLANTED or not math.isfinite(left + right + style.baseline + style.size):
                continue
            if style.turns:
                corners = turn(left, box.top, style.turns), turn(right, box.bottom, style.turns)
                left, right = sorted(x for x, _ in corners)
            yield character, left, right, style, space
            space = None

    def _is_made_up(self, space: int) -> bool:
        return bool(pdfium.FPDFText_IsGenerated(self._text, space))

    def _is_typed(self, space: int) -> bool:
        if not self._is_made_up(space):
            return True
        sides = (pdfium.FPDFText_GetTextObject(self._text, n) for n in (space - 1, space + 1))
        return len({ctypes.cast(side, ctypes.c_void_p).value for side in sides}) == 1

    def _style(self, index: int) -> _Style:
        matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetMatrix(self._text, index, matrix)
        pdfium.FPDFText_GetCharOrigin(self._text, index, x, y)
        pdfium.FPDFText_GetFontInfo(self._text, index, self._name, len(self._name), None)
        size = pdfium.FPDFText_GetFontSize(self._text, index) * math.hypot(matrix.c, matrix.d)
        angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        if not size > 0.5 or not abs(angle - round(angle)) < 0.1:
            return _SLANTED
        turns, font = round(angle) % 4, self._name.value
        baseline = turn(x.value, y.value, turns)[1]
        return _Style(turns, baseline, size, bool(_BOLD.search(font)), bool(_ITALIC.search(font)))


def _character(code: int) -> str:
    if code in _LINE_END_HYPHENS:
        return "-"
    if code < 0x80:
        return chr(code)
    character = from_symbol_font(chr(min(code, 0x10FFFF)))
    return unicodedata.normalize("NFKC", character) if _LIGATURE.match(character) else character


def _is_same_line(style: _Style, other: _Style) -> bool:
    return style.turns == other.turns and abs(style.baseline - other.baseline) < 0.1 * style.size


def _with_scripts(words: list[Word]) -> list[Word]:
    """Brings small raised and lowered words onto the line of their neighbour."""
    for n, word in enumerate(words):
        for host in (*words[max(n - 1, 0) : n], *words[n + 1 : n + 2]):
            rise = (host.baseline - word.baseline) / host.size
            gap = max(word.left - host.right, host.left - word.right) / host.size
            reach = 2.5 if host.left > word.left and len(word.raw) <= 2 else 1  # A note's mark.
            if word.size < 0.9 * host.size and 0.08 < abs(rise) < 0.6 and gap < reach:
                word.raw = superscript(word.raw) if rise > 0 else word.raw
                word.baseline, word.size, word.bold = host.baseline, host.size, host.bold
                break
    return words


def _without_leaders(words: list[Word]) -> list[Word]:
    """Drops the dots that lead the eye from a label to its values."""
    kept: list[Word] = []
    for is_dot, group in groupby(words, key=lambda word: word.raw == "."):
        run = list(group)
        if is_dot and len(run) > 3 and run[1].left - run[0].right < run[0].size:
            continue
        for word in run:
            if (leader := _LEADER.search(word.raw)) and leader.end() == len(word.raw):
                dots = 0.27 * word.size * len(leader[0])
                word.raw = word.raw[: leader.start()]
                word.right = min(word.left + 0.5 * word.size * len(word.raw), word.right - dots)
            if word.raw:
                kept.append(word)
    return kept


def _set_upright(words: list[Word], turns: int, page: Page) -> list[Word]:
    """Column headings that are printed sideways to save room, each as one upright word."""
    upright = []
    for phrase in (phrase for line in lines_of(words) for phrase in line.phrases):
        corners = [turn(x, -y, turns) for x, y in (phrase.box[:2], phrase.box[2:])]
        (left, right), (_, bottom) = (sorted(axis) for axis in zip(*corners, strict=True))
        if any(rule.covers(left) and 0 < rule.place - bottom < 30 for rule in page.horizontals):
            upright.append(Word(phrase.raw, left, right, bottom, phrase.size, phrase.bold))
    return upright

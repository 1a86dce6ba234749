"""The words and rules of a page, from PDFium."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from tabsearch.indexer.readers.display import superscript
from tabsearch.indexer.readers.pdf.lines import lines_of
from tabsearch.indexer.readers.pdf.shapes import Page, Rule, Word
from tabsearch.indexer.readers.symbol_font import from_symbol_font

Point = tuple[float, float]

_BOLD = re.compile(rb"bold|black|heavy|demi|-Bd|\.B|cmbx|Medi\b", re.I)
_ITALIC = re.compile(rb"ital|oblique|-It|\.I|cmti", re.I)
_LEADER = re.compile(r"[.…·_]{4,}|…{2,}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LINE_END_HYPHENS = (0x02, 0xFFFE, 0xAD)
_THICKEST_RULE = 3.0
_FEWEST_WORDS_OF_A_TURNED_TABLE = 60
_MOST_SEGMENTS = 20_000  # A path with more is a map or a plot.


class _Style(NamedTuple):
    turns: int | None  # Quarter turns of the text, or None for a slanted watermark.
    baseline: float
    size: float
    bold: bool
    italic: bool


def pages_of(source: pypdfium2.PdfPage, number: int) -> list[Page]:
    """The page held so that its text is upright, and again for a table that is printed sideways."""
    words: dict[int, list[Word]] = defaultdict(list)
    for turns, word in _Characters(source).words():
        words[turns].append(word)
    order = sorted(words, key=lambda turns: -len(words[turns]))
    segments = list(_segments(source)) if words else []
    pages: list[Page] = []
    for turns in order:
        cleaned = _without_leaders(_with_scripts(words[turns]))
        if not pages or len(cleaned) >= _FEWEST_WORDS_OF_A_TURNED_TABLE:
            pages.append(Page(number, cleaned, *_rules(segments, turns)))
        else:
            pages[0].words += _set_upright(cleaned, order[0] - turns, pages[0])
    return pages


def _turn(x: float, y: float, turns: int) -> Point:
    """From PDF space, where y grows upward, to that of text with so many quarter turns."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns % 4]


class _Characters:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._owner = page.get_textpage()
        self._text = self._owner.raw
        self._name = ctypes.create_string_buffer(128)

    def words(self) -> Iterator[tuple[int, Word]]:
        text, box = self._text, pdfium.FS_RECTF()
        word: Word | None = None
        style, edges, space_at = _Style(None, 0, 0, False, False), None, None
        for index in range(pdfium.FPDFText_CountChars(text)):
            character = _character(pdfium.FPDFText_GetUnicode(text, index))
            if character.isspace():
                space_at = index
                continue
            pdfium.FPDFText_GetLooseCharBox(text, index, box)
            before = style
            if edges != (box.top, box.bottom):  # Asking for every character would double the time.
                style, edges = self._style(index), (box.top, box.bottom)
            if style.turns is None:
                continue
            left, right = box.left, box.right
            if style.turns:
                corners = _turn(left, box.top, style.turns), _turn(right, box.bottom, style.turns)
                left, right = sorted(x for x, _ in corners)
            touches = word and space_at is None and -1.2 < (left - word.right) / style.size < 0.17
            if word and touches and (style is before or _is_same_line(style, before)):
                word.raw += character
                word.right = max(right, word.right)
            else:
                word = Word(character, left, right, *style[1:], is_attached=bool(touches))
                word.is_in_sentence = space_at is not None and self._is_typed(space_at)
                yield style.turns, word
            space_at = None

    def _is_typed(self, space: int) -> bool:
        if not pdfium.FPDFText_IsGenerated(self._text, space):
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
            return _Style(None, 0, 0, False, False)
        turns, font = round(angle) % 4, self._name.value
        baseline = _turn(x.value, y.value, turns)[1]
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
        corners = [_turn(x, -y, turns) for x, y in (phrase.box[:2], phrase.box[2:])]
        (left, right), (_, bottom) = (sorted(axis) for axis in zip(*corners, strict=True))
        if any(rule.covers(left) and 0 < rule.place - bottom < 30 for rule in page.horizontals):
            upright.append(Word(phrase.raw, left, right, bottom, phrase.size, phrase.bold))
    return upright


def _segments(page: pypdfium2.PdfPage) -> Iterator[tuple[Point, Point]]:
    """Straight strokes, and the filled boxes that are thin enough to pass for them."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for path in page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_PATH], max_depth=8):
        pdfium.FPDFPath_GetDrawMode(path.raw, fill, stroke)
        for points in _outlines(path):
            if stroke.value:
                yield from pairwise(points)
            elif fill.value and points:
                (left, right), (low, high) = ((min(a), max(a)) for a in zip(*points, strict=True))
                if high - low <= min(_THICKEST_RULE, right - left):
                    yield (left, (low + high) / 2), (right, (low + high) / 2)
                elif right - left <= _THICKEST_RULE:
                    yield ((left + right) / 2, low), ((left + right) / 2, high)


def _outlines(path: Any) -> list[list[Point]]:
    matrix, holder = path.get_matrix(), path.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    outlines: list[list[Point]] = [[]]
    x, y, count = ctypes.c_float(), ctypes.c_float(), pdfium.FPDFPath_CountSegments(path.raw)
    for index in range(count if count <= _MOST_SEGMENTS else 0):
        segment = pdfium.FPDFPath_GetPathSegment(path.raw, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
        if pdfium.FPDFPathSegment_GetClose(segment):
            outlines[-1].append(outlines[-1][0])
    return outlines


def _rules(segments: list[tuple[Point, Point]], turns: int) -> tuple[list[Rule], list[Rule]]:
    horizontals, verticals = [], []
    for start, end in segments:
        (x0, y0), (x1, y1) = _turn(*start, turns), _turn(*end, turns)
        if abs(y1 - y0) < 0.5:
            horizontals.append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x1 - x0) < 0.5:
            verticals.append(Rule(x0, min(y0, y1), max(y0, y1)))
    return _joined(horizontals), _joined(verticals)


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Rules are often drawn cell by cell, or doubled."""
    levels: list[list[Rule]] = []
    for piece in sorted(pieces):
        if levels and piece.place - levels[-1][0].place < 2.2:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    rules: list[Rule] = []
    for level in levels:
        place = level[len(level) // 2].place
        for piece in sorted(level, key=lambda piece: piece.start):
            if rules and rules[-1].place == place and piece.start <= rules[-1].end + 1.6:
                rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
            else:
                rules.append(piece._replace(place=place))
    return [rule for rule in rules if rule.end - rule.start > 4]

"""The horizontal and vertical rules of a page, from PDFium's paths."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from tabsearch.indexer.readers.pdf.shapes import Point, Rule, turn

_THICKEST_RULE = 3.0
_MOST_SEGMENTS = 20_000  # A path with more is a map or a plot.


def segments_of(page: pypdfium2.PdfPage) -> Iterator[tuple[Point, Point]]:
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


def rules_of(segments: list[tuple[Point, Point]], turns: int) -> tuple[list[Rule], list[Rule]]:
    horizontals, verticals = [], []
    for start, end in segments:
        (x0, y0), (x1, y1) = turn(*start, turns), turn(*end, turns)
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

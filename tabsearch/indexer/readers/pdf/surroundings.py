"""The caption above or below a table on its page, and its notes."""

from collections.abc import Iterator
from statistics import median

from tabsearch.indexer.readers.captions import is_caption, is_note
from tabsearch.indexer.readers.display import prose
from tabsearch.indexer.readers.pdf.lines import lines_of
from tabsearch.indexer.readers.pdf.shapes import Box, Line, Page
from tabsearch.indexer.readers.pdf.structure import join_lines

_MOST_CAPTION_LINES = 8


class Surroundings:
    """The text of a page that is in no table."""

    def __init__(self, page: Page) -> None:
        self._lines = lines_of(page.words, space=1.1)
        sizes = [word.size for word in page.words]
        self._text_size = median(sizes) if sizes else 0

    def lines_before(self, box: Box) -> int:
        return sum(line.box.y < box.top for line in self._lines)

    def lines_after(self, box: Box) -> int:
        return sum(line.box.y > box.bottom for line in self._lines)

    def take_caption_above(self, box: Box) -> str:
        lines = list(self._adjoining(box, upward=True))[:_MOST_CAPTION_LINES]
        start = next((n for n, line in enumerate(lines) if is_caption(line.text)), None)
        return "" if start is None else self._take(lines[start::-1])

    def take_caption_below(self, box: Box) -> str:
        paragraphs = _paragraphs(list(self._adjoining(box, upward=False)))
        return self._take(paragraphs[0]) if paragraphs and is_caption(paragraphs[0][0].text) else ""

    def take_title(self, box: Box) -> str:
        """A line or two in bold or large type right above a table that has no numbered caption."""
        title = []
        for line in list(self._adjoining(box, upward=True))[:2]:
            if not (line.phrases[0].bold or line.size > 1.15 * self._text_size):
                break
            title.append(line)
        return self._take(title[::-1])

    def take_notes(self, box: Box, table_size: float) -> list[str]:
        notes: list[list[Line]] = []
        for paragraph in _paragraphs(list(self._adjoining(box, upward=False))):
            first = paragraph[0]
            is_small = first.size < 0.97 * table_size or first.size < 0.9 * self._text_size
            is_next = notes and first.baseline - notes[-1][-1].baseline < 1.5 * first.size
            is_heading = first.size > 1.1 * max(table_size, self._text_size)
            is_like_note = is_note(first.text) or is_small or is_next
            if is_heading or is_caption(first.text) or not is_like_note:
                break
            notes.append(paragraph)
        return [self._take(note) for note in notes]

    def _adjoining(self, box: Box, upward: bool) -> Iterator[Line]:
        """Lines over or under a box, outward from it, up to the first wide gap."""
        edge, reach = (box.top if upward else box.bottom), 3.0
        for line in reversed(self._lines) if upward else self._lines:
            near, far = (
                (line.box.bottom, line.box.top) if upward else (line.box.top, line.box.bottom)
            )
            is_beyond = line.box.y < box.top if upward else line.box.y > box.bottom
            is_label = is_caption(line.text)  # It may hang in the margin of a narrow table.
            phrases = [
                p
                for p in line.phrases
                if p.box.overlap(box) > 0 or (is_label and p.box.left < box.left)
            ]
            if is_beyond and phrases:
                if abs(edge - near) > reach * line.size:
                    return
                yield Line(phrases)
                edge, reach = far, 1.6

    def _take(self, lines: list[Line]) -> str:
        phrases = [phrase for line in lines for phrase in line.phrases]
        kept = ([p for p in line.phrases if p not in phrases] for line in self._lines)
        self._lines = [Line(rest) for rest in kept if rest]
        return prose(join_lines(phrases))


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    paragraphs: list[list[Line]] = []
    for line in lines:
        last = paragraphs[-1][-1] if paragraphs else None
        is_apart = (
            not last
            or line.baseline - last.baseline > 1.5 * line.size
            or abs(line.size - last.size) > 0.6
        )
        if is_apart or is_note(line.text) or is_caption(line.text):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs

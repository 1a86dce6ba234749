"""Where on a page the tables are: inside grids, between rules, or in aligned text alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from tabsearch.indexer.readers.captions import is_caption, is_note
from tabsearch.indexer.readers.pdf.lines import lines_of
from tabsearch.indexer.readers.pdf.shapes import Box, Line, Page, Phrase, Rule

_TOUCHING = 2.5
_SENTENCE_SPACE = 1.1  # In ems: wide enough to keep a justified line in one phrase.
_WIDEST_ROW_GAP = 2.6  # In ems.
_MOST_LINES_BETWEEN_ROWS = 8
_SECTION_HEADING = re.compile(r"\d+(?:\.\d+)*\.? [A-Z]\D*")
_MOST_RULES = 1500  # A page with more is a drawing.


def grids(page: Page) -> Iterator[Box]:
    """Around each set of rules that cross each other."""
    if len(page.horizontals) + len(page.verticals) > _MOST_RULES:
        return
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for vertical in page.verticals:
        crossed = {rule for rule in page.horizontals if _touch(rule, vertical)}
        joined = [group for group in groups if not crossed.isdisjoint(group[0])]
        groups = [group for group in groups if crossed.isdisjoint(group[0])]
        walls = [vertical, *(rule for _, rules in joined for rule in rules)]
        groups.append((crossed.union(*(rules for rules, _ in joined)), walls))
    for floors, walls in groups:
        box = Box.around(
            [Box(r.start, r.place, r.end, r.place) for r in floors]
            + [Box(r.place, r.start, r.place, r.end) for r in walls]
        )
        is_divided = any(box.left + 5 < wall.place < box.right - 5 for wall in walls)
        if floors and is_divided and not _is_running_text(_sentences(page, box), box):
            yield _grown(page, box) if len(floors) < 3 else box


def _touch(horizontal: Rule, vertical: Rule) -> bool:
    is_across = horizontal.covers(vertical.place, _TOUCHING)
    return is_across and vertical.covers(horizontal.place, _TOUCHING)


def ruled_stretches(page: Page) -> Iterator[Box]:
    """Runs of table-like bands between horizontal rules of one length."""
    rules = [rule for rule in _bridged(page.horizontals) if rule.end - rule.start > 80]
    rules = sorted(rules, key=lambda rule: rule.start - rule.end)[:_MOST_RULES]
    while rules:
        _, left, right = rules[0]
        alike = [r for r in rules if abs(r.start - left) < 8 and abs(r.end - right) < 8]
        rules = [rule for rule in rules if rule not in alike]
        places = sorted(rule.place for rule in alike)
        bands = [Box(left - 4, top, right + 4, bottom) for top, bottom in pairwise(places)]
        for is_table, group in groupby(bands, key=lambda band: _may_be_table(page, band)):
            run = list(group)
            while is_table and run and not _has_columns(page, run[-1]):
                run.pop()  # Notes, closed by one more rule.
            if is_table and run:
                yield _grown(page, Box.around(run))


def _bridged(rules: list[Rule]) -> list[Rule]:
    """Some styles break every rule at the gaps between columns."""
    bridged: list[Rule] = []
    for rule in sorted(rules):
        if bridged and bridged[-1].place == rule.place and rule.start - bridged[-1].end < 7:
            bridged[-1] = bridged[-1]._replace(end=rule.end)
        else:
            bridged.append(rule)
    return bridged


def _sentences(page: Page, box: Box) -> list[Line]:
    part = page.crop(box)
    return lines_of(part.words, part.verticals, _SENTENCE_SPACE)


def _has_columns(page: Page, band: Box) -> bool:
    lines = lines_of(page.crop(band).words)
    return any(len(line.phrases) > 1 and not _is_note_line(line) for line in lines)


def _is_note_line(line: Line) -> bool:
    is_one_text = all(right - left < 2 * line.size for left, right in line.gaps)
    is_short = len(line.phrases) <= 2 and not line.phrases[-1].is_value
    return is_short and is_note(line.text) and (is_one_text or not line.text[0].isdigit())


def _may_be_table(page: Page, band: Box) -> bool:
    lines = _sentences(page, band)
    if not lines:
        return band.bottom - band.top < 8
    if any(map(_is_caption_line, lines)) or _is_running_text(lines, band):
        return False
    edges = [band.top, *(y for line in lines for y in (line.box.top, line.box.bottom)), band.bottom]
    widest_gap = max(below - above for above, below in zip(edges[::2], edges[1::2], strict=True))
    has_columns = any(len(line.phrases) > 1 for line in lines)
    return widest_gap < (5 if has_columns else 1.6) * lines[0].size


def _is_caption_line(line: Line) -> bool:
    return len(line.phrases) <= 3 and is_caption(line.text)


def _is_long(phrase: Phrase, width: float) -> bool:
    words = sum(word.raw[0].isalpha() for word in phrase.words)
    return words >= 5 and phrase.box.width > 0.27 * width


def _is_running_text(lines: list[Line], box: Box) -> bool:
    """A table of long texts still has short ones beside them, and ragged lines."""
    is_full = [
        sum(p.box.width for p in line.phrases if _is_long(p, box.width)) > 0.8 * box.width
        and _is_at_margin(line, box)
        for line in lines
    ]
    longest_run = max((len(list(run)) for full, run in groupby(is_full) if full), default=0)
    only_long = sum(all(_is_long(p, box.width) for p in line.phrases) for line in lines)
    labelled = sum(
        len(line.phrases) > 1 and not _is_long(line.phrases[0], box.width) for line in lines
    )
    return longest_run >= 4 or (len(lines) > 2 and only_long > 0.7 * len(lines) and labelled < 2)


def _grown(page: Page, box: Box) -> Box:
    """With a header that stands above the first rule, and rows that no rule closes."""
    above = _sentences(page, box._replace(top=box.top - 60, bottom=box.top))[::-1]
    below = _sentences(page, box._replace(top=box.bottom, bottom=box.bottom + 2000))
    is_only_header = len(_sentences(page, box)) <= _MOST_LINES_BETWEEN_ROWS
    has_head = above and (len(above[0].phrases) > 1 or above[0].box.left > box.x - box.width / 4)
    head = _rows_from(above, box, reach=1.4) if has_head else []
    goes_on = below and (is_only_header or len(below[0].phrases) > 1)
    rest = _rows_from(below, box, reach=1.6) if goes_on else []
    return Box.around([box, *(line.box for line in [*head, *rest])])


def _rows_from(lines: Sequence[Line], start: Box, reach: float) -> list[Line]:
    """The leading lines that read as rows, where the first lies within `reach` ems of `start`."""
    rows: list[Line] = []
    pending: list[Line] = []  # Lines of one phrase, which count only if a row follows.
    last = start
    for line in lines:
        gap = max(line.box.top - last.bottom, last.top - line.box.bottom) / line.size
        is_far = gap > (_WIDEST_ROW_GAP if last is not start else reach)
        labels = sum(_is_at_margin(line, start) for line in pending)  # Others are one long cell.
        if is_far or _ends_table(line, start) or labels > _MOST_LINES_BETWEEN_ROWS:
            break
        pending.append(line)
        if len(line.phrases) > 1:
            rows += pending
            pending = []
        last = line.box
    for line in pending if rows else ():  # The last row's wrapped text, or a spanning header.
        is_close = abs(line.baseline - rows[-1].baseline) < 1.5 * line.size
        is_inside = not _is_at_margin(line, start) or line.text[:1].islower()
        if not (is_close and is_inside):
            break
        rows.append(line)
    return rows


def _is_at_margin(line: Line, box: Box) -> bool:
    return line.box.left < box.left + 0.12 * box.width


def _ends_table(line: Line, table: Box) -> bool:
    is_across = _is_at_margin(line, table) and line.box.right > table.left + 0.8 * table.width
    is_text = is_across and all(_is_long(phrase, table.width) for phrase in line.phrases)
    is_heading = line.phrases[0].bold and bool(_SECTION_HEADING.fullmatch(line.text))
    return is_text or is_heading or _is_caption_line(line) or _is_note_line(line)


def aligned_stretches(page: Page) -> Iterator[Box]:
    """Runs of lines with wide gaps in them, once the paragraphs are set aside."""
    lines = lines_of(page.words, space=_SENTENCE_SPACE)
    if not lines:
        return
    width = Box.around(line.box for line in lines).width
    paragraphs = _paragraphs([phrase for line in lines for phrase in line.phrases], width)
    loose = [w for w in page.words if not any(paragraph.holds(w.box) for paragraph in paragraphs)]
    for run in _runs(lines_of(loose, space=_SENTENCE_SPACE)):
        # What stands above or below a paragraph beside the run is in the page's other column.
        beside = [p for p in paragraphs if p.top < run.bottom and p.bottom > run.top]
        own = [w for w in loose if run.holds(w.box) and all(p.overlap(w.box) <= 0 for p in beside)]
        yield from _runs(lines_of(own, space=_SENTENCE_SPACE)) if beside else [run]


def _runs(lines: list[Line]) -> Iterator[Box]:
    n = 0
    while n < len(lines):
        first, rows = lines[n], []
        extent = Box.around(line.box for line in lines[n : n + 3])
        if len(first.phrases) > 1 and not _ends_table(first, extent):
            start = extent._replace(top=first.box.top, bottom=first.box.bottom)
            rows = _rows_from(lines[n + 1 :], start, _WIDEST_ROW_GAP)
        if rows:
            box = Box.around(line.box for line in [first, *rows])
            for line in reversed(lines[max(n - 3, 0) : n]):
                box = Box.around([box, line.box]) if _is_spanner(line, box) else box
            yield box
        n += 1 + len(rows)


def _is_spanner(line: Line, table: Box) -> bool:
    """Whether a lone phrase above a table heads its values, unlike a title or a sentence."""
    is_near = table.top - line.box.bottom < 1.5 * line.size and line.box.right < table.right + 5
    is_right = line.box.left > table.left + 0.2 * table.width and line.box.x > table.x + line.size
    return is_near and is_right and not is_caption(line.text)


def _paragraphs(phrases: list[Phrase], page_width: float) -> list[Box]:
    """Around each stack of three or more long lines of about one width."""
    stacks: list[list[Phrase]] = []
    for phrase in phrases:
        if _is_long(phrase, page_width):
            stack = next((s for s in reversed(stacks) if _is_next_line(s[-1], phrase)), None)
            if stack is None:
                stacks.append(stack := [])
            stack.append(phrase)
    boxes = []
    for stack in stacks:
        box = Box.around(phrase.box for phrase in stack)
        if len(stack) >= 3 and not _is_column_of_table(stack, box, phrases, page_width):
            boxes.append(box._replace(bottom=box.bottom + stack[-1].size))  # The short last line.
    return boxes


def _is_next_line(above: Phrase, phrase: Phrase) -> bool:
    is_close = 0 < phrase.baseline - above.baseline < 1.7 * phrase.size
    widest = max(above.box.width, phrase.box.width)
    return is_close and above.box.overlap(phrase.box) > 0.75 * widest


def _is_column_of_table(stack: list[Phrase], box: Box, phrases: list[Phrase], width: float) -> bool:
    """Long labels and descriptions have short neighbours, and are narrow or in line with them."""
    neighbours = [p for p in phrases if box.top < p.box.y < box.bottom and p.box.overlap(box) < 0]
    short = [phrase for phrase in neighbours if not _is_long(phrase, width)]
    if not short or len(short) < 0.7 * len(neighbours):
        return False
    baselines = {round(phrase.baseline) for phrase in stack}
    is_in_line = all(round(phrase.baseline) in baselines for phrase in short)
    return box.width < 0.38 * width or (is_in_line and short[0].box.y < box.top + stack[0].size)

"""A table's header: where it ends, and its cells, which wrap and span as body cells do not."""

import re
from itertools import takewhile

from tabsearch.indexer.readers.pdf.columns import Columns
from tabsearch.indexer.readers.pdf.rows import Block, is_ruled_between
from tabsearch.indexer.readers.pdf.shapes import Box, Line, Phrase, Rule

_MOST_LINES = 10
_HEADING_NUMBER = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?(?: \S+)?|\(.*\)")


def lines_above_rule(lines: list[Line], rules: list[Rule], box: Box) -> int:
    """How many lines the rule under the header sets off, or 0 if there is none."""
    places = [rule.place for rule in rules if rule.end - rule.start > 0.5 * box.width]
    reach = [r for r in rules if r.place in places or r.start < box.left + 0.1 * box.width]
    under_stub = [rule.place for rule in reach if rule.start < box.left + 0.1 * box.width]
    full = [
        y
        for y in under_stub
        if sum(r.end - r.start for r in rules if r.place == y) > 0.75 * box.width
    ]
    counts = sorted({sum(line.box.y < y for line in lines) for y in full} - {0, len(lines)})
    most = max(len(line.phrases) for line in lines)
    for count in counts:
        if count > _MOST_LINES or sum(map(_is_data, lines[:count])) > 1:
            break
        # A rule under a spanning heading is followed by more of the header.
        is_complete = (
            len({round(p.box.x / 10) for line in lines[:count] for p in line.phrases}) > 0.6 * most
        )
        if is_complete or _is_data(lines[count]):
            return (
                0
                if _is_data(lines[count - 1]) and len(counts) > 2 and not lines[0].phrases[-1].bold
                else count
            )
    return 0


def lines_above_numbers(lines: list[Line]) -> int:
    """The header of a table without rules: the few lines before its numbers begin."""
    head = list(takewhile(lambda line: not _is_data(line), lines))
    while (
        head and len(head[-1].phrases) == 1 and head[-1].box.left <= lines[-1].phrases[0].box.right
    ):
        head.pop()  # The label of the first group of rows.
    return len(head) if len(head) <= 4 and len(head) < len(lines) - 1 else 1


def _is_data(line: Line) -> bool:
    values = [p for p in line.phrases[1:] if p.is_number and not _HEADING_NUMBER.fullmatch(p.text)]
    return len(values) > 0.3 * (len(line.phrases) - 1)


def header_blocks(lines: list[Line], rules: list[Rule], columns: Columns) -> list[Block]:
    """Each cell starts below the cells over it, and those with none under them reach the body."""
    blocks: list[Block] = []
    lowest: dict[int, Block] = {}
    for n, line in enumerate(lines):
        if n + 1 < len(lines):
            _widen_spanners(line, lines[n + 1 :], rules, columns)
        for phrase in line.phrases:
            over = [lowest[col] for col in phrase.cols if col in lowest]
            if over and _is_same_cell(over[0], phrase, rules):
                over[0].phrases.append(phrase)
                continue
            level = max((block.rows.stop for block in over), default=0)
            blocks.append(Block([phrase], range(level, level + 1), phrase.cols))
            lowest |= dict.fromkeys(phrase.cols, blocks[-1])
    height = max((block.rows.stop for block in blocks), default=0)
    for block in blocks:
        if all(lowest[col] is block for col in block.cols):
            block.rows = range(block.rows.start, height)
    return blocks


def _is_same_cell(block: Block, phrase: Phrase, rules: list[Rule]) -> bool:
    last = block.phrases[-1]
    if last.baseline == phrase.baseline:
        return phrase.cols.start in block.cols and phrase.cols.stop <= block.cols.stop
    return block.cols == phrase.cols and not is_ruled_between(rules, last, phrase)


def _widen_spanners(line: Line, below: list[Line], rules: list[Rule], columns: Columns) -> None:
    for n, phrase in enumerate(line.phrases):
        start = line.phrases[n - 1].cols.stop if n else 0
        stop = line.phrases[n + 1].cols.start if n + 1 < len(line.phrases) else columns.count
        if any(gutter.rules for gutter in columns.gutters[start : stop - 1]):
            continue  # Vertical rules have settled it.
        free = range(min(start, phrase.cols.start), max(stop, phrase.cols.stop))
        wider = _underlined(phrase, line, below, rules, columns) or _centred(
            phrase, line, free, columns
        )
        if wider:
            phrase.cols = (
                range(max(wider.start, free.start), min(wider.stop, free.stop)) or phrase.cols
            )


def _underlined(
    phrase: Phrase, line: Line, below: list[Line], rules: list[Rule], columns: Columns
) -> range | None:
    """The columns over which the first rule below a phrase runs, or its share of them."""
    under = [p for other in below for p in other.phrases if p.box.overlap(phrase.box) > 0]
    limit = next(
        (p.box.y for p in under if p.cols != phrase.cols or len(p.cols) == 1), below[-1].box.y
    )
    rule = next(
        (r for r in sorted(rules) if phrase.box.y < r.place < limit and r.covers(phrase.box.x)),
        None,
    )
    if rule is None:
        return None
    sharing = [p for p in line.phrases if rule.covers(p.box.x)]
    cols = [col for col in range(columns.count) if rule.covers(columns.centre(col), slack=2)]
    if cols[:1] == [0] and phrase.cols.start > 0:
        cols = cols[1:]
    if len(sharing) > 1:
        cols = _share_of(phrase, sharing, cols, columns)
    return range(cols[0], cols[-1] + 1) if cols else None


def _share_of(
    phrase: Phrase, sharing: list[Phrase], cols: list[int], columns: Columns
) -> list[int]:
    """Headings are centred over their columns, or else begin with them."""
    shares: list[list[int]] = []
    rest = cols
    for heading, following in zip(sharing, [*sharing[1:], None], strict=True):
        options = [
            rest[:n]
            for n in range(1, len(rest) + 1)
            if not following or rest[n - 1] < following.cols.start
        ]
        if not options:
            return []
        begins_here = heading.cols.start == rest[0]
        best = min(
            options, key=lambda option: abs(_middle(option[0], option[-1], columns) - heading.box.x)
        )
        shares.append(
            options[-1] if following is None or (begins_here and len(best) == 1) else best
        )
        rest = rest[len(shares[-1]) :]
    return shares[sharing.index(phrase)]


def _centred(phrase: Phrase, line: Line, free: range, columns: Columns) -> range | None:
    """With no rule to tell, a heading that straddles a gutter spans what it is centred over."""
    if not any(phrase.box.left < gutter.x < phrase.box.right for gutter in columns.gutters):
        return None
    nearest = [
        col
        for col in range(max(free.start, 1), free.stop)
        if min(line.phrases, key=lambda p: abs(p.box.x - columns.centre(col))) is phrase
    ]
    options = [
        range(a, b + 1)
        for a in nearest
        for b in nearest
        if a <= phrase.cols.start and b >= phrase.cols.stop - 1
    ]
    fitting = [
        o for o in options if abs(_middle(o[0], o[-1], columns) - phrase.box.x) < 1.5 * phrase.size
    ]
    return max(fitting, key=len, default=None)


def _middle(first: int, last: int, columns: Columns) -> float:
    return (columns.centre(first) + columns.centre(last)) / 2

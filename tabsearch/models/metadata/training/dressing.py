"""The ways in which one table may be saved: with or without markup, merges, titles and gaps."""

from __future__ import annotations

from collections.abc import Sequence

from tabsearch.models.metadata.cells import Style
from tabsearch.models.metadata.rows import is_label
from tabsearch.models.metadata.training import invented
from tabsearch.models.metadata.training.drafts import Dice, Draft, Row
from tabsearch.table import Markup
from tabsearch.table.layout import Role

_CONTINUES = int(Style.FROM_LEFT | Style.FROM_ABOVE)
_MERGED = int(Style.WIDE | Style.TALL) | _CONTINUES
_TH, _THEAD, _TFOOT = int(Markup.TH), int(Markup.THEAD), int(Markup.TFOOT)
_SCOPE_ROW, _SCOPE_COL = int(Markup.SCOPE_ROW), int(Markup.SCOPE_COL)
_BOLD, _ITALIC = int(Markup.BOLD), int(Markup.ITALIC)
_TAGS = _TH | _THEAD | _TFOOT | _SCOPE_ROW | _SCOPE_COL


class Dresser:
    """Changes drafts in place."""

    def __init__(self, dice: Dice, titles: Sequence[str], notes: Sequence[str]) -> None:
        self._dice, self._titles, self._notes = dice, titles, notes

    def as_sheet(self, draft: Draft) -> Draft:
        dice = self._dice
        draft.is_sheet = True
        strip(draft, _TAGS)
        if len(draft.headers) > 1 and draft.rows[0].texts[0] and is_label(draft.rows[0].texts):
            draft.rows[0].roles = {Role.TITLE}  # What a journal puts in its thead.
        if dice.chance(0.25):
            _unmerge(draft, repeat=dice.chance(0.15))
        if not draft.has_title and dice.chance(0.4):
            count = dice.choice([1, 1, 1, 1, 2, 2, 3, 5, 7, 11] if draft.width > 1 else [1, 1, 2])
            self._add_titles(draft, count, merged=dice.chance(0.3))
        if draft.rows[-1].is_data and draft.width > 1 and dice.chance(0.25):
            self._add_notes(draft, dice.choice([1, 1, 2, 3, 6, 12]), dice.chance(0.2))
        self._add_gaps(draft)
        if dice.chance(0.3):
            self._emphasise(draft)
        if dice.chance(0.06):
            for row in draft.rows:
                row.pad(int(row.is_header or row.is_body), len(row.texts) + 1)
            draft.stub = draft.stub and draft.stub + 1
        return draft

    def as_page_table(self, draft: Draft) -> Draft:
        dice = self._dice
        if draft.width > 1 and not draft.has_title and dice.chance(0.06):
            self._add_titles(draft, 1, merged=True)
        if draft.width > 1 and draft.rows[-1].is_data and dice.chance(0.1):
            self._add_notes(draft, dice.choice([1, 1, 2]), merged=True)
        if draft.has_markup and draft.headers and dice.chance(0.7):
            return draft
        strip(draft)
        if dice.chance(0.1):
            _unmerge(draft, repeat=False)
        if dice.chance(0.2):
            self._emphasise(draft)
        if dice.chance(0.55 if draft.headers or draft.has_title else 0.15):
            self._tag_top(draft)
            self._tag_body(draft)
        return draft

    def stacked(self, upper: Draft, lower: Draft) -> Draft:
        lower.rows[0].gap = self._dice.chance(0.85 if lower.has_title else 0.97)
        rows, width = upper.rows + lower.rows, max(upper.width, lower.width)
        for row in rows:
            row.pad(0, width)
        return Draft(rows, stub=None, is_sheet=True)

    def _tag_top(self, draft: Draft) -> None:
        dice, headers = self._dice, draft.headers
        tags = dice.choice([_TH, _TH, _THEAD, _TH | _THEAD, _TH | _THEAD | _SCOPE_COL])
        if headers and any(style & Style.WIDE for style in headers[0].styles) and dice.chance(0.15):
            headers = headers[:1]  # Some publishers end the thead after its first row.
        for row in headers:
            row.mark(tags if Role.HEADER in row.roles or dice.chance(0.5) else 0)
        for row in draft.rows:
            row.mark(tags if row.roles == {Role.TITLE} and dice.chance(0.7) else 0)

    def _tag_body(self, draft: Draft) -> None:
        dice = self._dice
        stub = draft.stub if dice.chance(0.35) or not draft.headers else 0
        stub_tags, group_tags = _TH | dice.choice([0, _SCOPE_ROW]), dice.choice([0, _TH])
        body = [row for row in draft.rows if row.is_body]
        for row in body:
            row.mark(group_tags if row.roles == {Role.GROUP} else 0)
            row.mark(stub_tags, slice(stub or 0))
        if len(body) > 2:
            draft.rows[-1].mark(dice.choice([0, 0, 0, _TH, _TFOOT]))

    def _emphasise(self, draft: Draft) -> None:
        dice = self._dice
        bold = (Role.TITLE, Role.HEADER, Role.GROUP)
        styles = {role: dice.choice([0, _BOLD, _BOLD]) for role in bold}
        styles[Role.NOTE] = dice.choice([0, 0, _ITALIC])
        stub, totals = draft.stub if dice.chance(0.15) else 0, dice.choice([0, 0, 0.2])
        for row in draft.rows:
            is_total = row.is_data and dice.chance(totals)
            row.mark(_BOLD if is_total else styles.get(min(row.roles), 0))
            row.mark(_BOLD if row.is_body else 0, slice(stub or 0))

    def _add_titles(self, draft: Draft, count: int, merged: bool) -> None:
        dice, width = self._dice, draft.width
        lines = invented.title_lines(dice, self._titles, count)
        shift = dice.randint(1, 2) if width > 3 and dice.chance(0.1) else 0
        rows = [_line(texts, Role.TITLE, width, merged, shift) for texts in lines]
        if draft.is_sheet:
            self._scatter(rows, merged)
            draft.rows[0].gap = dice.chance(0.55)
        if width > 1 or (
            len(lines[0][-1].split()) > 1 if draft.rows[0].gap else len(lines[-1][-1].split()) > 4
        ):
            draft.rows[:0] = rows

    def _scatter(self, titles: list[Row], merged: bool) -> None:
        """On a sheet a title is merged only as far as its text runs, and units stand far right."""
        dice, width = self._dice, len(titles[0].texts)
        for n, row in enumerate(titles):
            if merged and dice.chance(0.4):
                titles[n] = row = Row.merged(row.texts[0], Role.TITLE, dice.randint(1, width))
                row.pad(0, width)
            row.mark(_BOLD if dice.chance(0.5 if merged else 0.25) else 0)
            row.gap = dice.chance(0.2)
        if width > 2 and dice.chance(0.2):
            aside = Row.merged(invented.unit_aside(dice), Role.TITLE, dice.choice([1, 1, 2]))
            aside.pad(width - len(aside.texts), width)
            titles.append(aside)

    def _add_notes(self, draft: Draft, count: int, merged: bool) -> None:
        for n, texts in enumerate(invented.note_lines(self._dice, self._notes, count)):
            row = _line(texts, Role.NOTE, draft.width, merged)
            row.gap = draft.is_sheet and self._dice.chance(0.2 if n else 0.7)
            draft.rows.append(row)

    def _add_gaps(self, draft: Draft) -> None:
        dice = self._dice
        anywhere, above_groups = dice.choice([0] * 16 + [0.1, 0.2, 0.3, 1]), dice.chance(0.3)
        for row in draft.rows:
            is_group = row.roles == {Role.GROUP}
            row.gap = row.gap or dice.chance(anywhere) or (above_groups and is_group)


def _line(texts: list[str], role: Role, width: int, merged: bool, shift: int = 0) -> Row:
    if merged and width > 1:
        return Row.merged(" ".join(texts), role, width)
    row = Row.plain(texts if width > 2 else [" ".join(texts)], role)
    row.pad(shift, width)
    return row


def strip(draft: Draft, styles: int = _TAGS | _BOLD | _ITALIC) -> None:
    for row in draft.rows:
        row.styles = [style & ~styles for style in row.styles]


def _unmerge(draft: Draft, repeat: bool) -> None:
    """As in a CSV file, where a merged cell's text stays in its first slot or fills them all."""
    draft.stub = None if draft.stub_rests_on_merge else draft.stub
    for row in [] if repeat else draft.rows:
        slots = zip(row.texts, row.styles, strict=True)
        texts = ["" if style & _CONTINUES else text for text, style in slots]
        row.texts = texts if any(texts) else row.texts
    strip(draft, _MERGED)

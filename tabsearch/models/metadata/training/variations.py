"""Other tables made from a labelled one.

Labelled sets hold nearly no tables that lack header rows or header columns, no exported records
and no key-value boxes. Here each table is cut and rearranged at random, so the model meets them.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import methodcaller

from tabsearch.models.metadata.cells import is_value, is_words
from tabsearch.models.metadata.training import invented
from tabsearch.models.metadata.training.drafts import Dice, Draft, Row
from tabsearch.models.metadata.training.dressing import Dresser, strip
from tabsearch.models.metadata.training.examples import evident_stub_width
from tabsearch.table.layout import Role

_LABEL = re.compile(r"^table \d+\W*", re.IGNORECASE)


class Variations:
    def __init__(self, drafts: Sequence[Draft], captions: Sequence[str], seed: int) -> None:
        self._dice = Dice(seed)
        self._drafts = drafts
        titles = self._texts(Role.TITLE) + [_LABEL.sub("", text) or text for text in captions]
        self._titles = titles or ["Main results of the survey, by year"]
        self._dresser = Dresser(self._dice, self._titles, self._texts(Role.NOTE) or self._titles)

    def _texts(self, role: Role) -> list[str]:
        rows = (row for draft in self._drafts for row in draft.rows if row.roles == {role})
        return [max(row.texts, key=len) for row in rows if any(row.texts)]

    def as_labelled(self, source: Draft) -> Draft:
        draft = self._shortened(source, head=self._dice.randint(6, 12), tail=2)
        draft.is_sheet = not source.has_markup or self._dice.chance(0.5)
        if draft.is_sheet:
            strip(draft)
        return draft

    def of(self, source: Draft) -> Draft:
        dice, dresser = self._dice, self._dresser
        if not dice.chance(0.25 if source.has_markup else 0.55):
            return dresser.as_page_table(self._reshaped(source, is_sheet=False))
        draft = dresser.as_sheet(self._reshaped(source, is_sheet=True))
        if draft.headers and dice.chance(0.2):
            other = source if dice.chance(0.5) else dice.choice(self._drafts)
            below = dresser.as_sheet(self._reshaped(other, is_sheet=True))
            return dresser.stacked(draft, below) if below.headers else draft
        return draft

    def _reshaped(self, source: Draft, is_sheet: bool) -> Draft:
        dice = self._dice
        head, tail = dice.choice([2, 3, 4, 5, 7, 9, 13, 17]), dice.choice([0, 1, 1, 2, 4])
        skip = dice.randrange(len(source.data) // 2 + 1) if dice.chance(0.2) else 0
        draft = self._shortened(source, head, tail, skip)
        if source.stub_rests_on_merge and not draft.stub_rests_on_merge:
            draft.stub = None
        if len(draft.data) < 2:
            return draft
        is_records = source.is_flat and dice.chance(0.4)
        if is_records:
            draft = self._as_records(draft)
        elif draft.stub and draft.width > draft.stub + 1 and dice.chance(0.05):
            draft = self._without_stub(draft)
        elif draft.stub == 1 and len(draft.data) > 4 and dice.chance(0.08):
            draft = self._staggered(draft)
        if draft.data and dice.chance(0.06 if is_sheet else 0.65 if is_records else 0.35):
            turn = dice.chance(0.5 if is_sheet else 0.2)
            changed = self._transposed(draft) if turn else self._headerless(draft)
            if len(changed.rows) > 1 and (not is_sheet or _is_plain_to_see(changed)):
                draft = changed
        self._recase(draft)
        return draft if draft.data else self._shortened(source, head, tail)

    def _shortened(self, source: Draft, head: int, tail: int, skip: int = 0) -> Draft:
        """A copy with less of the body and the notes, since those cost time and teach little."""
        body = [n for n, row in enumerate(source.rows) if row.is_body]
        kept = {*body[skip : skip + head], *body[max(len(body) - tail, 0) :]}
        notes = [n for n, row in enumerate(source.rows) if row.roles == {Role.NOTE}]
        dropped = {*body, *notes[self._dice.choice([0, 2, 4, 8]) :]} - kept
        # Titles and headers further down make no sense without the rows between.
        later = range(min(body, default=len(source.rows)), len(source.rows))
        dropped |= {*later} - {*body, *notes}
        rows = [row for n, row in enumerate(source.rows) if n not in dropped]
        while len(rows) > 1 and rows[-1].roles == {Role.GROUP}:
            rows.pop()
        return replace(source, rows=rows).pick(range(source.width), source.stub)

    def _as_records(self, draft: Draft) -> Draft:
        """As a program exports it: any columns in any order, terse names and missing values."""
        dice = self._dice
        columns = self._mixed_columns([*draft.headers, *draft.data])
        self._rename(columns)
        names, *records = zip(*columns, strict=True)
        missing = dice.choice([0, 0, 0, 0.1, 0.4])
        rows = [Row.plain(names, Role.HEADER)]
        for key, *values in records[: dice.choice([1, 3, 20, 20, 20])]:
            texts = [key, *("" if dice.chance(missing) else value for value in values)]
            rows.append(Row.plain(texts, Role.DATA))
        stub = evident_stub_width([row.texts for row in rows[1:]])
        return Draft(rows, stub).pick(range(len(columns)), stub) if any(names) else draft

    def _mixed_columns(self, rows: list[Row]) -> list[list[str]]:
        dice, length = self._dice, len(rows) - 1
        columns = [list(column) for column in zip(*(row.texts for row in rows), strict=True)]
        if dice.chance(0.3):
            columns = [column for column in columns if is_words(column[-1])] or columns
        keep = dice.randint(1, len(columns))
        columns = columns[:keep] if dice.chance(0.4) else dice.sample(columns, keep)
        for _ in range(dice.choice([0, 0, 1, 2, 4])):
            columns.insert(dice.randint(0, len(columns)), invented.field(dice, length))
        for _ in range(dice.choice([0, 0, 0, 1, 2])):
            columns.insert(dice.randint(0, 1), invented.text_field(dice, length, self._titles))
        if dice.chance(0.1):
            columns[0][1:] = columns[0][1:2] * length
        return (
            dice.sample(columns, min(dice.choice([1, 1, 2]), len(columns)))
            if dice.chance(0.2)
            else columns
        )

    def _rename(self, columns: list[list[str]]) -> None:
        dice = self._dice
        joiner = dice.choice([" ", " ", "_", ""])
        case = methodcaller(dice.choice(["strip", "lower", "title", "upper"]))
        for column in columns:
            if joiner != " ":
                column[0] = joiner.join(re.findall(r"\w+", column[0].title())[:3])
            column[0] = case(column[0])
        if len(columns) > 2 and dice.chance(0.08):
            first = dice.choice([0, 1, dice.randint(1950, 2020), dice.randint(1950, 2020)])
            for n, column in enumerate(columns[dice.chance(0.8) :]):
                column[0] = str(first + n)

    def _without_stub(self, draft: Draft) -> Draft:
        rest = draft.pick(range(draft.stub or 0, draft.width), stub=0)
        rest.rows = [row for row in rest.rows if row.is_header or row.is_data]
        values = [is_value(row.texts[0]) for row in rest.data]
        return rest if rest.headers and values and all(values) else draft

    def _staggered(self, draft: Draft) -> Draft:
        """Each row's label moves to the column of its level."""
        dice = self._dice
        if dice.chance(0.4):
            draft = self._as_code_list(draft)
        depth, level, is_named = dice.randint(2, 4), -1, dice.chance(0.5)
        for row in draft.rows:
            named = is_named and row is draft.rows[0] and row.is_header
            labels = invented.level_names(dice, depth) if named else [""] * depth
            if row.is_body:
                deeper = min(level + 1, depth - 1)
                level = deeper if dice.chance(0.75) else dice.randint(0, max(level, 0))
            if not named:
                labels[level if row.is_body else 0] = row.texts[0]
            row.texts[:1], row.styles[:1] = labels, [0] * depth
        return replace(draft, stub=depth)

    def _as_code_list(self, draft: Draft) -> Draft:
        labels = [row.texts[0] for row in draft.rows if row.is_body and row.texts[0]]
        name, *codes = invented.field(self._dice, len(labels), is_code=True)
        rows = [Row.plain(pair, Role.DATA) for pair in zip(codes, labels, strict=True)]
        return Draft([Row.plain([name, self._dice.choice(["", "Name"])], Role.HEADER), *rows], 1)

    def _headerless(self, draft: Draft) -> Draft:
        dice = self._dice
        rows = draft.data if dice.chance(0.8) else [row for row in draft.rows if row.is_body]
        start = dice.randrange(len(rows) // 2 + 1)
        bare = replace(draft, rows=rows[start : start + dice.choice([3, 5, 5, 8, 20])])
        if draft.width < 3 or dice.chance(0.4):
            return bare
        others = dice.sample(range(1, draft.width), dice.randint(1, min(draft.width - 1, 4)))
        bare.rows = bare.data
        bare = bare.pick([0, *sorted(others)] if dice.chance(0.7) else others, stub=None)
        bare.stub = evident_stub_width([row.texts for row in bare.rows])
        return bare

    def _transposed(self, draft: Draft) -> Draft:
        """One record as keys and values, perhaps with a name above and sections between."""
        dice = self._dice
        keys = draft.headers[-1].texts if draft.headers else []
        pairs = zip(keys, dice.choice(draft.data).texts, strict=False)
        colon = dice.choice(["", "", ":"])
        rows = [Row.plain([key + colon, value], Role.DATA) for key, value in pairs if key and value]
        if len(rows) < 3:
            return draft
        if dice.chance(0.25):
            return Draft([Row.plain(invented.key_value_header(dice), Role.HEADER), *rows], stub=1)
        names = [dice.choice(rows).texts[1] for _ in range(dice.choice([0, 0, 0, 1, 1, 2, 3]))]
        if dice.chance(0.3):
            for place in sorted(dice.sample(range(1, len(rows)), 2), reverse=True):
                rows.insert(place, Row.merged(dice.choice(rows).texts[0], Role.GROUP, width=2))
        return Draft([Row.merged(name, Role.TITLE, width=2) for name in names] + rows, stub=1)

    def _recase(self, draft: Draft) -> None:
        """Some sources are all in lower case, which must not tell where a table is from."""
        is_lower = all(text == text.lower() for row in draft.rows[:4] for text in row.texts)
        if self._dice.chance(0.5 if is_lower else 0.06):
            for row in draft.rows:
                row.texts = [text.capitalize() if is_lower else text.lower() for text in row.texts]


def _is_plain_to_see(draft: Draft) -> bool:
    """Whether a table could not pass for a CSV file whose header line is the first row."""
    values = [is_value(row.texts[-1]) for row in draft.data]
    is_mixed = draft.width == 2 and len(values) > 3 and 0.25 < sum(values) / len(values) < 0.75
    return bool(draft.headers) or all(values[:3]) or is_mixed or draft.rows[0].texts[0][-1:] == ":"

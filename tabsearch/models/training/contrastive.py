"""Stage two: things that belong together get close vectors, and the rest of a batch does not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from tabsearch.models.tabbin.config import TABLE_SEGMENTS, Segment
from tabsearch.models.tabbin.features import TokenSequence
from tabsearch.models.tabbin.sequences import SequenceBuilder, column_header, has_word, value_rows
from tabsearch.models.tabbin.torch_runner import SegmentModels
from tabsearch.models.training.corpus import Column, Corpus, header_key, sometimes_folded
from tabsearch.table import Table

COLUMN_TEMPERATURE = 0.07
TEXT_TEMPERATURE = 0.05
SHARED_HEADER_SHARE = 0.6
_PARTNER_CANDIDATES = 3
_SENTENCE_BUDGET = 56
_NUMBER = re.compile(r"[-−]?\d[\d,.]*")


def column_loss(
    models: SegmentModels, builder: SequenceBuilder, corpus: Corpus, rng: Random, size: int
) -> Tensor:
    """Columns that share a header across origins, and two parts of one column."""
    shared = corpus.draw_shared_headers(rng, round(size * SHARED_HEADER_SHARE))
    examples = [_shared_header_pair(builder, origins, rng) for origins in shared]
    for table in rng.choices(corpus.tables, k=size - len(examples)):
        table = sometimes_folded(table, rng)
        examples.append(_split_pair(builder, Column(table, rng.randrange(table.grid.width)), rng))
    left, right, keys = zip(*examples, strict=True)
    first, second = models.vectors("column", left + right).chunk(2)
    return paired_loss(first, second, keys, COLUMN_TEMPERATURE)


def text_loss(
    models: SegmentModels, builder: SequenceBuilder, corpus: Corpus, rng: Random, size: int
) -> Tensor:
    """A sentence with the table that it is about, and a caption with the rest of its table."""
    tables = corpus.draw_lookalikes(rng, size)
    asked = [(text, n) for n, table in enumerate(tables) for text in _queries(corpus, table, rng)]
    queries = models.vectors("caption", [builder.text(text, _SENTENCE_BUDGET) for text, _ in asked])
    tables = [sometimes_folded(table, rng) for table in tables]
    sequences = {s: [builder.segment(table, s) for table in tables] for s in TABLE_SEGMENTS}
    weights = models.config.content_weights
    caption, *others = (weights[s] * _vectors(models, s, sequences[s]) for s in TABLE_SEGMENTS)
    body = torch.stack(others).sum(0)
    with torch.autocast(body.device.type, enabled=False):
        scores = queries @ functional.normalize(caption + body, dim=-1).T / TEXT_TEMPERATURE
    loss = functional.cross_entropy(scores, torch.tensor([n for _, n in asked], device=body.device))
    return loss + 0.2 * paired_loss(caption, body, sequences["caption"], TEXT_TEMPERATURE)


def paired_loss(
    first: Tensor, second: Tensor, keys: Sequence[Hashable], temperature: float
) -> Tensor:
    """InfoNCE in both directions. Pairs with equal keys are not each other's negatives."""
    numbers: dict[Hashable, int] = {}
    groups = torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys])
    alike = (groups[:, None] == groups).fill_diagonal_(False).to(first.device)
    with torch.autocast(first.device.type, enabled=False):
        scores = functional.normalize(first, dim=-1) @ functional.normalize(second, dim=-1).T
    scores = (scores / temperature).masked_fill(alike, -1e4)
    own = torch.arange(len(scores), device=scores.device)
    return (functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)) / 2


def _vectors(models: SegmentModels, segment: Segment, sequences: list[TokenSequence]) -> Tensor:
    present = [place for place, sequence in enumerate(sequences) if sequence]
    found = models.vectors(segment, [sequences[place] for place in present])
    places = torch.tensor(present, dtype=torch.int64, device=found.device)
    return found.new_zeros(len(sequences), found.shape[1]).index_copy(0, places, found)


ColumnPair = tuple[TokenSequence, TokenSequence, Hashable]


def _shared_header_pair(
    builder: SequenceBuilder, origins: list[list[Column]], rng: Random
) -> ColumnPair:
    """Mostly one side loses its header, so that the values must be read and synonyms meet."""
    anchor, *candidates = map(
        rng.choice, rng.sample(origins, min(1 + _PARTNER_CANDIDATES, len(origins)))
    )
    # "Name" means many things. The likest of a few candidates probably means the same one.
    partner = max(candidates, key=lambda candidate: _likeness(anchor, candidate))
    draw = rng.random()
    return (
        _view(builder, anchor, rng, header=draw > 0.2),
        _view(builder, partner, rng, header=draw > 0.7),
        header_key(*anchor),
    )


def _split_pair(builder: SequenceBuilder, column: Column, rng: Random) -> ColumnPair:
    """Other values of one column, or its header alone. This is what keeps rare words apart."""
    rows, key = value_rows(*column), header_key(*column)
    rng.shuffle(rows)
    first, second = rows[::2], rows[1::2] or rows
    if key and rng.random() < 0.3:
        header_only = _view(builder, column, rng, header=True, rows=[])
        return _view(builder, column, rng, rng.random() < 0.6, rows), header_only, key
    if rng.random() < 0.1:  # As an entity's name is asked for.
        second = second[:1]
    return (
        _view(builder, column, rng, rng.random() < 0.6, first),
        _view(builder, column, rng, False, second),
        key or rng.random(),
    )


def _view(
    builder: SequenceBuilder,
    column: Column,
    rng: Random,
    header: bool,
    rows: list[int] | None = None,
) -> TokenSequence:
    if rows is None:
        rows = value_rows(*column)
        rng.shuffle(rows)
    return builder.column(*column, column_header(*column) if header else (), rows)


def _likeness(one: Column, other: Column) -> float:
    ours, theirs = (
        {text.casefold() for row in table.grid.rows[: table.header_rows] for text in row}
        for table, _ in (one, other)
    )
    return (_notation(one) == _notation(other)) + len(ours & theirs) / len(ours | theirs)


def _notation(column: Column) -> str:
    """How most of a column's values are written, such as "0(0)". Empty for words."""
    texts = (column.table.grid.rows[row][column.col] for row in value_rows(*column)[:5])
    forms = ("" if has_word(text) else _NUMBER.sub("0", text).replace(" ", "") for text in texts)
    return next((form for form, _ in Counter(forms).most_common(1)), "")


def _queries(corpus: Corpus, table: Table, rng: Random) -> list[str]:
    written = corpus.sentences.get(table.id, ())
    texts = rng.sample(written, min(2, len(written)))
    if not texts or rng.random() < 0.3:
        texts.append(_cell_query(table, rng))
    return texts


def _cell_query(table: Table, rng: Random) -> str:
    """What someone who wants one cell might type: its headers, and a little of the subject."""
    row, col = rng.choice(table.body_rows), rng.randrange(table.grid.width)
    subject = rng.choice([table.caption, table.caption or table.context.title, table.context.title])
    cell = table.grid.rows[row][col]
    phrases = [*column_header(table, col), *(table.row_path(row) or table.grid.rows[row][:1])]
    phrases += [cell] if has_word(cell) else []
    phrases = [_some_words(text, 6, rng) for text in dict.fromkeys(phrases)]
    phrases.append(_some_words(subject, rng.randint(2, 6), rng))
    rng.shuffle(phrases)
    return " ".join(phrases)


def _some_words(text: str, count: int, rng: Random) -> str:
    words = text.split()
    start = rng.randint(0, max(len(words) - count, 0))
    return " ".join(words[start : start + count])

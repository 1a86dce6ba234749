"""Learns the kinds of tables without labels.

An article's tables share its subject and differ in kind. So a term marks a kind if many origins
use it, yet seldom in two of their tables. Tables from different origins that are close by such
terms are then drawn together, and the other tables of their own origins pushed away.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tabsearch.models.tabbin.kinds import KIND_SIZE, KindModel, kind_terms
from tabsearch.models.training.contrastive import paired_loss
from tabsearch.models.training.corpus import Corpus

_LEAST_ORIGINS = 5
_MOST_TABLES = 30_000
_SIBLINGS = 12
_NEIGHBOURS = 30
_ORIGINS_IN_BATCH = 80
_TEMPERATURE = 0.3
_TERM_DROPOUT = 0.3

Fields = list[np.ndarray]
Bag = tuple[Tensor, Tensor]


def fit_kinds(corpora: Sequence[Corpus], steps: int, seed: int) -> KindModel:
    """Empty if there are too few origins with several captioned tables to learn from."""
    rng = Random(seed)
    origins = _origins(corpora, rng)
    model = _weigh_terms(origins)
    if not steps or min(len(model.terms), len(origins)) <= KIND_SIZE:
        return KindModel.empty()
    bags = [_tensors(*model.bag(fields)) for fields in chain(*origins)]
    ends = list(accumulate(map(len, origins)))
    members = [range(end - len(tables), end) for tables, end in zip(origins, ends, strict=True)]
    torch.manual_seed(seed)
    embedding = _principal_directions(bags, len(model.terms))
    neighbours = _neighbours(_embed(bags, embedding), members)
    optimizer = torch.optim.Adam([embedding.requires_grad_()], 3e-3)
    for _ in range(steps):
        anchors = list(chain(*rng.sample(members, min(_ORIGINS_IN_BATCH, len(members)))))
        partners = [rng.choice(neighbours[anchor]) for anchor in anchors]
        first, second = (
            _embed([bags[place] for place in side], embedding, _TERM_DROPOUT)
            for side in (anchors, partners)
        )
        paired_loss(first, second, partners, _TEMPERATURE).backward()
        optimizer.step()
        optimizer.zero_grad()
    scaled = embedding / _embed(bags, embedding).norm(dim=1).median().clamp(min=1e-3)
    return replace(model, embedding=scaled.detach().half().numpy())


def _origins(corpora: Sequence[Corpus], rng: Random) -> list[list[Fields]]:
    """Only siblings tell kind from subject, and it is captions that name kinds."""
    groups = [
        [table for table in tables if table.caption][:_SIBLINGS]
        for corpus in corpora
        for tables in corpus.by_origin.values()
    ]
    groups = [tables for tables in rng.sample(groups, len(groups)) if len(tables) > 1]
    totals = accumulate(map(len, groups))
    return [
        list(map(kind_terms, tables))
        for tables, total in zip(groups, totals, strict=True)
        if total <= _MOST_TABLES
    ]


def _weigh_terms(origins: list[list[Fields]]) -> KindModel:
    in_origins: Counter[int] = Counter()
    in_tables: Counter[int] = Counter()
    in_siblings: dict[int, float] = defaultdict(float)
    for tables in origins:
        counts = Counter(term for fields in tables for term in np.concatenate(fields).tolist())
        in_origins.update(counts.keys())
        in_tables.update(counts)
        for term, count in counts.items():
            in_siblings[term] += count * (count - 1) / (len(tables) - 1)
    terms = sorted(term for term, count in in_origins.items() if count >= _LEAST_ORIGINS)
    total = sum(map(len, origins))
    weights = [
        math.log(total / in_tables[t]) * (1 - (in_siblings[t] + 1.5) / (in_tables[t] + 3)) ** 2
        for t in terms
    ]
    return replace(
        KindModel.empty(), terms=np.array(terms, np.uint32), weights=np.array(weights, np.float32)
    )


def _tensors(places: np.ndarray, weights: np.ndarray) -> Bag:
    return torch.from_numpy(places), torch.from_numpy(weights)


def _embed(bags: Sequence[Bag], embedding: Tensor, dropout: float = 0) -> Tensor:
    places, weights = map(torch.cat, zip(*bags, strict=True))
    starts = torch.tensor([0, *accumulate(len(bag[0]) for bag in bags[:-1])])
    weights = functional.dropout(weights, dropout)
    return functional.embedding_bag(
        places, embedding, starts, mode="sum", per_sample_weights=weights
    )


def _principal_directions(bags: Sequence[Bag], terms: int) -> Tensor:
    """(terms, KIND_SIZE): latent semantic analysis, from which training starts."""
    places, weights = map(torch.cat, zip(*bags, strict=True))
    rows = torch.repeat_interleave(torch.tensor([len(bag[0]) for bag in bags]))
    matrix = torch.sparse_coo_tensor(
        torch.stack([rows, places]), weights, (len(bags), terms), check_invariants=True
    )
    return torch.svd_lowrank(matrix, KIND_SIZE, niter=6)[2].contiguous()


def _neighbours(vectors: Tensor, members: list[range]) -> list[list[int]]:
    """For each table, the nearest ones from other origins."""
    vectors, found = functional.normalize(vectors), []
    for own in members:
        cosines = vectors[own.start : own.stop] @ vectors.T
        cosines[:, own.start : own.stop] = -2
        found += cosines.topk(min(_NEIGHBOURS, len(vectors) // 20)).indices.tolist()
    return found

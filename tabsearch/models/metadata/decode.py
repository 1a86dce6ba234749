"""The likeliest roles that are in a table's order: titles, headers, units, body, notes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tabsearch.table.layout import Role

TITLE, HEADER, UNITS, GROUP, DATA, NOTE = map(int, Role)

_Moves = list[
    list[tuple[int, float]]
]  # For each role, the roles that may precede it, and the cost.


def _moves(extra: dict[tuple[int, int], float]) -> _Moves:
    follows = {
        TITLE: [TITLE],
        HEADER: [TITLE, HEADER],
        UNITS: [HEADER, UNITS],
        GROUP: [TITLE, HEADER, UNITS, GROUP, DATA],
        DATA: [TITLE, HEADER, UNITS, GROUP, DATA],
        NOTE: [DATA, NOTE],
    }
    costs = {(last, role): 0.0 for role, lasts in follows.items() for last in lasts} | extra
    return [[(last, cost) for (last, to), cost in costs.items() if to == role] for role in Role]


# On a sheet another table may begin, and more readily below an empty row. Costs are in nats.
_ON_SHEET = {(NOTE, TITLE): 0.0, (NOTE, HEADER): 1.0, (NOTE, GROUP): 3.0, (NOTE, DATA): 3.0}
_ONE_TABLE = _moves({})
_SHEET = _moves(_ON_SHEET | {(DATA, TITLE): 3.0, (DATA, HEADER): 8.0})
_SHEET_AFTER_GAP = _moves(_ON_SHEET | {(DATA, TITLE): 0.5, (DATA, HEADER): 1.5})
_ENDINGS = {DATA: 0.0, NOTE: 0.0, HEADER: 3.0}


def best_roles(scores: list[list[float]], gaps: Sequence[bool], is_sheet: bool) -> list[int]:
    """Viterbi's algorithm over each row's log-probabilities, or logits."""
    totals = [0.0 if role == TITLE else -math.inf for role in Role]
    trail = []
    for row, gap in zip(scores, gaps, strict=True):
        moves = (_SHEET_AFTER_GAP if gap else _SHEET) if is_sheet else _ONE_TABLE
        reached, sources = [], []
        for score, lasts in zip(row, moves, strict=True):
            best, source = -math.inf, TITLE
            for last, cost in lasts:
                if totals[last] - cost > best:
                    best, source = totals[last] - cost, last
            reached.append(best + score)
            sources.append(source)
        totals = reached
        trail.append(sources)
    roles = [max(_ENDINGS, key=lambda role: totals[role] - _ENDINGS[role])]
    for sources in trail[:0:-1]:
        roles.append(sources[roles[-1]])
    return roles[::-1]

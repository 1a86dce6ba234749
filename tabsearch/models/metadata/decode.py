"""The likeliest roles that are in a table's order: titles, headers, units, body, notes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

from tabsearch.table.layout import Role

TITLE, HEADER, UNITS, GROUP, DATA, NOTE = map(int, Role)

# For each role, the roles that may precede it, each with its cost in nats.
Moves = list[list[tuple[int, float]]]

_FOLLOWS = {
    TITLE: [TITLE],
    HEADER: [TITLE, HEADER],
    UNITS: [HEADER, UNITS],
    GROUP: [TITLE, HEADER, UNITS, GROUP, DATA],
    DATA: [TITLE, HEADER, UNITS, GROUP, DATA],
    NOTE: [DATA, NOTE],
}
_ENDINGS = {DATA: 0.0, NOTE: 0.0, HEADER: 3.0}


def _moves(changes: dict[tuple[int, int], float]) -> Moves:
    costs = {(last, role): 0.0 for role, lasts in _FOLLOWS.items() for last in lasts} | changes
    return [[(last, cost) for (last, to), cost in costs.items() if to == role] for role in Role]


ONE_TABLE = _moves({})


@cache
def sheet_moves(below_gap: bool, has_values: bool, is_list: bool) -> Moves:
    """On a sheet another table may begin, and a table that opens with words has a header."""
    headless = 1.0 if has_values else math.inf if is_list else 5.0
    # A list has one header row, and what an empty row sets off from it is likely its title.
    in_list = {
        (HEADER, HEADER): math.inf,
        (HEADER, UNITS): math.inf,
        (HEADER, DATA): 3.0 * below_gap,
    }
    return _moves(
        (in_list if is_list else {})
        | {
            (TITLE, DATA): headless,
            (TITLE, GROUP): headless,
            (DATA, TITLE): 0.5 if below_gap else 3.0,
            (DATA, HEADER): 1.5 if below_gap else 8.0,
            (NOTE, TITLE): 0.0,
            (NOTE, HEADER): 1.0,
            (NOTE, GROUP): 3.0,
            (NOTE, DATA): 3.0,
        }
    )


def best_roles(scores: list[list[float]], moves: Sequence[Moves]) -> list[int]:
    """The best path through each row's logits, by the moves that lead into that row."""
    roles = [row.index(max(row)) for row in scores]
    steps = zip([TITLE, *roles], roles, moves, strict=False)
    if _ENDINGS.get(roles[-1]) == 0 and all((last, 0) in ways[role] for last, role, ways in steps):
        return roles  # Each row has its best role, and no move costs anything.
    return _viterbi(scores, moves)


def _viterbi(scores: list[list[float]], moves: Sequence[Moves]) -> list[int]:
    totals = [0.0 if role == TITLE else -math.inf for role in Role]
    trail = []
    for row, ways in zip(scores, moves, strict=True):
        reached, sources = [], []
        for role, lasts in enumerate(ways):
            best, source = -math.inf, TITLE
            for last, cost in lasts:
                if totals[last] - cost > best:
                    best, source = totals[last] - cost, last
            reached.append(best + row[role])
            sources.append(source)
        totals = reached
        trail.append(sources)
    roles = [max(_ENDINGS, key=lambda role: totals[role] - _ENDINGS[role])]
    for sources in trail[:0:-1]:
        roles.append(sources[roles[-1]])
    return roles[::-1]

"""The cells of a table that answer a text."""

import numpy as np

from tabsearch.indexer.sketches import NOWHERE, Zone
from tabsearch.search.matches import Matches
from tabsearch.table import Table

_MOST = 3
_NEARLY_BEST = 0.85


def best_cells(table: Table, matches: Matches, rarity: np.ndarray) -> list[tuple[int, int]]:
    """Those whose row, column path and own text together cover the most of the query."""
    height, width = table.grid.height, table.grid.width
    in_row = np.zeros((height, len(rarity)))
    in_column = np.zeros((width, len(rarity)))
    scores = np.zeros((height, width))
    rows, columns = matches.row != NOWHERE, matches.zone == Zone.HMD
    in_row[matches.row[rows], matches.term[rows]] = 1
    in_column[matches.col[columns], matches.term[columns]] = 1
    scores += (in_row @ rarity)[:, None] + ((1 - in_row) * rarity) @ in_column.T
    # Within a row, the cell that has the word comes first, and a value before its own label.
    own = matches.zone == Zone.CELL
    np.add.at(scores, (matches.row[own], matches.col[own]), 0.2 * rarity[matches.term[own]])
    scores[:, : table.header_cols] *= 0.9
    scores[: table.header_rows] = 0
    found: dict[tuple[int, int], float] = {}
    for slot in np.argsort(-scores, axis=None, kind="stable").tolist():
        cell, score = table.grid.cell(*divmod(slot, width)), scores.flat[slot]
        if len(found) == _MOST or score <= _NEARLY_BEST * max(found.values(), default=0):
            break
        if cell.text or cell.nested:
            found.setdefault((cell.row, cell.col), score)
    return list(found)

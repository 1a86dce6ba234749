"""The groups of queries that the paper reports apart, found from the tables themselves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from tabsearch.search.evaluation.suite import Suite, Topic
from tabsearch.table import Table

_SMALL_ROWS = 10
_MOSTLY = 0.8


def slice_members(suite: Suite, tables: Mapping[str, Table]) -> dict[str, list[int]]:
    """For each slice, the places of its topics. A text is sliced by its most relevant table."""
    members: dict[str, list[int]] = defaultdict(list)
    for place, topic in enumerate(suite.topics):
        names = [] if topic.slice is None else [f"slice {topic.slice}"]
        if table := _table_of(topic, tables):
            names += table_slices(table)
            if topic.query.column is not None:
                names.append(column_slice(table, int(topic.query.column)))
        for name in names:
            members[name].append(place)
    return dict(sorted(members.items()))


def _table_of(topic: Topic, tables: Mapping[str, Table]) -> Table | None:
    if topic.kind == "text":
        relevant = topic.relevant
        return tables.get(max(relevant, key=relevant.__getitem__, default=""))
    return None if topic.kind == "entity" else tables[str(topic.query.table)]


def table_slices(table: Table) -> Iterator[str]:
    yield "small tables" if len(table.body_rows) < _SMALL_ROWS else "large tables"
    row_depth = max((len(table.row_path(row)) for row in table.body_rows), default=0)
    if any(table.nested()):
        yield "nested tables"
    elif table.header_rows <= 1 and row_depth <= 1:  # A plain first column is only a key.
        yield "relational tables"
    else:
        yield "HMD with VMD" if table.header_rows and row_depth else "HMD or VMD alone"
    body = (row[table.header_cols :] for row in table.grid.rows[table.header_rows :])
    if len(table.quantities) > _MOSTLY * sum(bool(text) for row in body for text in row):
        yield "mostly numbers"


def column_slice(table: Table, col: int) -> str:
    """By what most of its cells hold. A centre with its spread counts as a range."""
    rows = [row for row in table.body_rows if table.grid.rows[row][col]]
    numbers = [quantity for row in rows if (quantity := table.quantity(row, col))]
    if 2 * len(numbers) <= len(rows):
        return "textual columns"
    ranges = sum(q.spread is not None or None not in (q.low, q.high) for q in numbers)
    return "range columns" if 2 * ranges > len(numbers) else "numerical columns"

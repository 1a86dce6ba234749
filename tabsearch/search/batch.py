"""Files of queries, one JSON object a line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from tabsearch.errors import UsageError
from tabsearch.search.query import Query


class _Line(BaseModel):
    id: str | int
    kind: Literal["text", "table", "column", "entity"] | None = None
    text: str | None = None
    table: str | None = None
    column: int | str | None = None
    where: list[str] = []


def read_queries(
    path: Path, k: int, where: Sequence[str] = (), source: str | None = None
) -> dict[str | int, Query]:
    """Checks every line before any query runs."""
    queries: dict[str | int, Query] = {}
    for number, data in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not data.strip():
            continue
        try:
            line = _Line.model_validate_json(data)
            if line.id in queries:
                raise UsageError(f"the id {line.id} is used twice")
            text, entity = (None, line.text) if line.kind == "entity" else (line.text, None)
            conditions = [*where, *line.where]
            queries[line.id] = Query(text, line.table, line.column, entity, conditions, source, k=k)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join(map(str, [*first["loc"][:1], first["msg"]]))
            raise UsageError(f"{path}, line {number}: {cause}") from None
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    return queries

"""What a user asks for, whichever interface it came through."""

from collections.abc import Sequence
from dataclasses import dataclass

from tabsearch.errors import UsageError
from tabsearch.table import Table

MAX_K = 10_000
MAX_QUERY_LENGTH = 10_000


@dataclass(frozen=True, slots=True)
class Query:
    text: str | None = None
    table: Table | str | None = None  # An example, or the id of one.
    column: str | int | None = None  # A header or a 0-based number.
    entity: str | None = None
    where: Sequence[str] = ()
    source: str | None = None
    joinable: bool = False
    k: int = 10

    def __post_init__(self) -> None:
        subjects = [each for each in (self.text, self.table, self.entity) if each is not None]
        if len(subjects) > 1 or not (subjects or self.where):
            raise UsageError("Give one of a text, a table or an entity, or a condition alone.")
        if self.column is not None and self.table is None:
            raise UsageError("A column needs the table that it is in.")
        if self.joinable and self.column is None:
            raise UsageError("A search for joinable columns needs a table and a column.")
        if not 1 <= self.k <= MAX_K:
            raise UsageError(f"k must be between 1 and {MAX_K:,}.")
        for text in (*subjects, *self.where, self.column, self.source):
            if isinstance(text, str):
                _check_text(text)


def _check_text(text: str) -> None:
    if not text.strip():
        raise UsageError("The query is empty.")
    if len(text) > MAX_QUERY_LENGTH:
        raise UsageError(f"The query is longer than {MAX_QUERY_LENGTH:,} characters.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UsageError("The query is not valid Unicode text.") from None


def column_label(table: Table, col: int) -> str:
    return " › ".join(table.column_path(col))


def find_column(table: Table, column: str | int) -> int:
    """A header wins over a number, since headers are often years."""
    columns = range(table.grid.width)
    if isinstance(column, str):
        wanted = " ".join(column.replace(" > ", " › ").casefold().split())
        labels = [column_label(table, col).casefold() for col in columns]
        for found in (
            [col for col in columns if labels[col] == wanted],
            [col for col in columns if wanted in labels[col].split(" › ")],
            [col for col in columns if wanted in labels[col] and not wanted.isdecimal()],
        ):
            if len(found) == 1:
                return found[0]
            if found:
                raise UsageError(f'"{column}" fits several columns: {_list(table, found)}.')
    if str(column).isdecimal() and len(str(column)) < 10 and int(column) in columns:
        return int(column)
    raise UsageError(f'The table has no column "{column}". It has {_list(table, columns)}.')


def _list(table: Table, columns: Sequence[int], most: int = 30) -> str:
    names = [f'{col} "{column_label(table, col)}"' for col in columns[:most]]
    return ", ".join(names + ["…"] * (len(columns) > most))

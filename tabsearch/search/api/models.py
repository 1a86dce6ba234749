"""The shapes of requests and replies.

Hits and tables are written straight to JSON, since checking them again costs more than a search.
Their models here only describe them, and a test holds the two together.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt, field_validator

from tabsearch.search.api import limits
from tabsearch.search.hits import Evidence
from tabsearch.search.query import Query
from tabsearch.table import Table


def _about(description: str, **checks: Any) -> Any:
    return Field(description=description, **checks)


class SearchOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    number: Annotated[int, _about("Which table of the HTML or the file, from 1.", ge=1)] = 1
    joinable: Annotated[bool, _about("Rank by how many of the column's values are held.")] = False
    source: Annotated[str | None, _about('A file, a folder or a pattern such as "*.xlsx".')] = None
    k: Annotated[int, _about("How many hits.", ge=1, le=limits.MAX_K)] = 10
    render: Annotated[bool, _about("Also give the hits and the example as HTML.")] = False


class SearchRequest(SearchOptions):
    """One of `text`, `table`, `html` or `entity`, or `where` alone."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "median survival"}]})

    text: str | None = None
    table: Annotated[str | None, _about("The id of an example table, or the start of it.")] = None
    html: Annotated[str | None, _about("A document that holds an example table.")] = None
    entity: Annotated[str | None, _about("A name, to find others of its kind.")] = None
    column: Annotated[StrictInt | str | None, _about("A header or a 0-based number.")] = None
    where: Annotated[list[str] | str | None, _about('Such as "age > 65 years".')] = None

    @field_validator("where")
    @classmethod
    def _few_conditions(cls, where: list[str] | str | None) -> list[str] | str | None:
        if isinstance(where, list) and len(where) > limits.MAX_CONDITIONS:
            raise ValueError(f"give at most {limits.MAX_CONDITIONS} conditions")
        return where

    def query(self, example: Table | str | None) -> Query:
        where = [self.where] if isinstance(self.where, str) else self.where or []
        return Query(
            self.text, example, self.column, self.entity, where, self.source, self.joinable, self.k
        )


class FileSearchRequest(SearchOptions):
    name: Annotated[str, _about("Its extension says how to read the file.", examples=["a.csv"])]
    column: Annotated[str | None, _about("A header, or else a 0-based number.")] = None
    column_number: Annotated[int | None, _about("A number that no header can shadow.")] = None
    where: Annotated[list[str], Field(max_length=limits.MAX_CONDITIONS)] = []

    def query(self, example: Table) -> Query:
        column = self.column if self.column_number is None else self.column_number
        return Query(None, example, column, None, self.where, self.source, self.joinable, self.k)


class Rendering(BaseModel):
    """Some rows of a table, drawn."""

    html: Annotated[str, _about("A <table> element. Cells have `data-row` and `data-col`.")]
    rows: Annotated[list[int], _about("For each `data-row`, its number in the whole table.")]
    height: Annotated[int, _about("Rows in the whole table, with its header rows.")]
    header_rows: int


class HitRow(BaseModel):
    row: int
    path: list[str]
    cells: list[str]


class Described(BaseModel):
    id: str
    source: str
    caption: str
    notes: list[str]
    context: dict[str, str | int]


class Hit(Described):
    """The same as a line of `tabsearch query --json`."""

    score: float
    weak: Annotated[bool, _about("A poor match, returned only to fill k.")]
    text: Annotated[str | None, _about("The entity that was found.")] = None
    column: int | None = None
    column_path: list[str] | None = None
    headers: list[list[str]]
    rows: list[HitRow]
    evidence: Evidence
    rendering: Rendering | None = None


class Example(Described):
    tables: Annotated[int, _about("How many tables its document holds.")]
    headers: list[list[str]]
    rendering: Rendering


class SearchReply(BaseModel):
    hits: list[Hit]
    example: Example | None = None


class Page(BaseModel):
    """The body rows from `start` up to `stop`, under the rows that head them."""

    start: int
    stop: int
    rendering: Rendering


class TableReply(Described):
    """The same as `tabsearch show --json`."""

    grid: list[list[str]]
    header_rows: int
    header_cols: int
    group_rows: list[int]
    origin: dict[Literal["rows", "columns"], list[int]]
    cells: Annotated[list[dict[str, Any]], _about("Those with spans, marks or nested tables.")]
    quantities: list[dict[str, float | str | bool | None]]
    page: Page | None = None


class SourceReply(BaseModel):
    source: str
    tables: int
    problems: list[str]


class SourcesReply(BaseModel):
    total: int
    sources: list[SourceReply]


class Job(BaseModel):
    id: str
    action: Literal["add", "remove"]
    source: str
    state: Literal["queued", "running", "done", "failed"] = "queued"
    tables: Annotated[int, _about("How many were indexed.")] = 0
    replaced: Annotated[bool, _about("Whether an upload of this name was there before.")] = False
    problems: Annotated[list[str], _about("What was skipped, or why the job failed.")] = []


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class ErrorDetail(BaseModel):
    code: Annotated[str, _about("The name of the HTTP status, such as not_found.")]
    message: str


class ErrorReply(BaseModel):
    error: ErrorDetail
